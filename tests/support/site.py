"""An arena with something on every page, and ways to read those pages."""

import html
import io
import re
import sqlite3
from contextlib import closing

import pytest

from raurau_platform.bots.models import Version
from support.arena import CRASHING_BOT, EXAMPLE, LocalArena

TALKATIVE_BOT = """
from raurau import Bot

class Talks(Bot):
    def choose(self, view):
        print("<b>my secret plan</b>")
        self.note("<b>my secret note</b>")
        return view.legal_moves[0]
"""


class Town(LocalArena):
    """`owner` has a bot with a retired, an active and a rejected version. It has played `match`.

    Making it and compiling its templates is slow, so tests share one, and `reset` it.
    """

    def __init__(self, data):
        super().__init__(data)
        self.owner, self.other = self.user("owner"), self.user("other")
        self.admin = self.user("admin", "admin")
        self.retired = self.active_version(self.owner, "sparrow")
        self.play(self.retired, "house:greedy")
        self.active = self.active_version(self.owner, "sparrow", TALKATIVE_BOT)
        self.rejected = self.upload(self.owner, "sparrow", CRASHING_BOT)
        self.rival = self.active_version(self.other, "magpie")
        self.match = self.play(self.active, self.rival, deals=4)
        self.bot, self.rival_bot = (self.get(Version, v).bot_id for v in (self.active, self.rival))
        self._as_founded = self.snapshot()

    def snapshot(self):
        copy = sqlite3.connect(":memory:")
        with closing(sqlite3.connect(self.settings.sqlite_file)) as live:
            live.backup(copy)
        return copy

    def reset(self, snapshot=None):
        with closing(sqlite3.connect(self.settings.sqlite_file)) as live:
            (snapshot or self._as_founded).backup(live)
        for limiter in self.app.extensions["limiter"]:
            limiter.reset()


@pytest.fixture(scope="session")
def shared_town(tmp_path_factory):
    town = Town(tmp_path_factory.mktemp("town") / "data")
    yield town
    town.database.close()


@pytest.fixture
def town(shared_town):
    shared_town.reset()
    return shared_town


def text_of(response):
    """The words in a page's <main>."""
    main = response.text.partition("<main")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", f"<{main}")).split())


def file_field(data=None, name="first_bot.py"):
    return io.BytesIO(EXAMPLE.read_bytes() if data is None else data), name


def hidden_fields(response):
    """What a browser would send with any form of this page."""
    return dict(re.findall(r'name="(csrf_token|once)" value="(.*?)"', response.text))
