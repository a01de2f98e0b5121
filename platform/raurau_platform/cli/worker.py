import click

from raurau_platform.cli.hosting import DATABASE, SLOTS, begin, with_settings
from raurau_platform.core.settings import Settings
from raurau_platform.worker.processes import slot_roles, supervise


@click.command()
@with_settings(*DATABASE, "redis_url", *SLOTS, "verbose", "health_file")
def worker(settings: Settings) -> None:
    """Run only a worker, which plays matches, checks uploads and plays the editor's runs.

    With --redis-url, Celery wakes it when there is work. Otherwise it polls the database.
    """
    begin(settings)
    supervise(slot_roles(settings))
