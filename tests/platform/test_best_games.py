"""Turning points, and the games that pages offer. Every figure in their words must be true."""

import html
import re
from dataclasses import replace
from itertools import pairwise

import pytest

from raurau import Caught, MissedCall, Rules, play
from raurau.house import CarefulBot, GreedyBot, RandomBot
from raurau.record import Forfeit
from raurau_platform.matches.recordings import prune_recordings
from raurau_platform.practice.opponents import ForgetfulBot
from raurau_platform.services.moderation import delete_account
from raurau_platform.services.results import match_spec
from raurau_platform.viewer import best_games
from raurau_platform.viewer.best_games import Kind, notable_games, reason_as_html, varied
from raurau_platform.viewer.turning_points import turning_points
from raurau_platform.viewer.turns import turns_of
from raurau_platform.web.rendering import best_games as offers
from raurau_platform.worker.handlers import match as match_handler
from raurau_sandbox import Bundle
from support.contests import Cup
from support.made_up import bot_source


@pytest.fixture(scope="module", params=[2, 4])
def replay(request):
    bots = [CarefulBot(), ForgetfulBot(), GreedyBot(), RandomBot()][: request.param]
    return play(bots, games=40, seed=1, rules=Rules(players=request.param))


def notable(replay):
    places = [record.player_places() for record in replay.games]
    return notable_games(dict(enumerate(replay.games, start=1)), places)


def sizes_by_move(record):
    games = [record.start(), *(step.game for step in record.steps())]
    return [game.view(0).hand_sizes for game in games]


def test_turns_cover_the_moves_and_have_the_hands_sizes(replay):
    for record in replay.games[:8]:
        turns, sizes = turns_of(record), sizes_by_move(record)
        moves = [move for turn in turns for move in range(turn.first, turn.last + 1)]
        assert moves == list(range(1, len(record.moves) + 1))
        assert all((t.before, t.after) == (sizes[t.first - 1], sizes[t.last]) for t in turns)


def test_turning_points_are_few_and_end_with_the_game(replay):
    for record in replay.games:
        points = turning_points(record, "ABCD")
        assert points[-1].last == len(record.moves) and len(points) <= 9 + record.rules.players
        assert all(one.last < other.first for one, other in pairwise(points))
        assert sum(point.last - point.first + 1 for point in points) < len(record.moves)
        assert not re.search("[♣♦♥♠]", "".join(point.text for point in points))


def test_a_forfeit_is_a_turning_point(replay):
    record = replace(replay.games[0], moves=(), forfeits=(Forfeit(0, 0, "crash", "crashed"),))
    assert turning_points(record, "ABCD") == [(1, 1, "A forfeit.")]


def test_every_reason_is_a_fact_of_its_game(replay):
    found = notable(replay)
    assert {Kind.COMEBACK, Kind.CAUGHT, Kind.UPSET, Kind.CLOSE} <= {game.kind for game in found}
    for game in found:
        record = replay.games[game.number - 1]
        seat, sizes, steps = record.seating.index, sizes_by_move(record), list(record.steps())
        named = [int(player) for player in re.findall(r"\{(\d)\}", game.reason)]
        figures = [int(figure) for figure in re.findall(r" (\d+)", game.reason)]
        assert record.player_places()[game.winner] == 1 and game.winner in named
        if game.kind == Kind.COMEBACK:
            move, own, other = figures
            assert [sizes[move][seat(player)] for player in named] == [own, other]
        if game.kind == Kind.UPSET:
            won = [each.player_places()[game.winner] == 1 for each in replay.games]
            assert figures[:2] == [sum(won), len(won)] and sum(won) < len(won) / 3
        if game.kind == Kind.CLOSE:
            out = next(row for row in sizes if not row[seat(game.winner)])
            assert out[seat(named[1])] == 1
        if game.kind == Kind.CAUGHT:
            events = steps[-1].game.history
            pairs = pairwise(events)
            missed = MissedCall(seat(named[0]), 0)
            assert any(one == missed and isinstance(other, Caught) for one, other in pairs)


def test_the_games_offered_differ_and_none_has_a_forfeit(replay):
    chosen = [game for _, game in varied([(1, game) for game in notable(replay)], 3)]
    assert len({game.kind for game in chosen}) == len({game.number for game in chosen}) == 3
    forfeit = Forfeit(0, 0, "crash", "crashed")
    forfeited = tuple(replace(record, forfeits=(forfeit,)) for record in replay.games)
    assert notable(replace(replay, games=forfeited)) == []


def test_only_so_many_moves_are_read(replay, monkeypatch):
    read = []
    monkeypatch.setattr(best_games, "_MOVES_READ", 300)
    monkeypatch.setattr(best_games, "turns_of", lambda game: read.append(game) or turns_of(game))
    assert notable(replay) and sum(len(record.moves) for record in read) <= 300


def test_a_name_stays_text(replay):
    reason = reason_as_html(notable(replay)[0], ["<i>{0}"] * 4)
    assert "<bdi>&lt;i&gt;{0}</bdi>" in reason and "<i>" not in reason


def offered(client, path):
    """The addresses and the words of a page's best games."""
    links = re.findall(r'href="([^"]+)#turning-points">(.*?)</a>', client.get(path).text, re.S)
    return {url: html.unescape(" ".join(re.sub("<.*?>", "", text).split())) for url, text in links}


def test_pages_offer_games_read_once_with_todays_names_until_pruned(arena, made_up, monkeypatch):
    reads = []
    monkeypatch.setattr(offers, "notable_games", lambda *a: reads.append(1) or notable_games(*a))
    ada, client = arena.user("ada"), arena.client()
    match = f"/matches/{arena.queue(arena.active_version(ada), 'house:greedy', deals=5)}"
    assert offered(client, "/") == offered(client, match) == {}
    arena.work()
    for path in ("/", match):
        games = offered(client, path)
        assert games and all(url.startswith(f"{match}/games/") for url in games)
    assert "ada/" in "".join(offered(client, "/").values()) and len(reads) == 1
    with arena.write() as session:
        delete_account(session, session.merge(ada))
    assert offered(client, "/") and "ada/" not in "".join(offered(client, "/").values())
    with arena.write() as session:
        prune_recordings(session, 0)
    assert offered(client, "/") == offered(client, match) == {}


def test_a_tournament_offers_an_upset_by_its_standings(arena, made_up, monkeypatch):
    names = ["ace", "bee", "cat", "dog", "eel"]

    def by_name_except_that_eel_beats_ace(session, match):
        spec, owners = (
            match_spec(session, match),
            [p.version.bot.owner_name for p in match.participants],
        )
        winner = "eel" if set(owners) == {"ace", "eel"} else min(owners)
        sources = [bot_source(9000 if owner == winner else 0).encode() for owner in owners]
        entrants = (
            replace(entrant, bundle=Bundle({"bot.py": source}, entrant.bundle.entry))
            for entrant, source in zip(spec.entrants, sources, strict=True)
        )
        return replace(spec, entrants=tuple(entrants))

    monkeypatch.setattr(match_handler, "match_spec", by_name_except_that_eel_beats_ace)
    cup, client = Cup(arena), arena.client()
    cup.fill(*names)
    assert offered(client, cup.page) == {}
    cup.act("start")
    cup.play()
    ((url, words),) = [each for each in offered(client, cup.page).items() if "Upset" in each[1]]
    assert "eel/bot v1, ranked 5, won its match against ace/bot v1, ranked 1." in words
    assert "Places: 1. eel/bot v1" in client.get(url).text
