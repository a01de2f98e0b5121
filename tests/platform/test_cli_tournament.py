"""`raurau tournament` over a folder of hand-ins, and `raurau verify` on what it writes."""

import html
import json
import shutil
import zipfile
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from raurau_platform.cli import main
from raurau_platform.grading import folder_tournament
from support.arena import CRASHING_BOT, EXAMPLE
from support.commands import raurau, raurau_process, refusal, write_bot
from support.fuzzing import damaged, seeded
from support.processes import RAURAU, Service, wait_for
from support.sandboxes import zipped
from support.systems import WINDOWS

OPTIONS = "--deals", 2, "--seed", "x", "--sandbox", "none", "--cores", 1
REPLAY = "replays/1-1-3-0.json"
ODD_NAME = "=Zoë & b" if WINDOWS else "=Zoë <b>"  # Windows allows no < in a name


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The results folder of a Swiss tournament between four bots."""
    folder = tmp_path_factory.mktemp("contest") / "class"
    for name in ("bob/src", "cyd_4711_assignsubmission_file_", "__MACOSX"):
        (folder / name).mkdir(parents=True)
    shutil.copy(EXAMPLE, folder / f"{ODD_NAME}.py")
    shutil.copy(EXAMPLE, folder / "bob/src/bot.py")
    for name in ("bob.zip", "cyd_4711_assignsubmission_file_/my bot.zip"):
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.write(EXAMPLE, "final/bot.py")
    (folder / "crashes.py").write_text(CRASHING_BOT)
    (folder / "essay.pdf").write_text("%PDF")
    (folder / ".DS_Store").write_text("")
    swiss = "--format", "swiss", "--rounds", 2
    run = raurau_process("tournament", folder, *swiss, *OPTIONS, PYTHONPROFILEIMPORTTIME="1")
    assert "Left out: crashes, essay." in run.stdout and "ZeroDivisionError" in run.stderr
    assert not [name for name in ("flask", "sqlalchemy", "celery") if name in run.stderr]
    return folder.with_name("class-results")


def test_hand_ins_of_every_kind_give_standings_a_report_and_an_archive(results):
    standings = json.loads((results / "standings.json").read_bytes())["standings"]
    played = sorted(row["bot"] for row in standings if row["rank"])
    assert played == [ODD_NAME, "bob", "bob.zip", "cyd_4711_assignsubmission_file_"]
    assert [row["bot"] for row in standings if row["failure"]] == ["crashes", "essay"]
    assert f"'{ODD_NAME}" in (results / "standings.csv").read_text("utf-8-sig")
    report = (results / "index.html").read_text("utf-8")
    assert html.escape(ODD_NAME) in report and "my secret plan" not in report
    assert "my secret plan" in (results / "failures.html").read_text("utf-8")
    verdict = json.loads(raurau("verify", results / "archive.zip", "--json").stdout)
    assert (verdict["ok"], verdict["matches"], verdict["games"]) == (True, 4, 16)


def test_what_may_be_passed_on_has_no_names_and_no_code(results):
    files = [path for path in (results / "public").rglob("*") if "assets" not in path.parts]
    texts = [path.read_text("utf-8") for path in files if path.suffix in (".html", ".csv")]
    assert (results / "archive.zip").read_bytes() == (results / "public/archive.zip").read_bytes()
    with zipfile.ZipFile(results / "archive.zip") as archive:
        texts += [json.dumps(json.loads(archive.read(name))) for name in archive.namelist()]
    assert len(texts) == 2 + 4 + 5 and all("Bot " in text for text in texts)
    for word in ("Zoë", "Zo\\u", "cyd_", "bob.zip", "crashes", "my secret plan"):
        assert not any(word in text for text in texts)


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_result(tmp_path):
    folder, out = tmp_path / "class", tmp_path / "class-results"
    folder.mkdir()
    gate = tmp_path / "gate"  # once a match is stored, bots wait until this exists
    waits = (
        f"while glob.glob({str(out / 'replays/*.json')!r}) and not os.path.exists({str(gate)!r})"
    )
    for name in "abc":
        write_bot(folder / f"{name}.py", "import glob, os, time", f"{waits}: time.sleep(0.1)")
    command = "tournament", folder, *OPTIONS
    with Service([*RAURAU, *command], tmp_path / "log") as service:
        (first,) = wait_for(lambda: list(out.glob("replays/*.json")), "the first match")
        service.process.kill()
    gate.touch()
    stored = first.stat().st_mtime_ns
    assert "format" in refusal(*command, "--deals", 3)
    resumed = raurau(*command).stdout
    assert first.stat().st_mtime_ns == stored and len(list(out.glob("replays/*.json"))) == 3
    afresh = raurau(*command, "--out", tmp_path / "afresh").stdout
    assert resumed.splitlines()[:4] == afresh.splitlines()[:4]
    write_bot(folder / "b.py")
    assert "differs from this one in: b." in refusal(*command)


@pytest.mark.slow
def test_the_grades_give_forfeits_and_a_drawn_seed_does_not_give_names_away(desk):
    (desk / "class").mkdir()
    write_bot(desk / "class/tom.py")
    # It passes its check, and crashes once that is stored.
    has_passed = f"'played' in open({str(desk / 'class-results/run.json')!r}).read()"
    write_bot(desk / "class/ada.py", f"assert not ({has_passed})")
    run = raurau("tournament", "class", "--deals", 1, "--sandbox", "none", "--cores", 1, "--json")
    tom, ada = json.loads(run.stdout)["standings"]
    assert (tom["forfeits"], ada["forfeits"]) == (0, 2) and "It forfeited 2 games" in ada["failure"]
    state = json.loads((desk / "class-results/run.json").read_bytes())
    names, orders = list("abcdef"), set()
    for code in "01":
        state["bots"] = dict.fromkeys(names, code)
        (desk / "run.json").write_text(json.dumps(state))
        drawn = SimpleNamespace(seed=state["seed"], folder=desk)
        orders.add(tuple(folder_tournament._before_the_lot(drawn, names)))
    assert len(orders - {tuple(names)}) == 2


def test_what_cannot_be_run_is_refused(desk):
    (desk / "class").mkdir()
    write_bot(desk / "class/only.py")
    assert "not a folder" in refusal("tournament", "nowhere")
    assert "holds other files" in refusal("tournament", "class", "--out", desk)
    assert "needs two bots" in refusal("tournament", "class")


def test_hand_ins_never_run_unconfined_unasked(desk, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{desk}/no.sock")
    monkeypatch.setattr(
        "raurau_sandbox.isolation.jail.sys", type("System", (), {"platform": "darwin"})
    )
    assert "Docker" in refusal("tournament", desk, "--house-bots", "--sandbox", "auto")
    assert not desk.with_name("desk-results").exists()


def test_a_report_with_house_bots_is_named_after_its_folder(tmp_path):
    (folder := tmp_path / "spring").mkdir()
    shutil.copy(EXAMPLE, folder)
    raurau("tournament", folder, "--house-bots", "--format", "knockout", *OPTIONS, "--deals", 1)
    assert "<h1><bdi>spring<" in (tmp_path / "spring-results/index.html").read_text("utf-8")


def test_a_released_archive_verifies_for_ever():
    """It pins the keys, the Swiss pairing with a bye, the tie-breaks and the verdicts on luck."""
    archive = Path(__file__).with_name("released") / "format-1" / "tournament.zip"
    assert json.loads(raurau("verify", archive, "--json").stdout)["matches"] == 6


def rewritten(results, path, change):
    """A copy of the archive, with `change` applied to its files as JSON."""
    with zipfile.ZipFile(results / "archive.zip") as archive:
        files = {name: json.loads(archive.read(name)) for name in archive.namelist()}
    change(files["tournament.json"], files[REPLAY]["games"], files)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data if isinstance(data, bytes) else json.dumps(data))
    return path


def swap_two_cards(manifest, games, files):
    first, second, *rest = games[2]["shuffles"][0].split()
    games[2]["shuffles"][0] = " ".join([second, first, *rest])


def pair_otherwise(manifest, games, files):
    manifest["matches"][0] |= {"second": 2, "players": [1, 2]}


def miscount(manifest, games, files):
    manifest["matches"][0]["won"] = (manifest["matches"][0]["won"] + 0.5) % 4


IN_THE_MATCH = f"round 1, entry 1 against entry 3 ({REPLAY}): "
TAMPERING = [
    (lambda m, g, f: m.update(seed="y"), "Seed: its hash is"),
    (swap_two_cards, IN_THE_MATCH + "game 3: shuffle 1 does not come from the seed"),
    (lambda m, g, f: g[1]["moves"].insert(0, "pass"), "game 2: move 1, 'pass', is not legal"),
    (lambda m, g, f: g[0]["places"].reverse(), "game 1: the places are"),
    (lambda m, g, f: g[0]["moves"].pop(), "game 1: it stops after move"),
    (lambda m, g, f: g.reverse(), "game 1: it should be deal 0"),
    (lambda m, g, f: g.pop(), "it has 3 games, not 4"),
    (lambda m, g, f: m["matches"][0].update(attempt=2), "shuffle 1 does not come"),
    (miscount, IN_THE_MATCH + "entry 1 won"),
    (lambda m, g, f: m["matches"][0].update(deals=[0, 1, 0, 1, 0]), "its deals count up to"),
    (lambda m, g, f: m["matches"][0].update(deals=[0, 0, 0, 0, 0]), "has the deals"),
    (lambda m, g, f: m["matches"][0].pop("deals"), "a match's deals"),
    (pair_otherwise, "does not lead to the match of round 1, entry 1 against entry 2"),
    (lambda m, g, f: m["matches"].pop(0), "round 1, entry 1 against entry 3 is missing"),
    (lambda m, g, f: f.pop(REPLAY), IN_THE_MATCH + "the archive has no such file"),
    (lambda m, g, f: m["standings"].reverse(), "Standings, line 1: entry is"),
    (lambda m, g, f: m["standings"][1].update(points=9), "Standings, line 2: points is 9"),
    (lambda m, g, f: m["standings"].pop(), "Standings, line 4"),
    (lambda m, g, f: f.update({REPLAY: b" " * 10**7}), "more than the 262,144 bytes"),
    (lambda m, g, f: f.update({"tournament.json": b"[" * 10**5}), "not a tournament's archive"),
    (lambda m, g, f: m.update(version=99), "newer raurau"),
    (lambda m, g, f: m["matches"][0].update(forfeits=[0, 1]), "its forfeits are [0, 0], not"),
    (lambda m, g, f: m["matches"][0].update(forfeits=[1]), "not a count for each entry"),
    (lambda m, g, f: m["schedule"].update(kind=[]), "the format is one of"),
    (lambda m, g, f: m["matches"][0].update(won=float("nan")), "games won"),
    (lambda m, g, f: m["matches"].append(m["matches"][0]), "lists a match twice"),
    (lambda m, g, f: m.update(name="\x1b[2J", seed="y"), "\\x1b[2J does not verify"),
]


@pytest.mark.parametrize(("change", "finding"), TAMPERING, ids=range(len(TAMPERING)))
def test_verify_says_where_an_archive_is_wrong(results, tmp_path, change, finding):
    assert finding in raurau("verify", rewritten(results, tmp_path / "a", change), code=1).output


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_verify_refuses_another_hash_and_what_is_no_sound_zip(results, tmp_path):
    good, bad = results / "archive.zip", tmp_path / "bad.zip"
    assert "published hash is 00" in raurau("verify", good, "--seed-hash", "0" * 64, code=1).stdout
    assert "Copy all of it" in raurau("verify", good, "--seed-hash", "00", code=2).stderr
    assert "No such file" in refusal("verify", bad)
    bad.write_bytes(good.read_bytes()[:-40])
    assert "cut off" in refusal("verify", bad)
    bad.write_bytes(good.read_bytes()[:80] + b"\xff" * 40 + good.read_bytes()[120:])
    assert "damaged" in refusal("verify", bad)
    with zipfile.ZipFile(shutil.copy(good, bad), "a") as archive:
        archive.writestr("tournament.json", "{}")
    assert "two files of one name" in refusal("verify", bad)


def verify_bytes(data, path):
    """It must end with a verdict or a message. `main` lets any other error through."""
    path.write_bytes(data)
    result = CliRunner().invoke(main, ["verify", str(path)], catch_exceptions=False)
    assert result.output.replace("\n", "").isprintable()
    assert (result.exit_code == 0) == ("verifies." in result.output)
    return result.exit_code


@settings(seeded, max_examples=30)
@given(data=st.data())
def test_an_archive_with_an_odd_value_gets_a_verdict(results, data):
    with zipfile.ZipFile(results / "archive.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = data.draw(st.sampled_from(["tournament.json", REPLAY]))
    files[name] = json.dumps(data.draw(damaged(json.loads(files[name]))))
    verify_bytes(zipped(files), results.with_name("odd.zip"))


def test_an_archive_with_a_damaged_list_of_contents_gets_a_verdict(results, tmp_path):
    rng, whole = Random(1), (results / "archive.zip").read_bytes()
    codes = set()
    for _ in range(40):
        data = bytearray(whole)
        for _ in range(4):
            data[rng.randrange(whole.index(b"PK\x01\x02"), len(data))] = rng.randrange(256)
        codes.add(verify_bytes(data, tmp_path / "damaged.zip"))
    assert 1 in codes
