from pathlib import Path

import click

from raurau.files import standard_stream_of
from raurau_platform.accounts.links import LINK_DAYS
from raurau_platform.accounts.models import ROLES
from raurau_platform.accounts.users import user_named
from raurau_platform.cli.hosting import DATABASE, with_settings
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.fitting import refit
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.ladders.totals import rebuild_totals
from raurau_platform.services.administration import Admin
from raurau_platform.services.backup import back_up, restore_backup
from raurau_platform.services.setup import open_arena
from raurau_platform.storage.database import writing
from raurau_platform.web.app import welcome_url

_LINKS = ("host", "port", "public_url")


@click.group()
def admin() -> None:
    """Manage users, backups and the database.

    Run these in the folder where the arena was started, or give --data. All except restore can be
    used while the arena runs.
    """


@admin.command("add-user")
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(ROLES),
    default="author",
    show_default=True,
    help="An organiser can create tournaments.",
)
@with_settings(*DATABASE, *_LINKS)
def add_user_command(settings: Settings, name: str, role: str) -> None:
    """Add a user, and print a one-time link to set the password."""
    if settings.lacks_arena:
        notice = f"Making a new arena in {settings.data}. For another, name its folder with --data."
        click.echo(notice, err=True)
    with open_arena(settings).write() as session:
        user, secret = Admin(session, None).add_user(name, role)
    _print_link(settings, user.name, secret)


@admin.command("reset-password")
@click.argument("name")
@with_settings(*DATABASE, *_LINKS)
def reset_password(settings: Settings, name: str) -> None:
    """Print a one-time link that resets a password.

    The user is signed out at once, and their old password and API tokens stop working.
    """
    settings.require_arena()
    with open_arena(settings).write() as session:
        user = user_named(session, name)
        secret = Admin(session, None).issue_password_link(user)
    _print_link(settings, user.name, secret)


def _print_link(settings: Settings, name: str, secret: str) -> None:
    if settings.site_url == Settings().site_url:
        click.echo(f"If the arena is not at {settings.site_url}, put its address in the link.")
    click.echo(f"This link sets the password of {name}. It works once, within {LINK_DAYS} days:")
    click.echo(welcome_url(settings, secret))


@admin.command()
@click.argument("name")
@with_settings(*DATABASE)
def token(settings: Settings, name: str) -> None:
    """Print a new API token for a user."""
    settings.require_arena()
    with open_arena(settings).write() as session:
        secret = Admin(session, None).make_token(user_named(session, name))
    click.echo(secret)


@admin.command()
@with_settings(*DATABASE)
def migrate(settings: Settings) -> None:
    """Create the database, or bring it up to this release."""
    open_arena(settings)
    click.echo("The database is up to date.")


@admin.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@with_settings(*DATABASE)
def backup(settings: Settings, file: Path) -> None:
    """Write the whole arena to one file."""
    back_up(settings, file)
    warning = "It holds password hashes and everyone's code: keep it private."
    click.echo(f"Wrote {file}. {warning}", err=standard_stream_of(file) == 1)


@admin.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@with_settings(*DATABASE)
def restore(settings: Settings, file: Path) -> None:
    """Fill an empty database from a backup.

    It can be SQLite or PostgreSQL, no matter which the backup came from.
    """
    restore_backup(settings, file)
    click.echo(f"Restored {file}.")


@admin.command("refit")
@with_settings(*DATABASE, "rest_error", "rest_games")
def refit_command(settings: Settings) -> None:
    """Recompute all ratings from the stored results."""
    settings.require_arena()
    with open_arena(settings).read() as session:
        for ladder in all_ladders(session):
            with writing(session):
                rebuild_totals(session, ladder)
            refit(session, ladder, settings)
            click.echo(f"Refitted {ladder.name}.")
