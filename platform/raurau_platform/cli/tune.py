from dataclasses import replace
from typing import Any

import click

from raurau import Param
from raurau.params import list_params
from raurau_platform.cli.playing import (
    BotCommand,
    match_options,
    options_to_repeat,
    read_terms,
)
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.stats.scores import Score
from raurau_platform.stats.sprt import Conclusion
from raurau_platform.workbench.bots import read_entrants, read_params, with_params
from raurau_platform.workbench.matches import PlayOptions, play_locally
from raurau_platform.workbench.reporting import explain_faults, format_elo, score_data
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import command_line, notice, say, say_json, say_table
from raurau_platform.workbench.tuning import GAMES, GAMES_PER_TRIAL, Budget, Space, Tuner, Values
from raurau_platform.workbench.tuning_state import TuningState
from raurau_sandbox import Sandbox

_NO_LEAD = {"games": 0, "score": 0.5, "elo": 0.0, "low": 0.0, "high": 0.0}


@click.command(cls=BotCommand)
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
@match_options
def tune(
    bot: str, games: int, only: str | None, as_json: bool, kind: str, cores: int, **values: Any
) -> None:
    """Search for better values of BOT's parameters, and confirm the gain on fresh deals.

    A bot declares a parameter in its class, as in `jack = raurau.Param(2.0, 0, 10)`. To start
    from other values, write shark:jack=5. To resume after an interruption, run the same
    command again.
    """
    terms, budget = read_terms(2, values), Budget.of(games)
    (entrant,) = read_entrants([bot])
    with choose_sandbox(kind) as sandbox:
        params = _params_to_tune(read_params(sandbox, entrant, terms.clock), only)
        start = {name: param.value for name, param in params.items()}
        _require_it_plays(sandbox, with_params(bot, start), terms, kind)
        options = terms.rules, terms.clock, values["seed"], budget, list(params)
        state = TuningState.of(entrant.bundle, options, terms.seed, len(params))
        if state.path:
            done = f"{len(state.path)} of {counted(budget.rounds, 'round')}"
            notice(f"Going on after {done}. To start again, delete {state.file}.")
        tuner = Tuner(entrant, Space(params), replace(terms, seed=state.seed), budget, state)
        try:
            found, score = tuner.run(sandbox, cores)
        except KeyboardInterrupt:
            notice("\nRun the same command to resume from the last finished round.")
            raise
    if state.forfeits:
        notice(f"{counted(state.forfeits, 'forfeit')} counted as losses.", "yellow")
    is_better = score is not None and score.elo()[1] > 0
    played = budget.games - (0 if score else budget.confirmations * GAMES_PER_TRIAL)
    best = with_params(bot, found) if is_better else bot
    if as_json:
        verdict = Conclusion.BETTER if is_better else Conclusion.NOT_BETTER
        answer = {"verdict": verdict, "bot": best, "params": found if is_better else start}
        more = {"start": start, "found": found, "forfeits": state.forfeits, "seed": state.seed}
        say_json(
            answer | (score_data(score) if score else _NO_LEAD) | more | {"total_games": played}
        )
    else:
        say(f"{counted(played, 'game')}, with seed {state.seed}\n")
        _say_result(params, found, score, best if is_better else "")
    state.file.unlink(missing_ok=True)


def _params_to_tune(params: dict[str, Param[float]], only: str | None) -> dict[str, Param[float]]:
    """The parameters to tune: all that have a range, or those named by --only."""
    names = [name.strip() for name in only.split(",")] if only else list(params)
    if unknown := [name for name in names if name not in params]:
        raise Refused(f"The bot has no parameter {unknown[0]!r}. {list_params(params)}.")
    if not (chosen := {n: p for n, p in params.items() if n in names and p.low < p.high}):
        raise Refused(f"There is nothing to tune in this bot. {list_params(params)}.")
    return chosen


def _require_it_plays(sandbox: Sandbox, bot: str, terms: PlayOptions, kind: str) -> None:
    """Play one game, so that a bot which cannot play at all is refused before the search."""
    bots = [bot, "house:greedy"]
    [result] = play_locally(sandbox, [terms.spec(bots, 1)], 1, cores=1)
    if explain_faults(result, bots, options_to_repeat(terms, kind)):
        raise Refused("The bot forfeits with its current values. Fix that before tuning.")


def _say_result(
    params: dict[str, Param[float]], found: Values, score: Score | None, best: str
) -> None:
    rows = [(name, p.value, found[name], f"{p.low} to {p.high}") for name, p in params.items()]
    say_table(("parameter", "was", "found", "range"), rows, left={0})
    if not score:
        say("\nThe search ended on the old values, so keep them.", bold=True)
        say("To look for a smaller gain, raise --games.")
        return
    say(f"\nIn {score.games:,} games on fresh deals, the values found scored {score.mean:.1%}")
    say(f"against the old ones. In Elo, with its 95% interval, that is {format_elo(*score.elo())}.")
    if best:
        say("The new values are better. Make them the defaults, or pass them like this:", bold=True)
        say(f"  {command_line('submit', best)}")
    else:
        say("No gain is confirmed, so keep the old values.", bold=True)
        say("To look for a smaller gain, raise --games.")
