"""One estimator of luck, by deal, and the old rule for tournaments that began under it."""

import json
import math
import shutil
import zipfile
from itertools import permutations, product
from pathlib import Path
from statistics import pvariance

import pytest

from raurau.bot import score_of
from raurau_platform.brackets.formats import ROUND_ROBIN, SWISS, Fixture, Format
from raurau_platform.brackets.results import VERSION, DealCounts
from raurau_platform.brackets.schedule import Contest, schedule_of
from raurau_platform.brackets.standings import standings
from raurau_platform.services.backup import restore_backup
from raurau_platform.stats.deals import Deal, score_variance
from raurau_platform.stats.pairs import tally
from raurau_platform.stats.scores import Score
from raurau_platform.tournaments.models import Tournament
from support.commands import raurau
from support.contests import Cup
from support.made_up import bot_source

# Made by the release of format 1; never change them. The new rule would call both leads real.
RELEASED = Path(__file__).with_name("released-tournaments") / "format-1"


def gap(won, split, lost, version=VERSION):
    by_deal = {Fixture(1, 1, 2): DealCounts((lost, 0, split, 0, won))}
    contest = Contest.of(Format(deals=won + split + lost), 2, by_deal, version)
    return standings(schedule_of(contest))[0].gap


def test_a_lead_in_the_few_deals_that_were_not_split_is_real_everywhere():
    score = Score.of([(1, 1)] * 8 + [(1, 0)] * 42)
    (pair,) = tally([1, 2], [[[1, 2], [1, 2]]] * 8 + [[[1, 2], [2, 1]]] * 42).values()
    assert (score.mean, pair.spread) == pytest.approx((0.58, score.variance * 100**2))
    assert score.interval()[0] > 0.5
    assert (gap(8, 42, 0), gap(8, 42, 0, version=1)) == ("real", "luck")


def test_the_same_score_from_lopsided_deals_is_luck():
    assert (gap(31, 0, 19), gap(31, 0, 19, version=1)) == ("luck", "real")


@pytest.mark.parametrize("deals", [1, 6, 7, 8, 9, 10, 25])
def test_equal_bots_are_told_apart_at_most_one_time_in_twenty(deals):
    outcomes = [(w, deals - w - n, n) for w, n in product(range(deals + 1), repeat=2)]
    real = [outcome for outcome in outcomes if outcome[1] >= 0 and gap(*outcome) == "real"]
    for share in (0.3, 0.5, 0.57, 0.8, 0.95):
        chance = sum(
            math.comb(deals, split)
            * math.comb(won + lost, won)
            * share**split
            * ((1 - share) / 2) ** (won + lost)
            for won, split, lost in real
        )
        assert chance <= 0.05


@pytest.mark.parametrize(("players", "seats"), [(2, 1), (4, 1), (4, 2), (5, 3)])
def test_one_deal_is_as_uncertain_as_places_drawn_by_lot(players, seats):
    orders = permutations(range(1, players + 1))
    scores = [sum(score_of(places, seat) for seat in range(seats)) for places in orders]
    assert score_variance({Deal(1, 1): 1}, players, seats) == pytest.approx(pvariance(scores))


EVEN = DealCounts((11, 0, 28, 0, 11))
SECOND_BENCHED = DealCounts((1, 0, 2, 0, 47), (0, 93))


def table(kind, entries, counts, version=VERSION):
    """The standings as (entry, gap), where all matches are even but those in `counts`."""
    by_deal = {}
    while due := (plan := schedule_of(Contest.of(Format(kind), entries, by_deal, version))).due:
        by_deal |= {f: counts.get((f.first, f.second), EVEN) for f in due}
    return [(row.entry, row.gap) for row in standings(plan)]


@pytest.mark.parametrize("kind", [ROUND_ROBIN, SWISS])
def test_a_third_bots_breakdown_decides_the_rank_but_is_luck(kind):
    windfall = {(1, 3): SECOND_BENCHED}
    assert table(kind, 4, windfall)[0] == (1, "luck")
    assert {gap for _, gap in table(kind, 4, windfall)} == {"luck", ""}
    assert table(ROUND_ROBIN, 4, windfall, version=2)[0] == (1, "real")


@pytest.mark.parametrize("counts", [SECOND_BENCHED, DealCounts((0, 0, 0, 0, 50), (0, 100))])
def test_an_entry_that_breaks_down_in_every_match_is_really_last(counts):
    rows = table(ROUND_ROBIN, 4, {(entry, 4): counts for entry in (1, 2, 3)})
    assert [gap for _, gap in rows] == ["luck", "luck", "real", ""]
    assert rows[-1][0] == 4


def test_a_real_lead_survives_a_stray_forfeit_and_two_bots_that_never_start():
    ahead = DealCounts((4, 0, 20, 0, 26), (1, 0))
    neither = DealCounts((0, 0, 50, 0, 0), (100, 100))
    counts = {(1, other): ahead for other in (2, 3, 4)} | {(5, 6): neither}
    assert table(ROUND_ROBIN, 6, counts)[0] == (1, "real")


def manifest_of(path):
    raurau("verify", path)
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("tournament.json"))


def test_the_site_lists_each_sides_forfeits_as_the_replays_have_them(
    either_arena, made_up, tmp_path
):
    cup = Cup(either_arena)
    for name, forfeits in ("ada", 0), ("bob", 1), ("cy", 0):
        user = either_arena.user(name)
        cup.enter(user, either_arena.active_version(user, source=bot_source(forfeits=forfeits)))
    cup.act("start")
    cup.play()
    matches = manifest_of(cup.save_archive(tmp_path / "archive.zip"))["matches"]
    assert sorted(sum(match["forfeits"]) for match in matches) == [0, 2, 2]


def test_a_released_arenas_tournament_keeps_its_standings_and_its_version(either_arena, tmp_path):
    restore_backup(either_arena.settings, RELEASED / "arena.sqlite3")

    def exported():
        client = either_arena.client()
        with client.get("/api/v1/tournaments/1/archive") as archive:
            (tmp_path / "archive.zip").write_bytes(archive.data)
        listed = client.get("/api/v1/tournaments/1/standings.json").json["standings"]
        return manifest_of(tmp_path / "archive.zip"), listed

    manifest, listed = exported()
    published = json.loads((RELEASED / "standings.json").read_bytes())["standings"]
    assert all(now | then == now for now, then in zip(listed, published, strict=True))
    assert (manifest["version"], "deals" in manifest["matches"][0]) == (1, False)
    with either_arena.write() as session:
        session.get(Tournament, 1).version = 2
    manifest, listed = exported()
    assert (manifest["version"], published[0]["gap"], listed[0]["gap"]) == (2, "luck", "real")


@pytest.mark.slow
def test_a_released_results_folder_resumes_under_the_old_rule(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "copy")
    seed = json.loads((folder / "results/run.json").read_bytes())["seed"]
    options = "--deals", 20, "--seed", seed, "--sandbox", "none", "--cores", 1
    for out, version, verdict in (("results", 1, "luck"), ("afresh", 3, "real")):
        raurau("tournament", folder / "class", "--out", folder / out, *options)
        manifest = manifest_of(folder / out / "archive.zip")
        assert (manifest["version"], manifest["standings"][0]["gap"]) == (version, verdict)
