"""What mistakes cost, by playouts in which every seat plays as its player does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cache
from itertools import islice

from raurau import MissedCall, play
from raurau.house import CarefulBot
from raurau_platform.review.examples import Example, example_of
from raurau_platform.review.findings import Place
from raurau_platform.review.habits import OVERLOOKS, Choice, with_ranks
from raurau_platform.review.imitation import (
    Features,
    Style,
    describe_moves,
    fit_style,
    scores_by_hands,
    scores_by_view,
)
from raurau_platform.review.mistakes import Decision, Mistake, StudiedGame

_FEWEST_DECISIONS, _MOST_DECISIONS = 150, 1500  # to fit a style to
_USUAL_MOVES = 60  # in a game. A longer one gets fewer playouts
_PLAYOUTS, _PLAYOUTS_TO_COMPARE, _PLAYOUTS_TO_SHOW = 24, 100, 400
_PLAYOUTS_IN_FEW_GAMES = 200
_PLAYOUT_VARIANCE = 0.3  # of the difference between two moves' scores on one sample
# A habit at this share of all moves. Its many small costs add up their noise, so each gets more.
_PERVASIVE, _PERVASIVE_EFFORT = 0.4, 4
_SMALLEST_EXAMPLE = 0.01


class Estimator:
    """Learns from some games how the bot plays, and how its opponents do, taken as one."""

    def __init__(self, games: Sequence[StudiedGame], has_few_games: bool) -> None:
        self._decisions = [each for game in games for each in game.own_decisions]
        self._own = _style_of(self._decisions)
        self._others = _style_of([d for g in games for d in g.decisions if d.seat != g.seat])
        self._has_few_games, self._effort = has_few_games, 1

    def for_habit(self, mistakes: Sequence[Mistake]) -> "Estimator":
        """The estimator for all the cases of one habit.

        A bot that shows it at most moves would throw away at its next move what a better one has
        gained. So it is then taken to go on without the habit.
        """
        if len(mistakes) <= _PERVASIVE * len(self._decisions):
            return self
        better = {id(each.decision): each.better for each in mistakes}
        mended = copy(self)
        mended._own = _style_of(
            [each._replace(choice=better.get(id(each), each.choice)) for each in self._decisions]
        )
        mended._effort = _PERVASIVE_EFFORT
        return mended

    def cost(self, mistake: Mistake) -> float:
        """A rough figure, to be summed over many mistakes.

        It uses the hands as they really were. Their luck evens out, since no mend can see them.
        Hands dealt at random would miss what a player's earlier moves say about their cards, and
        serve only where there are too few games for luck to even out.
        """
        if self._has_few_games:
            return self._cost_by_view(mistake, self._playouts_for_cost(mistake))
        choices, game = [mistake.decision.choice, mistake.better], mistake.decision.game
        terms = self._terms(mistake, self._playouts_for_cost(mistake))
        played, better = scores_by_hands(game, choices, *terms)
        return better - played

    def noise(self, mistake: Mistake) -> float:
        """Roughly the variance that its playouts give to a `cost`."""
        return _PLAYOUT_VARIANCE / self._terms(mistake, self._playouts_for_cost(mistake))[1]

    def _playouts_for_cost(self, mistake: Mistake) -> float:
        # Overlooked moves are costly to find, so it pays to know each one better.
        usual = _PLAYOUTS * (2 if mistake.habit is OVERLOOKS else 1)
        # A long game has more mistakes too, so each needs even fewer playouts.
        return (
            self._effort
            * _share_of_playouts(mistake)
            * (_PLAYOUTS_IN_FEW_GAMES if self._has_few_games else usual)
        )

    def examples(
        self, costs: Sequence[tuple[Mistake, float]], count: int
    ) -> list[tuple[Place, Example]]:
        """The clearest cases, at most one from a game. They are judged by what the seat knew."""
        # The end of a freakishly long game has the largest costs, but teaches little.
        usual = [each for each in costs if each[0].decision.number < _USUAL_MOVES]
        by_cost = sorted(usual or costs, key=lambda each: each[1])
        costliest = {mistake.studied: (mistake, cost) for mistake, cost in by_cost}.values()
        likely = [each for each, _ in sorted(costliest, key=lambda each: -each[1])[: 3 * count]]
        likely.sort(key=lambda each: -self._cost_by_view(each, _PLAYOUTS_TO_COMPARE))
        found = ((mistake.studied.place, self._example(mistake)) for mistake in likely[:count])
        return [(place, example) for place, example in found if example]

    def _example(self, mistake: Mistake) -> Example | None:
        number, seat, game, played = mistake.decision
        view = game.view(seat)
        moves = [Choice(move, played.call) for move in view.legal_moves]
        choices = list(dict.fromkeys([played, mistake.better, *moves]))
        scores = scores_by_view(view, choices, *self._terms(mistake, _PLAYOUTS_TO_SHOW))
        if (loss := scores[1] - scores[0]) < _SMALLEST_EXAMPLE:
            return None
        is_call = mistake.better.move == played.move
        good = [c.move for c, s in zip(choices, scores, strict=True) if s > scores[0] + loss / 2]
        return example_of(
            game,
            number,
            played.move,
            with_ranks(mistake.habit.words, view.rules),
            mistake.habit.kind,
            loss,
            better=() if is_call else [mistake.better.move],
            good_moves=() if is_call else good,
        )

    def _cost_by_view(self, mistake: Mistake, playouts: float) -> float:
        _, seat, game, choice = mistake.decision
        choices = [choice, mistake.better]
        played, better = scores_by_view(game.view(seat), choices, *self._terms(mistake, playouts))
        return better - played

    def _terms(self, mistake: Mistake, playouts: float) -> tuple[list[Style], int]:
        """Each seat's style, and the number of playouts."""
        record, own_seat = mistake.studied.record, mistake.studied.seat
        seats = range(record.rules.players)
        styles = [self._own if seat == own_seat else self._others for seat in seats]
        return styles, max(round(playouts * _share_of_playouts(mistake)), 2)


def _share_of_playouts(mistake: Mistake) -> float:
    return min(_USUAL_MOVES / len(mistake.studied.record.moves), 1)


def _style_of(decisions: Sequence[Decision]) -> Style:
    rows = list(islice(_described(decisions), _MOST_DECISIONS))
    rows += _ordinary_play()[len(rows) :]
    return fit_style(rows, _call_rate(decisions))


def _described(decisions: Iterable[Decision]) -> Iterable[tuple[Features, int]]:
    for _, _, game, choice in decisions:
        if len(moves := game.legal_moves()) > 1:
            yield describe_moves(game), moves.index(choice.move)


@cache
def _ordinary_play() -> list[tuple[Features, int]]:
    """Decisions of house:careful. They fill the gaps where a player has made only a few."""
    records = play([CarefulBot(), CarefulBot()], games=20, seed=0).games
    decisions = [d for each in records for d in StudiedGame(Place(0, 0), each, 0).own_decisions]
    return list(islice(_described(decisions), _FEWEST_DECISIONS))


def _call_rate(decisions: Sequence[Decision]) -> float:
    if all(decision.choice.call for decision in decisions):
        return 1
    calls = Counter(each.choice.call for each in decisions if _makes_a_call_due(each))
    return calls[True] / calls.total() if calls else 1


def _makes_a_call_due(decision: Decision) -> bool:
    game = decision.game.clone()
    game.apply(decision.choice.move, call=False)
    return any(
        isinstance(event, MissedCall) for event in game.history[len(decision.game.history) :]
    )
