import click

from raurau_platform.cli.playing import BotCommand, sandbox_option
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.bots import check_params, read_entrants
from raurau_platform.workbench.repeats import repeatability_warning
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import ProgressBar, say, say_log
from raurau_sandbox import Clock, check_bundle


@click.command(cls=BotCommand)
@click.argument("bot")
@sandbox_option
def check(bot: str, kind: str) -> None:
    """Run the check that an upload gets: a few games at two and at four seats.

    BOT is a .py or .wasm file, a folder or a .zip. The exit code is 1 if it fails. A bot that
    plays the same deal differently twice gets a warning.
    """
    (entrant,) = read_entrants([bot])
    with choose_sandbox(kind) as sandbox, ProgressBar("Checking"):
        check_params(sandbox, [entrant], Clock())
        verdict = check_bundle(sandbox, entrant.bundle)
        warning = verdict.ok and repeatability_warning(sandbox, entrant.bundle)
    if not verdict.ok:
        say_log(verdict.log)
        raise Refused(verdict.message)
    say(f"Passed. {verdict.message}", "green")
    if warning:
        say(f"Warning: {warning}", "yellow")
