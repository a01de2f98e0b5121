from dataclasses import replace
from typing import Any

import click

from raurau import Param
from raurau.params import list_params
from raurau_platform.cli.authoring import json_option
from raurau_platform.cli.playing import (
    PlayingCommand,
    cores_option,
    options_for,
    read_terms,
    sandbox_option,
    terms_options,
)
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.stats.scores import Score
from raurau_platform.stats.sprt import Conclusion
from raurau_platform.workbench.bots import read_entrants, read_params, source_with
from raurau_platform.workbench.matches import PlayOptions, play_locally
from raurau_platform.workbench.reporting import explain_faults, score_data, write_elo
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import command_line, notice, say, say_json, say_table
from raurau_platform.workbench.tuning import GAMES, GAMES_PER_TRIAL, Budget, Space, Tuner, Values
from raurau_platform.workbench.tuning_state import TuningState
from raurau_sandbox import Sandbox


@click.command(cls=PlayingCommand)
@click.argument("bot")
@click.option(
    "--games",
    type=click.IntRange(2 * GAMES_PER_TRIAL, 10_000_000),
    default=GAMES,
    show_default=True,
    metavar="N",
    help="How many games in all. A sixth of them confirm the result.",
)
@click.option("--only", metavar="NAME,...", help="Change only these parameters.")
@json_option
@sandbox_option
@cores_option
@terms_options
def tune(
    bot: str, games: int, only: str | None, as_json: bool, kind: str, cores: int, **values: Any
) -> None:
    """Search for better values of BOT's parameters, and confirm the gain on fresh deals.

    A bot declares a parameter in its class, as in `jack = raurau.Param(2.0, 0, 10)`. To start
    from other values, write shark:jack=5. If it is stopped, the same command goes on from there.
    """
    terms, budget = read_terms(2, values), Budget.of(games)
    (entrant,) = read_entrants([bot])
    with choose_sandbox(kind) as sandbox:
        params = _chosen(read_params(sandbox, entrant, terms.clock), only)
        start = {name: param.value for name, param in params.items()}
        _try_out(sandbox, source_with(bot, start), terms, kind)
        options = terms.rules, terms.clock, values["seed"], budget, list(params)
        state = TuningState.of(entrant.bundle, options, terms.seed)
        if state.path:
            done = f"{len(state.path)} of {counted(budget.rounds, 'round')}"
            notice(f"Going on after {done}. To start again, delete {state.file}.")
        tuner = Tuner(entrant, Space(params), replace(terms, seed=state.seed), budget, state)
        try:
            found, score = tuner.run(sandbox, cores)
        except KeyboardInterrupt:
            notice("\nThe same command goes on from the last whole round.")
            raise
    if state.forfeits:
        notice(f"{counted(state.forfeits, 'forfeit')} counted as losses.", "yellow")
    is_better = score.elo()[1] > 0
    best = source_with(bot, found) if is_better else bot
    if as_json:
        verdict = Conclusion.BETTER if is_better else Conclusion.NOT_BETTER
        answer = {"verdict": verdict, "bot": best, "params": found if is_better else start}
        more = {"start": start, "found": found, "forfeits": state.forfeits, "seed": state.seed}
        say_json(answer | score_data(score) | more | {"total_games": budget.games})
    else:
        say(f"{counted(budget.games, 'game')}, with seed {state.seed}\n")
        _say_result(params, found, score, best if is_better else "")
    state.file.unlink(missing_ok=True)


def _chosen(params: dict[str, Param[float]], only: str | None) -> dict[str, Param[float]]:
    names = [name.strip() for name in only.split(",")] if only else list(params)
    if unknown := [name for name in names if name not in params]:
        raise Refused(f"The bot has no parameter {unknown[0]!r}. {list_params(params)}.")
    if not (chosen := {n: p for n, p in params.items() if n in names and p.low < p.high}):
        raise Refused(f"There is nothing to tune in this bot. {list_params(params)}.")
    return chosen


def _try_out(sandbox: Sandbox, bot: str, terms: PlayOptions, kind: str) -> None:
    """A bot that cannot play at all should not take the whole search to say so."""
    bots = [bot, "house:greedy"]
    result = play_locally(sandbox, terms.spec(bots, 1), 1, cores=1)
    if explain_faults(result, bots, options_for(terms, kind)):
        raise Refused("The bot forfeits with the values that it has. Mend that first.")


def _say_result(params: dict[str, Param[float]], found: Values, score: Score, best: str) -> None:
    rows = [(name, p.value, found[name], f"{p.low} to {p.high}") for name, p in params.items()]
    say_table(("parameter", "was", "found", "range"), rows, left={0})
    say(f"\nIn {score.games:,} games on fresh deals, the values found scored {score.mean:.1%}")
    say(f"against the old ones. In Elo, with its 95% interval, that is {write_elo(*score.elo())}.")
    if best:
        say("They are better. Make them the defaults, or name them:", bold=True)
        say(f"  {command_line('submit', best)}")
    else:
        say("No gain is confirmed, so keep the old values.", bold=True)
        say("To look for a smaller gain, raise --games.")
