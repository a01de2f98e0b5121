import math
import random
from dataclasses import astuple
from itertools import combinations

import choix
import numpy as np
import pytest

from raurau_platform.stats import covariance
from raurau_platform.stats.pairs import PairTotal, tally
from raurau_platform.stats.rating import MAX_ERROR, fit, is_provisional

ELO = 400 / math.log(10)
WON, LOST = [1, 2], [2, 1]


def add_up(matches):
    totals = {}
    for versions, deals in matches:
        for pair, total in tally(versions, deals).items():
            totals[pair] = totals[pair] + total if pair in totals else total
    return totals


def simulate(elos, players, matches, seed, same_all_deal=False):
    """Matches of 100 games among random versions, whose ids are their indices in `elos`."""
    rng = np.random.default_rng(seed)
    for _ in range(matches):
        versions = rng.choice(len(elos), players, replace=False)
        noise = rng.gumbel(size=(100 // players, 1 if same_all_deal else players, players))
        form = np.array(elos)[versions] / ELO + np.broadcast_to(noise, (len(noise), *[players] * 2))
        yield versions.tolist(), (1 + (-form).argsort().argsort()).tolist()


def independent(games, score=0.5):
    return PairTotal(games, games * score, games * score * (1 - score))


def half_width(rating):
    return (rating.high - rating.low) / 2


def test_tally_gives_the_points_to_the_lower_id_and_halves_ties():
    totals = tally([9, 4], [[WON, WON], [WON, LOST], [[1, 1], LOST]])
    # Version 4 scores 0, 1 and 1.5 in the three deals.
    assert totals.keys() == {(4, 9)}
    assert astuple(totals[4, 9])[:3] == pytest.approx((6, 2.5, 3 * np.var([0, 1, 1.5]) + 2 / 4))


def test_tally_counts_each_seat_of_a_house_bot_but_not_against_itself():
    totals = tally([1, 2, 1, 3], [[[1, 2, 3, 4]], [[4, 1, 2, 2]]])
    assert {pair: (total.games, total.points) for pair, total in totals.items()} == {
        (1, 2): (4, 1),
        (1, 3): (4, 2.5),
        (2, 3): (2, 2),
    }


def test_tally_of_nothing_to_compare_is_empty():
    assert tally([1, 2], []) == tally([1, 1], [[WON], [LOST]]) == {}


@pytest.mark.parametrize("players", [2, 4])
def test_ratings_agree_with_choix(players):
    matches = list(simulate([1500, 1380, 1470, 1540, 1600, 1650], players, 30, seed=1))
    wins = np.zeros((6, 6))
    for versions, deals in matches:
        places = np.reshape(deals, (-1, players))
        wins[np.ix_(versions, versions)] += (places[:, :, None] < places[:, None, :]).sum(axis=0)
    theirs = choix.ilsr_pairwise_dense(wins)
    ours = fit(add_up(matches), 0, range(6))
    # The prior's one drawn game in a thousand is the only difference.
    assert [ours[v].elo for v in range(6)] == pytest.approx(
        1500 + ELO * (theirs - theirs[0]), abs=0.5
    )


def test_sixty_forty_has_the_textbook_rating_and_interval():
    ratings = fit({(3, 7): independent(10_000, 0.6)}, anchor=7, active=[3, 7])
    assert astuple(ratings[7])[:3] == (1500, 1500, 1500)
    assert ratings[3].elo == pytest.approx(1570.4, abs=0.1)
    assert half_width(ratings[3]) == pytest.approx(1.96 * ELO / math.sqrt(2400), rel=1e-3)
    assert ratings[3].field_error == pytest.approx(half_width(ratings[3]) / 2)


def test_the_order_of_results_does_not_matter():
    matches = list(simulate([1500, 1400, 1550, 1600, 1450], 4, 12, seed=2))
    before = fit(add_up(matches), 0, range(5))
    random.Random(0).shuffle(matches)
    for version, rating in fit(add_up(matches), 0, [4, 3, 2, 1, 0]).items():
        assert astuple(rating) == pytest.approx(astuple(before[version]))


@pytest.mark.parametrize("same_all_deal", [False, True])
@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.slow
def test_intervals_cover_the_truth_though_games_are_not_independent(players, same_all_deal):
    elos = [1500, 1420, 1480, 1530, 1560, 1600]
    hits = []
    for seed in range(100):
        totals = add_up(simulate(elos, players, 30 // players, seed, same_all_deal))
        ratings = fit(totals, 0, range(6))
        hits += [ratings[v].low <= elos[v] <= ratings[v].high for v in range(1, 6)]
    assert 0.91 <= np.mean(hits) <= 0.985


@pytest.mark.parametrize("games", [2, 100, 10**8])
def test_a_bot_that_never_wins_has_a_finite_rating_with_a_wide_interval(games):
    loser = fit({(1, 2): PairTotal(games, games, 0)}, 1, [1, 2])[2]
    assert loser.elo == pytest.approx(1500 - ELO * math.log(games + 1), abs=0.1)
    assert 200 < half_width(loser) < MAX_ERROR


def test_twins_that_split_every_deal_are_not_taken_as_known():
    twin = fit(tally([1, 2], [[WON, LOST]] * 50), 1, [1, 2])[2]
    assert twin.elo == 1500
    assert half_width(twin) > 40


def test_matches_of_one_deal_give_the_same_interval_as_one_long_match():
    deals = [[WON, WON], [WON, LOST], [LOST, WON], [LOST, LOST]] * 50
    short = fit(add_up(([1, 2], [deal]) for deal in deals), 1, [1, 2])[2]
    long = fit(tally([1, 2], deals), 1, [1, 2])[2]
    assert half_width(short) == pytest.approx(half_width(long), rel=0.01)


def test_versions_without_a_path_to_the_anchor_are_compared_only_among_themselves():
    totals = {(1, 2): independent(5000, 0.3), (3, 4): independent(5000, 0.6)}
    ratings = fit(totals | {(1, 5): PairTotal(0, 0, 0)}, 1, range(1, 7))
    for version in 3, 4, 5, 6:
        rating = ratings[version]
        assert half_width(rating) == pytest.approx(MAX_ERROR)
        assert (rating.best_rank, rating.worst_rank) == {3: (1, 5), 4: (2, 6)}.get(version, (1, 6))
        assert is_provisional(rating.field_error)
    assert ratings[3].elo - 1500 == pytest.approx(1500 - ratings[4].elo)
    assert ratings[3].elo > ratings[4].elo
    assert not is_provisional(ratings[2].field_error)


@pytest.mark.parametrize("active", [[], [1], [2]])
@pytest.mark.parametrize("totals", [{}, {(1, 2): independent(100)}, {(2, 3): independent(100)}])
def test_a_nearly_empty_ladder_is_rated(totals, active):
    ratings = fit(totals, 1, active)
    assert ratings.keys() == {1, *active}.union(*totals)
    assert np.isfinite([astuple(rating)[:4] for rating in ratings.values()]).all()


def test_ranks_come_from_differences_and_not_from_overlapping_intervals():
    totals = {
        (1, 2): independent(100),
        (2, 3): independent(20_000, 0.48),
        (3, 4): independent(20_000, 0.499),
        (3, 5): independent(20_000, 0.6),
    }
    ratings = fit(totals, 1, active=[2, 3, 4])
    assert ratings[2].high > ratings[3].elo
    ranks = {version: (r.best_rank, r.worst_rank) for version, r in ratings.items()}
    assert ranks == {1: (1, 4), 2: (3, 3), 3: (1, 2), 4: (1, 2), 5: (4, 4)}


@pytest.mark.parametrize(
    "newcomer", [{}, {(1, 5): independent(100)}, {(1, 5): independent(100, 1)}]
)
def test_a_newcomer_does_not_wake_a_resting_field(newcomer):
    settled = dict.fromkeys(combinations(range(1, 5), 2), independent(1000))
    before = fit(settled, 1, range(1, 5))
    after = fit(settled | newcomer, 1, range(1, 6))
    assert before[2].field_error < 10
    assert after[2].field_error == pytest.approx(before[2].field_error, rel=0.02)
    assert is_provisional(after[5].field_error)


def test_a_long_chain_of_improvements_is_fitted_to_its_end():
    totals = {(v, v + 1): independent(100_000, 0.4) for v in range(300)}
    last = fit(totals, 0, [0, 300])[300]
    assert last.elo == pytest.approx(1500 + 300 * ELO * math.log(1.5), abs=1)
    assert half_width(last) == pytest.approx(1.96 * ELO * math.sqrt(300 / 24_000), rel=1e-3)


def test_grouping_retired_versions_hardly_changes_the_intervals(monkeypatch):
    rng = random.Random(3)
    totals = {
        (earlier, version): independent(100)
        for version in range(1, 400)
        for earlier in rng.sample(range(max(version - 40, 0), version), min(version, 20))
    }
    exact = fit(totals, 0, range(370, 400))
    monkeypatch.setattr(covariance, "SINGLE_NODES", 40)
    monkeypatch.setattr(covariance, "GROUPS", 50)
    grouped = fit(totals, 0, range(370, 400))
    assert grouped != exact
    for version, rating in exact.items():
        assert grouped[version].elo == rating.elo
        assert half_width(grouped[version]) == pytest.approx(half_width(rating), rel=0.05)
        assert grouped[version].field_error == pytest.approx(rating.field_error, rel=0.05)
