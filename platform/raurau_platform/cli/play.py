import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from raurau_platform.cli.playing import (
    BotCommand,
    match_options,
    options_to_repeat,
    read_terms,
)
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.workbench.matches import play_locally
from raurau_platform.workbench.pool import CtrlC
from raurau_platform.workbench.replays import check_replay_path, save_replay
from raurau_platform.workbench.reporting import (
    ending_data,
    explain_faults,
    match_log,
    notice_interruption,
    say_endings,
    say_scores,
    summarise,
)
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import command_line, notice, say, say_json


@click.command(cls=BotCommand)
@click.argument("bots", nargs=-1, metavar="BOT BOT...")
@click.option(
    "--games",
    type=click.IntRange(1, 1_000_000),
    default=100,
    show_default=True,
    metavar="N",
    help="How many games.",
)
@click.option(
    "--replay",
    "file",
    type=Path,
    metavar="FILE",
    help="Save the games and the bots' notes to this file.",
)
@click.option("--log", "show_log", is_flag=True, help="Show what the bots print.")
@match_options
def play(
    bots: tuple[str, ...],
    games: int,
    file: Path | None,
    show_log: bool,
    as_json: bool,
    kind: str,
    cores: int,
    **values: Any,
) -> None:
    """Play 2 to 8 bots against each other. Each deal is played once from every seat.

    A BOT is a .py or .wasm file, a folder, a .zip, or one of house:random, house:greedy,
    house:careful, house:expert and house:master. Parameters may follow, as in shark:jack=2,depth=3.

    A score is the share of games won. At a larger table it is the share of opponents that the bot
    finished ahead of. A tie counts half.

    Ctrl-C stops early, and reports the games played so far.
    """
    if not 2 <= len(bots) <= 8:
        raise click.UsageError("Name 2 to 8 bots, as in: raurau play mybot.py house:greedy")
    terms = read_terms(len(bots), values)
    spec = terms.spec(bots, games)
    if file:
        check_replay_path(file)
    with choose_sandbox(kind) as sandbox:
        began = time.monotonic()
        [result] = play_locally(sandbox, [spec], games, cores, ctrl_c := CtrlC())
    seconds, summaries = time.monotonic() - began, summarise(result)
    save_error = file and save_replay(result.replay, file)
    if ctrl_c.pressed:
        notice_interruption([result], games)
        games = len(result.replay.games)

    for line in match_log(result) if show_log else ():
        say(line, err=as_json)
    if explain_faults(result, bots, options_to_repeat(terms, kind)):
        notice()
    elif not show_log and any(match_log(result)):
        notice("A bot printed something. Add --log to see it.")
    if as_json:
        decisions = sum(bot.decisions for bot in summaries)
        totals = {"games": games, "decisions": decisions, "bots": list(map(asdict, summaries))}
        more = {"seed": terms.seed, "sandbox": sandbox.name, "interrupted": ctrl_c.pressed}
        say_json(totals | ending_data(result) | more)
    else:
        say(f"{counted(games, 'game')} in {seconds:.1f} s, with seed {terms.seed}\n")
        say_scores(summaries, games)
        say_endings(result)
    if save_error:
        raise Refused(save_error)
    if file and not as_json:
        say(f"\nWatch them with: {command_line('replay', file, '--web')}")
    if ctrl_c.pressed:
        raise SystemExit(1)
