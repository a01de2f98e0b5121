from typing import Any

import click

from raurau_platform.cli.authoring import json_option
from raurau_platform.cli.playing import (
    PlayingCommand,
    cores_option,
    options_for,
    read_terms,
    sandbox_option,
    terms_options,
)
from raurau_platform.core.plurals import counted
from raurau_platform.stats.scores import Score, points_by_deal
from raurau_platform.workbench.matches import play_matches
from raurau_platform.workbench.reporting import explain_faults, score_data, write_elo
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import notice, say, say_json, say_table
from raurau_sandbox import MatchResult


@click.command(cls=PlayingCommand)
@click.argument("bot")
@click.argument("opponents", nargs=-1, required=True, metavar="OPPONENT...")
@click.option(
    "--games",
    type=click.IntRange(2, 1_000_000),
    default=1000,
    show_default=True,
    metavar="N",
    help="How many games against each.",
)
@json_option
@sandbox_option
@cores_option
@terms_options
def gauntlet(
    bot: str,
    opponents: tuple[str, ...],
    games: int,
    as_json: bool,
    kind: str,
    cores: int,
    **values: Any,
) -> None:
    """Play BOT against each OPPONENT in turn, on the same deals, and give its lead in Elo."""
    terms = read_terms(2, values)
    specs = terms.duels(bot, opponents, games)
    with choose_sandbox(kind) as sandbox:
        results = play_matches(sandbox, specs, games, cores)
    for opponent, result in zip(opponents, results, strict=True):
        if explain_faults(result, [bot, opponent], options_for(terms, kind)):
            notice()
    name, overall = specs[0].entrants[0].name, _figures(results)
    rows = [{"name": result.replay.players[1].name} | _figures([result]) for result in results]
    if as_json:
        totals = {"games": overall["games"], "seed": terms.seed, "sandbox": sandbox.name}
        say_json({"bot": name, "opponents": rows, "overall": overall} | totals)
        return
    say(f"{name} in {counted(games, 'game')} against each, with seed {terms.seed}\n")
    head = ("opponent", "score", "Elo (95% interval)", "forfeits")
    say_table(head, map(_row, [*rows, {"name": "overall"} | overall]), left={0, 3})


def _figures(results: list[MatchResult]) -> dict[str, Any]:
    """A deal is one observation, against however many opponents it was played."""
    games = (game for result in results for game in result.replay.games)
    forfeits = [sum(result.forfeits()[side].total() for result in results) for side in (0, 1)]
    return score_data(Score.of(points_by_deal(games, 0))) | {"forfeits": forfeits}


def _row(row: dict[str, Any]) -> list[str]:
    own, theirs = row["forfeits"]
    forfeits = f"{own:,} its own, {theirs:,} theirs" if own or theirs else "none"
    elo = write_elo(row["elo"], row["low"], row["high"])
    return [row["name"], f"{row['score']:.1%}", elo, forfeits]
