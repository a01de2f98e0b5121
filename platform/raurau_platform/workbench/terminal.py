"""Output for people. Results go to standard output, and all else to standard error.

Every text passes through `printable`, since names, logs and messages come from bots, replays and
servers. Colour is added afterwards, to whole lines.
"""

import errno
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
import unicodedata
from collections.abc import Container, Iterable, Sequence
from typing import Self

import click

from raurau_sandbox.referee.reports import printable

LOGGED_EVERY = 10.0  # seconds between the lines of progress in a log file


def one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))


def say(
    text: str = "", colour: str | None = None, *, bold: bool = False, err: bool = False
) -> None:
    text = printable(text)
    if (colour or bold) and not os.environ.get("NO_COLOR"):
        text = click.style(text, fg=colour, bold=bold or None)
    _write_line(text, err)


def _write_line(text: str, err: bool = False) -> None:
    try:
        click.echo(text, err=err)
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for a closed pipe
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
        raise


def notice(text: str = "", colour: str | None = None) -> None:
    say(text, colour, err=True)


def say_log(log: str) -> None:
    """The end of a failed check's log, which is where the traceback is."""
    for line in log.splitlines()[-60:]:
        notice(line)


def say_json(data: object) -> None:
    _write_line(json.dumps(data, allow_nan=False))


def say_table(
    head: Sequence[str], rows: Iterable[Sequence[object]], left: Container[int], err: bool = False
) -> None:
    """The columns numbered in `left` hold words. The others hold figures, set to the right."""
    lines = [list(map(one_line, row)) for row in (head, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for number, cell in enumerate(line):
            gap = " " * (widths[number] - _width(cell))
            cells.append(cell + gap if number in left else gap + cell)
        say("  ".join(cells).rstrip(), bold=line is lines[0], err=err)


def _width(text: str) -> int:
    letters = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in letters)


def command_line(*arguments: object) -> str:
    """A `raurau` command, quoted so that it can be pasted into this system's shell."""
    return shell_line("raurau", *arguments)


def shell_line(*arguments: object) -> str:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(list(map(str, arguments)))


class ProgressBar:
    """A line on standard error that rewrites itself. A log file gets a new line now and then."""

    def __init__(self, label: str, total: int = 0) -> None:
        self.label = label
        self._total, self._done, self._drawn = total, 0, 0
        self._is_live = sys.stderr.isatty()
        self._pause = 0.1 if self._is_live else LOGGED_EVERY
        self._began = time.monotonic()
        self._due = self._began + (0 if self._is_live else self._pause)

    def __enter__(self) -> Self:
        self.advance(0)
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()

    def interrupt(self, text: str) -> None:
        self._erase()
        notice(text, "yellow")

    def _erase(self) -> None:
        if self._drawn:
            click.echo(f"\r{' ' * self._drawn}\r", nl=False, err=True)
            self._drawn = 0

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + self._pause
        line = one_line(self.label) + self._figures(now - self._began)
        if self._is_live:
            line = line.ljust(self._drawn)[: shutil.get_terminal_size().columns - 1]
            self._drawn = len(line)
            click.echo(f"\r{line}", nl=False, err=True)
        else:
            notice(line)

    def _figures(self, seconds: float) -> str:
        if not self._total:
            return f": {self._done:,}" if self._done else " ..."
        bar = ("#" * (20 * self._done // self._total)).ljust(20, ".")
        figures = f" [{bar}] {self._done:,} of {self._total:,}"
        if self._done and seconds > 2:
            left = round(seconds * (self._total / self._done - 1))
            figures += f", {left // 60}:{left % 60:02} left"
        return figures
