"""How long requests take, added up over the site's processes by Prometheus's client.

In its multiprocess mode each process counts in a mapped file of its own, and a scrape sums the
files. A dead process's file stays, so no total falls until the whole site starts again.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from flask import Flask, Response, current_app, request, request_finished, request_started
from prometheus_client import Histogram, Metric, values
from prometheus_client.multiprocess import MultiProcessCollector

from raurau_platform.web.caching.folder import private_folder

# In the WSGI environment: when the request had come whole, so that its wait for a thread counts.
RECEIVED = "raurau.received"

_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60)


@contextmanager
def shared_request_times() -> Iterator[Path]:
    """A new folder for one run of the site. Make it before the processes start."""
    # A write to a mapped file on a full disk would kill the process, so memory is safer.
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    folder = tempfile.mkdtemp(prefix="raurau-metrics-", dir=memory)
    try:
        yield Path(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class RequestTimes:
    """The histogram of request times. With a `folder`, all the site's processes add to it."""

    def __init__(self, app: Flask, folder: Path | None) -> None:
        self._folder = folder
        if folder:
            os.environ[_FOLDER_VARIABLE] = str(folder)
            # The client chose its mode when it was imported, which was before the fork.
            values.ValueClass = values.MultiProcessValue()  # type: ignore[no-untyped-call]
        self._histogram = Histogram(
            "raurau_http_request_duration_seconds",
            "From a request's last byte until its answer is ready.",
            ["method", "route", "code"],
            buckets=_BUCKETS,
            registry=None,
        )
        app.extensions["request_times"] = self
        request_started.connect(self._start, app)
        request_finished.connect(self._finish, app)

    def collect(self) -> Iterable[Metric]:
        if self._folder is None:
            return self._histogram.collect()
        files = MultiProcessCollector(None, private_folder(self._folder))  # type: ignore[no-untyped-call]
        metrics: Iterable[Metric] = files.collect()  # type: ignore[no-untyped-call]
        return metrics

    def _start(self, app: Flask) -> None:
        request.environ.setdefault(RECEIVED, time.monotonic())

    def _finish(self, app: Flask, response: Response) -> None:
        """Count a request. A client cannot choose the labels, or it could make endless series."""
        rule, seconds = request.url_rule, time.monotonic() - request.environ[RECEIVED]
        method, route = (request.method, rule.rule) if rule else ("other", "other")
        with suppress(OSError):  # the folder was deleted, which should cost no page
            self._histogram.labels(method, route, response.status_code).observe(seconds)


def request_times() -> RequestTimes:
    found: RequestTimes = current_app.extensions["request_times"]
    return found
