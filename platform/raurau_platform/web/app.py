"""The Flask application."""

from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from apiflask import APIFlask
from flask import Flask
from sqlalchemy import text
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import IntegerConverter, Map

from raurau_platform.core.settings import Settings
from raurau_platform.policy.arena import the_arena
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.storage.database import Database
from raurau_platform.web import pages
from raurau_platform.web.api import add_api
from raurau_platform.web.common.caching import add_caching
from raurau_platform.web.common.context import absolute_url, close_db, db
from raurau_platform.web.common.errors import handle_errors
from raurau_platform.web.common.filters import FILTERS
from raurau_platform.web.common.limits import add_limits
from raurau_platform.web.common.machine import cache_path
from raurau_platform.web.common.request_times import RequestTimes
from raurau_platform.web.common.security import secure
from raurau_platform.web.pages import sign_in


def create_app(
    settings: Settings, database: Database, times_folder: Path | None = None
) -> APIFlask:
    """`times_folder` is from `shared_request_times`, where the site has several processes."""
    # APIFlask's own docs page would load scripts from another host.
    app = APIFlask(__name__, "Rau Rau Arena", "1", spec_path="/api/v1/openapi.json", docs_path=None)
    app.extensions.update(settings=settings, database=database)
    app.url_map.converters["int"] = _StorableInteger
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(FILTERS)
    app.add_template_global(absolute_url)
    app.teardown_appcontext(close_db)
    if settings.proxies:
        count = settings.proxies
        app.wsgi_app = ProxyFix(app.wsgi_app, count, x_proto=1)  # type: ignore[method-assign]

    with database.read() as session:
        arena = the_arena(session)
    csrf = secure(app, arena)
    app.extensions["cache_path"] = cache_path(settings, arena)
    add_limits(app, settings)
    handle_errors(app)
    add_caching(app)
    RequestTimes(app, times_folder)

    add_api(app, csrf)
    _add_pages(app)
    app.add_url_rule("/healthz", view_func=app.doc(hide=True)(healthz))
    return app


def welcome_url(settings: Settings, secret: str) -> str:
    """A one-time link, for commands, which have no request."""
    app = Flask(__name__)
    app.register_blueprint(sign_in.blueprint)
    return settings.site_url + app.url_map.bind("").build("sign_in.welcome", {"secret": secret})


def _add_pages(app: APIFlask) -> None:
    for module in walk_packages(pages.__path__, f"{pages.__name__}."):
        if blueprint := getattr(import_module(module.name), "blueprint", None):
            blueprint.enable_openapi = False  # APIFlask asks even a plain blueprint for this
            app.register_blueprint(blueprint)


def healthz() -> dict[str, str]:
    db().execute(text("SELECT 1 FROM arena"))
    return {"status": "ok"}


class _StorableInteger(IntegerConverter):
    """A number in a path that is too large for the database is a 404."""

    regex = r"[0-9]{1,10}"

    def __init__(self, map: Map, min: int | None = None) -> None:
        super().__init__(map, min=min, max=MAX_ID)
