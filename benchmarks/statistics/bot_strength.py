"""How strong the house bots and the examples are, with 95% intervals.

    python benchmarks/statistics/bot_strength.py
    python benchmarks/statistics/bot_strength.py house:expert --against careful --players 4

One bot meets a table of one house bot, on deals that nothing was tuned on. Games are played in this
process, without a clock. With `--sandbox`, they are real matches under the arena's clock.
"""

import argparse
import math
import statistics
import time
from pathlib import Path

from raurau import Replay, Result, Rules, play
from raurau.house import BOTS
from raurau.seeds import make_key
from raurau_sandbox import Entrant, MatchSpec, open_sandbox, play_match, read_bot

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK_EXAMPLES = ("first_bot.py", "rule_bot.py", "counting_bot.py", "neural_bot")


def play_bot(bot: str, args: argparse.Namespace) -> Replay:
    rivals = args.players - 1
    if not args.sandbox:
        with read_bot(bot).imported() as (bot_class, _):
            bots = [bot_class(), *(BOTS[args.against]() for _ in range(rivals))]
            return play(bots, args.deals * args.players, seed=args.seed)
    entrants = [
        Entrant(name, read_bot(name)) for name in [bot, *[f"house:{args.against}"] * rivals]
    ]
    spec = MatchSpec(Rules(players=args.players), entrants, args.deals, make_key(args.seed))
    with open_sandbox(args.sandbox) as sandbox:
        return play_match(sandbox, spec).replay


def score_and_margin(replay: Replay) -> tuple[float, float]:
    """The games of one deal are not independent, so the deal is the unit."""
    by_deal: dict[int, list[float]] = {}
    for game in replay.games:
        by_deal.setdefault(game.deal, []).append(Result(game.seating.index(0), game.places).score)
    scores = [statistics.mean(games) for games in by_deal.values()]
    return statistics.mean(scores), 1.96 * statistics.stdev(scores) / math.sqrt(len(scores))


def elo(score: float) -> float:
    score = min(max(score, 0.001), 0.999)
    return 400 * math.log10(score / (1 - score))


def main() -> None:
    everyone = [f"house:{name}" for name in BOTS] + [str(EXAMPLES / e) for e in QUICK_EXAMPLES]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bots", nargs="*", default=everyone)
    parser.add_argument("--against", choices=BOTS, default="greedy")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--deals", type=int, default=2000)
    parser.add_argument("--seed", default="strength")
    parser.add_argument("--sandbox")
    args = parser.parse_args()
    for bot in args.bots:
        start = time.perf_counter()
        replay = play_bot(bot, args)
        score, margin = score_and_margin(replay)
        print(
            f"{Path(bot).name:20} {score:.1%} ± {margin:.1%}   {elo(score):+4.0f} Elo "
            f"({elo(score - margin):+.0f} to {elo(score + margin):+.0f})   "
            f"{len(replay.games)} games, "
            f"{sum(len(game.forfeits) for game in replay.games)} forfeits, "
            f"{time.perf_counter() - start:.0f} s"
        )


if __name__ == "__main__":
    main()
