"""A release with a stronger house:master: what is stored keeps the old one, and all else is new."""

import json
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from sqlalchemy import select

from raurau import Rules
from raurau.params import PARAMS_FILE
from raurau_platform.bots.code import load_bundle
from raurau_platform.bots.house import house_version
from raurau_platform.brackets.formats import Format
from raurau_platform.core.errors import Refused
from raurau_platform.grading import folder_tournament
from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import ladder_named, pause_ladder
from raurau_platform.ladders.queueing import fill_ladders
from raurau_platform.matches.models import Match
from raurau_platform.services.setup import open_arena
from raurau_platform.worker.runner import Runner
from raurau_sandbox import HOUSE_BOTS, Clock, read_bot
from support.arena import LocalArena
from support.commands import raurau
from support.contests import Cup
from support.site import text_of

MASTER = "house:master"


@pytest.fixture
def old_arena(tmp_path, monkeypatch, made_up):
    """An arena with version 1, until it is opened again."""
    with monkeypatch.context() as patch:
        patch.setitem(HOUSE_BOTS, MASTER, HOUSE_BOTS[MASTER]._replace(version=1))
        arena = LocalArena(tmp_path / "data")
    yield arena
    arena.database.close()


def upgrade(arena):
    open_arena(arena.settings).close()


def masters_version(lines):
    return next(line["version"] for line in lines if line["bot"] == MASTER)


def test_it_is_rated_anew_and_stored_matches_keep_their_version(old_arena):
    arena, client = old_arena, old_arena.client()
    played = arena.play(MASTER, "house:greedy", deals=10)
    queued = arena.queue(MASTER, "house:greedy")
    upgrade(arena)
    upgrade(arena)
    with arena.read() as session:
        versions = house_version(session, MASTER).bot.versions
        assert [(v.number, v.status) for v in versions] == [(2, "active"), (1, "retired")]
    assert arena.get(Match, queued) is None
    assert "version 1 keeps the bot's line" in text_of(client.get("/bots/5"))
    arena.play(MASTER, "house:greedy", deals=2)
    with arena.read() as session:
        lines = leaderboard(session, ladder_named(session, "duel")).items
        assert [(e.version.number, e.games) for e in lines if e.version.label == MASTER] == [(2, 4)]
    assert f"{MASTER} v1" in text_of(client.get(f"/matches/{played}"))


def test_a_running_tournament_ends_with_version_1_and_an_open_one_gets_version_2(
    old_arena, tmp_path
):
    running = Cup(old_arena, house_master=True)
    running.fill("ada", "tom")
    running.act("start")
    running.play(matches=1)
    still_open = Cup(old_arena, running.organiser, house_master=True)
    still_open.fill("eve")
    upgrade(old_arena)
    still_open.act("start")
    running.play()
    for cup, number in (running, 1), (still_open, 2):
        assert cup.get()["state"] == "finished"
        assert masters_version(cup.get("/standings.json")["standings"]) == number
        raurau("verify", cup.save_archive(tmp_path / "archive.zip"))
    with old_arena.read() as session:
        new, old = (load_bundle(session, v) for v in house_version(session, MASTER).bot.versions)
    assert PARAMS_FILE not in new.files and json.loads(old.files[PARAMS_FILE]) == {"effort": 0}


def test_a_results_folder_resumes_with_the_version_that_it_began_with(tmp_path):
    bots = {name: read_bot(name) for name in (MASTER, "house:greedy")}
    run = folder_tournament.Run(
        "Cup", tmp_path, Format("round-robin", 1), Rules(), Clock(), "", bots
    )
    folder_tournament.begin(run)
    (tmp_path / "replays/1-1-2-0.json").touch()
    assert folder_tournament.begin(run).bots == bots
    state = json.loads((tmp_path / "run.json").read_bytes())
    del state["house_versions"]
    state["bots"][MASTER] = "the hash of version 1's files"
    (tmp_path / "run.json").write_text(json.dumps(state))
    assert folder_tournament.begin(run).bots == bots | {MASTER: read_bot(f"{MASTER}:effort=0")}
    with pytest.raises(Refused, match=f"differs from this one in: {MASTER}"):
        folder_tournament.begin(replace(run, bots={"house:greedy": bots["house:greedy"]}))


def test_its_ladder_matches_are_shorter_and_no_more_frequent(arena, made_up, monkeypatch):
    monkeypatch.setattr("raurau_platform.ladders.matchmaker.GAMES_PER_MATCH", 8)
    rng = Random(1)
    with arena.write() as session:
        pause_ladder(session, ladder_named(session, "table"), True)
        ladder_named(session, "duel").deals = 4
    with Runner(arena.settings, "match") as runner:
        for _ in range(15):
            arena.run_duty(lambda session: fill_ladders(session, rng))
            assert runner.run_one()
    with arena.read() as session:
        matches = session.scalars(select(Match)).all()
        games = Counter(
            (MASTER in [p.version.label for p in m.participants], m.games) for m in matches
        )
    assert games.keys() == {(True, 2), (False, 8)} and games[True, 2] <= 7
