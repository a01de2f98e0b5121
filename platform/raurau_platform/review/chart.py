"""One game's review as JSON, for the viewer.

It has a `message` if the game cannot be reviewed. Otherwise it has `seats`, each with:

chances   [move, points] for each move after which the seat's chance changed
lost      the points that all its mistakes cost
luck      the points that its draws gave, or took
marks     its costliest mistakes and its worst draws, in the order of play. Each has its `move`
          and its `points`. A mistake also has `words`, `played`, `better` and a `test`
lesser    its other mistakes, with no `test`
"""

from collections.abc import Sequence
from typing import Any

from raurau import GameRecord
from raurau.bot import score_of
from raurau.record import move_number
from raurau_platform.core.errors import Refused
from raurau_platform.review.examples import Example, example_of, points, pytest_file
from raurau_platform.review.judgements import Judgement, Mistake, judge_game

_MISTAKES, _MIN_POINTS = 4, 2
_DRAWS, _MIN_BAD_LUCK = 2, 0.05


def game_review(record: GameRecord) -> dict[str, Any]:
    try:
        judgements = judge_game(record)
    except Refused as refusal:
        return {"message": str(refusal)}
    seats = [
        _seat_review(
            record, seat, [judgement for judgement in judgements if judgement.seat == seat]
        )
        for seat in range(record.rules.players)
    ]
    return {"seats": seats}


def _seat_review(record: GameRecord, seat: int, judgements: Sequence[Judgement]) -> dict[str, Any]:
    chances = {0: judgements[0].before} if judgements else {}
    for judgement in judgements:
        move = move_number(judgement.number)
        chances |= {move - 1: judgement.before, move: judgement.after}
    chances[record.last_move_number] = score_of(record.places, seat)
    mistakes = [
        _example(judgement, judgement.mistake) for judgement in judgements if judgement.mistake
    ]
    mistakes.sort(key=lambda mistake: -mistake.loss)
    costly = [mistake for mistake in mistakes[:_MISTAKES] if mistake.loss >= _MIN_POINTS]
    marks = [_mark(mistake) | {"test": pytest_file([mistake])} for mistake in costly]
    return {
        "chances": [[move, points(chance)] for move, chance in chances.items()],
        "lost": points(
            sum(judgement.mistake.loss for judgement in judgements if judgement.mistake)
        ),
        "luck": points(sum(judgement.luck for judgement in judgements)),
        "marks": sorted(marks + _bad_draws(judgements), key=lambda mark: mark["move"]),
        "lesser": [_mark(mistake) for mistake in mistakes[len(costly) :]],
    }


def _example(judgement: Judgement, mistake: Mistake) -> Example:
    from raurau_platform.review.habits import habit_behind, with_ranks  # it loads wasmtime

    loss, better, good_moves, game = mistake.loss, mistake.better, mistake.good_moves, mistake.game
    habit = habit_behind(game.view(judgement.seat), judgement.move, next(iter(better), None))
    words = with_ranks(habit.words, game.rules)
    return example_of(
        game, judgement.number, judgement.move, words, habit.kind, loss, better, good_moves
    )


def _mark(mistake: Example) -> dict[str, Any]:
    texts = {key: getattr(mistake, key) for key in ("words", "played", "better")}
    return {"move": mistake.move, "points": mistake.loss, **texts}


def _bad_draws(judgements: Sequence[Judgement]) -> list[dict[str, Any]]:
    worst = sorted(judgements, key=lambda judgement: judgement.luck)[:_DRAWS]
    return [
        {"move": move_number(judgement.number), "points": points(-judgement.luck)}
        for judgement in worst
        if judgement.luck <= -_MIN_BAD_LUCK
    ]
