from functools import partial

import click

from raurau_platform.cli.hosting import (
    DATABASE,
    SCHEDULER,
    SITE,
    SLOTS,
    announce,
    begin,
    with_settings,
)
from raurau_platform.core.settings import Settings
from raurau_platform.web.handling.request_times import shared_request_times
from raurau_platform.web.server import listen, run_site
from raurau_platform.worker.processes import run_scheduler, slot_roles, supervise, web_roles


@click.command()
@with_settings(*DATABASE, *SITE, *SLOTS, *SCHEDULER, "verbose")
def serve(settings: Settings) -> None:
    """Run the whole arena on this machine: the site, the scheduler and the workers.

    It needs no Redis, and on Linux no Docker. The first start prints a link that creates the
    admin. Ctrl-C stops it, and the next start carries on where it left off.
    """
    begin(settings)
    listener, settings = listen(settings)
    announce(settings)
    with shared_request_times() as times:
        sites = web_roles(settings, partial(run_site, settings, listener, times))
        supervise({**sites, "scheduler": partial(run_scheduler, settings), **slot_roles(settings)})
