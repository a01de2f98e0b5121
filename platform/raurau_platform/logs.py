"""The servers' own log."""

import logging
from types import TracebackType

from raurau_platform.storage.database import UNAVAILABLE, explain


def start_logging(verbose: bool) -> None:
    logging.basicConfig(
        format="%(asctime)s %(levelname)-7s %(processName)s: %(message)s",
        datefmt="%Y-%m-%d %H:%M:%S",
    )
    for package in ("raurau_platform", "raurau_sandbox"):
        logging.getLogger(package).setLevel(logging.DEBUG if verbose else logging.INFO)
    # It warns whenever a request waits for a thread, which a class's page loads do all the time.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)


class DatabaseWatch:
    """A `with` block that rides out an unavailable database, and logs once when and why."""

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
