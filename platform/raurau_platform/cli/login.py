import sys

import click

from raurau_platform.cli.authoring import AuthorCommand
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.client import ArenaClient
from raurau_platform.workbench.logins import (
    is_open_to_listeners,
    logins_file,
    origin_of,
    save_login,
)
from raurau_platform.workbench.terminal import notice, say


@click.command(cls=AuthorCommand)
@click.argument("url")
@click.option("--name", help="Your name in the arena. Without it, you are asked.")
@click.option(
    "--token",
    is_flag=False,
    flag_value="",
    metavar="[TOKEN]",
    help="Use a token from your account page instead. Without a value, you are asked.",
)
def login(url: str, name: str | None, token: str | None) -> None:
    """Sign in to the arena at URL. The commands submit, status, logs and fetch then use it.

    Your password is not stored, only a token. The variables RAURAU_ARENA and RAURAU_TOKEN
    override the stored address and token.
    """
    origin = origin_of(url)
    if is_open_to_listeners(origin):
        notice(f"{origin} has no HTTPS, so others on the network can read what you send.", "yellow")
    with ArenaClient(origin).understood() as arena:
        arena.get("/ladders")["ladders"]  # before anyone types a password for the wrong address
        if token is None:
            body = {"name": name or _ask("Name"), "password": _ask("Password", secret=True)}
            token = arena.post("/tokens", json=body | {"label": "raurau login"})["token"]
        token = (token or _ask("Token", secret=True)).strip()
        name = ArenaClient(origin, token).get("/me")["name"]
    save_login(origin, token)
    say(f"Signed in to {origin} as {name}. The token is in {logins_file()}.")


def _ask(what: str, secret: bool = False) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(what, hide_input=secret, err=True))
    if not (line := sys.stdin.readline().rstrip("\r\n")):
        raise Refused(f"There is no terminal to ask on, and no {what.lower()} on standard input.")
    return line
