"""The rate limits' counts where there is no Redis: a file that the site's processes share.

It is not the arena's database, so that counting never waits for that one's lock.
"""

import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from limits.storage import Storage

from raurau_platform.web.caching.folder import private_folder

_SET_UP = """
PRAGMA synchronous=OFF;
CREATE TABLE IF NOT EXISTS counts (key TEXT PRIMARY KEY, count INTEGER, ends REAL);
CREATE INDEX IF NOT EXISTS by_end ON counts (ends);
"""


class FileCounters(Storage):
    STORAGE_SCHEME = ["raurau"]  # noqa: RUF012

    def __init__(self, uri: str, **options: Any) -> None:
        super().__init__(uri, **options)
        self._folder, self._lock = Path(unquote(urlsplit(uri).path)), threading.Lock()

    @staticmethod
    def uri_of(folder: Path) -> str:
        return f"raurau://{quote(str(folder))}"

    @property
    def base_exceptions(self) -> type[Exception]:
        return sqlite3.Error

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        self._run("DELETE FROM counts WHERE ends <= ?", time.time())
        add = "INSERT INTO counts VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE SET count=count + ?"
        return int(self._run(f"{add} RETURNING count", key, amount, time.time() + expiry, amount))

    def get(self, key: str) -> int:
        query = "SELECT count FROM counts WHERE key = ? AND ends > ?"
        return int(self._run(query, key, time.time()) or 0)

    def get_expiry(self, key: str) -> float:
        return float(self._run("SELECT ends FROM counts WHERE key = ?", key) or time.time())

    def check(self) -> bool:
        try:
            self.clear("")
        except (sqlite3.Error, OSError):
            return False
        return True

    def reset(self) -> None:
        self._run("DELETE FROM counts")

    def clear(self, key: str) -> None:
        self._run("DELETE FROM counts WHERE key = ?", key)

    def _run(self, statement: str, *values: object) -> Any:
        """The first value that it gives, if any."""
        # A connection for each statement, so that the file may be deleted at any time.
        path = private_folder(self._folder) / "limits.sqlite3"
        with self._lock, closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.executescript(_SET_UP)
            rows = connection.execute(statement, values).fetchall()
        return rows[0][0] if rows else None
