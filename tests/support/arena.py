"""An arena inside the test's process: real database, real matches, driven one step at a time."""

import shutil
import threading
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache, cached_property
from pathlib import Path
from secrets import token_hex

from flask.testing import FlaskClient
from jinja2 import MemcachedBytecodeCache
from werkzeug.security import generate_password_hash
from werkzeug.serving import make_server

from raurau.seeds import make_key
from raurau_platform.accounts.sessions import add_session
from raurau_platform.accounts.tokens import make_token
from raurau_platform.accounts.users import add_user
from raurau_platform.bots.house import house_version
from raurau_platform.bots.models import Version
from raurau_platform.bots.uploads import add_version, pack_upload
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.queueing import queue_match
from raurau_platform.queue.models import Job
from raurau_platform.services.lifecycle import record_verdict
from raurau_platform.services.setup import open_arena
from raurau_platform.tournaments.checks import unchecked
from raurau_platform.tournaments.hand_ins import hand_in_upload
from raurau_platform.worker.runner import Runner
from raurau_platform.worker.scheduler import Scheduler
from raurau_sandbox import Clock, Verdict
from support.services import missing
from support.systems import WINDOWS

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "first_bot.py"
PASSWORD = "correct horse"
CRASHING_BOT = """
from raurau import Bot

class Crashes(Bot):
    def choose(self, view):
        print("my secret plan")
        return 1 / 0
"""


class _Compiled(dict):
    def set(self, key, value):
        self[key] = value


# Compiling them anew for each test's site would take a tenth of all the time.
_TEMPLATES = MemcachedBytecodeCache(_Compiled())


class FormClient(FlaskClient):
    """Sends the hidden fields that a page would put in each form, unless a test gives its own."""

    def open(self, *args, **kwargs):
        is_form = kwargs.get("method") == "POST" and "json" not in kwargs
        if (
            is_form
            and not args[0].startswith("/api/")
            and isinstance(kwargs.get("data") or {}, dict)
        ):
            with self.session_transaction() as cookie:
                cookie.setdefault("csrf_token", token_hex(20))
                kwargs["data"] = {"once": cookie.get("forms_sent", 0), **(kwargs.get("data") or {})}
        return super().open(*args, **kwargs)


def _site(arena):
    if WINDOWS:
        missing("the site does not run on Windows")
    from raurau_platform.web.app import create_app

    app = create_app(arena.settings, arena.database)
    app.jinja_env.bytecode_cache = _TEMPLATES
    return app


@cache
def password_hash():
    """A cheap one. Passwords that are set through the site get the real, slow hash."""
    return generate_password_hash(PASSWORD, "pbkdf2:sha256:1")


class LocalArena:
    """Methods take and give ids or detached rows. Bots run with no sandbox, for speed."""

    def __init__(self, data, template=None, **settings):
        if template:
            shutil.copytree(template, data)
        self.settings = replace(Settings(data=data, sandbox="none"), **settings)
        self.database = open_arena(self.settings)
        self.read, self.write = self.database.read, self.database.write
        self.scheduler = Scheduler(self.settings, self.database)

    @cached_property
    def app(self):
        app = _site(self)
        app.config.update(TESTING=True, WTF_CSRF_ENABLED=False)
        app.test_client_class = FormClient
        return app

    def user(self, name, role="author"):
        """A new user, whose password is PASSWORD."""
        with self.write() as session:
            return add_user(session, name, password_hash(), role)

    def token(self, user):
        with self.write() as session:
            return make_token(session, session.get(type(user), user.id), "test")

    def client(self, user=None):
        """A test client that is signed in as this user and also sends their API token."""
        client = self.app.test_client()
        if user:
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {self.token(user)}"
            self.sign_in(client, user)
        return client

    def sign_in(self, client, user):
        with self.write() as session, client.session_transaction() as cookie:
            cookie["_user_id"] = add_session(session, session.get(type(user), user.id).session_key)

    def upload(self, user, name="bot", source=None):
        """The id of a new version that waits for its check."""
        data = (source or EXAMPLE.read_text()).encode()
        packed = pack_upload("bot.py", data, self.settings.upload_limits)
        with self.write() as session:
            version = add_version(session, session.get(type(user), user.id), name, packed)
            hand_in_upload(session, version)
            return version.id

    def active_version(self, user, name="bot", source=None):
        """The id of a new version, let in without its check."""
        version_id = self.upload(user, name, source)
        with self.write() as session:
            session.query(Job).filter_by(version_id=version_id).delete()
            version = session.get(Version, version_id)
            record_verdict(session, version, Verdict(True, "Fine.", ""))
            version.checked_clock = asdict(Clock())
            for hand_in in unchecked(session, version):
                hand_in.passed = True
        return version_id

    def get(self, table, id):
        with self.read() as session:
            return session.get(table, id)

    def queue(self, *versions, ladder="duel", deals=2):
        """The id of a short rated match between version ids or names such as "house:greedy"."""
        with self.write() as session:
            terms = ladder_named(session, ladder)
            rows = [
                house_version(session, v) if isinstance(v, str) else session.get(Version, v)
                for v in versions
            ]
            match = queue_match(session, "ladder", terms, rows, ladder_id=terms.id)
            # Not a secret key, or a test of who won would fail on one run in many.
            match.deals, match.key = deals, make_key(match.id)
            return match.id

    def play(self, *versions, **terms):
        """As `queue`, but the match is played and rated."""
        match_id = self.queue(*versions, **terms)
        self.work()
        return match_id

    def work(self):
        """Do every job that is due, and fit the ratings."""
        for lane in ("check", "match"):
            with Runner(self.settings, lane) as runner:
                while runner.run_one():
                    pass
        self.run_duty(self.scheduler.fit)

    def run_duty(self, duty):
        with self.read() as session:
            duty(session)


@contextmanager
def site_of(arena):
    """The URL of a local arena's site, served from a thread, with CSRF as in production."""
    server = make_server("127.0.0.1", 0, _site(arena), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()
