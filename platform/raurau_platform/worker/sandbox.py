"""A slot's sandbox. No upload runs in one that has not proven its limits."""

import logging
import time
from dataclasses import replace

from raurau_platform.core.settings import Settings
from raurau_sandbox import Outage, Sandbox, SandboxUnavailable, open_sandbox
from raurau_sandbox.checks.selftest import python_version, require_selftest

log = logging.getLogger(__name__)

_RETRY_SECONDS = 5
_SWEEP_SECONDS = 30


class SlotSandbox:
    def __init__(self, settings: Settings, arena_label: str, lane: str) -> None:
        announces = lane == "check"
        # A person waits for a check or a run, and a run can need two sandboxes.
        self._kept_ready = 2 if lane in ("check", "run") else 0
        self._kind = settings.sandbox
        self._options = replace(settings.sandbox_options, arena=arena_label)
        # All of a worker's slots would log the same problem, so only one of them does.
        self._level = logging.WARNING if announces else logging.DEBUG
        self._announces, self.python = announces, ""
        self._next_attempt = self._next_sweep = 0.0
        self.sandbox: Sandbox | None = None
        self.problem = "The worker is getting its sandbox ready."

    def maintain(self) -> None:
        """Get a sandbox ready for the next job, and clear away what dead workers left."""
        try:
            if self.sandbox is None and time.monotonic() >= self._next_attempt:
                self._open()
            if self.sandbox and time.monotonic() >= self._next_sweep:
                self._next_sweep = time.monotonic() + _SWEEP_SECONDS
                self.sandbox.sweep()
            if self.sandbox:
                self.sandbox.keep_ready(self._kept_ready)
        except (SandboxUnavailable, Outage) as error:
            self.give_up(str(error))
            self._next_attempt = time.monotonic() + _RETRY_SECONDS

    def for_house_bots(self) -> Sandbox:
        return self.sandbox or open_sandbox("none", self._options)

    def give_up(self, cause: str) -> None:
        """Drop the sandbox, so that it is opened and proven again before the next upload runs."""
        problem = f"Uploads wait, and only house bots play, until there is a sandbox. {cause}"
        if problem != self.problem:
            log.log(self._level, "%s", problem)
        self.problem = problem
        self.close()

    def close(self) -> None:
        sandbox, self.sandbox = self.sandbox, None
        if sandbox:
            sandbox.close()

    def _open(self) -> None:
        sandbox = open_sandbox(self._kind, self._options)
        try:
            if self._kind != "none":
                require_selftest(sandbox)
            if self._announces:
                self.python = python_version(sandbox)
        except BaseException:
            sandbox.close()
            raise
        self.sandbox, self.problem = sandbox, ""
        log.log(min(self._level, logging.INFO), "Sandbox %s", sandbox.description)
