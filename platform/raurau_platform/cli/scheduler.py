import click

from raurau_platform.arena.setup import open_arena
from raurau_platform.cli.hosting import DATABASE, SCHEDULER, with_settings
from raurau_platform.jobs.processes import exit_on_signals, run_scheduler
from raurau_platform.logs import start_logging
from raurau_platform.settings import Settings


@click.command()
@with_settings(*DATABASE, "redis_url", *SCHEDULER, "verbose")
def scheduler(settings: Settings) -> None:
    """Run only the scheduler: it queues matches, wakes workers and fits the ratings."""
    exit_on_signals()
    start_logging(settings.verbose)
    open_arena(settings).close()
    run_scheduler(settings)
