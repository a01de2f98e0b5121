from typing import Any

import click
from click.core import ParameterSource

from raurau_platform.cli.playing import (
    BotCommand,
    read_rules_and_clock,
    rules_and_clock_options,
    sandbox_option,
)
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.bots import check_params, read_entrants
from raurau_platform.workbench.repeats import repeatability_warning
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import ProgressBar, say, say_log
from raurau_sandbox import check_bundle


@click.command(cls=BotCommand)
@click.argument("bot")
@sandbox_option
@rules_and_clock_options
@click.pass_context
def check(context: click.Context, /, bot: str, kind: str, **values: Any) -> None:
    """Run the check that an upload gets: a few games at two and at four seats.

    BOT is a .py or .wasm file, a folder or a .zip. The exit code is 1 if it fails. A bot that
    plays the same deal differently twice gets a warning.

    To run a tournament's check, give its rules and clock with the options below. With any of
    them, all the games are duels.
    """
    rules, clock = read_rules_and_clock(2, values)
    is_for_tournament = ParameterSource.COMMANDLINE in map(context.get_parameter_source, values)
    (entrant,) = read_entrants([bot])
    with choose_sandbox(kind) as sandbox, ProgressBar("Checking"):
        check_params(sandbox, [entrant], clock)
        verdict = check_bundle(sandbox, entrant.bundle, clock, rules if is_for_tournament else None)
        warning = verdict.ok and repeatability_warning(sandbox, entrant.bundle)
    if not verdict.ok:
        say_log(verdict.log)
        raise Refused(verdict.message)
    say(f"Passed. {verdict.message}", "green")
    if warning:
        say(f"Warning: {warning}", "yellow")
