"""One game, move by move: each seat's chances, and what its choices and its draws did to them.

A seat's *chance* is its expected score, from 0 to 1, if all play on as house:master would. The
master is only ever shown that seat's view, so no judgement depends on a card that the seat could
not see, or on how the game went on.
"""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import TYPE_CHECKING

from raurau import Draw, End, Game, GameRecord, Ignore, MissedCall, Move, Play, Take, View
from raurau.bot import score_of
from raurau.moves import CATCH
from raurau.record import Step
from raurau_platform.review.own_moves import own_moves
from raurau_platform.review.reviewer import require_reviewable

if TYPE_CHECKING:
    from raurau_sandbox.master.bot.judge import Judge

MIN_LOSS = 0.01
"""A move that costs less is no mistake, since the master's own figures are no finer."""
_SAMPLES = 12


@dataclass(frozen=True)
class Mistake:
    loss: float
    better: tuple[Move, ...]
    """The best move, and the Rommé move that goes with it. Empty for a missed call."""
    good_moves: tuple[Move, ...]
    """All moves that cost less than half as much."""
    game: Game
    """As it stood before the move."""


@dataclass(frozen=True)
class Judgement:
    """The master's view of one move. `number` counts from 0.

    `before` is the seat's chance with its best move, and `after` its chance after this one.
    """

    number: int
    seat: int
    move: Move
    before: float
    after: float
    luck: float
    """For a draw: how much better the cards were than those that it could expect."""
    mistake: Mistake | None


def judge_game(record: GameRecord) -> list[Judgement]:
    """Judge every move. Raises `ValueError` for a damaged record."""
    require_reviewable()
    from raurau_sandbox.master.bot.judge import Judge

    # A judge follows one history, and each seat has its own.
    judges = [Judge() for _ in range(record.rules.players)]
    moves = own_moves(record)
    return [_MoveJudge(judges[step.seat], game, step).judgement() for game, step in moves]


class _MoveJudge:
    """Judges one move."""

    def __init__(self, judge: Judge, game: Game, step: Step) -> None:
        self._judge, self._game, self._step = judge, game, step
        self._view = game.view(step.seat)

    def judgement(self) -> Judgement:
        view, step = self._view, self._step
        if view.asking is None:
            scores = dict(zip(view.legal_moves, self._judge.scores(view), strict=True))
        else:
            scores = {move: self._sampled(move) for move in view.legal_moves}
        after = expected = scores[step.move]
        if isinstance(step.move, Draw):
            after = self._chance(step.game)
        luck, mistake = after - expected, self._wrong_move(scores)
        if any(isinstance(event, MissedCall) for event in step.events):
            caught = self._sampled(CATCH, step.game.view(step.seat))
            if after - caught >= (mistake.loss if mistake else MIN_LOSS):
                mistake = Mistake(after - caught, (), (), self._game)
        best = max(scores.values())
        return Judgement(step.number, step.seat, step.move, best, after, luck, mistake)

    def _wrong_move(self, scores: dict[Move, float]) -> Mistake | None:
        move = self._step.move
        # Of equal moves the Mau-Mau move comes first, so that a whole turn can be named.
        best = max(scores, key=lambda each: (scores[each], isinstance(each, Play | Take | Draw)))
        loss = scores[best] - scores[move]
        # The master always catches, so catching never counts as a mistake.
        if loss < MIN_LOSS or isinstance(best, Ignore):
            return None
        better = self._whole_turn(best)
        good = tuple(each for each, score in scores.items() if scores[best] - score < loss / 2)
        return Mistake(loss, better, good, self._game)

    def _whole_turn(self, first: Move) -> tuple[Move, ...]:
        """The move, followed by the master's Rommé move if the turn would have one."""
        if not isinstance(first, Play | Take):  # any other may show a hidden card, or ends the turn
            return (first,)
        game = self._game.clone()
        game.apply(first)
        view = game.view(self._step.seat)
        if not view.maumau_done:
            return (first,)
        second = self._judge.best_move(view)
        return (first,) if isinstance(second, End) else (first, second)

    def _chance(self, game: Game) -> float:
        """This seat's chance in a position. A pending offer to catch is taken as declined."""
        seat, players = self._step.seat, game.rules.players
        view = game.view(seat)
        if view.asking is not None:
            game = game.clone()
            game.apply(Ignore())
            return self._chance(game)
        if game.is_over:
            return score_of(game.places(), seat)
        if seat in view.finished:
            return 1 - view.finished.index(seat) / (players - 1)
        return max(self._judge.scores(view)) if view.legal_moves else self._judge.outlook(view)

    def _sampled(self, answer: Move, view: View | None = None) -> float:
        """The chance after catching or not, by sampling. The master's search leaves this out."""
        chances = []
        for seed in range(_SAMPLES):
            game = (view or self._view).sample(Random(seed))
            game.apply(answer)
            chances.append(self._chance(game))
        return fmean(chances)
