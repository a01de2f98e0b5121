"""A mistake in words, and as a test."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from raurau import Draw, End, Game, LayOff, Meld, Move, Play, Take, View
from raurau.cards import SUIT_NAMES
from raurau.engine.narration import show_cards
from raurau.record import move_number

_TEST_FILE = '''"""Positions from a review. A test passes once the bot makes a better move.

A position holds no history, so a bot that counts cards knows less here than it did in the game.
"""

from pathlib import Path

from raurau_sandbox import decision_in

BOT = {bot}  # the bot's file or folder
'''


@dataclass(frozen=True)
class Example:
    """A mistake as plain data. `move` counts from 1, and `loss` is in points of 100."""

    kind: str
    words: str
    move: int
    seat: int
    loss: float
    played: str
    better: str
    recorded: str
    advised: str
    """The better move in the notation of `recorded`, or `call`."""
    good_moves: list[str]
    position: dict[str, Any]


def points(chance: float) -> float:
    return round(100 * chance, 1)


def example_of(
    game: Game,
    number: int,
    move: Move,
    words: str,
    kind: str,
    loss: float,
    better: Sequence[Move],
    good_moves: Sequence[Move],
) -> Example:
    """`number` counts from 0. For a missed call, `better` and `good_moves` are empty."""
    view = game.view(game.to_move or 0)
    played = _in_words(move, view)
    return Example(
        kind=kind,
        words=words,
        move=move_number(number),
        seat=view.seat,
        loss=points(loss),
        played=played if better else f"{played} without a call",
        better=", then ".join(_in_words(each, view) for each in better) or "call",
        recorded=str(move),
        advised=str(better[0]) if better else "call",
        good_moves=[str(each) for each in good_moves],
        position=game.position(),
    )


def _in_words(move: Move, view: View) -> str:
    match move:
        case Play(card, wish):
            return f"play {show_cards([card])}" + (f" for {SUIT_NAMES[wish]}" if wish else "")
        case Meld(cards):
            return f"meld {show_cards(cards)}"
        case LayOff(card, index):
            return f"lay off {show_cards([card])} on {show_cards(view.melds[index])}"
        case Take():
            return f"take {show_cards(view.discard[-1:])}"
        case Draw() if view.pending_draw:
            return f"draw {view.pending_draw}"
        case End():
            return "end the turn"
    return str(move)


def pytest_file(examples: Iterable[Example], bot: str = ".") -> str:
    """The source of a pytest file. `bot` is a house bot, or a path relative to that file."""
    path = json.dumps(bot, ensure_ascii=False)
    source = path if bot.startswith("house:") else f"Path(__file__).parent / {path}"
    tests = [_test(example, number) for number, example in enumerate(examples, start=1)]
    return "\n\n".join([_TEST_FILE.format(bot=source), *tests])


def _test(example: Example, number: int) -> str:
    if not example.good_moves:
        check = "decision.call"
    else:
        check = f"str(decision.move) in {example.good_moves!r}"
    position = "".join(f"        {key!r}: {value!r},\n" for key, value in example.position.items())
    return (
        f"def test_{example.kind}_{number}():\n"
        f"    # To {example.played} cost {example.loss} points. Better: {example.better}.\n"
        f"    position = {{\n{position}    }}\n"
        f"    decision = decision_in(position, BOT)\n"
        f"    assert {check}\n"
    )
