"""A bot's forfeits cost it Elo and move nobody else's. A version is placed before it leads."""

from dataclasses import astuple

import numpy as np
import pytest

from raurau_platform.stats import covariance
from raurau_platform.stats.forfeits import ForfeitRate, forfeited_games
from raurau_platform.stats.pairs import PairTotal, tally
from raurau_platform.stats.rating import MAX_ERROR, fit

WON, LOST, TIED = [1, 2], [2, 1], [1, 1]
RANDOM, GREEDY, EXPERT, MASTER, NEW = range(5)


def pair(games, score, a_forfeits=0, b_forfeits=0):
    return PairTotal(games, games * score, games * score * (1 - score), a_forfeits, b_forfeits)


HOUSE = {
    (RANDOM, GREEDY): pair(1000, 0.04),
    (GREEDY, EXPERT): pair(1000, 0.25),
    (EXPERT, MASTER): pair(1000, 0.2),
}


def rated(results, shares=(0,), uploads=()):
    """The house and NEW, which forfeited these shares of its matches."""
    rate = sum((ForfeitRate.of_match(share, 1) for share in shares), ForfeitRate())
    return fit(HOUSE | results, GREEDY, range(5), {NEW: rate}, uploads)


def test_forfeits_are_found_among_the_last_places():
    places = np.array([LOST, WON, TIED, LOST, WON, LOST, TIED])
    assert np.flatnonzero(forfeited_games(places, [2, 0])[:, 0]).tolist() == [3, 5]


def test_a_duels_totals_leave_out_the_forfeited_games():
    deals = [[WON, LOST], [LOST, LOST], [WON, TIED], [WON, WON], [WON, WON]]
    total = tally([1, 2], deals, [1, 5])[1, 2]
    assert (total.games, total.points, total.a_forfeits, total.b_forfeits) == (4, 1.5, 1, 5)


def test_at_a_table_the_others_still_meet_while_one_is_benched():
    rng = np.random.default_rng(0)
    three = 1 + rng.permuted(np.tile([0, 1, 2], (25, 4, 1)), axis=2)
    totals = tally([1, 2, 3, 4], np.dstack([three, np.full((25, 4), 4)]), [0, 0, 0, 100])
    for others, total in tally([1, 2, 3], three).items():
        assert astuple(totals[others]) == pytest.approx(astuple(total), abs=0.4)
    assert astuple(totals[1, 4]) == (0, 0, 0, 0, 100)


def test_wins_by_forfeit_change_no_rating_and_no_interval():
    played = {(GREEDY, NEW): pair(100, 0.5)}
    before = rated(played)
    after = rated(played | {(RANDOM, NEW): PairTotal(0, 0, 0, 0, 100)}, shares=(0, 1))
    for version in RANDOM, EXPERT, MASTER:
        assert astuple(after[version])[:3] == pytest.approx(astuple(before[version])[:3])
    assert after[NEW].elo < before[NEW].elo - 400


@pytest.mark.parametrize("wins", [1, 50, 99])
def test_a_forfeit_costs_what_a_loss_does_so_crashing_when_behind_gains_nothing(wins):
    honest = rated({(EXPERT, NEW): PairTotal(100, 100 - wins, 20)})[NEW].elo
    for crashes in 1, 100 - wins:
        total = PairTotal(100 - crashes, 100 - wins - crashes, 5, 0, crashes)
        assert rated({(EXPERT, NEW): total}, [crashes / 100])[NEW].elo == pytest.approx(
            honest, abs=0.1
        )
    threw_a_win = PairTotal(99, 100 - wins, 20, 0, 1)
    assert rated({(EXPERT, NEW): threw_a_win}, [0.01])[NEW].elo < honest - 3


def test_one_breakdown_leaves_more_doubt_than_as_many_scattered_forfeits():
    results = {(GREEDY, NEW): pair(1900, 0.5, 0, 100)}
    once, scattered = (rated(results, shares)[NEW] for shares in ([1] + [0] * 19, [0.05] * 20))
    assert once.elo == scattered.elo
    assert once.high - once.low > 2 * (scattered.high - scattered.low)


def test_a_stray_forfeit_hardly_changes_an_interval():
    clean = rated({(EXPERT, NEW): pair(2000, 0.5)}, [0] * 20)[NEW]
    stray = rated({(EXPERT, NEW): pair(1999, 0.5, 0, 1)}, [0.01] + [0] * 19)[NEW]
    assert stray.high - stray.low == pytest.approx(clean.high - clean.low, rel=0.02)
    assert stray.field_error == pytest.approx(clean.field_error, rel=0.03)


def test_a_bot_that_never_finishes_a_game_is_really_last():
    ratings = rated({(RANDOM, NEW): PairTotal(0, 0, 0, 0, 1000)}, [1] * 10)
    assert (ratings[NEW].rank, ratings[NEW].best_rank, ratings[RANDOM].leads) == (5, 5, True)


def test_retired_versions_that_forfeited_can_be_grouped(monkeypatch):
    totals = {(a, b): pair(100, 0.5, 0, b % 3) for a in range(30) for b in range(a + 1, 30)}
    rates = {v: ForfeitRate(v, v * (v % 3) / 100, v * (v % 3 / 100) ** 2) for v in range(30)}
    exact = fit(totals, 0, range(25, 30), rates)
    monkeypatch.setattr(covariance, "SINGLE_NODES", 4)
    monkeypatch.setattr(covariance, "GROUPS", 4)
    for version, rating in fit(totals, 0, range(25, 30), rates).items():
        assert rating.high - rating.low == pytest.approx(
            exact[version].high - exact[version].low, rel=0.05
        )


def test_a_lead_is_judged_without_the_anchor():
    ratings = fit({(RANDOM, EXPERT): pair(100, 0.015)}, GREEDY, [RANDOM, EXPERT])
    assert (ratings[EXPERT].leads, ratings[EXPERT].worst_rank) == (True, 1)
    assert ratings[EXPERT].field_error == MAX_ERROR


@pytest.mark.parametrize("opponent", [GREEDY, MASTER])
def test_one_lopsided_match_gives_neither_the_top_nor_a_real_lead(opponent):
    ratings = rated({(opponent, NEW): pair(100, 0.01)}, uploads=[NEW])
    assert ratings[NEW].elo > ratings[MASTER].elo
    assert (ratings[MASTER].rank, ratings[MASTER].best_rank) == (1, 1)
    assert (ratings[NEW].placed, ratings[NEW].leads, ratings[NEW].worst_rank) == (False, False, 5)


def test_it_takes_three_matches_and_three_opponents_of_different_strength():
    three = {(opponent, NEW): pair(100, 0.03) for opponent in (GREEDY, EXPERT, MASTER)}
    placed = rated(three, [0] * 3, [NEW])[NEW]
    assert (placed.placed, placed.rank, placed.leads) == (True, 1, True)
    assert not rated(three, [0], [NEW])[NEW].placed  # all at one table
    alike = {(GREEDY, other): pair(1000, 0.5) for other in (5, 6)}
    alike |= {(GREEDY, NEW): pair(100, 0.1), (NEW, 5): pair(100, 0.9), (NEW, 6): pair(100, 0.9)}
    assert [rated(alike, [0] * matches, [NEW])[NEW].placed for matches in (3, 10)] == [False, True]
