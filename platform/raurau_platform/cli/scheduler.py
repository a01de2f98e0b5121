import click

from raurau_platform.cli.hosting import DATABASE, SCHEDULER, begin, with_settings
from raurau_platform.core.settings import Settings
from raurau_platform.worker.processes import run_scheduler


@click.command()
@with_settings(*DATABASE, "redis_url", *SCHEDULER, "verbose", "health_file")
def scheduler(settings: Settings) -> None:
    """Run only the scheduler: it queues matches, wakes workers and fits the ratings."""
    begin(settings)
    run_scheduler(settings)
