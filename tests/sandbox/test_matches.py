"""The referee: rotations, faults, logs, and what each seat is told."""

import json
import pickle
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import pytest

import raurau
from raurau import Drew, Game, Rules
from raurau.house import CarefulBot, GreedyBot, RandomBot
from raurau.runtime.wire_views import ViewReader, ViewWriter
from raurau.seeds import deal_key
from raurau_sandbox import (
    BotReport,
    Remark,
    play_match,
    play_matches,
    read_bot,
)
from raurau_sandbox.referee.block import play_blocks
from raurau_sandbox.referee.connection import Connection
from raurau_sandbox.referee.reports import TEXT_PER_GAME, TEXT_PER_MATCH
from raurau_sandbox.referee.spec import plan_blocks
from support.arena import ROOT
from support.sandboxes import (
    GREEDY,
    bad_bot,
    bundle_of,
    forfeits_of,
    log_of,
    play_first_block,
    running_bots,
    spec_of,
)


def test_a_match_has_the_games_that_the_sdk_plays_in_process(sandbox):
    result = play_match(sandbox, spec_of(read_bot("house:careful"), GREEDY, deals=3))
    assert result.replay.games == raurau.play([CarefulBot(), GreedyBot()], 6, seed=b"seed").games
    assert sum(report.decisions for report in result.reports) == sum(
        len(game.moves) for game in result.replay.games
    )
    assert all(report.cpu_seconds > 0 for report in result.reports)


@pytest.mark.parametrize(("players", "decks"), [(2, 1), (5, 2)])
def test_a_view_is_the_same_after_the_wire(players, decks):
    game, bot = Game(Rules(players, decks), seed=1), RandomBot()
    bot.rng.seed(1)
    ends = [(ViewWriter(game, seat), ViewReader(game.rules)) for seat in range(players)]
    while True:
        # Also seats that are not to move, as at a game's start and end.
        for seat in range(players) if game.is_over else {game.to_move, bot.rng.randrange(players)}:
            writer, reader = ends[seat]
            assert vars(reader.read(json.loads(writer.write(0.5)))) == vars(game.view(seat, 0.5))
        if game.is_over:
            break
        game.apply(bot.choose(game.view(game.to_move)), call=bot.rng.random() < 0.5)


def test_a_view_goes_over_the_wire_as_its_page_shows():
    page = (ROOT / "docs/wire.md").read_text("utf-8")
    row = json.loads(re.search(r'(?m)^\{"do":"choose".*', page)[0])["view"]
    view = ViewReader(Rules()).read(row)
    assert (view.seat, view.hand_sizes, view.stock_size, view.time_left) == (0, (3, 6), 38, 0.2671)
    assert json.loads(ViewWriter(view.sample(Random(1)), 0).write(0.2671)) == row


def test_blocks_cover_each_deal_in_each_rotation():
    spec = replace(spec_of(GREEDY, GREEDY, GREEDY, deals=60), first_deal=100)
    blocks = plan_blocks(spec)
    assert [block.deals for block in blocks] == [range(100, 150)] * 3 + [range(150, 160)] * 3
    assert blocks[0].seating[0] == 0
    assert {block.seating[0] for block in blocks} == {0, 1, 2}
    for games in (1, 2, 151, 179, 180):
        assert sum(len(block.deals) for block in plan_blocks(spec, games)) == games


@pytest.mark.parametrize("players", [2, 3])
def test_three_faults_bench_a_bot_however_the_blocks_are_spread(plain, players):
    spec = spec_of(bad_bot("CrashesSometimes"), *[GREEDY] * (players - 1), deals=8)
    whole = play_match(plain, spec)
    with ThreadPoolExecutor() as pool:

        def side_by_side(tasks):
            copies = [pickle.loads(pickle.dumps(task)) for task in tasks]
            return pool.map(lambda task: play_blocks(plain, [task])[0], copies)

        [spread] = play_matches([spec], side_by_side)
    assert spread.replay == whole.replay
    assert list(map(log_of, spread.reports)) == list(map(log_of, whole.reports))
    causes = "".join(forfeits.get(0, ".")[0] for forfeits in forfeits_of(whole))
    assert re.fullmatch(r"(\.*c){3}b+", causes)
    for game, cause in zip(whole.replay.games, causes, strict=True):
        assert cause == "." or game.player_places()[0] == players


def test_a_fault_costs_one_game_and_a_house_bot_plays_the_hand_out(plain):
    spec = spec_of(GREEDY, GREEDY, GREEDY, deals=2)
    first, second = raurau.play([GreedyBot() for _ in range(3)], 4, seed=spec.seed).games[::3]
    card = str(first.start().view(0).hand[0])
    result = play_first_block(
        plain, spec_of(bad_bot("CrashesOnce", card=card), GREEDY, GREEDY, deals=2)
    )
    assert forfeits_of(result) == [{0: "crash"}, {}]
    game = result.replay.games[0]
    assert game.places[0] == 3
    assert list(game.steps())[-1].game.is_over
    assert result.replay.games[1] == second


def test_two_bots_that_cannot_start_share_the_games(plain):
    broken = bundle_of({"bot.py": "from raurau import Bot\nclass A(Bot): x = 1 / 0"})
    result = play_match(plain, spec_of(broken, broken, deals=3))
    assert result.replay.scores() == [0.5, 0.5]
    assert [len(forfeits) for forfeits in forfeits_of(result)] == [2] * 6


TALKER = """
import ctypes, os, sys
from raurau.house import GreedyBot
print("imported")

class Talker(GreedyBot):
    def choose(self, view):
        move = super().choose(view)
        os.write(1, b"fd ")
        ctypes.CDLL(None).printf(b"C ")
        print("err", end=" ", file=sys.stderr)
        print(move, "é\\x1b[2J")
        self.note(move)
        return move

    def should_call(self, view, move):
        return False

    def on_game_end(self, result):
        sys.stdout.close()
        print("place", result.place)
"""


def test_logs_and_notes_are_tied_to_their_move_and_stay_private(sandbox):
    result = play_first_block(sandbox, spec_of(GREEDY, bundle_of({"bot.py": TALKER}), deals=2))
    assert forfeits_of(result) == [{}, {}]
    assert result.reports[1].games[0][0].log == "imported\n"
    for game, remarks in zip(result.replay.games, result.reports[1].games, strict=True):
        said = {remark.move: (remark.note, remark.log) for remark in remarks if remark.note}
        assert said == {
            step.number: (str(step.move), f"fd C err {step.move} é\\x1b[2J\n")
            for step in game.steps()
            if step.seat == 1
        }
        assert (remarks[-1].move, remarks[-1].log) == (len(game.moves), f"place {game.places[1]}\n")
        assert not game.notes
    assert any(game.missed_calls for game in result.replay.games)


def test_logs_are_capped_and_cost_no_game(plain):
    result = play_match(plain, spec_of(bad_bot("Chatters"), GREEDY, deals=10, per_game=5))
    assert not any(forfeits_of(result))
    sizes = [sum(len(r.log) + len(r.note) for r in remarks) for remarks in result.reports[0].games]
    assert TEXT_PER_GAME < max(sizes) < TEXT_PER_GAME + 100
    assert TEXT_PER_MATCH - 2 * TEXT_PER_GAME < sum(sizes) < TEXT_PER_MATCH + 1000
    left_out = ["this match are full" in remarks[0].log for remarks in result.reports[0].games]
    lost = [game.player_places()[0] > 1 for game in result.replay.games]
    first_served = sorted(range(len(lost)), key=lambda game: not lost[game])
    assert any(lost[-4:]) and any(left_out)
    assert [left_out[game] for game in first_served] == sorted(left_out)


def test_a_report_survives_storage():
    report = BotReport(1.5, 3, ((), (Remark(0, 0.002), Remark(4, 0, "", "é\n", "It crashed."))))
    assert BotReport.from_json(report.to_json()) == report
    with pytest.raises(ValueError, match="version 2"):
        BotReport.from_json('{"version": 2}')


def test_a_game_is_stored_in_under_400_bytes(plain):
    result = play_match(plain, spec_of(GREEDY, GREEDY, deals=15))
    texts = [result.replay.dumps(), *(report.to_json() for report in result.reports)]
    assert sum(len(zlib.compress(text.encode())) for text in texts) < 400 * 30


def test_a_seat_is_sent_no_hidden_card_and_no_seed(sandbox, monkeypatch):
    sent, flush = {}, Connection.flush
    monkeypatch.setattr(
        Connection,
        "flush",
        lambda line: (sent.setdefault(line, []).append(line._unsent), flush(line)),
    )
    spec = spec_of(GREEDY, GREEDY, GREEDY, seed=b"sixteen byte key")
    [game] = play_first_block(sandbox, spec).replay.games
    positions = [game.start(), *(step.game for step in game.steps())]
    for seat, (_files, *requests) in enumerate(sent.values()):
        requests = [bytes(request).decode() for request in requests]
        asked_at = [
            0,
            0,
            *(step.number for step in game.steps() if step.seat == seat),
            len(positions),
        ]
        for request, move in zip(requests, asked_at, strict=True):
            shown = set(re.findall(r"\b(?:10|[2-9AJQK])[CDHS]\b", request))
            assert shown <= seen_by(seat, positions[: move + 1])
        for key in (spec.key, deal_key(spec.key, 0)):
            forms = (key.hex()[:8], str(int.from_bytes(key[:8])), str(int.from_bytes(key)))
            assert not any(form in "".join(requests) for form in forms)
        # A seat's own count, which cannot betray another's `end`.
        assert [json.loads(request)["id"] for request in requests] == [*range(1, len(requests) + 1)]


def seen_by(seat, games):
    """The cards that have been in a seat's hand or face up, from the referee's full positions."""
    seen = set()
    for game in games:
        position = game.position()
        seen.update(position["hands"][seat], position["discard"], *position["melds"])
    for event in games[-1].history:  # a complete meld never lies on the table
        if not isinstance(event, Drew):
            seen.update(map(str, [*getattr(event, "cards", []), getattr(event, "card", "")]))
    return seen


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit])
def test_an_abandoned_match_leaves_nothing_running(sandbox, error):
    def abandon():
        assert len(running_bots(sandbox)) >= 2
        raise error

    with pytest.raises(error):
        play_match(sandbox, spec_of(GREEDY, GREEDY), abandon)
    assert not running_bots(sandbox)
