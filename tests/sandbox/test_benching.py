"""Benching follows from the replay alone, however the games were played or gathered."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raurau import Rules
from raurau.record import Recorder
from raurau_platform.workbench.matches import play_locally
from raurau_sandbox import play_match, play_matches
from raurau_sandbox.referee.benching import Bench
from raurau_sandbox.referee.match import MatchTally
from raurau_sandbox.referee.reports import GameReport
from raurau_sandbox.referee.spec import PlayedGame, plan_blocks
from support.commands import raurau, write_bot
from support.fuzzing import seeded
from support.sandboxes import GREEDY, bundle_of, spec_of

DEALS = 8


@cache
def dealt(players, key, deal, seating):
    return Recorder(Rules(players), key, deal, seating)


def recorded(spec, block, deal, crashing):
    """A game in which these entrants crash before the first move."""
    players = spec.rules.players
    recorder = dealt(players, spec.key, deal, block.seating)
    recorder.forfeits = {}
    for entrant in sorted(crashing):
        recorder.forfeit(block.seating.index(entrant), "crash", "crashed")
    return PlayedGame(recorder.finish(), (GameReport(),) * players)


@st.composite
def matches(draw):
    """A spec, and each of its games with its block."""
    players = draw(st.integers(2, 4))
    spec = spec_of(*[GREEDY] * players, deals=DEALS)
    crashing = st.sets(st.integers(0, players - 1), max_size=2) | st.just(set())
    return spec, [
        (block, recorded(spec, block, deal, draw(crashing)))
        for block in plan_blocks(spec)
        for deal in block.deals
    ]


def merged(spec, games):
    tally = MatchTally(spec, plan_blocks(spec))
    for block, game in games:
        tally.add(block, [game])
    return tally.result()


def assert_benched_after_three_faults(replay):
    faults = [0] * len(replay.players)
    for game in replay.games:
        causes = {game.seating[forfeit.seat]: forfeit.cause for forfeit in game.forfeits}
        for player, count in enumerate(faults):
            assert (causes.get(player) == "benched") == (count == 3)
            faults[player] += causes.get(player) not in (None, "benched")


@settings(seeded, max_examples=50)
@given(matches())
def test_a_bot_is_benched_just_when_the_replay_shows_three_faults(match):
    assert_benched_after_three_faults(merged(*match).replay)


@settings(seeded, max_examples=50)
@given(matches(), st.randoms())
def test_neither_grouping_nor_order_changes_the_result(match, rng):
    spec, games = match
    [expected] = play_matches(
        [spec], lambda tasks: ([game for its, game in games if its == t.block] for t in tasks)
    )
    assert merged(spec, rng.sample(games, len(games))) == expected


@settings(seeded, max_examples=50)
@given(matches(), st.randoms())
def test_what_is_skipped_on_some_of_the_games_would_not_have_counted(match, rng):
    spec, games = match
    some, every = Bench(spec.rules.players), Bench(spec.rules.players)
    positions = [(game.record.deal, block.rotation) for block, game in games]
    for position, (_, game) in zip(positions, games, strict=True):
        every.add(position, game.record)
        if rng.random() < 0.5:
            some.add(position, game.record)
    for position in positions:
        assert every.is_walkover(position) or (
            not some.is_walkover(position)
            and some.benched_at(position) <= every.benched_at(position)
        )


CRASHES_ON_SEAT_0 = """
from raurau import Bot

class Crashes(Bot):
    games = 0

    def on_game_start(self, view):
        self.games += 1

    def choose(self, view):
        assert view.seat or not {when}
        return view.legal_moves[0]
"""


@pytest.mark.parametrize("order", [1, -1])
def test_a_fault_in_a_void_game_benches_nobody_in_the_arena_or_at_home(plain, order):
    seldom, always = (
        bundle_of({"bot.py": CRASHES_ON_SEAT_0.format(when=when)})
        for when in ("self.games == 5", "True")
    )
    spec = spec_of(*[seldom, always][::order], deals=60)
    result = play_match(plain, spec)
    assert_benched_after_three_faults(result.replay)
    assert not result.forfeits()[::order][0]
    assert play_locally(plain, [spec], 120, cores=1)[0].replay == result.replay


COUNTS_ITS_GAMES = """
from raurau import Bot

class Crashes(Bot):
    games = 0

    def on_game_start(self, view):
        self.games += 1
        if self.games > 3:  # an upload's check ends before this
            with open({file!r}, "a") as file:
                file.write(".")
            assert view.seat

    def choose(self, view):
        return view.legal_moves[0]
"""


@pytest.mark.parametrize(
    "command",
    [
        "play class/crashes.py house:greedy --games 100",
        "compare class/crashes.py house:greedy --max-games 100",
        "tournament class --deals 50",
    ],
)
def test_no_command_plays_on_once_a_bot_is_benched(desk, command):
    (desk / "class").mkdir()
    (desk / "class/crashes.py").write_text(COUNTS_ITS_GAMES.format(file=str(desk / "games")))
    write_bot(desk / "class/sound.py")
    raurau(*command.split(), "--seed", 3, "--cores", 1)  # it draws the first seat
    # Three crashes bench it at deal 11 of the first block. The other block plays deals 3 to 10.
    assert len((desk / "games").read_text()) == 3 + 8
