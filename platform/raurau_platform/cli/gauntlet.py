import re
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
from raurau_platform.stats.scores import MatchPoints, Score
from raurau_platform.workbench.matches import play_locally
from raurau_platform.workbench.pool import CtrlC
from raurau_platform.workbench.replays import check_replay_path, save_replay
from raurau_platform.workbench.reporting import (
    FORFEITS_NOTE,
    explain_faults,
    format_elo,
    notice_interruption,
    score_data,
)
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import notice, say, say_json, say_table
from raurau_sandbox import MatchResult, MatchSpec


@click.command(cls=BotCommand)
@click.argument("bot")
@click.argument("opponents", nargs=-1, required=True, metavar="OPPONENT...")
@click.option(
    "--games",
    type=click.IntRange(2, 1_000_000),
    default=1000,
    show_default=True,
    metavar="N",
    help="How many games against each opponent.",
)
@click.option(
    "--replay",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Save the games in this folder, as one file for each opponent.",
)
@match_options
def gauntlet(
    bot: str,
    opponents: tuple[str, ...],
    games: int,
    folder: Path | None,
    as_json: bool,
    kind: str,
    cores: int,
    **values: Any,
) -> None:
    """Play BOT against each OPPONENT in turn, on the same deals, and give its lead in Elo.

    Ctrl-C stops early, and reports the games played so far.
    """
    terms = read_terms(2, values)
    specs = terms.duels(bot, opponents, games)
    files = _replay_files(folder, specs) if folder else {}
    with choose_sandbox(kind) as sandbox:
        results = play_locally(sandbox, specs, games, cores, ctrl_c := CtrlC())
    replays = {result.replay.players[1].name: result.replay for result in results}
    save_errors = [save_replay(replays[name], files[name]) for name in files if name in replays]
    if ctrl_c.pressed:
        notice_interruption(results, games * len(specs))
    sources = {spec.entrants[1].name: each for spec, each in zip(specs, opponents, strict=True)}
    for result in results:
        opponent = sources[result.replay.players[1].name]
        if explain_faults(result, [bot, opponent], options_to_repeat(terms, kind)):
            notice()
    name, overall = specs[0].entrants[0].name, _figures(results)
    rows = [{"name": result.replay.players[1].name} | _figures([result]) for result in results]
    if as_json:
        totals = {"games": overall["games"], "seed": terms.seed, "sandbox": sandbox.name}
        totals["interrupted"] = ctrl_c.pressed
        say_json({"bot": name, "opponents": rows, "overall": overall} | totals)
    else:
        each = counted(games, "game") + " against each"
        played = counted(overall["games"], "game") if ctrl_c.pressed else each
        say(f"{name} in {played}, with seed {terms.seed}\n")
        head = ("opponent", "score", "Elo (95% interval)", "forfeits")
        say_table(head, map(_row, [*rows, {"name": "overall"} | overall]), left={0, 3})
        if any(overall["forfeits"]):
            say(f"\n{FORFEITS_NOTE}")
    if any(save_errors):
        raise Refused(" ".join(filter(None, save_errors)))
    if folder and not as_json:
        say(f"\nThe games are saved in {folder}.")
    if ctrl_c.pressed:
        raise SystemExit(1)


def _replay_files(folder: Path, specs: list[MatchSpec]) -> dict[str, Path]:
    """Make the folder, and name a file for each opponent, such as 1-house-expert.json."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {}
    for number, spec in enumerate(specs, start=1):
        name = spec.entrants[1].name
        stem = "-".join([str(number), *re.findall(r"\w+", name)])[:60]
        files[name] = folder / f"{stem}.json"
        check_replay_path(files[name])
    return files


def _figures(results: list[MatchResult]) -> dict[str, Any]:
    """The score and forfeits over these matches."""
    score = Score.of_matches([MatchPoints.of(result.replay.games, 0) for result in results])
    forfeits = [sum(result.forfeits()[side].total() for result in results) for side in (0, 1)]
    return score_data(score) | {"forfeits": forfeits}


def _row(row: dict[str, Any]) -> list[str]:
    own, theirs = row["forfeits"]
    forfeits = f"{own:,} its own, {theirs:,} theirs" if own or theirs else "none"
    elo = format_elo(row["elo"], row["low"], row["high"])
    return [row["name"], f"{row['score']:.1%}", elo, forfeits]
