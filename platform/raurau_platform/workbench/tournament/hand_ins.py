"""A folder of bots as students hand them in: .py files, zips and folders."""

from collections import Counter
from pathlib import Path

from raurau_platform.core.errors import Refused
from raurau_platform.workbench.terminal import one_line
from raurau_sandbox import Bundle, BundleError, read_bot

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}


def read_hand_ins(folder: Path, leave_out: Path) -> dict[str, Bundle | BundleError]:
    """Each bot by its name, or why it cannot be read."""
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder. If it is a zip of all hand-ins, unpack it first.")
    paths = [path for path in _contents(folder.resolve()) if path != leave_out.resolve()]
    short = {path: one_line(path.name if path.is_dir() else path.stem) for path in paths}
    uses, found = Counter(short.values()), {}
    for path in paths:
        name = short[path] if uses[short[path]] == 1 else one_line(path.name)
        while name in found:
            name += "+"
        found[name] = _read(path)
    return found


def _contents(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir())
    return [p for p in paths if not p.name.startswith(".") and p.name.lower() not in _LITTER]


def _read(path: Path) -> Bundle | BundleError:
    try:
        if path.is_dir() and not any(path.rglob("*.py")):
            # A learning platform puts each student's file, here a zip, into a folder of its own.
            zips = [each for each in _contents(path) if each.suffix.lower() == ".zip"]
            path = zips[0] if len(zips) == 1 else path
        if not (path.is_dir() or path.is_file()):
            return BundleError("It is neither a file nor a folder.")
        return read_bot(str(path))
    except OSError as error:
        return BundleError(f"It cannot be read: {error.strerror}.")
    except BundleError as error:
        return error
