from functools import partial

import click

from raurau_platform.cli.hosting import DATABASE, SITE, announce, begin, with_settings
from raurau_platform.core.settings import Settings
from raurau_platform.web.handling.request_times import shared_request_times
from raurau_platform.web.server import listen, run_site
from raurau_platform.worker.processes import supervise, web_roles


@click.command()
@with_settings(*DATABASE, "redis_url", *SITE, "verbose")
def web(settings: Settings) -> None:
    """Run only the site. A scheduler and workers must run beside it."""
    begin(settings)
    listener, settings = listen(settings)
    announce(settings)
    with shared_request_times() as times:
        supervise(web_roles(settings, partial(run_site, settings, listener, times)))
