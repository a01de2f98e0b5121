import json
import math
import random
import signal

import pytest

from raurau_platform.stats.scores import Score
from raurau_platform.stats.sprt import Conclusion, judge
from raurau_platform.workbench import comparing
from support.commands import raurau, raurau_process, words_of, write_bot

pytestmark = pytest.mark.usefixtures("desk")

WON, SPLIT, LOST = (1, 1), (1, 0), (0, 0)


@pytest.mark.slow
def test_a_better_bot_is_found_on_any_number_of_cores():
    comparison = ("compare", "house:careful", "house:random", "--seed", 1, "--json")
    one, two = raurau(*comparison), raurau_process(*comparison, "--cores", 2)
    assert one.stdout == two.stdout
    data = json.loads(one.stdout)
    assert data["verdict"] == "better"
    assert data["games"] <= 300
    assert 0 < data["low"] < data["elo"] < data["high"]


def test_identical_bots_are_told_apart_from_better_ones_at_once():
    lines = raurau("compare", "house:careful", "house:careful").stdout.splitlines()
    assert lines[0] == "house:careful is not better than house:careful (2)."
    assert "50.0% in 100 games" in lines[1]
    assert "+0 Elo (approximate 95% interval" in lines[2]


def test_it_gives_up_undecided():
    options = ("--seed", 1, "--max-games", 101, "--elo", 1, "--json")
    data = json.loads(raurau("compare", "house:greedy", "house:greedy", *options).stdout)
    assert (data["verdict"], data["games"]) == ("undecided", 100)


def test_ctrl_c_reports_the_rounds_that_were_judged(monkeypatch):
    def press_ctrl_c(*_):
        signal.raise_signal(signal.SIGINT)
        return Conclusion.UNDECIDED

    monkeypatch.setattr(comparing, "judge", press_ctrl_c)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        result = raurau("compare", "house:greedy", "house:greedy", "--json", code=1)
    finally:
        signal.signal(signal.SIGINT, before)
    data = json.loads(result.stdout)
    assert (data["verdict"], data["games"], data["interrupted"]) == ("undecided", 100, True)


def test_a_broken_bot_loses_with_finite_figures_and_is_explained(desk):
    result = raurau("compare", "house:greedy", write_bot(desk / "old.py", "1 / 0"), "--json")
    data = json.loads(result.stdout)
    assert (data["verdict"], data["forfeits"]) == ("better", [0, data["games"]])
    assert 100 < data["games"] <= 500  # one round's breakdown could be luck
    assert all(math.isfinite(data[key]) for key in ("elo", "low", "high"))
    assert "ZeroDivisionError" in result.stderr
    again = next(line for line in result.stderr.splitlines() if "raurau play" in line)
    assert result.stderr.partition("\nForfeits")[0] in raurau(*words_of(again)[1:]).stderr


def test_the_test_matches_a_worked_example():
    # 500 deals at 54%: the log-likelihood ratio is 3.15, just past ln(0.92 / 0.04) = 3.14.
    score = Score.of([WON] * 136 + [SPLIT] * 268 + [LOST] * 96)
    assert score.variance == pytest.approx((232 - 1600 / 500 + 0.5) / 1000**2)
    assert score.elo()[0] == pytest.approx(27.85, abs=0.01)
    assert judge(score) == Conclusion.BETTER
    assert judge(Score.of([WON] * 135 + [SPLIT] * 269 + [LOST] * 96)) == Conclusion.UNDECIDED
    assert judge(Score.of([WON] * 106 + [SPLIT] * 268 + [LOST] * 126)) == Conclusion.NOT_BETTER


@pytest.mark.parametrize("split", [0, 0.5, 0.9])
def test_intervals_hold_however_much_the_games_of_a_deal_have_in_common(split):
    rng, weights = random.Random(1), ((1 - split) / 2, split, (1 - split) / 2)
    scores = [Score.of(rng.choices((WON, SPLIT, LOST), weights, k=50)) for _ in range(1000)]
    held = sum(low <= 0.5 <= high for low, high in map(Score.interval, scores))
    assert 920 <= held <= 985


@pytest.mark.slow
def test_an_opponent_that_breaks_down_once_is_one_event(desk):
    broken = write_bot(desk / "broken.py", "1 / 0")
    played = json.loads(raurau("play", "house:random", broken, "--json").stdout)["bots"][0]
    assert (played["score"], played["low"] < 0.5) == (1, True)
    gauntlet = "gauntlet", "house:greedy", "house:greedy", broken, "--games", 100, "--seed", 1
    overall = json.loads(raurau(*gauntlet, "--json").stdout)["overall"]
    assert overall["low"] < 0 < 100 < overall["elo"]


def test_one_game_proves_nothing():
    low, high = Score.of([(1,)]).interval()
    assert low < 0.2 and high == 1
