"""Trains house:master from nothing, by self-play. docs/benchmarks.md gives the cost.

    pip install -e ".[core]"
    python tools/train_master.py
    python tools/train_master.py --share 0.01 --out /some/folder

It compiles train_master.c with the code that the bot runs, and uses one core. The arithmetic is
plain IEEE in a fixed order, so the same seed gives the same bytes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
MASTER, SIMULATOR = ROOT / "sandbox/raurau_sandbox/master", ROOT / "sdk/raurau/sim/core"
# Each net's games and first learning rate. Each later net starts as a copy of the one before.
STAGES = {"duel.net": (450_000, 0.012), "crowd.net": (120_000, 0.008), "decks.net": (90_000, 0.008)}


def compile_with_master(main: Path, program: Path) -> None:
    """Build a C program with the master's core and the simulator's."""
    sources = [main, *MASTER.glob("core/*.c"), *SIMULATOR.glob("*.c")]
    flags = ["-std=c11", "-O3", "-march=native", "-ffp-contract=off", "-o", program]
    flags += ["-I", MASTER / "core", "-I", SIMULATOR]
    flags += ["-flto"] if sys.platform == "linux" else []
    flags += sorted(source for source in sources if source.name != "exports.c")
    subprocess.run([sys.executable, "-m", "ziglang", "cc", *flags], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--share", type=float, default=1, help="of the usual number of games")
    parser.add_argument("--out", type=Path, default=MASTER / "bot")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "train_master.exe")
        compile_with_master(Path(__file__).with_name("train_master.c"), program)
        trained: list[Path] = []
        for name, (games, rate) in STAGES.items():
            games, began = round(games * args.share), os.times().children_user
            words = [program, args.seed, games, rate, args.out / name, *trained]
            subprocess.run(list(map(str, words)), check=True)
            trained.append(args.out / name)
            seconds = os.times().children_user - began
            print(f"{name}: {games:,} games, {seconds:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
