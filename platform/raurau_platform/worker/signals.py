"""Stopping on a signal, wherever in the program it arrives."""

import logging
import signal
import sys
from typing import NoReturn

_AGAIN_SECONDS = 0.05


def exit_on_signals(kind: type[SystemExit] = SystemExit) -> None:
    """Turn the first Ctrl-C, SIGTERM or hang-up into SystemExit, so that cleaning up runs whole."""
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def leave(*_: object) -> NoReturn:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        raise kind(0)

    def leave_later(dropped: "sys.UnraisableHookArgs") -> None:
        """Raise again an exit that was raised in a finaliser, where Python would drop it."""
        if issubclass(dropped.exc_type, SystemExit):
            signal.signal(signal.SIGALRM, leave)
            signal.setitimer(signal.ITIMER_REAL, _AGAIN_SECONDS)
        else:
            sys.__unraisablehook__(dropped)

    for number in signals:
        # Under nohup a hang-up is meant to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, leave)
    sys.unraisablehook = leave_later
    for handler in logging.root.handlers:
        handler.addFilter(_is_no_exit)


def _is_no_exit(record: logging.LogRecord) -> bool:
    """Filter out the error that SQLAlchemy's pool logs when a SystemExit passes through it."""
    return not (record.exc_info and isinstance(record.exc_info[1], SystemExit))
