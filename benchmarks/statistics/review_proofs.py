"""Three checks that `raurau review` can be believed. docs/benchmarks.md has the results.

    python benchmarks/statistics/review_proofs.py
    python benchmarks/statistics/review_proofs.py advice --games 2000

estimates  for four bots, the findings' estimates add up to about their measured gains
advice     each piece of advice, pasted into a bot that has the habit, gains on fresh deals
three      the tutorial's bot gains by following its first three findings
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from flawed_bots import FLAWED

from raurau import Bot, GameRecord, Move, View, play
from raurau.bot import score_of
from raurau.house import ExpertBot
from raurau_platform.review.findings import Gain
from raurau_platform.review.habits import advice_as_code
from raurau_platform.review.sums import Sums
from raurau_platform.workbench.reporting import format_elo
from raurau_platform.workbench.scaffold import starter_files

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"
SOURCES = {
    "starter": starter_files("SharkBot")["bot.py"],
    "tutorial": re.findall(r"```python\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL)[0],
}
# Which of those two has each habit, and the games that it takes to show the gain.
GIVEN_TO = {
    "wrong_wish": ("starter", 4000),
    "does_not_take": ("starter", 4000),
    "wrong_card": ("tutorial", 4000),
    "overlooks": ("tutorial", 2000),
    "wastes_wish": ("tutorial", 10_000),
    "holds_draw_two": ("tutorial", 20_000),
    "does_not_block": ("tutorial", 10_000),
}


@cache
def review_of(bot: str, games: int, seed: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        if bot in SOURCES:
            (file := Path(folder, f"{bot}.py")).write_text(SOURCES[bot], "utf-8")
            bot = str(file)
        command = ["review", bot, "--games", str(games), "--seed", seed, "--json"]
        output = subprocess.check_output(
            [sys.executable, "-m", "raurau_platform", *command], stderr=subprocess.DEVNULL
        )
    return json.loads(output)["bots"][0]


def estimates(args: argparse.Namespace) -> None:
    for bot in (*SOURCES, "house:careful", "house:expert"):
        findings = review_of(bot, args.games or 4000, args.seed)["findings"]
        print(f"{bot}: points a game estimated and measured, and the gain in Elo")
        for each in findings:
            gain = each["gain"]
            figures = f"{each['loss_per_game']:5.1f} {gain['points']:5.1f}"
            print(f"  {each['kind']:17} {figures}  {in_elo(Gain(**gain))}")
        estimated = sum(each["loss_per_game"] for each in findings)
        measured = sum(each["gain"]["points"] for each in findings)
        ratio = f"{estimated / measured:.2f}" if measured else "none"
        print(f"  {'in sum':17} {estimated:5.1f} {measured:5.1f}  ratio {ratio}", flush=True)


def class_of(bot: str) -> type[Bot]:
    names: dict[str, Any] = {}
    exec(SOURCES[bot], names)
    return names["SharkBot"]


def with_advice(bot: type[Bot], kinds: Iterable[str]) -> type[Bot]:
    """The bot once its author has pasted the review's code, or deleted a method, as it says."""
    names: dict[str, Any] = {"mended": lambda _, move: move}
    exec(advice_as_code(kinds), names)

    class Advised(bot):
        should_call, should_catch = Bot.should_call, Bot.should_catch

        def choose(self, view: View) -> Move:
            return names["mended"](view, super().choose(view))

    return Advised


def gain_of(bot: type[Bot], kinds: list[str], rival: type[Bot], games: int, seed: str) -> Gain:
    before, after = (games_of(each, rival, games, seed) for each in (bot, with_advice(bot, kinds)))
    gains = [0.0] * (games // 2)
    for old, new in zip(before, after, strict=True):
        gains[old.deal] += score(new) - score(old)
    squares = sum(gain**2 for gain in gains)
    return Sums(games, len(gains), sum(map(score, before)), sum(gains), squares).as_gain()


@cache
def games_of(bot: type[Bot], rival: type[Bot], games: int, seed: str) -> tuple[GameRecord, ...]:
    return play([bot(), rival()], games, seed=f"fresh {seed}").games


def score(record: GameRecord) -> float:
    return score_of(record.player_places(), 0)


def in_elo(gain: Gain) -> str:
    verdict = "" if gain.is_shown else ", no gain shown"
    return f"{format_elo(gain.elo, gain.low, gain.high)} in {gain.games:,} games{verdict}"


def advice(args: argparse.Namespace) -> None:
    print("advice: the gain in Elo against house:expert")
    classes = {name: class_of(name) for name in SOURCES}
    cases = [(kind, name, classes[name], ExpertBot, n) for kind, (name, n) in GIVEN_TO.items()]
    cases += [(kind, bot.__name__, bot, rival, n) for kind, (bot, rival, n) in FLAWED.items()]
    for kind, name, bot, rival, games in cases:
        gain = gain_of(bot, [kind], rival, args.games or games, args.seed)
        print(f"  {kind:17} {name:15} {in_elo(gain)}", flush=True)


def three(args: argparse.Namespace) -> None:
    games = args.games or 4000
    kinds = [each["kind"] for each in review_of("tutorial", games, args.seed)["findings"]]
    by_rule = [kind for kind in kinds if kind != "overlooks"]
    bot = class_of("tutorial")
    for followed in dict.fromkeys([tuple(kinds[:3]), tuple(by_rule[:3])]):
        gain = gain_of(bot, list(followed), ExpertBot, games, args.seed)
        print(f"three: {', '.join(followed)}: {in_elo(gain)}", flush=True)


def main() -> None:
    proofs = {proof.__name__: proof for proof in (estimates, advice, three)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("proof", nargs="?", choices=proofs)
    parser.add_argument("--games", type=int, help="an even number")
    parser.add_argument("--seed", default="proofs")
    args = parser.parse_args()
    for name in [args.proof] if args.proof else proofs:
        proofs[name](args)


if __name__ == "__main__":
    main()
