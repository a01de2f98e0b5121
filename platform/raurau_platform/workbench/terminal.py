"""Output for people. Results go to standard output, and all else to standard error.

Every text passes through `printable`, since names, logs and messages come from bots, replays and
servers. Colour is added afterwards, to whole lines.
"""

import errno
import io
import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING, Self

import click

from raurau_sandbox.referee.reports import printable

if TYPE_CHECKING:
    from rich.progress import Progress

LOGGED_EVERY = 10.0  # seconds between the lines of progress in a log file


def one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))


def say(
    text: str = "", colour: str | None = None, *, bold: bool = False, err: bool = False
) -> None:
    """Print text with its control characters escaped."""
    text = printable(text)
    if (colour or bold) and not os.environ.get("NO_COLOR"):
        text = click.style(text, fg=colour, bold=bold or None)
    _write_line(text, err)


def _write_line(text: str, err: bool = False) -> None:
    try:
        click.echo(text, err=err)
    except OSError as error:
        # On Windows, this is the error for a closed pipe.
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
        raise


def notice(text: str = "", colour: str | None = None) -> None:
    """Like `say`, to standard error."""
    say(text, colour, err=True)


def say_log(log: str) -> None:
    """Print the end of a failed check's log, where the traceback is."""
    for line in log.splitlines()[-60:]:
        notice(line)


def say_json(data: object) -> None:
    _write_line(json.dumps(data, allow_nan=False))


def say_table(
    head: Sequence[str], rows: Iterable[Sequence[object]], left: Container[int], err: bool = False
) -> None:
    """Print a table. The columns numbered in `left` are aligned left, and the others right."""
    from rich.console import Console  # imported late, so that commands start quickly
    from rich.table import Table

    table = Table.grid(padding=(0, 2))
    for number in range(len(head)):
        table.add_column(justify="left" if number in left else "right")
    for row in (head, *rows):
        table.add_row(*map(one_line, row))
    plain = Console(file=io.StringIO(), width=sys.maxsize, markup=False, emoji=False)
    for number, line in enumerate(plain.render_lines(table, pad=False)):
        say("".join(part.text for part in line).rstrip(), bold=number == 0, err=err)


def command_line(*arguments: object) -> str:
    """A `raurau` command, quoted so that it can be pasted into this system's shell."""
    return shell_line("raurau", *arguments)


def shell_line(*arguments: object) -> str:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(list(map(str, arguments)))


class ProgressBar:
    """Shows progress on standard error: a bar in a terminal, and a line now and then in a log."""

    def __init__(self, label: str, total: int = 0) -> None:
        self.label, self._total, self._done = label, total, 0
        self._logged_at = time.monotonic()
        self._bar = _terminal_bar(total) if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        if self._bar:
            self.advance(0)
            self._bar.start()
            self._bar.console.show_cursor()  # or a command that is killed would leave it hidden
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def interrupt(self, text: str) -> None:
        """Print a warning above the bar."""
        self.__exit__()
        notice(text, "yellow")
        self.__enter__()

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        count = f"{self._done:,} of {self._total:,}" if self._total else f"{self._done:,}"
        line = one_line(self.label) + (f": {count}" if self._total or self._done else " ...")
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done, description=line)
        elif time.monotonic() - self._logged_at >= LOGGED_EVERY:
            self._logged_at = time.monotonic()
            notice(line)


def _terminal_bar(total: int) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        *((BarColumn(20), TimeRemainingColumn(compact=True)) if total else ()),
        console=Console(file=sys.stderr),
        refresh_per_second=4,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=total)
    return bar
