import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from raurau import Replay, Rules, play
from raurau.house import CarefulBot, GreedyBot
from raurau_platform.cli import SECTIONS
from raurau_platform.workbench import sandboxes
from raurau_platform.workbench.matches import PlayOptions, play_locally
from raurau_platform.workbench.terminal import ProgressBar, say_table
from raurau_sandbox import Clock, SandboxUnavailable, open_sandbox, play_match
from support.commands import raurau, raurau_process, refusal, words_of, write_bot
from support.processes import RAURAU, is_running, wait_for
from support.sandboxes import open_or_skip
from support.systems import not_on_windows

pytestmark = pytest.mark.usefixtures("desk")

HOUSE = ("house:careful", "house:greedy")
NOTING = "self.note(f'{self.rng.random():.3f} {list({str(card) for card in view.hand})[0]}')"


def test_json_agrees_with_the_replay_and_with_the_sdk():
    result = raurau("play", *HOUSE, "--games", 7, "--seed", 5, "--replay", "r.json", "--json")
    data, replay = json.loads(result.stdout), Replay.load("r.json")
    assert replay.games == play([CarefulBot(), GreedyBot()], games=7, seed=5).games
    assert (data["games"], data["seed"]) == (7, "5")
    assert data["decisions"] == sum(len(game.moves) for game in replay.games)
    assert [(bot["name"], bot["score"], bot["forfeits"]) for bot in data["bots"]] == [
        (name, pytest.approx(score), 0) for name, score in zip(HOUSE, replay.scores(), strict=True)
    ]
    assert all(bot["low"] <= bot["score"] <= bot["high"] for bot in data["bots"])


def test_a_drawn_seed_is_printed_and_gives_the_games_again(desk):
    first = raurau("play", *HOUSE, "--games", 1, "--replay", "a.json").stdout
    seed = first.splitlines()[0].rpartition("with seed ")[2]
    raurau("play", *HOUSE, "--games", 1, "--replay", "b.json", "--seed", seed)
    assert (desk / "a.json").read_bytes() == (desk / "b.json").read_bytes()
    assert "95% interval" in first


@pytest.mark.parametrize("kind", ["jail", "docker"])
def test_a_seed_gives_the_same_file_whatever_the_sandbox_or_cores(desk, kind):
    open_or_skip(kind).close()
    match = ("play", write_bot(desk / "bot1.py", NOTING), HOUSE[1], "--games", 3, "--seed", "é -1")
    raurau(*match, "--replay", "a.json")
    raurau_process(*match, "--replay", "b.json", "--sandbox", kind, "--cores", 2)
    assert (desk / "a.json").read_bytes() == (desk / "b.json").read_bytes()
    assert all(game.notes for game in Replay.load("a.json").games)


def test_a_full_table_gets_decks_house_rules_and_distinct_names():
    rules = ("--hand-size", 8, "--wish", "off", "--skip", "q")
    raurau("play", *["house:greedy"] * 8, "--games", 1, "--replay", "r.json", *rules)
    replay = Replay.load("r.json")
    assert replay.rules == Rules(8, 2, 8, wish=None, skip="Q")
    assert len({player.name for player in replay.players}) == 8


def test_a_crash_shows_traceback_position_and_commands_that_reproduce_it(desk):
    count = "self.seen = getattr(self, 'seen', 0) + 1"
    bot = write_bot(desk / "my bot.py", count, "if self.seen == 70: 1 / 0")
    first = raurau("play", bot, HOUSE[1], "--games", 8, "--seed", "a b", "--wish", "off", "--json")
    assert json.loads(first.stdout)["bots"][0]["forfeits"] >= 1
    assert 'File "my bot.py", line 6, in choose' in first.stderr
    assert "raurau/" not in first.stderr
    position = first.stderr[first.stderr.index("Its position") :].partition("\n\n")[0]
    assert "hand" in position
    again, debug = (words_of(line)[1:] for line in first.stderr.strip().splitlines()[-2:])
    assert int(debug[debug.index("--game") + 1]) > 2, "the crash must depend on earlier games"

    assert raurau(*again).stderr == first.stderr
    inside = raurau_process(*debug, code=1, input="p self.seen * 1000\nq\n")
    assert "70000" in inside.stdout
    assert "ZeroDivisionError" in inside.stderr
    assert position in inside.stderr


def test_a_benched_bot_ends_the_playing_but_not_the_match(desk):
    terms = PlayOptions(Rules(), Clock(), "1")
    spec = terms.spec([write_bot(desk / "broken.py", "1 / 0"), HOUSE[1]], 400)
    with open_sandbox("none") as sandbox:
        short = play_locally(sandbox, [spec], 400, cores=1)[0].replay
        assert short == play_match(sandbox, spec).replay
    assert len(short.games) == 400
    assert short.scores() == [0, 1]


def test_the_clock_can_be_set(desk):
    bot = write_bot(desk / "slow.py", "while True: pass")
    result = raurau("play", bot, HOUSE[1], "--games", 1, "--json", "--time-per-game", 0.01)
    assert json.loads(result.stdout)["bots"][0]["causes"] == {"timeout": 1}
    bot = write_bot(desk / "rich.py", "assert view.time_left > 50")
    result = raurau("play", bot, HOUSE[1], "--games", 1, "--json", "--time-per-game", 60)
    assert json.loads(result.stdout)["bots"][0]["forfeits"] == 0


def test_the_log_is_shown_on_request_as_plain_text(desk):
    bot = write_bot(desk / "loud.py", r"print('\x1b]0;x\x07[bold]\u202ehi')")
    match = ("play", bot, HOUSE[1], "--games", 1)
    assert "Add --log" in raurau(*match).stderr
    result = raurau(*match, "--log", "--json")
    assert r"[loud, game 1, move 1] \x1b]0;x\x07[bold]\u202ehi" in result.stderr
    assert json.loads(result.stdout)["games"] == 1


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["house:greedy"], 2, "2 to 8 bots"),
        (["house:greedy"] * 9, 2, "2 to 8 bots"),
        (["gone.py", "house:greedy"], 1, "'gone.py' cannot be read"),
        (["", "house:greedy"], 1, "empty"),
        (["house:best", "house:greedy"], 1, "no house bot"),
        ([*HOUSE, "--games", "0"], 2, "--games"),
        ([*HOUSE, "--decks", "0"], 2, "decks"),
        ([*HOUSE, "--wish", "7"], 2, "both be on the rank 7"),
        ([*HOUSE, "--time-per-game", "nan"], 2, "0 or more"),
        ([*HOUSE, "--games", "1000000", "--replay", "no/r.json"], 1, f"no{os.sep}r.json: No such"),
        ([*HOUSE, "--games", "1000000", "--replay", "."], 1, "Is a directory"),
        ([*HOUSE, "--replay", "bot.py"], 1, "named like a bot"),
    ],
)
def test_bad_input_is_refused_before_any_game(arguments, code, cause, desk):
    assert cause in refusal("play", *arguments, code=code)
    assert not list(desk.iterdir())


def test_auto_names_its_sandbox_and_falls_back_only_for_own_bots(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no.sock")
    assert raurau("check", HOUSE[0], "--sandbox", "auto").stderr.startswith("Sandbox ")
    assert "No Docker engine" in refusal("check", HOUSE[0], "--sandbox", "docker")

    monkeypatch.setattr(
        "raurau_sandbox.isolation.jail.sys", type("System", (), {"platform": "darwin"})
    )
    assert "unconfined" in raurau("check", HOUSE[0], "--sandbox", "auto").stderr
    with pytest.raises(SandboxUnavailable):
        sandboxes.choose_sandbox("auto", own_bots=False)


@pytest.mark.parametrize("name", ["bot", "class", "."])
def test_a_refused_bot_is_named_among_several(desk, name):
    (desk / name).mkdir(exist_ok=True)
    (desk / name / "empty.py").write_text("pass")
    assert refusal("play", HOUSE[0], name).startswith(f"Error: {name}: No bot class")
    assert refusal("check", name).startswith("Error: No bot class")


def test_check_takes_a_tournaments_rules_and_clock(desk):
    picky = write_bot(desk / "picky.py", "assert view.rules.hand_size == 7 and view.time_left < 2")
    assert "6 games at 2 seats" in raurau("check", picky, "--decks", 2).stdout
    assert "AssertionError" in refusal("check", picky, "--hand-size", 8)
    assert "AssertionError" in refusal("check", picky, "--time-per-game", 3)
    assert "both be on the rank 7" in refusal("check", picky, "--wish", 7, code=2)


def test_check_gives_the_verdict_and_the_cause(desk):
    assert "Passed" in raurau("check", write_bot(desk / "fine.py")).stdout
    result = raurau("check", write_bot(desk / "bad.py", "import pandas"), code=1)
    assert 'File "bad.py", line 5' in result.stderr
    assert "No module named 'pandas'" in result.stderr.splitlines()[-1]
    assert result.stderr.count("The bot crashed") == 1


@not_on_windows("the test sends signals to a process group")
@pytest.mark.parametrize("how", ["ctrl-c", "kill", "terminate"])
def test_nothing_is_left_running(desk, tmp_path, how):
    bot = write_bot(desk / "stuck.py", f"open(r'{desk}/thinking', 'w')", "while True: pass")
    (desk / "queue.py").write_text("raise SystemExit('this must not hide the real module')")
    (temporary := tmp_path / "tmp").mkdir()
    command = [sys.executable, "-P", *RAURAU[1:], "play", bot, bot, "--cores", "2"]
    process = psutil.Popen(
        [*command, "--time-per-game", "600", "--replay", "r.json"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job inherits an ignored SIGINT, which Python would then keep.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        env=os.environ | {"TMPDIR": str(temporary)},
    )
    wait_for(lambda: (desk / "thinking").exists() or process.poll() is not None, "the bot")
    family = process.children(recursive=True)
    if how == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT if how == "ctrl-c" else signal.SIGTERM)
    said = process.communicate()[1]
    assert len(family) >= 4, said
    assert "Traceback" not in said
    wait_for(lambda: not any(map(is_running, family)), "the referees and bots to end")
    assert not list(temporary.iterdir())
    assert not (desk / "r.json").exists()


def test_tables_and_progress_show_names_as_plain_text(capsys, monkeypatch):
    name = "[red]:smile:{x}\x1b[2J"
    say_table(("bot", "n"), [(name, 1), ("日本", 100)], left={0})
    assert capsys.readouterr().out.splitlines() == [
        "bot                       n",
        r"[red]:smile:{x}\x1b[2J    1",
        "日本                    100",
    ]
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with ProgressBar(name, 2000) as progress:
        progress.advance(1500)
    assert r"[red]:smile:{x}\x1b[2J: 1,500 of 2,000" in capsys.readouterr().err


def test_commands_load_nothing_heavy():
    commands = [*SECTIONS["Write a bot"], *SECTIONS["Enter an arena"]]
    script = (
        "import sys\n"
        + "".join(f"import raurau_platform.cli.{command}\n" for command in commands)
        + "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"flask", "sqlalchemy", "celery", "numpy", "docker", "rich", "jinja2"} & set(loaded)


def test_a_script_started_after_a_match_on_two_cores_finds_its_own_modules(desk):
    raurau("play", *HOUSE, "--games", 60, "--cores", 2)
    (desk / "helper.py").write_text("print('found')")
    (desk / "script.py").write_text("import helper")
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "found\n"


def test_play_says_how_long_the_games_were_and_how_they_ended(desk):
    write_bot(desk / "b.py", "", "assert view.turns < 9 or view.seat")
    terms = ("play", "b.py", "house:greedy", "--games", 4, "--seed", 1)
    data = json.loads(raurau(*terms, "--json", "--replay", "r.json").stdout)
    ends = [[*game.steps()][-1].game.view(0) for game in Replay.load("r.json").games]
    assert data["turns"]["longest"] == max(view.turns for view in ends)
    assert data["endings"] == {"out": 2, "turn_limit": 0, "stalemate": 0, "forfeit": 2}
    assert "They ended: 2 by going out, 2 by forfeit." in raurau(*terms).stdout


@not_on_windows("the test sends signals to a process group")
@pytest.mark.parametrize(
    ("command", "cores"),
    [("play", 1), pytest.param("play", 2, marks=pytest.mark.slow), ("gauntlet", 1)],
)
def test_ctrl_c_reports_and_saves_the_finished_games(desk, command, cores):
    (desk / "tires.py").write_text(f"""
from raurau.house import GreedyBot

class Tires(GreedyBot):
    games = 0

    def on_game_start(self, view):
        self.games += 1
        if self.games > 3:
            open(r"{desk}/stuck-" + str(view.seat), "w").close()
            while True: pass
""")
    more = ["--replay", "r.json"] if command == "play" else ["house:random", "--replay", "saved"]
    options = ["--cores", str(cores), "--sandbox", "none", "--time-per-game", "600", "--json"]
    process = subprocess.Popen(
        [*RAURAU, command, "tires.py", "house:greedy", *more, "--games", "400", *options],
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: len([*desk.glob("stuck-*")]) == cores, "the bots")
    os.killpg(process.pid, signal.SIGINT)
    data = json.loads(process.communicate()[0])
    assert (process.returncode, data["interrupted"], data["games"]) == (1, True, 3 * cores)
    [file] = desk.rglob("*.json")
    assert file == desk / ("r.json" if command == "play" else "saved/1-house-greedy.json")
    games = Replay.load(file).games
    assert len(games) == 3 * cores and not any(game.forfeits for game in games)
