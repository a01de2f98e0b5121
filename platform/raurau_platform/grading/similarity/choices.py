"""Finds bots that choose alike, by asking each in its sandbox about the same positions."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np

from raurau import Game, Move, NotationError, Rules, View
from raurau.house import CarefulBot, RandomBot
from raurau.runtime.driver import Driver
from raurau_sandbox import Bundle, Clock, Sandbox
from raurau_sandbox.isolation.errors import Fault
from raurau_sandbox.referee.block import open_seats, start_sandboxes
from raurau_sandbox.referee.seat import Seat

POSITIONS = 500
MIN_AGREEMENT = 0.95
# With fewer moves to choose from, nearly all bots agree.
_MIN_MOVES = 3
_MIN_COMPARED = 100
_SECONDS_PER_BOT = 40
_MAX_CLOCK = Clock(per_game=3, per_decision=0.1, start=20)
_MAX_FAULTS = 3
_MAX_PAIRS, _EXAMPLES = 50, 5

# For each position, the number of the legal move that a bot chose, or -1 if it gave none.
Choices = list[int]


@dataclass(frozen=True)
class SharedChoice:
    hand: str
    top: str
    move: str
    moves: int
    others: int
    """How many of the other bots chose it too."""


@dataclass(frozen=True)
class AlikeChoices:
    bots: tuple[str, str]
    same: int
    compared: int
    examples: list[SharedChoice]


@dataclass(frozen=True)
class _Script:
    """A game between house bots. `asked` has seat 0's view before some of the moves."""

    seed: int
    moves: list[Move]
    asked: dict[int, View]


@cache
def _scripts(rules: Rules) -> list[_Script]:
    """The games that bots are asked about. Half are against the random bot, for variety."""
    scripts, left = [], POSITIONS
    for seed in range(4 * POSITIONS):
        game, script = Game(rules, seed), _Script(seed, [], {})
        drivers = Driver(CarefulBot()), Driver(RandomBot() if seed % 2 else CarefulBot())
        for seat, driver in enumerate(drivers):
            driver.start(game.view(seat), seed)
        while left and (mover := game.to_move) is not None:
            view = game.view(mover)
            if mover == 0 and len(view.legal_moves) >= _MIN_MOVES:
                script.asked[len(script.moves)] = view
                left -= 1
            script.moves.append(drivers[mover].decide(view).move)
            game.apply(script.moves[-1])
        scripts.append(script)
        if not left:
            break
    return scripts


def choices_of(
    sandbox: Sandbox, bundle: Bundle, rules: Rules, clock: Clock, on_game: Callable[[], object]
) -> Choices:
    """Ask a bot about every position, up to a time limit or a few faults. May raise `Outage`."""
    limits = {key: min(value, getattr(clock, key)) for key, value in vars(_MAX_CLOCK).items()}
    choices: Choices = []
    faults, end = 0, time.monotonic() + _SECONDS_PER_BOT
    with open_seats(sandbox, [bundle], replace(clock, **limits)) as (seat,):
        for script in _scripts(rules):
            wanted = len(choices) + len(script.asked)
            try:
                if faults < _MAX_FAULTS and time.monotonic() < end:
                    choices.extend(_ask(seat, rules, script))
            except Fault:
                seat.stop()
                faults += 1
            choices += [-1] * (wanted - len(choices))
            seat.journal.end_game()
            on_game()
    return choices


def _ask(seat: Seat, rules: Rules, script: _Script) -> Iterator[int]:
    """Yield a bot's choices in one game, which follows the script whatever the bot chooses."""
    if not seat.is_loaded:
        start_sandboxes([seat])
        seat.ask_to_load(rules, script.seed)
        seat.answer(0)
    game = Game(rules, script.seed)
    seat.ask_to_start(game, 0, script.seed)
    seat.answer(0)
    for number, move in enumerate(script.moves):
        if number in script.asked:
            seat.ask_to_choose()
            reply, choice = seat.answer(number), -1
            with suppress(NotationError, ValueError):
                choice = game.legal_moves().index(seat.move_of(reply))
            yield choice
        game.apply(move)


def alike_choices(
    bots: Mapping[str, Choices], references: Mapping[str, Choices], rules: Rules
) -> tuple[list[AlikeChoices], list[AlikeChoices], int]:
    """Find the bots that play like a reference bot, and the pairs that play like each other.

    A pair counts only if its agreement is not explained by both following a reference bot. The
    number says how many more pairs there are than are listed.
    """
    rows = {name: np.array(choices) for name, choices in {**references, **bots}.items()}
    views = [view for script in _scripts(rules) for view in script.asked.values()]

    def agreement(pair: tuple[str, str]) -> float:
        same, compared = _compare(*(rows[name] for name in pair))
        return same.sum() / compared if compared >= _MIN_COMPARED else 0

    def evidence(pair: tuple[str, str]) -> AlikeChoices:
        mine, (same, compared) = rows[pair[0]], _compare(*(rows[name] for name in pair))
        others = sum(row == mine for row in rows.values()) - 2
        rarest = sorted(np.flatnonzero(same), key=np.asarray(others).__getitem__)[:_EXAMPLES]
        examples = [_example(views[n], mine[n], int(np.asarray(others)[n])) for n in rarest]
        return AlikeChoices(pair, int(same.sum()), compared, examples)

    nearest = {bot: max(((bot, name) for name in references), key=agreement) for bot in bots}
    explained = {bot: agreement(pair) for bot, pair in nearest.items()}
    copies = [pair for bot, pair in nearest.items() if explained[bot] >= MIN_AGREEMENT]
    pairs = [
        pair
        for pair in combinations(bots, 2)
        if MIN_AGREEMENT <= agreement(pair) > min(explained[bot] for bot in pair)
    ]
    copies, pairs = (sorted(found, key=agreement, reverse=True) for found in (copies, pairs))
    listed = pairs[:_MAX_PAIRS]
    return list(map(evidence, copies)), list(map(evidence, listed)), len(pairs) - len(listed)


def _compare(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, int]:
    answered = (one >= 0) & (other >= 0)
    return (one == other) & answered, int(answered.sum())


def _example(view: View, choice: int, others: int) -> SharedChoice:
    hand, moves = " ".join(map(str, view.hand)), view.legal_moves
    return SharedChoice(hand, str(view.top or ""), str(moves[choice]), len(moves), others)


def has_too_few_answers(choices: Choices) -> bool:
    """Whether a bot answered too few positions to be compared."""
    return sum(choice >= 0 for choice in choices) < _MIN_COMPARED
