"""The few turns that tell a game's story. Their words name no card, so any seat may see them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from raurau import GameRecord
from raurau_platform.core.plurals import counted
from raurau_platform.viewer.turns import Turn, lead_changes, race_of, turns_of

_TURNS_PER_POINT = 5
_FEWEST, _MOST = 2, 9  # besides the forfeits, and those who go out
_MOST_OF_A_KIND = 3
_RUN_IN = 3  # a seat's last turns before the one in which it goes out


class TurningPoint(NamedTuple):
    """The moves from number `first` to number `last`, and why they matter."""

    first: int
    last: int
    text: str


class _Candidate(NamedTuple):
    weight: float
    kind: str
    turn: Turn
    text: str


def turning_points(record: GameRecord, names: Sequence[str]) -> list[TurningPoint]:
    """A game's turning points in the order of play. `names` are by seat."""
    turns = turns_of(record)
    points = {point.first: point for point in _endings(record, turns, names)}
    room = len(points) + min(max(len(turns) // _TURNS_PER_POINT, _FEWEST), _MOST)
    candidates = [
        *_swings(turns, names),
        *_run_ins(turns, names),
        *(each for turn in turns for each in _incidents(turn, names[turn.seat])),
    ]
    taken = Counter[str]()
    # Of equal weights the later turn comes first, since less can undo it.
    for _, kind, turn, text in sorted(candidates, key=lambda c: (-c.weight, -c.turn.first)):
        if len(points) < room and turn.first not in points and taken[kind] < _MOST_OF_A_KIND:
            points[turn.first] = TurningPoint(turn.first, turn.last, text)
            taken[kind] += 1
    return sorted(points.values())


def _endings(
    record: GameRecord, turns: Sequence[Turn], names: Sequence[str]
) -> Iterator[TurningPoint]:
    if turns and not record.forfeits:
        yield TurningPoint(turns[-1].first, turns[-1].last, "The last turn.")
    for turn in turns:
        if not turn.cards_left:
            yield TurningPoint(turn.first, turn.last, f"{names[turn.seat]} goes out.")
    for forfeit in record.forfeits:
        yield TurningPoint(forfeit.move_number, forfeit.move_number, "A forfeit.")


def _swings(turns: Sequence[Turn], names: Sequence[str]) -> Iterator[_Candidate]:
    for turn, leader in lead_changes(turns):
        yield _Candidate(5, "lead", turn, f"The lead goes to {names[leader]}.")
    if race := race_of(turns):
        turn = max(race, key=lambda turn: max(turn.after) - min(turn.after))
        most, fewest = max(turn.after), min(turn.after)
        behind, ahead = names[turn.after.index(most)], names[turn.after.index(fewest)]
        if most - fewest >= 4:
            text = f"The widest gap: {behind} holds {most} cards, and {ahead} {fewest}."
            yield _Candidate(8, "gap", turn, text)


def _run_ins(turns: Sequence[Turn], names: Sequence[str]) -> Iterator[_Candidate]:
    """The turns in which the first seat to go out empties its hand."""
    out = next((turn.seat for turn in turns if not turn.cards_left), None)
    for turn in [turn for turn in turns if turn.seat == out and turn.cards_left][-_RUN_IN:]:
        if turn.shed > 0:
            text = f"{names[turn.seat]} sheds {counted(turn.shed, 'card')}"
            yield _Candidate(
                4 + turn.shed, "run-in", turn, f"{text}, and has {turn.cards_left} left."
            )


def _incidents(turn: Turn, name: str) -> Iterator[_Candidate]:
    if turn.caught_with is not None:
        yield _Candidate(10 - 2 * turn.caught_with, "caught", turn, f"{name} is caught.")
    elif turn.drawn >= 2 and turn.before[turn.seat] <= 2:
        yield _Candidate(
            5 + turn.drawn, "draw", turn, f"{name} was nearly out, and draws {turn.drawn}."
        )
    elif turn.drawn >= 4:
        yield _Candidate(turn.drawn, "draw", turn, f"{name} has to draw {turn.drawn} cards.")
    if turn.cards_left == 1 and turn.shed > 0:
        yield _Candidate(5.5, "one card", turn, f"{name} is down to one card.")
    if turn.shed >= 3:
        yield _Candidate(turn.shed, "shed", turn, f"{name} sheds {turn.shed} cards in one turn.")
