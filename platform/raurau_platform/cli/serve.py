import click

from raurau_platform.arena.setup import open_arena
from raurau_platform.cli.hosting import DATABASE, SCHEDULER, SITE, SLOTS, announce, with_settings
from raurau_platform.jobs.processes import Supervisor, exit_on_signals, run_scheduler, slot_roles
from raurau_platform.logs import start_logging
from raurau_platform.settings import Settings
from raurau_platform.web.server import listen, web_server


@click.command()
@with_settings(*DATABASE, *SITE, *SLOTS, *SCHEDULER, "verbose")
def serve(settings: Settings) -> None:
    """Run the whole arena on this machine: the site, the scheduler and the workers.

    It needs no Docker and no Redis. Ctrl-C stops it, and the next start goes on from there.
    """
    exit_on_signals()
    start_logging(settings.verbose)
    listener, settings = listen(settings)
    database = open_arena(settings)
    run = web_server(settings, database, listener)
    announce(settings, database)
    with Supervisor(settings, {"scheduler": run_scheduler, **slot_roles(settings)}):
        run()
    database.close()
