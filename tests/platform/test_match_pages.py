"""Matches deal by deal, their other states, and the status page."""

import re

import pytest

from raurau import Rules
from raurau_platform.ladders.manage import add_ladder
from raurau_platform.matches.deals import GameResult, deals_of, judge_deal
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_replay, prune_recordings
from raurau_platform.worker.runner import Runner
from raurau_sandbox import Clock
from support.arena import CRASHING_BOT
from support.site import text_of


@pytest.mark.parametrize(
    ("games", "decided_by", "winner"),
    [
        ("12 12", "bot", 0),
        ("21 21", "bot", 1),
        ("12 21", "cards", None),
        ("12 11", "neither", None),
        ("2134 3124 1234 2143", "bot", 1),
        ("1234 2134 2314 1234", "cards", None),
        ("1234 1234 2134 2134", "neither", None),
    ],
)
def test_what_decided_a_deal(games, decided_by, winner):
    places = [list(map(int, game)) for game in games.split()]
    seats = range(len(places))
    results = [GameResult(n, (*seats[n:], *seats[:n]), places[n]) for n in seats]
    deal = judge_deal(1, results)
    assert (deal.decided_by, deal.winner) == (decided_by, winner)


@pytest.mark.parametrize(("players", "deals"), [(2, 3), (4, 2), (8, 1)])
@pytest.mark.slow
def test_the_page_agrees_with_the_replay_and_links_every_game(town, players, deals):
    with town.write() as session:
        add_ladder(session, "odd", Rules(players, decks=2), Clock(), 1)
    match_id = town.play(*["house:greedy"] * players, ladder="odd", deals=deals)
    with town.read() as session:
        match = session.get(Match, match_id)
        records = load_replay(session, match).games
        shown = [(g.seating, g.places) for deal in deals_of(match) for g in deal.games]
    assert shown == [(record.seating, list(record.player_places())) for record in records]
    page = town.client().get(f"/matches/{match_id}").text
    links = re.findall(r'class="outcome".*?/games/(\d+)"', page)
    assert sorted(map(int, links)) == list(range(1, deals * players + 1))


def test_forfeits_link_to_their_move_and_the_owner_reads_the_traceback(town):
    match = town.play(town.active_version(town.owner, "bad", CRASHING_BOT), town.rival, deals=4)
    public = town.client().get(f"/matches/{match}")
    assert "bad crashed." in text_of(public) and "#move-" in public.text
    assert "ZeroDivision" not in public.text and "/logs" not in public.text
    assert "ZeroDivisionError" in town.client(town.owner).get(f"/matches/{match}/logs").text
    rivals = text_of(town.client(town.other).get(f"/matches/{match}/logs"))
    assert "It printed nothing" in rivals and "ZeroDivision" not in rivals


@pytest.mark.parametrize(
    ("status", "words", "polls"),
    [
        ("queued", "Waiting for a worker", True),
        ("running", "Being played", True),
        ("failed", "counts for nobody. The disk broke.", False),
    ],
)
def test_a_match_without_a_result_says_what_happens_next(town, status, words, polls):
    match_id = town.queue(town.active, town.rival)
    with town.write() as session:
        match = session.get(Match, match_id)
        match.status, match.failure = status, "The disk broke."
    page = town.client().get(f"/matches/{match_id}")
    assert words in text_of(page) and ("data-live" in page.text) == polls
    listed = town.client().get(f"/matches?status={status}&ladder=duel").text
    assert re.findall(r">#(\d+)<", listed) == [str(match_id)]
    assert ("The disk broke." in town.client().get("/status").text) == (status == "failed")


def test_a_pruned_match_keeps_its_deals_and_leaves_the_front_page(town):
    assert "data-frames" in town.client().get("/").text
    with town.write() as session:
        prune_recordings(session, 0)
    page = town.client(town.owner).get(f"/matches/{town.match}")
    assert "were deleted to save" in text_of(page) and "/games/" not in page.text
    assert page.text.count('class="outcome"') == 8
    assert town.client(town.owner).get(f"/matches/{town.match}/logs").status_code == 410
    assert "No game to show yet" in text_of(town.client().get("/"))
    facts = town.client().get(f"/api/v1/matches/{town.match}").json
    assert not facts["has_replay"] and len(facts["decided_by"]) == 4


def test_the_status_page_shows_workers_and_queue(town):
    assert "No worker is running" in text_of(town.client().get("/status"))
    with Runner(town.settings, "check") as runner:
        runner.run_one()
        town.upload(town.other)
        text = text_of(town.client().get("/status"))
    assert "Checks none" in text and "Uploads queued1" in text and "All is well" not in text
