"""A bot's review: its habits, the imitation of its play, and the measuring of each mend."""

import json
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pytest

pytest.importorskip("wasmtime")

from raurau import Draw, Game, Move, Play, Rules, play
from raurau.house import CarefulBot, ExpertBot, GreedyBot, RandomBot
from raurau_platform.review.coach import Evidence, Questions, Tally, study
from raurau_platform.review.findings import Place
from raurau_platform.review.habits import HABITS, Choice, advice_as_code, with_ranks
from raurau_platform.review.imitation import (
    describe_moves,
    fit_style,
    scores_by_hands,
    scores_by_view,
)
from raurau_platform.review.measuring import play_mended
from raurau_platform.review.mistakes import StudiedGame
from raurau_platform.review.reviewer import review_in_time
from raurau_platform.review.sums import Sums
from raurau_sandbox import Entrant, MatchSpec, open_sandbox, play_match, read_bot, read_upload
from raurau_sandbox.referee.spec import trusting


def game_with(hand, other="2S 3S 4D 8H", **more):
    position = {"rules": {"players": 2}, "discard": ["9D"], "stock": ["KS", "3C", "QS"]}
    return Game.from_position(position | {"hands": [hand.split(), other.split()]} | more)


def played_by(records):
    return [(Place(0, number), record, 0) for number, record in enumerate(records, start=1)]


@pytest.mark.parametrize(
    ("kind", "game", "move", "better"),
    [
        ("draws_needlessly", game_with("9C 5H"), "draw", "play 9C"),
        ("draws_needlessly", game_with("JC 5H"), "draw", "draw"),
        ("takes_badly", game_with("4C 5H"), "take", "draw"),
        ("takes_badly", game_with("9C 9H"), "take", "take"),
        ("wastes_wish", game_with("JC 9C 5H"), "play JC H", "play 9C"),
        ("wastes_wish", game_with("JC 4C 5H 6S"), "play JC H", "draw"),
        ("wastes_wish", game_with("JC 4C 5H"), "play JC H", "play JC H"),
        ("wastes_wish", game_with("JC 9C 5H", "2S"), "play JC H", "play JC H"),
        ("holds_wish", game_with("JC 4H 5H"), "draw", "play JC H"),
        ("wrong_card", game_with("5D 5H 6D"), "play 5D", "play 6D"),
        ("wrong_wish", game_with("JC 4H 5H 6S"), "play JC S", "play JC H"),
        ("holds_draw_two", game_with("7D 9C", "2S 3S"), "play 9C", "play 7D"),
        ("does_not_take", game_with("9C 9H 4S"), "play 9C", "take"),
        ("does_not_block", game_with("4C 5H", "2S"), "draw", "take"),
        ("breaks_meld", game_with("9C 9H 9S 4S"), "play 9C", "meld 9C 9H 9S"),
        ("breaks_meld", game_with("9C 9H 9S"), "play 9C", "play 9C"),
        ("melds_late", game_with("4C 5C 6C 7C", maumau_done=True), "end", "meld 4C 5C 6C 7C"),
        ("overlooks", game_with("9C 5H 6H 7H", "2D"), "play 9C", "play 9C"),
        ("overlooks", game_with("9C 9H 9S", "2D"), "meld 9C 9H 9S", "take"),
    ],
)
def test_what_each_habit_objects_to(kind, game, move, better):
    assert str(HABITS[kind].better(game.view(0), Choice(Move.parse(move))).move) == better


@pytest.mark.parametrize("rules", [Rules(), Rules(5, 2, wish="8", draw_two="A", skip=None)])
def test_the_code_that_authors_get_is_legal_and_does_what_was_measured(rules):
    kinds = [kind for kind, habit in HABITS.items() if habit.mend and kind != "overlooks"]
    modules = {kind: {} for kind in (*kinds, "overlooks")}
    for kind, names in modules.items():
        exec(advice_as_code([kind]), names)
    (record,) = play([RandomBot() for _ in range(rules.players)], 1, rules=rules, seed=3).games
    changed = set()
    for _, seat, game, choice in StudiedGame(Place(0, 1), record, 0).decisions[:250]:
        view = game.view(seat)
        assert modules["overlooks"]["mended"](view, choice.move) in view.legal_moves
        for kind in kinds:
            mended = modules[kind]["mended"](view, choice.move)
            assert mended == HABITS[kind].better(view, choice).move and mended in view.legal_moves
            changed |= {kind} if mended != choice.move else set()
    assert len(changed) >= 6 and "play" not in modules["wrong_card"]


def test_advice_names_the_ranks_of_the_house_rules():
    rules = Rules(wish="8", draw_two="A", skip="7")
    assert "Play an Ace whenever" in with_ranks(HABITS["holds_draw_two"].advice, rules)
    assert "other than an 8 fits" in with_ranks(HABITS["draws_needlessly"].advice, rules)


def decisions_of(bot, games):
    records = play([bot, GreedyBot()], games, seed=1).games
    own = [each for game in played_by(records) for each in StudiedGame(*game).own_decisions]
    return [(describe_moves(d.game), d.game.legal_moves().index(d.choice.move)) for d in own]


@pytest.mark.parametrize(("bot", "share"), [(CarefulBot, 0.95), (ExpertBot, 0.85)])
def test_a_style_foresees_the_moves_of_its_bot(bot, share):
    decisions = decisions_of(bot(), 60)
    style = fit_style(decisions[:-200], 1)
    assert np.mean([np.argmax(rows @ style.weights) == n for rows, n in decisions[-200:]]) > share


def test_a_move_is_worth_more_to_the_bot_that_can_use_it():
    """Taking the 9 wins for a bot that then melds, and not for one that never does."""

    class NeverMelds(CarefulBot):
        def choose(self, view):
            moves = [m for m in view.legal_moves if str(m).split()[0] not in ("meld", "layoff")]
            return super().choose(replace(view, legal_moves=tuple(moves)))

    careful, never = (fit_style(decisions_of(bot(), 20), 1) for bot in (CarefulBot, NeverMelds))
    game, take = game_with("9C 9H", "2S 3S"), [Choice(Move.parse("take"))]
    assert scores_by_hands(game, take, [careful, careful], 200)[0] > 0.95
    assert scores_by_hands(game, take, [never, careful], 200)[0] < 0.7


def test_hidden_cards_never_change_an_examples_cost():
    style = fit_style(decisions_of(CarefulBot(), 4), 1)
    choices = [Choice(Move.parse(each)) for each in ("draw", "play 9C")]
    weak, strong = (game_with("9C 5H", other).view(0) for other in ("2S 4D", "JD 7C"))
    scores = [scores_by_view(view, choices, [style] * 2, 50) for view in (weak, strong)]
    assert scores[0] == scores[1] and scores[0][0] != scores[0][1]


class WishesBadly(CarefulBot):
    def choose(self, view):
        move, suits = super().choose(view), [card.suit for card in view.hand]
        is_jack = isinstance(move, Play) and move.wish
        return Play(move.card, min("CDHS", key=suits.count)) if is_jack else move


@pytest.mark.parametrize("decks", [1, 2])
def test_a_planted_flaw_is_found_from_replays(decks):
    records = play([WishesBadly(), CarefulBot()], 16, rules=Rules(2, decks), seed=1).games
    review = review_in_time(played_by(records))
    assert "wrong_wish" in [finding.kind for finding in review.findings[:2]]
    costs = [finding.loss_per_game for finding in review.findings]
    assert costs == sorted(costs, reverse=True) and "wish_for_your_longest_suit" in review.code


def test_the_noise_of_few_playouts_is_no_finding():
    def findings(noise):
        evidence = Evidence(games=1)
        evidence.tallies["wrong_card"].estimated = Sums(1, 1, 0, 0.4, 0.16, noise)
        return [(each.loss_per_game, each.margin) for each in evidence.review(Rules()).findings]

    assert findings(noise=0.01**2) == [(40, 2)] and findings(noise=0.3**2) == []


@pytest.mark.parametrize(("wins", "ceiling"), [(0, 100), (200, 54.9), (360, 13.3)])
def test_no_estimate_is_more_than_the_bot_could_gain(wins, ceiling):
    evidence = Evidence(games=400)
    for kind, cost in {"draws_needlessly": 1.5, "wrong_card": 2}.items():
        evidence.tallies[kind].estimated = Sums(400, 200, wins, 400 * cost, 900 * cost**2)
    review = evidence.review(Rules())
    assert [each.kind for each in review.findings] == ["wrong_card", "draws_needlessly"]
    assert {review.loss_per_game, *(each.loss_per_game for each in review.findings)} == {ceiling}


def test_a_habit_with_no_example_is_a_finding_only_beyond_luck():
    def findings(squares):
        evidence = Evidence(games=100)
        evidence.tallies["wrong_card"].estimated = Sums(100, 50, 50, 5, squares)
        return [(each.loss_per_game, each.margin) for each in evidence.review(Rules()).findings]

    assert findings(squares=4.5) == [(5, 3.9)] and findings(squares=9.5) == []


@pytest.mark.slow
def test_a_habit_at_nearly_every_move_is_found_from_replays():
    class AlwaysDraws(CarefulBot):
        def choose(self, view):
            return Draw() if Draw() in view.legal_moves else super().choose(view)

    records = play([AlwaysDraws(), RandomBot()], 20, seed=1).games
    first = review_in_time(played_by(records)).findings[0]
    assert first.kind == "draws_needlessly" and first.loss_per_game > first.margin


def test_a_habit_with_a_measured_gain_is_never_dropped_as_harmless():
    tally = Tally(count=100, estimated=Sums(100, 50, 0, -20, 20))
    assert tally.is_harmless
    tally.measured = Sums(100, 50, 0, 30, 30)
    assert not tally.is_harmless


def test_a_habit_that_only_measuring_finds_counts_by_its_gain():
    evidence = Evidence(games=100)
    tally = evidence.tallies["draws_needlessly"]
    tally.estimated, tally.measured = Sums(100, 50, 0, -20, 60), Sums(100, 50, 0, 30, 30)
    assert evidence.review(Rules()).loss_per_game == 30


def entrant(source):
    bot = f"import os\nfrom raurau import *\nfrom raurau.house import CarefulBot\n{source}"
    return Entrant("bot", read_upload("bot.py", bot.encode()))


def measured(source, kind, rival=None):
    entrants = [entrant(source), rival or trusting(Entrant("greedy", read_bot("house:greedy")))]
    spec = MatchSpec(Rules(), entrants, 12, b"seed")
    with open_sandbox("none") as sandbox:
        played = played_by(play_match(sandbox, spec).replay.games)
        return study(played, Questions((kind,)), partial(play_mended, sandbox, spec, int))


def test_a_bot_that_plays_by_chance_or_by_a_plan_can_be_measured():
    source = """
class Dawdler(CarefulBot):
    size_after_draw = None
    def choose(self, view):
        expected, self.size_after_draw = self.size_after_draw, None
        if view.maumau_done and expected and len(view.hand) < expected - 1:
            return Take()  # illegal, but it comes to this only if its draw was overruled
        if Draw() in view.legal_moves and os.urandom(1)[0] < 200:
            self.size_after_draw = len(view.hand) + 1
            return Draw()
        return super().choose(view)
"""
    evidence = measured(source, "draws_needlessly")
    (finding,) = evidence.review(Rules()).findings
    assert finding.gain.elo > 0 and not finding.breaks_the_bot
    assert Evidence.from_dict(json.loads(json.dumps(asdict(evidence)))) == evidence


def test_a_bot_that_crashes_once_it_is_overruled_gets_no_figure():
    source = """
class Stubborn(CarefulBot):
    def choose(self, view):
        self.chosen = Draw() if view.turns < 6 else super().choose(view)
        return self.chosen if self.chosen in view.legal_moves else view.legal_moves[0]
    def on_game_start(self, view):
        self.seat = view.seat
    def on_event(self, event):
        assert not (isinstance(event, Played) and event.seat == self.seat and self.chosen == Draw())
"""
    review = measured(source, "draws_needlessly").review(Rules())
    assert [(each.breaks_the_bot, each.gain) for each in review.findings] == [(True, None)]
    assert review.code == ""


def test_an_opponents_forfeits_are_not_the_bots_and_do_not_count():
    dawdler = """
class Dawdler(CarefulBot):
    def choose(self, view):
        return Draw() if view.turns < 2 and Draw() in view.legal_moves else super().choose(view)
"""
    rival = """
class Fussy(CarefulBot):
    games = 0
    def on_game_start(self, view):
        self.games += 1
        assert view.seat == 1 or self.games != 12  # one game of the match
    def choose(self, view):
        assert view.seat == 0 or not isinstance(view.history[0], Played)  # many mended games
        return super().choose(view)
"""
    tally = measured(dawdler, "draws_needlessly", entrant(rival)).tallies["draws_needlessly"]
    assert not tally.breaks_the_bot and tally.measured.games == 23


def test_a_gains_interval_holds_the_truth():
    """Mending turns 6% of the games round for the better, and 4% for the worse."""
    rng, held = np.random.default_rng(1), 0
    for _ in range(1000):
        deals = rng.choice([1, -1, 0], (200, 2), p=[0.06, 0.04, 0.9]).sum(axis=1)
        gain = Sums(400, 200, 200, deals.sum(), (deals**2).sum()).as_gain()
        held += gain.low <= 13.9 <= gain.high
    assert 930 <= held <= 970
    assert not Sums(4, 2, 0, 2, 2).as_gain().is_shown
