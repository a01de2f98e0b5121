"""The `raurau` command. A subcommand's module is imported only when it runs, to start at once."""

import os
import sys
from importlib import import_module

import click

from raurau_platform.cli.encoding import allow_any_encoding

# Each command's module in this package holds a click command of the same name. The summaries
# stand here so that `raurau --help` imports none of them.
SECTIONS = {
    "Write a bot": {
        "new": "Start a bot in Python, C, C++ or Rust.",
        "build": "Compile a bot in C, C++ or Rust.",
        "play": "Play bots against each other.",
        "check": "Run the check that an upload gets.",
        "compare": "Find out whether a new bot is better than an old one.",
        "gauntlet": "Play one bot against several, on the same deals.",
        "tune": "Search for better values of a bot's parameters.",
        "replay": "Show a recorded game.",
        "debug": "Run a bot on a recorded game, and show the moves that differ.",
        "review": "Find a bot's bad habits, and what fixing them gains.",
    },
    "Enter an arena": {
        "login": "Sign in to an arena.",
        "submit": "Upload a bot and wait for its check.",
        "status": "Show your bots and their ratings.",
        "logs": "Show what your bot printed.",
        "fetch": "Download an arena's replays.",
    },
    "Run a contest": {
        "tournament": "Run a tournament over a folder of bots, with no server.",
        "gradebook": "Put a tournament's points into a learning platform's gradebook.",
        "verify": "Check a tournament's archive.",
    },
    "Host an arena": {
        "serve": "Run the whole arena on this machine.",
        "admin": "Manage users, backups and the database.",
        "doctor": "Prove that the sandbox's limits hold.",
        "web": "Run only the site.",
        "scheduler": "Run only the scheduler.",
        "worker": "Run only a worker.",
    },
}
_SERVERS = ("serve", "web", "scheduler", "worker")


class LazyGroup(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        allow_any_encoding()  # before any help or usage error is written
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for commands in SECTIONS.values() for name in commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        if sys.platform == "win32" and cmd_name in (*_SERVERS, "admin"):
            raise click.ClickException(
                f"`raurau {cmd_name}` needs Linux or macOS. On Windows, run it in WSL, or host "
                "the arena with Docker Compose."
            )
        if cmd_name in (*_SERVERS, "review"):
            # Before NumPy loads. Its idle threads would spin on the other cores after each fit.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])


@click.group("raurau", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="raurau")
def main() -> None:
    """Write bots for the card game Rau Rau, and host an arena for them."""
