"""The Flask application."""

from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from apiflask import APIFlask
from flask import Flask, abort
from sqlalchemy import text
from werkzeug.routing import IntegerConverter

from raurau_platform.core.settings import Settings
from raurau_platform.policy.arena import the_arena
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.storage.database import Database
from raurau_platform.web import pages
from raurau_platform.web.api import add_api
from raurau_platform.web.caching.folder import cache_path
from raurau_platform.web.caching.texts import add_caching
from raurau_platform.web.context import absolute_url, close_db, db
from raurau_platform.web.handling.errors import handle_errors
from raurau_platform.web.handling.request_times import RequestTimes
from raurau_platform.web.pages import sign_in
from raurau_platform.web.rendering.filters import FILTERS
from raurau_platform.web.security.hardening import secure
from raurau_platform.web.security.proxies import behind_proxies
from raurau_platform.web.security.rate_limits import add_limits


def create_app(
    settings: Settings, database: Database, times_folder: Path | None = None
) -> APIFlask:
    """Build the site. With several processes, `times_folder` comes from `shared_request_times`."""
    # APIFlask's own docs page would load scripts from another host.
    app = APIFlask(__name__, "Rau Rau Arena", "1", spec_path="/api/v1/openapi.json", docs_path=None)
    app.extensions.update(settings=settings, database=database)
    app.url_map.converters["int"] = _StorableInteger
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(FILTERS)
    app.add_template_global(absolute_url)
    app.teardown_appcontext(close_db)
    app.wsgi_app = behind_proxies(app.wsgi_app, settings)  # type: ignore[method-assign,assignment]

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
    """The address of a one-time link. It needs no request, so that commands can print it."""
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
    """Matches a number in a path only if the database can hold it. A larger one is a 404."""

    regex = r"[0-9]{1,10}"

    def to_python(self, value: str) -> int:
        # With the converter's own `max`, a path that has two methods would answer 405.
        if int(value) > MAX_ID:
            abort(404)
        return int(super().to_python(value))
