import signal

import click

from raurau_platform.arena.setup import open_arena
from raurau_platform.cli.hosting import DATABASE, SLOTS, with_settings
from raurau_platform.jobs.processes import Supervisor, exit_on_signals, slot_roles
from raurau_platform.logs import start_logging
from raurau_platform.settings import Settings


@click.command()
@with_settings(*DATABASE, "redis_url", *SLOTS, "verbose")
def worker(settings: Settings) -> None:
    """Run only a worker: some slots for matches, and one for checks.

    With --redis-url each slot is a Celery worker. Without, the slots poll the database.
    """
    exit_on_signals()
    start_logging(settings.verbose)
    open_arena(settings).close()
    with Supervisor(settings, slot_roles(settings)):
        while True:
            signal.pause()
