"""How much `raurau tune` wins back for a bot with five spoiled weights, and at what cost.

    python benchmarks/statistics/tune_recovery.py
    python benchmarks/statistics/tune_recovery.py --sandbox docker --games 6000

The spoiled and the tuned bot then each play the sound one, on deals that the tuning never saw.
CPU time includes the referees and the bots, but not bots under Docker.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from raurau import Bot, play
from raurau_platform.stats.scores import Score, points_by_deal
from raurau_platform.workbench.reporting import format_elo
from raurau_platform.workbench.tuning import GAMES
from raurau_sandbox import read_bot

SOUND = str(Path(__file__).resolve().with_name("tunable_bot.py"))
SPOILED = f"{SOUND}:jack=8,long_suit=-2,meld=-20,lay_off=-14,take=-15"


def made(bot: str) -> Bot:
    with read_bot(bot).imported() as (bot_class, _):
        return bot_class()


def against_sound(label: str, bot: str, games: int) -> float:
    replay = play([made(bot), made(SOUND)], games, seed="recovery")
    elo = Score.of(points_by_deal(replay.games, 0)).elo()
    print(f"{label} against sound: {format_elo(*elo)} Elo in {games:,} games", flush=True)
    return elo[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=GAMES)
    parser.add_argument("--test-games", type=int, default=6000)
    parser.add_argument("--sandbox", default="jail")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    before = against_sound("spoiled", SPOILED, args.test_games)
    command = [sys.executable, "-m", "raurau_platform", "tune", SPOILED, "--json"]
    command += ["--games", str(args.games), "--seed", args.seed, "--sandbox", args.sandbox]
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        tuned = json.loads(subprocess.check_output(command, cwd=folder))
    cpu = os.times().children_user + os.times().children_system
    print(f"tune: {json.dumps(tuned)}")
    print(f"{args.games:,} games, {cpu:.0f} s of CPU, {time.monotonic() - began:.0f} s", flush=True)
    after = against_sound("tuned", tuned["bot"], args.test_games)
    print(f"won back: {1 - after / before:.0%} of the loss")


if __name__ == "__main__":
    main()
