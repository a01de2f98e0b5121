"""Plays a bot's games again with one habit mended, to measure what that gains."""

from collections import Counter
from collections.abc import Callable, Iterable

from raurau import Game, Move
from raurau.bot import score_of
from raurau.house import CarefulBot
from raurau_platform.review.habits import Choice
from raurau_platform.review.mistakes import Mistake, StudiedGame
from raurau_sandbox import MatchSpec, Sandbox
from raurau_sandbox.referee.block import Referee
from raurau_sandbox.referee.spec import plan_blocks

_MOST_FAULTS = 3  # with one mend, before it is given up

Changes = dict[str, dict[StudiedGame, float] | None]
"""For each kind of habit, what mending it did to the score of each game in which it showed.

None if the bot kept breaking down once its moves were changed.
"""


def play_mended(
    sandbox: Sandbox, spec: MatchSpec, on_game: Callable[[], object], mistakes: Iterable[Mistake]
) -> Changes:
    """`spec` is the match in which the mistakes were made. Other games would not change."""
    first: dict[tuple[str, StudiedGame], Mistake] = {}
    for mistake in mistakes:
        if not mistake.studied.record.forfeits:  # that is lost, whatever the moves
            first.setdefault((mistake.habit.kind, mistake.studied), mistake)
    changes, faults = {kind: dict[StudiedGame, float]() for kind, _ in first}, Counter[str]()
    for block in plan_blocks(spec):
        with Referee(sandbox, spec, block) as referee:
            for (kind, studied), mistake in first.items():
                before = studied.record
                in_block = before.seating == block.seating and before.deal in block.deals
                if not in_block or faults[kind] >= _MOST_FAULTS:
                    continue
                after = referee.play_overruled(before.deal, _Mender(mistake))
                faults[kind] += any(each.seat == studied.seat for each in after.forfeits)
                if not after.forfeits:
                    old, new = (score_of(game.places, studied.seat) for game in (before, after))
                    changes[kind][studied] = new - old
                on_game()
    return {kind: None if faults[kind] >= _MOST_FAULTS else each for kind, each in changes.items()}


class _Mender:
    """Steers one game along its record up to the first mistake, and mends the bot from there on.

    The bots are asked all the while, so that they follow the game. But one that plays by the
    clock or by unseeded chance might leave the record, and then the two games would be no pair.
    """

    def __init__(self, first: Mistake) -> None:
        self._first, self._moves = first, -1

    def __call__(self, game: Game, move: Move, call: bool) -> tuple[Move, bool]:
        habit, studied, decision, better = self._first
        self._moves += 1
        if self._moves < decision.number:
            return studied.decisions[self._moves].choice
        if self._moves == decision.number:
            return better
        if game.to_move != studied.seat:
            return move, call
        view = game.view(studied.seat)
        if move not in view.legal_moves:  # it had planned this turn, and the mend spoiled the plan
            move = CarefulBot().choose(view)
        return habit.better(view, Choice(move, call))
