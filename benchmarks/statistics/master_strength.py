"""house:master against other bots: its Elo with a 95% interval, and how long the games get.

    python benchmarks/statistics/master_strength.py released --games 4000
    python benchmarks/statistics/master_strength.py house:master
    python benchmarks/statistics/master_strength.py house:expert --players 4 --beside released
    python benchmarks/statistics/master_strength.py house:expert --rules '{"decks": 2}'
    python benchmarks/statistics/master_strength.py examples/learning_bot --sandbox jail
    python benchmarks/statistics/master_strength.py --calibration --games 10000

A rival is any BOT, or `released`: version 1 of the master, which is read from git. Games are played
in this process, without a clock. With `--sandbox` they are on the clock, and its use is shown.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from zlib import crc32

from bot_strength import EXAMPLES, QUICK_EXAMPLES, elo

from raurau import GameRecord, Result, Rules, play
from raurau.runtime.loader import EntryPoint
from raurau.seeds import make_key
from raurau_sandbox import Bundle, Clock, Entrant, MatchSpec, open_sandbox, read_bot
from raurau_sandbox.referee.benching import Bench
from raurau_sandbox.referee.block import BlockTask, play_blocks
from raurau_sandbox.referee.spec import DEALS_PER_BLOCK, Ending, PlayedGame, plan_blocks

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tools"))
from train_master import MASTER, STAGES, compile_with_master  # noqa: E402

RELEASE = "17ea3fa"


def released_master() -> Bundle:
    def read(name: str) -> bytes:
        place = f"{RELEASE}:sandbox/raurau_sandbox/master/bot/{name}"
        return subprocess.check_output(["git", "-C", ROOT, "show", place])

    files = {n: read(n) for n in ("bot.py", "judge.py", "master.wasm", "duel.net", "crowd.net")}
    files["judge.py"] = files["judge.py"].replace(b"raurau.wasm", b"raurau.runtime.wasm")
    return Bundle(files, EntryPoint("bot.py", "MasterBot", "."))


def bundle_of(name: str) -> Bundle:
    return released_master() if name == "released" else read_bot(name)


def play_in_process(bot: str, rival: str, rules: Rules, games: int, seed: str) -> list:
    # One bot's files are forgotten before the other's are read, as they may share names.
    with bundle_of(bot).imported() as (bot_class, _):
        bots = [bot_class()]
    with bundle_of(rival).imported() as (rival_class, _):
        bots += [rival_class() for _ in range(rules.players - 1)]
        if bot == rival:  # its games on one deal would all be the same
            records = [
                play(bots, 1, seed=f"{seed} {n}", rules=rules).games[0] for n in range(games)
            ]
        else:
            records = play(bots, games, seed=seed, rules=rules).games
    return [PlayedGame(record, (), ending_of(record)) for record in records]


def ending_of(record: GameRecord) -> Ending:
    game = record.start()
    for step in record.steps():
        game = step.game
    return Ending(game.view(0).ended, game.view(0).turns)


def play_on_the_clock(bot: str, rival: str, rules: Rules, args: argparse.Namespace) -> list:
    entrants = [Entrant(name, bundle_of(name)) for name in [bot, *[rival] * (rules.players - 1)]]
    rotations = 1 if bot == rival else rules.players
    deals = max(2, args.games // rotations)
    spec = MatchSpec(rules, entrants, deals, make_key(args.seed), Clock(**args.clock))
    bench = Bench(rules.players)
    tasks = [
        BlockTask(spec, each, bench) for each in plan_blocks(spec) if each.rotation < rotations
    ]
    with open_sandbox(args.sandbox) as sandbox:
        return [game for games in play_blocks(sandbox, tasks) for game in games]


def play_games(bot: str, rival: str, rules: Rules, args: argparse.Namespace) -> list:
    """Each game, with the seat that `bot` had in it."""
    if args.sandbox:
        games = play_on_the_clock(bot, rival, rules, args)
    else:
        games = play_in_process(bot, rival, rules, args.games, args.seed)
    return [(game, game.record.seating.index(0)) for game in games]


def strength(games: list) -> str:
    """The games of one deal are not independent, so the deal is the unit."""
    by_deal = defaultdict(list)
    for game, seat in games:
        by_deal[game.record.deal].append(Result(seat, game.record.places).score)
    scores = [statistics.mean(each) for each in by_deal.values()]
    score, margin = statistics.mean(scores), 1.96 * statistics.stdev(scores) / len(scores) ** 0.5
    interval = f"{elo(score - margin):+.0f} to {elo(score + margin):+.0f}"
    return f"{score:.1%}, {elo(score):+.0f} Elo ({interval}) in {len(games)} games"


def length(games: list) -> str:
    turns = statistics.median(game.ending.turns for game, _ in games)
    moves = statistics.mean(len(game.record.moves) for game, _ in games)
    at_limit = statistics.mean(game.ending.cause == "turn_limit" for game, _ in games)
    return f"a median of {turns:.0f} turns, {moves:.0f} moves a game, {at_limit:.1%} at the limit"


def clock_use(games: list, clock: Clock) -> str:
    # The first game of a block also has the time for loading, which has an allowance of its own.
    reports = [game.reports[0] for game, _ in games if game.record.deal % DEALS_PER_BLOCK]
    used = [report.cpu_seconds for report in reports]
    allowed = [clock.per_game + clock.per_decision * report.decisions for report in reports]
    most = max(seconds / limit for seconds, limit in zip(used, allowed, strict=True))
    forfeits = sum(f.seat == seat for game, seat in games for f in game.record.forfeits)
    return (
        f"{sum(used) / sum(allowed):.0%} of the clock, at most {most:.0%} in one game, "
        f"{1000 * statistics.mean(used):.0f} ms a game, {forfeits} forfeits"
    )


def measure(bot: str, rival: str, rules: Rules, args: argparse.Namespace) -> None:
    began, games = time.process_time(), play_games(bot, rival, rules, args)
    result = f"{len(games)} games" if bot == rival else strength(games)
    print(f"{bot} against {Path(rival).name}: {result}\n  {length(games)}")
    if args.sandbox:
        print(f"  {clock_use(games, Clock(**args.clock))}", flush=True)
    else:
        print(f"  {time.process_time() - began:.0f} s of CPU", flush=True)


def calibration(rules: Rules, args: argparse.Namespace) -> None:
    """Whether a chance of 30% comes true three times in ten, in the master's own games.

    The chances of one game are not independent, so the margins take the game as the unit.
    """
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "calibration.exe")
        compile_with_master(Path(__file__).with_name("master_calibration.c"), program)
        nets = [MASTER / "bot" / name for name in STAGES]
        terms = args.games, rules.players, rules.decks, args.work
        words = [program, crc32(args.seed.encode()), *terms, *nets]
        lines = subprocess.check_output(list(map(str, words)), text=True).splitlines()
    tenths = defaultdict[int, dict[float, list[float]]](lambda: defaultdict(lambda: [0, 0, 0]))
    for game, chance, score in (map(float, line.split()) for line in lines):
        sums = tenths[min(int(10 * chance), 9)][game]
        sums[:] = sums[0] + 1, sums[1] + chance, sums[2] + score
    print(f"calibration in {args.games} games: said, came true, difference, positions")
    for _, by_game in sorted(tenths.items()):
        count, said, true = map(sum, zip(*by_game.values(), strict=True))
        gap = (true - said) / count
        spread = math.sqrt(sum((t - s - gap * n) ** 2 for n, s, t in by_game.values())) / count
        figures = f"{said / count:6.1%} {true / count:6.1%}  {100 * gap:+.1f} ± {196 * spread:.1f}"
        print(f"  {figures}  {count:,.0f}")


def main() -> None:
    everyone = ["released", "house:master", "house:expert"]
    everyone += [str(EXAMPLES / example) for example in QUICK_EXAMPLES]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rivals", nargs="*", default=everyone)
    parser.add_argument("--bot", default="house:master", help="the bot to measure")
    parser.add_argument("--beside", action="append", default=[], help="also measure this bot")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--rules", type=json.loads, default={}, help="house rules, as JSON")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", default="master")
    parser.add_argument("--sandbox")
    parser.add_argument("--clock", type=json.loads, default={}, help='such as {"per_game": 0.1}')
    parser.add_argument("--calibration", action="store_true", help="check the judge's chances")
    parser.add_argument("--work", type=int, default=0, help="for each move of the calibration")
    args = parser.parse_args()
    rules = Rules(players=args.players, **args.rules)
    if args.calibration:
        calibration(rules, args)
        return
    for rival in args.rivals:
        for bot in args.bot, *args.beside:
            measure(bot, rival, rules, args)


if __name__ == "__main__":
    main()
