"""The clocks: CPU time for thinking, and a wall-clock allowance that catches sleepers."""

import os
import sys
from dataclasses import dataclass, fields
from pathlib import Path

from raurau_sandbox.isolation.base import Process
from raurau_sandbox.isolation.errors import Fault

# Seconds allowed for a request's round trip, which are not charged to the bot.
_ROUND_TRIP = 0.005
# Under a CPU quota, a second of thinking can take this many on the wall, even on an idle host.
_MAX_WALL_PER_CPU = 3
# A process that uses no CPU for this many seconds is asleep, however busy the host is.
_SURELY_ASLEEP = 1.0
# Where the host's load cannot be seen, a second of thinking may take this many on the wall.
_MAX_WALL_PER_CPU_ON_A_REMOTE_HOST = 50
# In effect no limit, but finite, so that sums with it work.
_MAX_SECONDS = 10**9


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
            if not 0 <= seconds <= _MAX_SECONDS:
                limits = f"0 or more, and at most {_MAX_SECONDS:,}"
                raise ValueError(f"the clock's {field.name} must be {limits}, not {seconds}")


def load_factor() -> float:
    """How many times slower a process runs right now than on an idle host."""
    if sys.platform != "linux":
        return 1.0
    # The count is the whole host's, also when read in a container. One of them is this thread.
    running = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[0]) - 1
    return max(1.0, running / len(os.sched_getaffinity(0)))


class Stopwatch:
    """Times one process, and raises a `Fault` when it has overrun."""

    def __init__(self, process: Process, clock: Clock) -> None:
        self._process, self._clock = process, clock
        self.reading = self._read()
        self._mark = self.reading
        self._allowed = 0.0
        self._idle = 0.0
        self._grace = self._without_cpu = 0.0

    def _read(self) -> float:
        return self._process.cpu_seconds()

    def reset(self, seconds: float) -> None:
        """Start a new allowance. CPU that threads have used since the last reading counts too."""
        self._mark, self._allowed = self.reading, seconds

    def grant_decision(self) -> float:
        """Add a decision's time, and return all that is left."""
        self._allowed += self._clock.per_decision
        left = self._allowed - (self._read() - self._mark)
        return max(0, int(left * 100_000)) / 100_000  # few digits to send; faster than round()

    def asked(self) -> None:
        """Note that a request has just been sent."""
        self._grace, self._without_cpu = _ROUND_TRIP, 0.0

    def waited(self, seconds: float) -> None:
        """Record that the referee waited this long for the bot. Raises `Fault` on a timeout."""
        before, self.reading = self.reading, self._read()
        if seconds > self._grace:
            self._count_idle(seconds, cpu_used=self.reading - before)
        self._require_time_left()

    def _require_time_left(self) -> None:
        if self.reading - self._mark > self._allowed:
            used = f"It had used {self.reading - self._mark:.3f} s of {self._allowed:.3f} s."
            raise Fault("timeout", "ran out of time", used)

    def _count_idle(self, seconds: float, cpu_used: float) -> None:
        """Count the part of a wait that neither thinking nor a busy host explains."""
        self._without_cpu = 0.0 if cpu_used else self._without_cpu + seconds
        if self._without_cpu < _SURELY_ASLEEP:
            seconds /= load_factor()
        self._idle += max(0.0, seconds - self._grace - _MAX_WALL_PER_CPU * cpu_used)
        self._grace = 0.0

    @property
    def overslept(self) -> bool:
        """Whether the bot has idled past its allowance, not counting its waits for a core."""
        excess = self._idle - self._clock.idle
        return excess > 0 and excess > self._process.seconds_queued()


class EstimatingStopwatch(Stopwatch):
    """Times a process whose CPU time is slow to read, as on Docker Desktop.

    Between readings, the time that the referee has waited stands in for CPU time. The true time is
    read for each game, and before any timeout.
    """

    def __init__(self, process: Process, clock: Clock) -> None:
        self.reading = self._last_true = process.cpu_seconds()
        self._requests = 0
        super().__init__(process, clock)

    def _read(self) -> float:
        return self.reading

    def reset(self, seconds: float) -> None:
        self._correct()
        super().reset(seconds)

    def asked(self) -> None:
        self._requests += 1

    def waited(self, seconds: float) -> None:
        self.reading += seconds
        if self.reading - self._mark > self._allowed:
            self._correct()
        self._require_time_left()

    def _correct(self) -> None:
        """Replace the estimate by the true time. What no busy host could explain counts as idle."""
        true = self._process.cpu_seconds()
        waited, used = self.reading - self._last_true, true - self._last_true
        excused = _MAX_WALL_PER_CPU_ON_A_REMOTE_HOST * used + _ROUND_TRIP * self._requests
        self._idle += max(0.0, waited - excused)
        self.reading = self._last_true = true
        self._requests = 0


def stopwatch_for(process: Process, clock: Clock) -> Stopwatch:
    return (EstimatingStopwatch if process.has_slow_clock else Stopwatch)(process, clock)
