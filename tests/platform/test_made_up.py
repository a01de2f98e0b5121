"""The made-up matches that other tests rest on give the results that they promise."""

import json

import pytest

from raurau import Rules
from raurau_sandbox import Entrant, MatchSpec, read_upload
from support.commands import raurau
from support.contests import Cup
from support.made_up import bot_source, made_up_match


def match_between(*sources, deals):
    entrants = [Entrant("", read_upload("bot.py", source.encode())) for source in sources]
    return made_up_match(None, MatchSpec(Rules(len(sources)), entrants, deals, b"seed"))


def test_scores_follow_the_stated_strengths():
    duel = match_between(bot_source(1200), bot_source(1000), deals=200)
    assert duel.replay.scores()[0] == pytest.approx(0.76, abs=0.06)
    table = match_between(*(bot_source(elo) for elo in (9000, 6000, 3000, 0)), deals=5)
    assert table.replay.scores() == pytest.approx([1, 2 / 3, 1 / 3, 0], abs=0.1)


def test_a_bot_forfeits_its_stated_share_of_games():
    crashing, sound = match_between(bot_source(forfeits=0.5), bot_source(), deals=50).forfeits()
    assert 35 < crashing.total() < 65 and not sound


def test_a_whole_tournament_is_won_by_the_strongest_and_verifies(arena, made_up, tmp_path):
    cup = Cup(arena)
    for name, elo in (("ada", 0), ("bob", 6000), ("cy", 3000)):
        user = arena.user(name)
        cup.enter(user, arena.active_version(user, source=bot_source(elo)))
    cup.act("start")
    cup.play()
    assert [row["owner"] for row in cup.get("/standings.json")["standings"]] == ["bob", "cy", "ada"]
    verified = raurau("verify", cup.save_archive(tmp_path / "cup.zip"), "--json")
    assert json.loads(verified.stdout)["matches"] == 3
