from typing import Any

import click

from raurau_platform.cli.playing import (
    BotCommand,
    match_options,
    options_to_repeat,
    read_terms,
)
from raurau_platform.stats.sprt import GAIN, GAMES_PER_ROUND, MAX_GAMES
from raurau_platform.workbench.comparing import describe_verdict, run_comparison
from raurau_platform.workbench.reporting import explain_faults, score_data
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import notice, say, say_json


@click.command(cls=BotCommand)
@click.argument("new")
@click.argument("old")
@click.option(
    "--elo",
    "gain",
    type=click.IntRange(1, 100),
    metavar="N",
    default=GAIN,
    show_default=True,
    help="The gain in Elo to look for. Halving it takes four times as many games.",
)
@click.option(
    "--max-games",
    type=click.IntRange(GAMES_PER_ROUND, 1_000_000),
    metavar="N",
    default=MAX_GAMES,
    show_default=True,
    help="Stop undecided after this many games.",
)
@match_options
def compare(
    new: str,
    old: str,
    gain: int,
    max_games: int,
    as_json: bool,
    kind: str,
    cores: int,
    **values: Any,
) -> None:
    """Find out whether the bot NEW is better than OLD.

    They play each deal from both seats, and stop as soon as the answer is known. An equal bot is
    called better at most 5% of the time, and one that is 20 Elo better at least 90% of the time.

    Ctrl-C stops early, and reports the score so far.
    """
    terms = read_terms(2, values)
    spec = terms.spec([new, old], max_games - max_games % 2)
    with choose_sandbox(kind) as sandbox:
        found = run_comparison(sandbox, spec, gain, cores)
    names, score = [entrant.name for entrant in spec.entrants], found.score
    elo, low, high = score.elo()

    if found.first_faults:
        explain_faults(found.first_faults, [new, old], options_to_repeat(terms, kind))
        counts = ", ".join(f"{name} {n:,}" for name, n in zip(names, found.forfeits, strict=True))
        notice(f"\nForfeits count as losses: {counts}.\n", "yellow")
    if as_json:
        more = {"forfeits": found.forfeits, "seed": terms.seed, "interrupted": found.interrupted}
        say_json({"verdict": found.conclusion, **score_data(score), **more})
    else:
        headline, more_words = describe_verdict(found, names[0], names[1], gain)
        say(headline, bold=True)
        say(f"It scored {score.mean:.1%} in {score.games:,} games, with seed {terms.seed}.")
        say(f"That is {elo:+.0f} Elo (approximate 95% interval: {low:+.0f} to {high:+.0f}).")
        say(more_words)
    if found.interrupted:
        raise SystemExit(1)
