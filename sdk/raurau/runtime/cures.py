"""Advice for errors that a bot meets only in a sandbox: which rule it broke, and what to do."""

import errno
import os
import re
import sys
import traceback
from pathlib import Path, PureWindowsPath

PYTHON = "{}.{}".format(*sys.version_info)
_NEWER_PYTHON = f"Bots run on Python {PYTHON} here. If yours is newer, do without its additions."
_WRITING = (
    "A bot cannot write files. Use print() or self.note(), which reach its log, "
    "and keep what it learns in memory."
)
_PROCESSES = (
    "A bot cannot start processes. Do the work in a plain loop: "
    "the clock counts CPU time, so more cores would gain nothing."
)
_NETWORK = "A bot has no network. Put what it needs into its zip."
_THREADS = "A bot can have only a few threads. Do the work in a plain loop."
_INPUT = "A bot has no keyboard. Take out input(), or put it under `if __name__ == '__main__':`."
_ENCODING = "Text is read as UTF-8 here. Save the file so, or give open() its encoding."

# The advice for an error raised inside each of these standard modules.
_BY_MODULE = {
    "multiprocessing": _PROCESSES,
    "concurrent.futures.process": _PROCESSES,
    "subprocess": _PROCESSES,
    "socket": _NETWORK,
    "urllib.request": _NETWORK,
    "tempfile": _WRITING,
    "dbm": _WRITING,
}
_REFUSED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EFBIG, errno.ENOSPC)


def cure_for(error: BaseException, root: Path) -> str:
    """Give the advice for an error, or an empty text. `root` is the bot's folder."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, OSError | NotImplementedError | ImportError):
        for module in (f"{frame.f_globals.get('__name__')}." for frame in frames):
            if found := [
                cure for name, cure in _BY_MODULE.items() if module.startswith(f"{name}.")
            ]:
                return found[0]
    if isinstance(error, OSError):
        return _file_cure(error, root, frames[-1].f_code.co_names if frames else ())
    if _is_newer_python(error):
        return _NEWER_PYTHON
    if isinstance(error, UnicodeDecodeError):
        return _ENCODING
    return _cure_by_message(f"{type(error).__name__}: {error}")


def _is_newer_python(error: BaseException) -> bool:
    """Whether the error suggests syntax or a standard name that only a newer Python has."""
    if isinstance(error, AttributeError):
        return getattr(error.obj, "__name__", None) in sys.stdlib_module_names
    if isinstance(error, ImportError):
        return error.name in sys.stdlib_module_names
    return type(error) is SyntaxError


def _cure_by_message(line: str) -> str:
    """Recognise the errors that Python and SQLite tell apart only by their message."""
    cures = {
        r"OperationalError: (unable to open|attempt to write)": _WRITING,
        r"RuntimeError: can't start new thread": _THREADS,
        r"EOFError: EOF when reading a line": _INPUT,
    }
    return next((cure for words, cure in cures.items() if re.match(words, line)), "")


def _file_cure(error: OSError, root: Path, names_used: tuple[str, ...]) -> str:
    # NumPy's text readers name the file only in their message.
    named = error.filename or "".join(re.findall(r"^(.+) not found\.$", str(error)))
    if not isinstance(named, str) or not named:
        if error.errno in _REFUSED:
            return _PROCESSES if "fork" in names_used else _WRITING
        return ""
    is_inside = Path(os.path.abspath(named)).is_relative_to(root)  # noqa: PTH100  (no lookup)
    if is_inside and not isinstance(error, FileNotFoundError):
        return _WRITING if error.errno in _REFUSED else ""
    if similar := _similar_file(named, root):
        return (
            f"The bot's file is {similar!r}. Name it just so: capitals count here, "
            "and folders are separated by /."
        )
    if error.errno in (*_REFUSED, errno.ENOENT) or not error.errno:
        return (
            "A bot can read only its own files, and write none. Upload a zip that holds "
            "the file too, and open it by a relative path."
        )
    return ""


def _similar_file(wanted: str, root: Path) -> str:
    """Find a file of the bot's with the wanted name, in other capitals or in another folder."""
    name = PureWindowsPath(wanted).name.casefold()  # splits at either kind of slash
    found = sorted(path for path in root.rglob("*") if path.name.casefold() == name)
    return Path(os.path.relpath(found[0])).as_posix() if found else ""
