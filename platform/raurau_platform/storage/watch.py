"""Carrying on while the database is unavailable."""

import logging
from types import TracebackType

from raurau_platform.storage.database import UNAVAILABLE, explain


class DatabaseWatch:
    """A `with` block that swallows the errors of an unavailable database, and logs the first."""

    def __init__(self, log: logging.Logger, quiet: bool = False) -> None:
        self._log, self._quiet = log, quiet
        self.is_up = True

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        if isinstance(error, UNAVAILABLE):
            if self.is_up and not self._quiet:
                self._log.error("%s", explain(error))
            self.is_up = False
            return True
        if error is None:
            self.is_up = True
        return False
