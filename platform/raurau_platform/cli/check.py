import click

from raurau_platform.cli.playing import PlayingCommand, sandbox_option
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.bots import read_entrants
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import ProgressBar, say, say_log
from raurau_sandbox import check_bundle


@click.command(cls=PlayingCommand)
@click.argument("bot")
@sandbox_option
def check(bot: str, kind: str) -> None:
    """Run the check that an upload gets: a few games at two and at four seats.

    BOT is a .py or .wasm file, a folder or a .zip. The exit code is 1 if it fails.
    """
    (entrant,) = read_entrants([bot])
    with choose_sandbox(kind) as sandbox, ProgressBar("Checking"):
        verdict = check_bundle(sandbox, entrant.bundle)
    if not verdict.ok:
        say_log(verdict.log)
        raise Refused(verdict.message)
    say(f"Passed. {verdict.message}", "green")
