"""Four checks that `raurau review` can be believed. docs/benchmarks.md has the results.

    python benchmarks/statistics/review_proofs.py
    python benchmarks/statistics/review_proofs.py calibration --players 4 --games 5000

calibration  in the master's own games, a chance of 30% comes true three times in ten
ranking      the loss per decision orders the house bots as their Elo does
flaws        a flaw that is planted in a bot is its first or second finding
mending      mending house:careful's top finding gains Elo, by `raurau compare`
"""

import argparse
import math
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from zlib import crc32

from raurau import Bot, Move, Play, Replay, Take, View, play
from raurau.house import BOTS, CarefulBot, ExpertBot
from raurau_platform.review.findings import Place, Review, Reviewer
from raurau_sandbox.master.bot.bot import MasterBot

sys.path.append(str(Path(__file__).parents[2] / "tools"))
from train_master import MASTER, STAGES, compile_with_master

MENDED = Path(__file__).with_name("mended_careful.py")


def calibration(args: argparse.Namespace) -> None:
    """The chances of one game are not independent, so the margins take the game as the unit."""
    games = args.games or 10_000
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "calibration.exe")
        compile_with_master(Path(__file__).with_name("master_calibration.c"), program)
        nets = [MASTER / "bot" / name for name in STAGES]
        words = [program, crc32(args.seed.encode()), games, args.players, *nets]
        lines = subprocess.check_output(list(map(str, words)), text=True).splitlines()
    tenths = defaultdict[int, dict[float, list[float]]](lambda: defaultdict(lambda: [0, 0, 0]))
    for game, chance, score in (map(float, line.split()) for line in lines):
        sums = tenths[min(int(10 * chance), 9)][game]
        sums[:] = sums[0] + 1, sums[1] + chance, sums[2] + score
    print(f"calibration, {games} games of {args.players}: said, came true, difference, positions")
    for _, by_game in sorted(tenths.items()):
        count, said, true = map(sum, zip(*by_game.values(), strict=True))
        gap = (true - said) / count
        spread = math.sqrt(sum((t - s - gap * n) ** 2 for n, s, t in by_game.values())) / count
        figures = f"{said / count:6.1%} {true / count:6.1%}  {100 * gap:+.1f} ± {196 * spread:.1f}"
        print(f"  {figures}  {count:,.0f}")


def review_of(bot: Bot, args: argparse.Namespace) -> tuple[Review, Replay]:
    rivals = [ExpertBot() for _ in range(args.players - 1)]
    replay, reviewer = play([bot, *rivals], args.games or 200, seed=args.seed), Reviewer()
    for number, record in enumerate(replay.games, start=1):
        reviewer.add(Place(0, number), record, 0)
    return reviewer.review(), replay


def top_findings(review: Review) -> str:
    return "; ".join(f"{each.words} {each.loss_per_game}" for each in review.findings[:3])


def ranking(args: argparse.Namespace) -> None:
    print("ranking, weakest first: loss a decision, loss a game, score against the expert")
    for name, bot in {**BOTS, "master": MasterBot}.items():
        review, replay = review_of(bot(), args)
        figures = f"{review.loss_per_decision:5.2f} {review.loss_per_game:6.1f}"
        print(f"  {name:8} {figures} {replay.scores()[0]:6.1%}   {top_findings(review)}")


class NeverTakes(Bot):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def choose(self, view: View) -> Move | str:
        move = self._bot.choose(view)
        if not isinstance(move, Take):
            return move
        plays = [each for each in view.legal_moves if isinstance(each, Play) and not each.wish]
        others = [each for each in view.legal_moves if str(each) == "draw"]
        return [*plays, *others, move][0]


class WastesJacks(Bot):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def choose(self, view: View) -> Move | str:
        jacks = [move for move in view.legal_moves if isinstance(move, Play) and move.wish]
        if not jacks:
            return self._bot.choose(view)
        return max(jacks, key=lambda move: sum(card.suit == move.wish for card in view.hand))


def flaws(args: argparse.Namespace) -> None:
    print("flaws: the finding's rank and cost with the flaw, and without it")
    for bot in (CarefulBot, ExpertBot, MasterBot):
        sound = review_of(bot(), args)[0]
        for flaw, kind in ((NeverTakes, "does_not_take"), (WastesJacks, "wastes_wish")):
            ranks = [rank_of(kind, review) for review in (review_of(flaw(bot()), args)[0], sound)]
            print(f"  {bot.__name__:10} {flaw.__name__:11} {ranks[0]}, without {ranks[1]}")


def rank_of(kind: str, review: Review) -> str:
    ranked = enumerate(review.findings, start=1)
    return next((f"{rank}. at {f.loss_per_game}" for rank, f in ranked if f.kind == kind), "none")


def mending(args: argparse.Namespace) -> None:
    print(f"mending: house:careful {top_findings(review_of(CarefulBot(), args)[0])}", flush=True)
    command = ["compare", str(MENDED), "house:careful", "--elo", "10", "--seed", args.seed]
    command += ["--max-games", str(max(args.games, 100))] if args.games else []
    subprocess.run([sys.executable, "-m", "raurau_platform", *command], check=True)


def main() -> None:
    proofs = {proof.__name__: proof for proof in (calibration, ranking, flaws, mending)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("proof", nargs="?", choices=proofs)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--games", type=int)
    parser.add_argument("--seed", default="proofs")
    args = parser.parse_args()
    for name in [args.proof] if args.proof else proofs:
        proofs[name](args)


if __name__ == "__main__":
    main()
