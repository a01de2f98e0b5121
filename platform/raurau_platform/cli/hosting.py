"""What the commands for hosts share: settings as options, and errors as messages."""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click
from sqlalchemy.exc import DBAPIError

from raurau_platform.accounts.links import LINK_DAYS
from raurau_platform.core.errors import Refused, explain_os_error
from raurau_platform.core.logs import start_logging
from raurau_platform.core.settings import Settings
from raurau_platform.services.setup import first_admin_link, open_arena
from raurau_platform.storage.database import Database, explain
from raurau_platform.worker.signals import exit_on_signals

Command = Callable[..., None]

DATABASE = ("data", "database_url")
SITE = (
    "host",
    "port",
    "public_url",
    "proxies",
    "published_on",
    "web_processes",
    "people_per_address",
    "upload_mb",
    "unpacked_mb",
    "upload_files",
)
SLOTS = (
    "sandbox",
    "slots",
    "run_slots",
    "bot_memory_mb",
    "bot_image",
    "docker_runtime",
    "cgroup_root",
    "lease_seconds",
)
SCHEDULER = ("lease_seconds", "rest_error", "rest_games", "replay_mb")


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command these settings as options, and pass it a `Settings` as its first argument."""
    chosen = [field for field in fields(Settings) if field.name in names]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            settings = Settings(**{field.name: values.pop(field.name) for field in chosen})
            try:
                command(settings, **values)
            except Refused as error:
                raise click.ClickException(str(error)) from None
            except OSError as error:
                raise click.ClickException(explain_os_error(error)) from None
            except DBAPIError as error:
                raise click.ClickException(explain(error)) from None

        for field in reversed(chosen):
            _option(field)(run)
        return run

    return decorate


def _option(field: Field[Any]) -> Callable[[Command], Command]:
    return click.option(
        "--" + field.name.replace("_", "-"),
        type=_option_type(field),
        metavar="N" if field.type is int else None,
        is_flag=field.type is bool,
        default=field.default,
        envvar=f"RAURAU_{field.name.upper()}",
        show_envvar=True,
        show_default=bool(field.default),
        callback=_check_public_url if field.name == "public_url" else None,
        help=field.metadata["help"],
    )


def _option_type(field: Field[Any]) -> Any:
    if "choices" in field.metadata:
        return click.Choice(field.metadata["choices"])
    if field.type is int:
        return click.IntRange(field.metadata.get("min"), field.metadata.get("max"))
    return click.Path(file_okay=False, path_type=Path) if field.type is Path else field.type


def _check_public_url(context: click.Context, option: click.Parameter, url: str) -> str:
    if url and not re.fullmatch(r"https?://[^/\s?#]+/?", url):
        raise click.BadParameter("write it as https://arena.example.org, with no path.")
    return url


def begin(settings: Settings) -> None:
    """What every server process does first. It leaves no connection open, so it can fork."""
    start_logging(settings.verbose)
    exit_on_signals()
    open_arena(settings).close()


def announce(settings: Settings) -> None:
    from raurau_platform.web.app import welcome_url  # a worker needs no Flask

    with closing(Database.of(settings)) as database:
        secret = first_admin_link(database)
    click.echo(f"Rau Rau Arena is at {settings.site_url}")
    if secret:
        click.echo(f"Create the admin with this link. It works once, within {LINK_DAYS} days:")
        click.echo(f"  {welcome_url(settings, secret)}")
