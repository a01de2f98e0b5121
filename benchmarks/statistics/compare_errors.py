"""How often `raurau compare` is wrong, by simulation of its own test on bots of known strength.

python benchmarks/statistics/compare_errors.py [--runs N]

The exit code is 1 if an equal bot is called better over 5% of the time, or a bot that is 20 Elo
better is found under 90% of the time.
"""

import argparse
import random
import statistics
import sys
from collections import Counter

import numpy as np
from faults import FAULTS, play

from raurau_platform.stats.rating import ANCHOR_ELO
from raurau_platform.stats.scores import MatchPoints, Score
from raurau_platform.stats.sprt import GAIN, GAMES_PER_ROUND, MAX_GAMES, Conclusion, judge

WON, SPLIT, LOST = (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)
# The share of deals in which each bot wins one game. Coin flips give a half, unrelated bots a
# little more, and two versions of one bot, which mostly play alike, nearly all.
SPLIT_SHARES = (0.3, 0.5, 0.57, 0.8, 0.9, 0.94)
LEADS = (0, GAIN)


def compare(elo: float, split: float, rng: random.Random) -> tuple[Conclusion, Score]:
    lead = 1 / (1 + 10 ** (-elo / 400)) - 0.5
    weights = ((1 - split) / 2 + lead, split, (1 - split) / 2 - lead)
    deals: list[tuple[float, float]] = []
    while True:
        deals += rng.choices((WON, SPLIT, LOST), weights, k=GAMES_PER_ROUND // 2)
        score = Score.of(deals)
        conclusion = judge(score)
        if conclusion != Conclusion.UNDECIDED or score.games >= MAX_GAMES:
            return conclusion, score


def report(elo: float, split: float, runs: int) -> float:
    """Print a row, and return the share of runs that found the bot better."""
    rng = random.Random(f"{elo} {split}")
    results = [compare(elo, split, rng) for _ in range(runs)]
    found = Counter(conclusion for conclusion, _ in results)
    games = statistics.median(score.games for _, score in results)
    covered = sum(score.elo()[1] <= elo <= score.elo()[2] for _, score in results)
    shares = "".join(f"{found[conclusion] / runs:12.1%}" for conclusion in Conclusion)
    print(f"{elo:+4} {split:7.0%}{shares}{games:14,.0f}{covered / runs:16.1%}", flush=True)
    return found[Conclusion.BETTER] / runs


def compare_faulty(fault: str, rng: np.random.Generator) -> list[bool]:
    """Two equal bots with the same fault: whether one is called better, if forfeits are taken as
    played games and if they are not.
    """
    rounds: list[MatchPoints] = []
    verdicts = [Conclusion.UNDECIDED] * 2
    while Conclusion.UNDECIDED in verdicts and len(rounds) * GAMES_PER_ROUND < MAX_GAMES:
        places, forfeits = play([ANCHOR_ELO] * 2, rng, [fault] * 2)
        points = (1 + np.sign(places[..., 1] - places[..., 0])) / 2
        deals = enumerate(map(tuple, points.tolist()), start=len(rounds) * len(points))
        fair = (points.sum() - forfeits[1] + 0.5) / (points.size - sum(forfeits) + 1)
        rounds.append(MatchPoints(dict(deals), forfeits[1] - sum(forfeits) * fair))
        as_played = Score.of([deal for each in rounds for deal in each.deals.values()])
        for n, score in enumerate((as_played, Score.of_matches(rounds))):
            verdicts[n] = judge(score) if verdicts[n] == Conclusion.UNDECIDED else verdicts[n]
    return [verdict == Conclusion.BETTER for verdict in verdicts]


def report_faulty(fault: str, runs: int) -> float:
    rng = np.random.default_rng(len(fault))
    as_played, ours = np.mean([compare_faulty(fault, rng) for _ in range(runs)], axis=0)
    print(f"Equal bots that forfeit {fault}: better {ours:.1%} ({as_played:.1%} as played games)")
    return ours


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=4000, help="comparisons for each row")
    runs = parser.parse_args().runs
    print(f" Elo   split{''.join(f'{f:>12}' for f in Conclusion)}  median games  interval holds")
    equal, better = ([report(elo, split, runs) for split in SPLIT_SHARES] for elo in LEADS)
    equal += [report_faulty(fault, runs // 40 + 1) for fault in FAULTS]
    print(f"An equal bot is called better at most {max(equal):.1%} of the time (target 5%).")
    print(f"A gain of {GAIN} Elo is found at least {min(better):.1%} of the time (target 90%).")
    return int(max(equal) > 0.05 or min(better) < 0.9)


if __name__ == "__main__":
    sys.exit(main())
