"""What `raurau debug` shows while a bot runs in this process."""

import io
import pdb
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TextIO, cast

from raurau.params import ParamError
from raurau.runtime.loader import own_traceback
from raurau.runtime.opponents import BotDriver
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.positions import describe_view
from raurau_platform.workbench.reruns import Choice, Rerun
from raurau_platform.workbench.terminal import ProgressBar, notice, one_line, say
from raurau_sandbox import Bundle
from raurau_sandbox.referee.in_process import loaded_bot
from raurau_sandbox.referee.reports import printable


@dataclass
class Debugger:
    """Reruns recorded games with a bot, and shows where it chooses differently."""

    bundle: Bundle
    post_mortem: bool
    max_shown: float
    decisions: int = 0
    differences: int = 0

    def run(self, games: Sequence[Rerun], warm_up: int = 0) -> None:
        """Load the bot afresh and feed it these games. The first `warm_up` are not shown."""
        game = games[0]
        with self.bundle.unpacked() as root, ExitStack() as cleanup:
            try:
                with _redirected(_EscapingStream(sys.stdout), _EscapingStream(sys.stderr)):
                    driver = self._load(root, lambda: game, cleanup)
                with ProgressBar("Earlier games", warm_up) as progress:
                    for game in games[:warm_up]:
                        with _redirected(io.StringIO(), io.StringIO()), _no_breakpoints():
                            list(game.choices(driver))
                        progress.advance()
                with _redirected(_EscapingStream(sys.stdout), _EscapingStream(sys.stderr)):
                    for game in games[warm_up:]:
                        for choice in game.choices(driver):
                            self._show(game, choice)
            except BrokenPipeError:
                raise
            except ParamError as error:
                raise Refused(f"{error}.") from None
            except BaseException as error:  # also Ctrl-C, to show where a bot hangs
                if _is_quitting(error):
                    raise Refused("You left the debugger.") from None
                self._fail(game, error, root)

    def _load(self, root: Path, current: Callable[[], Rerun], cleanup: ExitStack) -> BotDriver:
        driver = loaded_bot(self.bundle, root, current().seed, lambda: current().game)
        return cleanup.enter_context(driver)

    def _show(self, game: Rerun, choice: Choice) -> None:
        self.decisions += 1
        self.differences += choice.differs
        if not choice.differs or self.differences > self.max_shown:
            return
        then = choice.recorded or "a forfeit"
        say(f"{game.place}: was {then}, is now {choice.now.move}", bold=True)
        say(describe_view(choice.view, game.names))
        for when, note in (("was", game.record.notes.get(game.move)), ("now", choice.now.note)):
            if note:
                say(f"  note   {when}: {one_line(note)}")
        say()

    def _fail(self, game: Rerun, error: BaseException, root: Path) -> NoReturn:
        is_python = not self.bundle.is_module
        notice(own_traceback(error, root) if is_python else str(error))
        notice(f"Its position:\n{describe_view(game.view, game.names)}\n")
        if self.post_mortem and is_python:
            pdb.post_mortem(error.__traceback__)
        cure = (
            "" if self.post_mortem or not is_python else " Add --pdb to look round in the debugger."
        )
        what = "was interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
        raise Refused(f"{game.place}: the bot {what}.{cure}") from None


def _is_quitting(error: BaseException) -> bool:
    """Whether the user quit pdb. From Python 3.14 that raises `SystemExit`, as a bot might."""
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    is_from_pdb = frame.f_globals.get("__name__") == "pdb"
    return isinstance(error, BdbQuit) or (isinstance(error, SystemExit) and is_from_pdb)


class _EscapingStream:
    """A stream that escapes what a bot prints. All else is passed on, so pdb finds its terminal."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(printable(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def _redirected(out: object, err: object) -> Iterator[None]:
    with redirect_stdout(cast(TextIO, out)), redirect_stderr(cast(TextIO, err)):
        yield


@contextmanager
def _no_breakpoints() -> Iterator[None]:
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    try:
        yield
    finally:
        sys.breakpointhook = hook
