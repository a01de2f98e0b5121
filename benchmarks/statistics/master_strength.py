"""house:master against other bots, beside house:expert on the same deals, with 95% intervals.

    python benchmarks/statistics/master_strength.py
    python benchmarks/statistics/master_strength.py house:expert --players 4 --games 4000 --alone
    python benchmarks/statistics/master_strength.py house:careful --rules '{"wish": null}' --alone

The Python engine referees, in this process and without a clock. `raurau play` adds both.
"""

import argparse
import json
import time
from contextlib import ExitStack
from pathlib import Path

from bot_strength import EXAMPLES, QUICK_EXAMPLES, elo, score_and_margin

from raurau import Rules, play
from raurau_sandbox import HOUSE_BOTS, read_bot


def measure(bot: str, rival: str, rules: Rules, args: argparse.Namespace) -> str:
    began = time.process_time()
    with ExitStack() as stack:
        # Each bot's files are forgotten before the next one's are read, as they may share names.
        with read_bot(bot).imported() as (bot_class, _):
            bots = [bot_class()]
        rival_class, _ = stack.enter_context(read_bot(rival).imported())
        bots += [rival_class() for _ in range(rules.players - 1)]
        replay = play(bots, args.games, seed=args.seed, rules=rules)
    score, margin = score_and_margin(replay)
    moves = sum(len(game.moves) for game in replay.games) / args.games
    return (
        f"{bot} against {Path(rival).name}: {score:.1%}, {elo(score):+.0f} Elo "
        f"({elo(score - margin):+.0f} to {elo(score + margin):+.0f}), {args.games} games "
        f"of {moves:.0f} moves, {time.process_time() - began:.0f} s of CPU"
    )


def main() -> None:
    everyone = [*list(HOUSE_BOTS)[:-1], *(str(EXAMPLES / example) for example in QUICK_EXAMPLES)]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rivals", nargs="*", default=everyone)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--rules", type=json.loads, default={}, help="house rules, as JSON")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", default="master")
    parser.add_argument("--alone", action="store_true", help="leave the expert's figures out")
    args = parser.parse_args()
    rules = Rules(players=args.players, **args.rules)
    for rival in args.rivals:
        for bot in ["house:master", "house:expert"][: 1 if args.alone else 2]:
            if bot != rival:
                print(measure(bot, rival, rules, args), flush=True)


if __name__ == "__main__":
    main()
