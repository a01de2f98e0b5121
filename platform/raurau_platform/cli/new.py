from pathlib import Path

import click

from raurau_platform.cli.authoring import AuthorCommand
from raurau_platform.core.distribution import shipped_folder
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import clean_name
from raurau_platform.workbench.scaffold import KITS, make_bot_folder
from raurau_platform.workbench.terminal import command_line, say, shell_line


@click.command(cls=AuthorCommand)
@click.argument("name")
@click.option(
    "--language",
    type=click.Choice(["python", *KITS], case_sensitive=False),
    default="python",
    show_default=True,
    help="All but Python compile to WebAssembly.",
)
def new(name: str, language: str) -> None:
    """Start a bot in the folder NAME. Nothing is overwritten."""
    folder = Path(name)
    if clean_name(name and folder.resolve().name, "A bot's name").lower().startswith("house:"):
        raise Refused("Names that start with house: are taken. Choose another.")
    bot, *others = make_bot_folder(folder, language)
    path = f"./{folder}" if str(folder).startswith("-") else folder
    steps = {"Play it": command_line("play", path, "house:greedy")}
    if language in KITS:
        say(f"Made {bot}, with its kit in {others[0].parent}.", bold=True)
        steps = {"Compile it, now and after each change": command_line("build", path), **steps}
    else:
        say(f"Made {bot}, with tests in {others[-1]}.", bold=True)
        steps["Test it (pip install pytest)"] = shell_line("pytest", path)
    steps |= {
        f"Edit {bot}, and see if it beats a good bot": command_line(
            "compare", path, "house:careful"
        ),
        "Sign in to an arena, and enter it": f"raurau login URL\n  {command_line('submit', path)}",
    }
    for what, command in steps.items():
        say(f"\n{what}:\n  {command}")
    say("\nThe manual, and bots that count cards, search and learn, are in:")
    for shipped in ("docs", "examples"):
        say(f"  {shell_line(shipped_folder(shipped))}")
