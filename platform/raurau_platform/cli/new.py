from pathlib import Path

import click

from raurau_platform.cli.authoring import AuthorCommand
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import clean_name
from raurau_platform.workbench.scaffold import make_bot_folder
from raurau_platform.workbench.terminal import command_line, say, shell_line


@click.command(cls=AuthorCommand)
@click.argument("name")
def new(name: str) -> None:
    """Start a bot in the folder NAME, with tests. Nothing is overwritten."""
    folder = Path(name)
    if clean_name(name and folder.resolve().name, "A bot's name").lower().startswith("house:"):
        raise Refused("Names that start with house: are taken. Choose another.")
    bot, _, test = make_bot_folder(folder)
    path = f"./{folder}" if str(folder).startswith("-") else folder
    steps = {
        "Play it": command_line("play", path, "house:greedy"),
        "Test it (pip install pytest)": shell_line("pytest", path),
        f"Edit {bot}, and see if it beats a good bot": command_line(
            "compare", path, "house:careful"
        ),
        "Sign in to an arena, and enter it": f"raurau login URL\n  {command_line('submit', path)}",
    }
    say(f"Made {bot}, with tests in {test}.", bold=True)
    for what, command in steps.items():
        say(f"\n{what}:\n  {command}")
