import click

from raurau_platform.arena.setup import open_arena
from raurau_platform.cli.hosting import DATABASE, SITE, announce, with_settings
from raurau_platform.jobs.processes import exit_on_signals
from raurau_platform.logs import start_logging
from raurau_platform.settings import Settings
from raurau_platform.web.server import listen, web_server


@click.command()
@with_settings(*DATABASE, "redis_url", *SITE, "verbose")
def web(settings: Settings) -> None:
    """Run only the site. A scheduler and workers must run beside it."""
    exit_on_signals()
    start_logging(settings.verbose)
    listener, settings = listen(settings)
    database = open_arena(settings)
    run = web_server(settings, database, listener)
    announce(settings, database)
    run()
