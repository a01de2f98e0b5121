"""Runs: their results, faults, comparisons, limits and turns in the queue."""

import re
from datetime import timedelta
from random import Random

import pytest
from sqlalchemy import func, select

from raurau import Rules, house, play
from raurau_platform.accounts.models import User
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import Match
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue import usage
from raurau_platform.queue.models import Job
from raurau_platform.runs import bosses, queueing
from raurau_platform.runs.lessons import lessons
from raurau_platform.runs.models import Run, RunGame
from raurau_platform.services.moderation import delete_account
from raurau_platform.worker.runner import Runner
from raurau_sandbox import Clock
from support.contests import tournaments_in
from support.runs import play_run, play_runs, start_run
from support.site import text_of


def like(name):
    return {"bot.py": f"from raurau.house import {name}\n\nclass Mine({name}): pass\n"}


def choosing(body):
    head = "from raurau import Bot\n\nclass Mine(Bot):\n    def choose(self, view):\n"
    return {"bot.py": head + "".join(f"        {line}\n" for line in body.splitlines())}


def count(arena, table):
    with arena.read() as session:
        return session.scalar(select(func.count()).select_from(table))


@pytest.fixture
def ada(town):
    return town.client(town.owner)


def test_a_run_scores_as_the_sdk_does_and_is_no_match(either_arena):
    client = either_arena.client(either_arena.user("ada"))
    run = play_run(either_arena, client, like("CarefulBot"), games=30, seed=7)
    expected = play([house.CarefulBot(), house.GreedyBot()], games=30, seed=7).scores()[0]
    assert (run["status"], run["games"], run["fault"]) == ("finished", 30, None)
    assert run["low"] < run["score"] == pytest.approx(expected)
    assert count(either_arena, Match) == count(either_arena, Job) == 0


def test_a_run_can_measure_its_drafts_habits_and_confirms_the_first(town, ada):
    mute = like("CarefulBot")["bot.py"].replace(
        "pass", "should_call = lambda _, v, m: v.turns > 60"
    )
    run = play_run(town, ada, {"bot.py": mute}, games=16, seed=7, measure=True)
    first = run["review"]["findings"][0]
    assert (run["status"], run["games"], first["kind"]) == ("finished", 32, "forgets_to_call")
    assert first["gain"]["games"] == first["confirmed"]["games"] == 16 and first["gain"]["low"] > 0
    html = ada.get(f"/write/runs/{run['id']}/review").json["html"]
    assert "On fresh deals: +" in html and "Measure them" not in html
    assert play_run(town, ada, choosing("1 / 0"), measure=True)["review"] is None


HELPER = {"helper.py": "def pick(moves):\n    return moves[99]\n"}
FAULTS = {
    "crash": (choosing("x = 1\nreturn 1 / 0"), "crash", "bot.py", 6, "divisor"),
    "in a helper": (
        choosing("import helper\nreturn helper.pick([])") | HELPER,
        *("crash", "helper.py", 2, "length"),
    ),
    "in a folder": (
        {"shark/bot.py": choosing("return nothing")["bot.py"]},
        *("crash", "shark/bot.py", 5, "spelling"),
    ),
    "no module": (choosing("import pandas"), "crash", "bot.py", 5, "menu Files"),
    "a misspelt field": (choosing("return view.colour"), "crash", "bot.py", 5, "spelling"),
    "a field of None": (choosing("return view.wish.lower()"), "crash", "bot.py", 5, "is None"),
    "another move's field": (
        choosing("return view.legal_moves[-1].suit"),
        *("crash", "bot.py", 5, "isinstance"),
    ),
    "an argument": (choosing("return self.choose()"), "crash", "bot.py", 5, "arguments"),
    "no moves": (choosing("return max([])"), "crash", "bot.py", 5, "empty"),
    "the sandbox's advice": (choosing("input()"), "crash", "bot.py", 5, "no keyboard"),
    "syntax": (choosing("x = 1\nif x\n    pass"), "syntax", "bot.py", 6, "colon"),
    "illegal": (
        choosing("if view.turns > 2:\n    return 'pass'\nreturn view.legal_moves[0]"),
        *("illegal", "bot.py", 6, "legal_moves"),
    ),
    "no return": (choosing("x = 1\ny = 2"), "illegal", "bot.py", 6, "legal_moves"),
    "endless loop": (choosing("x = 1\nwhile True: x += 1"), "timeout", "bot.py", 6, "loop"),
    "too many imports": ({"bot.py": "import os\n" * 20_001}, "files", None, None, ""),
    "no such line": (
        choosing("raise Exception('\\n  File \"bot.py\", line 0')"),
        *("crash", "bot.py", 5, "Print"),
    ),
    "no bot": ({"bot.py": "x = 1\n"}, "files", None, None, ""),
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_first_fault_ends_a_run_and_has_its_line(town, ada, name):
    files, *place, cure = FAULTS[name]
    run = play_run(town, ada, files, seed=1)
    assert [run["fault"][key] for key in ("cause", "file", "line")] == place
    assert cure in run["fault"]["cure"] and run["fault"]["message"]
    assert run["status"] == "finished" and run["games"] <= 1


def test_a_run_is_compared_with_the_last_on_its_deals(town, ada):
    first = play_run(town, ada, like("RandomBot"))
    again = play_run(town, ada, like("RandomBot"), seed=first["seed"])
    assert first["change"] is None
    assert (again["change"]["verdict"], again["score"]) == ("same", first["score"])

    assert play_run(town, ada, like("RandomBot"), seed="other")["change"] is None
    better = play_run(town, ada, like("ExpertBot"), seed="other")
    assert better["change"]["verdict"] == "better" and better["results"][0]["differs_at"]
    assert (
        play_run(town, ada, like("CarefulBot"), seed="other")["change"]["verdict"] == "may be luck"
    )


def test_a_run_plays_ones_own_version_on_a_ladders_terms_with_a_bounded_clock(town, ada):
    with town.write() as session:
        ladder_named(session, "table").set_terms(Rules(3), Clock(per_game=600), 1)
    run = play_run(town, ada, opponent=f"version:{town.retired}", ladder="table", games=2)
    assert (run["opponent"], run["games"]) == ("owner/sparrow v1", 3)
    assert run["is_clock_cut"] and run["clock"]["per_game"] == 5


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"files": {}}, 400, "1 to 50 files"),
        ({"files": {"../bot.py": ""}}, 400, "cannot be a file's name"),
        ({"files": {"bot.py": "#" * 400_001}}, 400, "400 kB"),
        ({"files": {"bot.py": 1}}, 400, "files"),
        ({"games": 1001}, 400, "games"),
        ({"seed": [1]}, 400, "whole number"),
        ({"opponent": "magpie"}, 400, "cannot play against"),
        ({"opponent": "sparrow", "boss": True}, 400, "The bosses are"),
        ({"ladder": "none"}, 404, "no such ladder"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ada, body, status, words):
    refused = start_run(ada, **body)
    assert refused.status_code == status and words in refused.json["message"]


def test_anothers_version_is_neither_opponent_nor_data(town, ada):
    for field in ("opponent", "data_from"):
        assert start_run(ada, **{field: f"version:{town.rival}"}).status_code == 404


def test_one_run_at_a_time_and_it_can_be_stopped(either_arena):
    client = either_arena.client(either_arena.user("ada"))
    first = start_run(client).json
    assert start_run(client).status_code == 409
    assert client.post(f"/api/v1/runs/{first['id']}/stop").json["status"] == "failed"
    assert count(either_arena, Job) == 0 and start_run(client).status_code == 201


def test_a_long_run_lets_others_in_and_a_heavy_user_goes_last(town, ada):
    other, admin = town.client(town.other), town.client(town.admin)
    with town.write() as session:
        usage.add(session, {f"{usage.RUNS}{town.admin.id}": 100})
    heavy = start_run(admin).json
    long, short = start_run(ada, games=1000).json, start_run(other, games=2).json
    assert (long["ahead"], short["ahead"]) == (0, 1)
    with Runner(town.settings, "run") as runner:
        runner.run_one(), runner.run_one()
    statuses = [town.get(Run, run["id"]).status for run in (long, short, heavy)]
    assert statuses == ["running", "finished", "queued"]


def test_the_host_limits_runs_or_switches_them_off(town, ada):
    for minutes, words in ((1, "used their 1 min"), (0, "switched off")):
        with town.write() as session:
            the_arena(session).run_minutes_per_hour = minutes
            usage.add(session, {f"{usage.RUNS}{town.owner.id}": 60})
        refused = start_run(ada)
        assert refused.status_code == 403 and words in refused.json["message"]


def test_runs_are_pruned_by_number_and_age_and_go_with_the_account(town, ada):
    play_run(town, ada, games=2)
    for _ in range(queueing.KEPT_RUNS):
        ada.post(f"/api/v1/runs/{start_run(ada).json['id']}/stop")
    assert (count(town, Run), count(town, RunGame)) == (queueing.KEPT_RUNS, 0)
    with town.write() as session:
        session.scalar(select(Run)).created_at -= timedelta(days=8)
    town.run_duty(town.scheduler.tidy)
    assert count(town, Run) == queueing.KEPT_RUNS - 1
    start_run(ada)
    with town.write() as session:
        delete_account(session, session.get(User, town.owner.id))
    assert count(town, Run) == 0
    play_runs(town)


def test_a_boss_falls_to_a_real_lead_only(town, ada):
    won = play_run(town, ada, like("CarefulBot"), opponent="house:random", boss=True, seed=1)
    lost = play_run(town, ada, like("RandomBot"), opponent="house:greedy", boss=True)
    crashed = play_run(town, ada, choosing("1 / 0"), opponent="house:careful", boss=True)
    assert [run["won"] for run in (won, lost, crashed)] == [True, False, False]
    assert won["seed"] is None
    with town.read() as session:
        assert bosses.bosses_beaten(session, [town.owner.id])[town.owner.id] == ["house:random"]


def test_luck_wins_no_fight():
    def wins(strength, rng):
        deals, verdict = [], None
        while verdict is None:
            deals += [(rng.random() < strength, rng.random() < strength) for _ in range(100)]
            verdict = bosses.judge_fight(deals)
        return verdict

    rng = Random(1)
    assert sum(wins(0.5, rng) for _ in range(200)) == 0
    assert sum(wins(0.6, rng) for _ in range(50)) == 50


def test_one_ladder_match_gives_way_to_a_challenge(town, ada):
    ladder_matches = [town.queue(town.active, "house:greedy") for _ in range(2)]
    with Runner(town.settings, "match") as first, Runner(town.settings, "match") as second:
        second.name += "b"
        for runner in (first, second):
            runner._lease = runner._claim().lease
            runner._beat()
        assert {town.get(Match, id).status for id in ladder_matches} == {"running"}
        body = {"bot_id": town.bot, "opponent_id": town.rival_bot}
        challenge = ada.post("/api/v1/challenges", json=body).json["id"]
        first._beat(), second._beat()
        assert sorted(town.get(Match, id).status for id in ladder_matches) == ["queued", "running"]
        assert first._claim().match_id == challenge


def test_the_author_and_the_organiser_see_the_progress(town, ada):
    cup = tournaments_in(town)["open_cup"]
    with town.write() as session:
        for boss in bosses.BOSSES[:2]:
            bosses.record_victory(session, town.owner.id, boss)
    assert "You have beaten 2 of the 5 bosses." in text_of(ada.get("/me"))
    ada.post(f"{cup.page}/class-list/accounts", data={"account": "owner"})
    manage = ada.get(f"{cup.page}/manage")
    assert re.search(r"house:greedy 1 of \d+ house:careful 0 of", text_of(manage))
    assert 'aria-label="house:random, house:greedy beaten"' in manage.text


@pytest.mark.parametrize("lesson", lessons()[:4], ids=lambda lesson: lesson.boss)
def test_each_lessons_bot_plays(town, ada, lesson):
    """benchmarks/statistics/boss_lessons.py shows that it also beats its boss."""
    run = play_run(town, ada, {"bot.py": lesson.solution}, data_from=lesson.source, games=2, seed=1)
    assert (run["games"], run["fault"]) == (2, None)


def test_a_run_keeps_its_sandbox_but_never_fails_for_that(town, ada):
    def second_seats_log(line):
        head = f"import raurau\n{line}\nraurau.mark = 1\n"
        run = play_run(town, ada, {"bot.py": head + like("GreedyBot")["bot.py"]}, games=2)
        assert (run["games"], run["fault"]) == (2, None)
        return ada.get(f"/write/runs/{run['id']}/games/2").text

    assert "kept: True" in second_seats_log("print('kept:', hasattr(raurau, 'mark'))")
    assert "AssertionError" not in second_seats_log("assert not hasattr(raurau, 'mark')")
