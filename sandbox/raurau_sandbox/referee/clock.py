"""The clocks: CPU time for thinking, and a wall-clock allowance that catches sleepers."""

import os
import sys
from dataclasses import dataclass, fields
from pathlib import Path

from raurau_sandbox.isolation.base import Process
from raurau_sandbox.isolation.errors import Fault

# A request's way there and back is not the bot's doing.
_TRAVEL_TIME = 0.005
# Under a CPU quota, a second of thinking can take this many on the wall with no core busy.
_SLOWEST_PACE = 3
# Not even a busy host keeps a process from its cores for this many seconds on end.
_SURELY_ASLEEP = 1.0
# As good as no limit, and still small enough to reckon with.
_LONGEST = 10**9


@dataclass(frozen=True)
class Clock:
    """A bot's time, in seconds."""

    per_game: float = 0.25
    per_decision: float = 0.005
    """CPU time that each decision adds to the game's."""
    start: float = 5.0
    """CPU time for importing the bot and making its object."""
    idle: float = 5.0
    """Wall time, for a whole block, in which it neither thinks nor waits for a core."""

    def __post_init__(self) -> None:
        for field in fields(self):
            seconds = getattr(self, field.name)
            if not 0 <= seconds <= _LONGEST:
                limits = f"0 or more, and at most {_LONGEST:,}"
                raise ValueError(f"the clock's {field.name} must be {limits}, not {seconds}")


def crowding() -> float:
    """How many times slower than on an idle host a process runs just now."""
    if sys.platform != "linux":
        return 1.0
    # The count is the whole host's, also when read in a container. One of them is this thread.
    running = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[0]) - 1
    return max(1.0, running / len(os.sched_getaffinity(0)))


class Stopwatch:
    """Times one process, and raises a `Fault` when it has overrun."""

    def __init__(self, process: Process, clock: Clock) -> None:
        self._process, self._clock = process, clock
        self._wall = 0.0
        self.reading = self._read()
        self._mark = self.reading
        self._allowed = 0.0
        self._idle = 0.0
        self._travel = self._motionless = 0.0

    def _read(self) -> float:
        cpu = self._process.cpu_seconds()
        return self._wall if cpu is None else cpu

    def reset(self, seconds: float) -> None:
        """Start a new allowance. What threads have burnt since the last reading counts too."""
        self._mark, self._allowed = self.reading, seconds

    def grant_decision(self) -> float:
        """Add a decision's time, and return all that is left."""
        self._allowed += self._clock.per_decision
        left = self._allowed - (self._read() - self._mark)
        return max(0, int(left * 100_000)) / 100_000  # short on the wire, and quicker than round

    def asked(self) -> None:
        self._travel, self._motionless = _TRAVEL_TIME, 0.0

    def waited(self, seconds: float) -> None:
        """Account for a stretch in which the referee waited for this bot."""
        self._wall += seconds
        before, self.reading = self.reading, self._read()
        if seconds > self._travel:
            self._count_idle(seconds, thought=self.reading - before)
        if self.reading - self._mark > self._allowed:
            used = f"It had used {self.reading - self._mark:.3f} s of {self._allowed:.3f} s."
            raise Fault("timeout", "ran out of time", used)

    def _count_idle(self, seconds: float, thought: float) -> None:
        self._motionless = 0.0 if thought else self._motionless + seconds
        if self._motionless < _SURELY_ASLEEP:
            seconds /= crowding()
        self._idle += max(0.0, seconds - self._travel - _SLOWEST_PACE * thought)
        self._travel = 0.0

    @property
    def overslept(self) -> bool:
        excess = self._idle - self._clock.idle
        return excess > 0 and excess > self._process.seconds_queued()
