import math
import random
from collections import Counter
from dataclasses import replace

import pytest

from raurau_platform.ladders.matchmaker import Candidate, choose_lineup


def awake(id, owner, elo=1500, games=1000, pending=0):
    return Candidate(id, owner, elo, 21 if games else math.inf, games, pending, resting=False)


def resting(id, owner, elo=1500):
    return Candidate(id, owner, elo, 9, 5000, pending=0, resting=True)


def lineups(candidates, players=2, usage=None, count=300):
    rng = random.Random(0)
    return [choose_lineup(candidates, players, usage or {}, rng) for _ in range(count)]


def leads(candidates, usage=None):
    return {lineup[0] for lineup in lineups(candidates, usage=usage, count=50)}


def opponents(candidates, usage=None):
    return Counter(lineup[1] for lineup in lineups(candidates, usage=usage, count=1000))


HOUSE = [resting(id, None) for id in (101, 102, 103)]


@pytest.mark.parametrize("candidates", [[], [*HOUSE, resting(1, 1)]])
def test_the_ladder_idles_when_all_rest(candidates):
    assert lineups(candidates, count=1) == [None]


@pytest.mark.parametrize(
    ("candidates", "players"),
    [([awake(1, None)], 2), ([awake(1, 7), awake(2, 7)], 2), ([awake(1, 1), awake(2, 2)], 3)],
)
def test_too_few_opponents_give_no_match(candidates, players):
    assert set(lineups(candidates, players)) == {None}


@pytest.mark.parametrize("house_bots", [2, 3, 4])
@pytest.mark.parametrize("players", range(2, 9))
def test_house_bots_alone_fill_any_table(players, house_bots):
    for lineup in lineups(
        [awake(id, None, games=0) for id in range(house_bots)], players, count=50
    ):
        assert len(lineup) == players
        assert len(set(lineup)) >= 2


def test_house_bots_seldom_take_two_seats_while_others_could_play():
    tables = lineups([awake(1, 1), *HOUSE], players=4)
    assert sum(len(set(table)) < 4 for table in tables) < 10


@pytest.mark.parametrize("players", [2, 4, 8])
def test_two_bots_of_one_user_never_meet(players):
    bots = [awake(id, owner=id % 3) for id in range(9)]
    for lineup in lineups([*bots, HOUSE[0]], players):
        owners = [id % 3 for id in lineup if id < 9]
        assert len(lineup) == players
        assert len(owners) == len(set(owners))


def test_new_versions_play_first_counting_the_matches_they_have_queued():
    assert leads([awake(1, 1), awake(2, 2, games=0), *HOUSE]) == {2}
    assert leads([awake(1, 1, games=100), awake(2, 2, games=0, pending=2), *HOUSE]) == {1}


def test_a_newcomer_meets_versions_that_are_already_rated():
    met = opponents([*(awake(id, id, games=0) for id in range(10)), *HOUSE])
    assert met[101] + met[102] + met[103] > 900


def test_most_opponents_are_near_but_distant_ones_and_the_house_get_their_turn():
    near = [resting(id, id, 1520) for id in range(10, 20)]
    far = [resting(id, id, 2000) for id in range(20, 30)]
    met = opponents([awake(1, 1), *near, *far, resting(101, None, 1000)])
    assert sum(met[bot.id] for bot in near) > 850
    assert sum(met[bot.id] for bot in far) > 10
    assert met[101] > 30


def test_opponents_that_need_games_themselves_are_preferred():
    met = opponents([awake(1, 1, games=900), awake(2, 2), resting(3, 3)])
    assert met[2] > 3 * met[3] > 0


def test_an_upload_goes_first_for_one_match_and_then_waits_for_its_fair_share():
    others, usage = [awake(2, 2), awake(101, None, games=0)], {1: 60, 2: 10}
    assert leads([awake(1, 1, games=0), *others], usage) == {1}
    assert leads([awake(1, 1, games=0, pending=1), *others], usage) == {101}


@pytest.mark.parametrize("players", [2, 4])
def test_every_first_match_of_a_new_arena_has_the_anchor(players):
    field = [awake(id, None, games=0) for id in range(5)]
    field[2] = replace(field[2], is_anchor=True)
    assert all(2 in lineup for lineup in lineups(field, players))


def test_a_version_is_placed_against_opponents_of_other_strengths():
    field = [resting(id, id, 1500 + id) for id in range(2, 20)] + [resting(30, 30, 1800)]
    new = replace(awake(1, 1, games=100), field_error=70, placed=False, met=frozenset([2]))
    assert opponents([new, *field])[30] > 800


def test_an_opponent_that_forfeits_is_seldom_chosen():
    met = opponents([awake(1, 1), resting(2, 2), replace(resting(3, 3), forfeit_rate=0.8)])
    assert met[2] > 5 * met[3] > 0


def test_a_user_alone_may_have_every_slot():
    assert leads([awake(1, 1), resting(2, 2), *HOUSE], usage={1: 3600}) == {1}


def test_users_with_equal_usage_all_play_however_the_mean_rounds():
    for seconds in (0.1, 0.7, 1 / 3, 1.9):
        users = range(3)
        assert leads([awake(id, id) for id in users], dict.fromkeys(users, seconds)) == {*users}


def test_a_slow_resting_bot_does_not_eat_slots_as_an_opponent():
    met = opponents([awake(1, 1), resting(2, 2), resting(3, 3)], usage={1: 20, 2: 20, 3: 500})
    assert met[3] < 10


@pytest.mark.parametrize("players", [2, 4])
def test_neither_many_bots_nor_slow_ones_win_a_user_more_slot_seconds(players):
    seat_seconds = dict.fromkeys(range(8), 2) | {0: 40}
    bots = [awake(owner, owner) for owner in range(8)] + [awake(id, 1, games=9) for id in (8, 9)]
    owners = {bot.id: bot.owner for bot in bots}
    usage, rng = Counter(), random.Random(0)
    for _ in range(2000):
        for id in choose_lineup(bots + HOUSE, players, usage, rng):
            if id in owners:
                usage[owners[id]] += seat_seconds[owners[id]]
    assert max(usage.values()) < 1.15 * usage.total() / 8
