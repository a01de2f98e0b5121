"""A release with a stronger house:master: what has ended keeps the old one, and all else is new."""

import json
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from sqlalchemy import select

from raurau import Rules
from raurau_platform.bots.house import house_version
from raurau_platform.brackets.formats import Format
from raurau_platform.core.errors import Refused
from raurau_platform.grading import folder_tournament
from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import ladder_named, pause_ladder
from raurau_platform.ladders.queueing import fill_ladders
from raurau_platform.matches.models import Match
from raurau_platform.services.setup import open_arena
from raurau_platform.worker import claims
from raurau_platform.worker.runner import Runner
from raurau_sandbox import HOUSE_BOTS, Clock, read_bot
from support.arena import LocalArena
from support.commands import raurau
from support.contests import TOMORROW, Cup
from support.made_up import HOUSE_ELO, made_up_match
from support.site import text_of

MASTER = "house:master"


@pytest.fixture
def old_arena(tmp_path, monkeypatch, made_up):
    """An arena with version 1, until `upgrade`."""
    monkeypatch.setitem(HOUSE_BOTS, MASTER, HOUSE_BOTS[MASTER]._replace(version=1))
    arena = LocalArena(tmp_path / "data")
    yield arena
    arena.database.close()


def upgrade(arena):
    HOUSE_BOTS[MASTER] = HOUSE_BOTS[MASTER]._replace(version=2)
    open_arena(arena.settings).close()


def masters_version(lines):
    return next(line["version"] for line in lines if line["bot"] == MASTER)


def test_it_is_rated_anew_and_stored_matches_keep_their_version(old_arena):
    arena, client = old_arena, old_arena.client()
    played = arena.play(MASTER, "house:greedy", deals=10)
    queued = arena.queue(MASTER, "house:greedy")
    challenge = arena.queue(MASTER, "house:greedy")
    with arena.write() as session:
        session.get(Match, challenge).kind = "challenge"
    upgrade(arena)
    upgrade(arena)
    with arena.write() as session:
        assert claims.claim(session, "match", 20) is None
    with arena.read() as session:
        versions = house_version(session, MASTER).bot.versions
        assert [(v.number, v.status) for v in versions] == [(2, "active"), (1, "retired")]
    assert arena.get(Match, queued) is None and arena.get(Match, challenge) is None
    assert "version 1 keeps the bot's line" in text_of(client.get("/bots/5"))
    arena.play(MASTER, "house:greedy", deals=2)
    with arena.read() as session:
        lines = leaderboard(session, ladder_named(session, "duel")).items
        assert [(e.version.number, e.games) for e in lines if e.version.label == MASTER] == [(2, 4)]
    assert f"{MASTER} v1" in text_of(client.get(f"/matches/{played}"))


def matches_of(cup):
    """The id of each match that counts, with the master's version in it, or None."""
    ids = [id for each in cup.get("/pairings")["pairings"] for id in each["match_ids"]]
    with cup.arena.read() as session:
        versions = {id: [p.version for p in session.get(Match, id).participants] for id in ids}
        return {
            id: next((v.number for v in pair if v.bot.name == MASTER), None)
            for id, pair in versions.items()
        }


def started(arena, format):
    """The five house bots, and Kim."""
    cup = Cup(arena, format=format, house_bots=True, house_master=True)
    cup.fill("kim")
    cup.act("start")
    return cup


@pytest.mark.parametrize(("format", "played"), [("round-robin", 7), ("swiss", 7), ("knockout", 3)])
def test_every_entry_of_a_running_tournament_meets_version_2(
    old_arena, monkeypatch, tmp_path, format, played
):
    monkeypatch.setitem(HOUSE_ELO, "Master", 9000)
    cup = started(old_arena, format)
    cup.play(matches=played)
    before = {id: v for id, v in matches_of(cup).items() if old_arena.get(Match, id).finished_at}
    cup.act("disqualify", entry_id=cup.entry("kim")["id"], note="Copied.")
    upgrade(old_arena)
    kept = matches_of(cup)
    cup.play()

    after = matches_of(cup)
    assert cup.get()["state"] == "finished" and set(after.values()) == {None, 2}
    assert masters_version(cup.get("/standings.json")["standings"]) == 2
    others = [id for id, version in before.items() if version is None]
    assert set(others if format == "round-robin" else others[:1]) <= after.keys()
    assert 1 in before.values()
    assert all(old_arena.get(Match, id).status == "finished" for id in before)
    pairings, kim = cup.get("/pairings")["pairings"], cup.entry("kim")["number"]
    own = [id for p in pairings if kim in (p["first"], p["second"]) for id in p["match_ids"]]
    assert set(own) <= kept.keys()
    assert "was upgraded, and replaced house:master" in text_of(cup.client.get(cup.page))
    raurau("verify", cup.save_archive(tmp_path / "archive.zip"))


def test_a_knockout_that_version_1_has_left_goes_on_unchanged(old_arena, monkeypatch):
    monkeypatch.setitem(HOUSE_ELO, "Master", -9000)
    cup = started(old_arena, "knockout")
    cup.play(matches=3)
    before = matches_of(cup)
    upgrade(old_arena)
    cup.play()
    assert before.items() <= matches_of(cup).items() and 2 not in matches_of(cup).values()
    assert masters_version(cup.get("/standings.json")["standings"]) == 1


def test_a_finished_tournament_keeps_version_1_and_an_open_one_gets_version_2(old_arena, tmp_path):
    finished = Cup(old_arena, house_master=True)
    finished.fill("ada", "tom")
    finished.act("start")
    finished.play()
    before = finished.get("/standings.json")
    still_open = Cup(old_arena, finished.organiser, house_master=True)
    (eve,) = still_open.fill("eve")
    upgrade(old_arena)
    still_open.act("start")
    still_open.play()
    assert finished.get("/standings.json") == before
    assert masters_version(still_open.get("/standings.json")["standings"]) == 2

    finished.act("extend", account="eve", deadline=TOMORROW)
    finished.enter(eve, old_arena.active_version(eve))
    finished.act("extend", account="eve")
    finished.play()
    games = {line["owner"]: line["games"] for line in finished.get("/standings.json")["standings"]}
    assert games == {"ada": 6, "tom": 6, "eve": 4, "house": 4}
    raurau("verify", finished.save_archive(tmp_path / "archive.zip"))


@pytest.mark.parametrize(("format", "repeated"), [("round-robin", 3), ("swiss", 5)])
def test_an_unfinished_results_folder_plays_the_masters_matches_again(
    tmp_path, monkeypatch, format, repeated
):
    played = []

    def play_matches(specs, pool):
        played.extend({entrant.name for entrant in spec.entrants} for spec in specs)
        return [made_up_match(None, spec) for spec in specs]

    def resume():
        played.clear()
        folder_tournament.play(folder_tournament.begin(run), list(bots), None, 1)
        return sum(MASTER in pair for pair in played), len(played)

    def lose_the_masters_last_match():
        max(p for p in (tmp_path / "replays").iterdir() if MASTER in p.read_text()).unlink()

    monkeypatch.setattr(folder_tournament, "play_matches", play_matches)
    bots = {name: read_bot(name) for name in list(HOUSE_BOTS)[-4:]}
    run = folder_tournament.Run("Cup", tmp_path, Format(format, 1), Rules(), Clock(), "", bots)
    assert resume() == (3, 6)
    state = json.loads((tmp_path / "run.json").read_bytes())
    del state["house_versions"]
    state["bots"][MASTER] = "the hash of version 1's files"
    (tmp_path / "run.json").write_text(json.dumps(state))
    assert resume() == (0, 0)
    lose_the_masters_last_match()
    assert resume() == (3, repeated)
    assert len(list((tmp_path / "superseded-replays").iterdir())) == repeated - 1
    lose_the_masters_last_match()
    assert resume() == (1, 1)
    with pytest.raises(Refused, match=f"differs from this one in: {MASTER}"):
        folder_tournament.begin(replace(run, bots=dict(list(bots.items())[:-1])))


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
