"""Pairing, standings, luck and planning: the part that knows no database."""

import csv
import io
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations
from random import Random

import pytest

from raurau_platform.brackets import pairing
from raurau_platform.brackets.formats import KNOCKOUT, ROUND_ROBIN, SWISS, Fixture, Format
from raurau_platform.brackets.planning import Plan, propose
from raurau_platform.brackets.schedule import Contest, schedule_of
from raurau_platform.brackets.standings import standings
from raurau_platform.core.errors import Refused
from raurau_platform.grading.tables.writing import to_csv
from raurau_sandbox import Clock

FIELDS = range(2, 66)


def play_out(format, entries, result, withdrawals=0, rng=None):
    """The final draw. On the way, nothing that was played may ever be paired otherwise."""
    results, out = {}, {}
    contest = Contest(format, entries, results, out)
    while due := (state := schedule_of(contest)).due:
        assert sorted(state.played) == sorted(results)
        assert not {entry for fixture in due for entry in fixture[1:3]} & set(out)
        if len(out) < withdrawals and rng.random() < 0.4:
            results.update({f: result(f) for f in due[: rng.randrange(len(due))]})
            out[rng.choice([e for e in range(1, entries + 1) if e not in out])] = schedule_of(
                contest
            ).round
        else:
            results.update({fixture: result(fixture) for fixture in due})
    assert sorted(state.played) == sorted(results)
    return state


def at_random(format, entries, withdrawals=0):
    rng = Random(entries)
    return play_out(format, entries, lambda _: rng.randint(0, format.games), withdrawals, rng)


def table(format, entries, won):
    """The standings, given `first`'s games for each pair."""
    return standings(play_out(format, entries, lambda fixture: won[fixture[1:3]]))


@pytest.mark.parametrize("kind", [ROUND_ROBIN, SWISS, KNOCKOUT])
def test_every_field_ends_in_a_full_table_whoever_withdraws(kind):
    for entries in FIELDS:
        state = at_random(Format(kind, deals=1), entries, withdrawals=min(entries - 1, 5))
        out, rows = state.contest.out, standings(state)
        for pairings in state.rounds:
            assert max(Counter(e for p in pairings for e in p.sides).values(), default=1) == 1
        assert sorted(row.entry for row in rows) == list(range(1, entries + 1))
        ranks = [row.rank for row in rows if row.entry not in out]
        assert ranks == sorted(ranks) and ranks[0] == 1
        assert [row.rank for row in rows[len(ranks) :]] == [None] * len(out)


def test_a_round_robin_has_every_pair_once():
    for entries in FIELDS:
        format = Format(ROUND_ROBIN)
        state = schedule_of(Contest(format, entries))
        assert sorted(f[1:3] for f in state.due) == list(combinations(range(1, entries + 1), 2))
        assert (len(state.rounds), len(state.due)) == (
            format.round_count(entries),
            format.match_count(entries),
        )


def test_swiss_has_fair_byes_and_no_rematch():
    for entries in FIELDS:
        format = Format(SWISS, deals=1)
        state = at_random(format, entries)
        assert len(state.rounds) == format.round_count(entries)
        assert all(sum(len(p.sides) for p in pairings) == entries for pairings in state.rounds)
        byes = [p.first for p in state.pairings if p.state == "bye"]
        assert len(byes) == len(set(byes)) == entries % 2 * len(state.rounds)
        assert byes[:1] == [entries] * (entries % 2)
        if 2 * len(state.rounds) < entries:  # beyond that, a rematch can be forced
            assert len({f[1:3] for f in state.played}) == len(state.played)


def test_swiss_has_as_few_rematches_as_an_exhaustive_search():
    rng = Random(1)
    for _ in range(150):
        field = tuple(range(1, rng.choice([4, 6, 8, 10]) + 1))
        played = {pair for pair in combinations(field, 2) if rng.random() < 0.7}
        met = {a: {b for b in field if (min(a, b), max(a, b)) in played} for a in field}

        @cache
        def fewest(pool, played=frozenset(played)):
            choices = (
                ((pool[0], b) in played) + fewest(tuple(e for e in pool[1:] if e != b))
                for b in pool[1:]
            )
            return min(choices, default=0)

        pairs = pairing.swiss({e: rng.randint(0, 3) for e in field}, met, Counter())
        assert sum(pair in played for pair in pairs) == fewest(field)


def test_swiss_copes_with_the_most_rounds_and_pairs_like_with_like():
    for entries in (16, 17, 20, 24, 30):
        assert len(at_random(Format(SWISS, 1, rounds=15), entries, withdrawals=3).rounds) == 15
    first, second = play_out(Format(SWISS, 1, rounds=2), 8, lambda _: 2).rounds
    assert [p.sides for p in first] == [[1, 5], [2, 6], [3, 7], [4, 8]]
    assert [p.sides for p in second] == [[1, 3], [2, 4], [5, 7], [6, 8]]


def test_a_knockout_gives_byes_to_the_top_seeds_who_meet_last():
    for entries in FIELDS:
        state = play_out(Format(KNOCKOUT, deals=1), entries, lambda _: 2)
        byes = sorted(p.first for p in state.pairings if p.state == "bye")
        assert byes == list(range(1, 2 ** len(state.rounds) - entries + 1))
        assert len(state.played) == entries - 1 and state.rounds[-1][0].sides == [1, 2]
        assert [row.rank for row in standings(state)][:5] == [1, 2, 3, 3, 5][:entries]


def test_a_tied_knockout_plays_on_to_its_limit_and_then_goes_to_the_higher_seed():
    format = Format(KNOCKOUT, deals=1, extra_matches=2)
    (final,) = play_out(format, 2, lambda _: 1).pairings
    assert (len(final.played), final.state, final.winner) == (3, "seeding", 1)
    (final,) = play_out(format, 2, lambda fixture: 0.5 if fixture.extra else 1).pairings
    assert (len(final.played), final.state, final.winner, final.won) == (2, "played", 2, (1.5, 2.5))


def test_a_disqualified_champion_hands_the_title_to_the_runner_up():
    contest = play_out(Format(KNOCKOUT, deals=1), 4, lambda _: 2).contest
    rows = standings(schedule_of(replace(contest, out={1: 2})))
    assert [(row.entry, row.rank) for row in rows] == [(2, 1), (3, 2), (4, 2), (1, None)]


def test_round_robin_tie_breaks_and_a_struck_entry():
    format = Format(ROUND_ROBIN, deals=5)
    won = {(1, 2): 4, (1, 3): 6, (1, 4): 7, (2, 3): 4, (2, 4): 7, (3, 4): 4}
    ranks = [(row.entry, row.rank) for row in table(format, 4, won)]
    assert ranks == [(2, 1), (1, 2), (3, 3), (4, 4)]  # 2 and 1 are level, and 2 won their match
    assert [row.rank for row in table(format, 3, dict.fromkeys(won, 5))] == [1, 1, 1]
    contest = play_out(format, 4, lambda fixture: won[fixture[1:3]]).contest
    rows = standings(schedule_of(replace(contest, out={2: 3})))
    assert [(r.entry, r.games_won) for r in rows] == [(1, 13), (4, 9), (3, 8), (2, 0)]


def test_swiss_breaks_ties_by_buchholz():
    won = {(1, 3): 2, (2, 4): 2, (1, 2): 0, (3, 4): 2}
    rows = table(Format(SWISS, deals=1, rounds=2), 4, won)
    assert [(r.entry, r.points, r.buchholz) for r in rows] == [
        (2, 2, 1),
        (1, 1, 3),
        (3, 1, 1),
        (4, 0, 3),
    ]


def test_a_gap_is_real_only_beyond_luck():
    def gap(won, deals=50):
        return table(Format(deals=deals), 2, {(1, 2): won})[0].gap

    assert [gap(won) for won in (50, 59, 61, 100, 0)] == ["luck", "luck", "real", "real", "real"]
    assert (gap(2, deals=1), gap(20, deals=10), gap(2000, deals=1000)) == ("luck", "real", "real")


def test_two_routs_say_little_about_which_loser_is_the_weaker():
    rows = table(Format(KNOCKOUT), 4, {(1, 4): 100, (2, 3): 97, (1, 2): 60})
    assert [(row.entry, row.gap) for row in rows[1:3]] == [(2, "real"), (3, "luck")]


def test_equal_bots_are_told_apart_about_one_time_in_twenty():
    rng, format, real = Random(2), Format(deals=50), 0
    for _ in range(400):
        rows = standings(play_out(format, 2, lambda _: rng.getrandbits(100).bit_count()))
        real += rows[0].gap == "real"
    assert 8 <= real <= 32


@pytest.mark.parametrize("on_time", [2, 3, 4, 5])
@pytest.mark.parametrize("late", [1, 2, 3])
def test_every_round_with_latecomers_has_a_name_and_erased_code_meets_none(on_time, late):
    entries = on_time + late
    contest = Contest(Format(), entries, late=late, last_opponents={1: on_time})
    due = schedule_of(contest).due
    assert len(due) == entries * (entries - 1) // 2 - late
    assert all(Format().round_name(f.round, entries) == f"Round {f.round}" for f in due)


def test_the_planned_sharpness_is_what_the_standings_deliver():
    plan = Plan(Format(deals=500), Clock(), entries=10, slots=1)

    def gap(factor):
        won = round(1000 * (0.5 + factor * (plan.winning_share - 0.5)))
        state = play_out(plan.format, 10, lambda fixture: won if fixture.first == 1 else 500)
        return standings(state)[0].gap

    assert (gap(0.8), gap(1.1)) == ("luck", "real")


def test_a_proposal_fits_its_time_even_for_strong_bots_and_never_cuts_the_clock():
    clock = Clock()
    roomy, tight = (propose(Format(), clock, 40, 4, hours * 3600) for hours in (24, 2))
    assert (roomy.matches, roomy.has_few_deals, tight.has_few_deals) == (780, False, True)
    assert 22 * 3600 < roomy.seconds <= 24 * 3600 and tight.seconds <= 2 * 3600
    assert roomy.elo_gap < tight.elo_gap and tight.clock == clock
    strong_bots_game = 2 * clock.per_game + 250 * clock.per_decision
    assert 780 / 4 * roomy.format.games * strong_bots_game < roomy.seconds
    with pytest.raises(Refused, match="780 matches do not fit"):
        propose(Format(), clock, 40, 1, 60)


def test_every_match_has_a_key_of_its_own():
    fixtures = Fixture(1, 1, 12), Fixture(1, 11, 2), Fixture(1, 1, 12, 1), Fixture(2, 1, 12)
    assert len({fixture.key(seed) for fixture in fixtures for seed in "ab"}) == 8


def test_a_spreadsheet_gets_accents_and_no_formula():
    names = ["Zoë", "=1+1", "+x", "-x", "@x", " =x", "a;=b", 'O"Hara, P']
    data = to_csv([{"name": name, "points": 2.0, "rank": None} for name in names])
    assert data.startswith(b"\xef\xbb\xbfname,points,rank\r\nZo\xc3\xab,2,\r\n")
    cells = [row["name"] for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))]
    assert cells == ["Zoë", "'=1+1", "'+x", "'-x", "'@x", "' =x", "a;'=b", 'O"Hara, P']
