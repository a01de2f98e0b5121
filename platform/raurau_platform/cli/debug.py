import math
import os
import signal
import subprocess
import sys

import click

from raurau_platform.cli.playing import BotCommand
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.workbench.bots import read_entrants
from raurau_platform.workbench.debugger import Debugger
from raurau_platform.workbench.replays import checked_game, open_replay
from raurau_platform.workbench.reruns import Rerun, find_player, games_by_process
from raurau_platform.workbench.terminal import say
from raurau_sandbox import Clock
from raurau_sandbox.isolation.base import ENVIRONMENT

_MAX_SHOWN = 10


@click.command(cls=BotCommand)
@click.argument("bot")
@click.argument("place", metavar="FILE|URL")
@click.option(
    "--game", type=click.IntRange(min=1), metavar="N", help="Only this game. By default, all."
)
@click.option(
    "--player", metavar="NAME|N", help="The recorded player that BOT replaces, by name or number."
)
@click.option("--pdb", "post_mortem", is_flag=True, help="Open the debugger at a crash.")
@click.option(
    "--alone", is_flag=True, help="With --game, do not run the bot through the earlier games first."
)
@click.option(
    "--time-left",
    type=click.FloatRange(min=0),
    default=Clock().per_game,
    show_default=True,
    help="The seconds that view.time_left reports. No clock runs.",
)
def debug(
    bot: str,
    place: str,
    game: int | None,
    player: str | None,
    post_mortem: bool,
    alone: bool,
    time_left: float,
) -> None:
    """Run BOT on the recorded games in a replay, and show the moves that it now makes differently.

    The bot runs with no sandbox and no clock, so breakpoint() works and print() shows at once.
    """
    if os.environ.get("PYTHONHASHSEED") != ENVIRONMENT["PYTHONHASHSEED"]:
        sys.exit(_restart_with_hash_seed())
    (entrant,) = read_entrants([bot])
    source = open_replay(place)
    replay, game = source.replay, game or source.game
    index = find_player(replay, player, entrant.name)
    name, runs = replay.players[index].name, games_by_process(replay, index)
    if game:
        checked_game(replay, game)
        runs = [[game] if alone else run[: run.index(game) + 1] for run in runs if game in run]
        if not runs:
            raise Refused(f"{name} did not play game {game}, since a bot was benched by then.")

    debugger = Debugger(entrant.bundle, post_mortem, math.inf if game else _MAX_SHOWN)
    for run in runs:
        reruns = [Rerun(replay, number, index, time_left) for number in run]
        debugger.run(reruns, warm_up=len(run) - 1 if game else 0)
    games = f"game {game}" if game else counted(sum(map(len, runs)), "game")
    total = f"{counted(debugger.decisions, 'decision')} of {name} in {games}"
    if not debugger.differences:
        say(f"It chooses the same in all {total}.")
        return
    say(f"It chooses otherwise in {debugger.differences:,} of {total}.")
    if debugger.differences > debugger.max_shown:
        say(f"The first {_MAX_SHOWN} are shown. For all those of one game, add --game N.")


def _restart_with_hash_seed() -> int:
    """Start over with a sandbox's hash seed, since the order of a bot's sets depends on it."""
    command = [sys.executable, "-P", "-m", "raurau_platform", *sys.argv[1:]]
    if sys.platform != "win32":
        os.execve(sys.executable, command, os.environ | ENVIRONMENT)
    # Windows cannot replace a process. Its console sends Ctrl-C to the child too.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return subprocess.call(command, env=os.environ | ENVIRONMENT)
