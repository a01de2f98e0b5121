"""From all that one student handed in to their bot."""

import filecmp
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from raurau_platform.core.errors import Refused
from raurau_platform.workbench.tournament.hand_ins.files import (
    contents,
    files_in,
    is_code,
    is_zip,
    raise_if_disk_full,
)
from raurau_platform.workbench.tournament.hand_ins.platforms import Piece
from raurau_sandbox import Bundle, BundleError, UploadLimits, read_bot
from raurau_sandbox.uploads.discovery import TEST_FILE

# What Teams calls each time that a student hands in.
VERSION = re.compile(r"Vers\w+ (\d{1,4})")
# What Canvas and browsers add to a name that has been used before.
_COPY_NUMBER = re.compile(r"(-\d{1,2}| ?\(\d{1,2}\))+(?=\.\w+$)")

NO_FILE = BundleError("No file was handed in.")

# By the name that each has in the bot.
Files = dict[str, Path]


class TwoBots(Refused):
    """One hand-in that could be played in two ways."""


@dataclass(frozen=True)
class Assembled:
    bot: Bundle | BundleError
    note: str = ""


def assemble(pieces: list[Piece]) -> Assembled:
    """Of several attempts the last one plays, with the earlier files that it needs."""
    work = [each for piece in pieces if piece.is_work for each in _versions(piece)]
    if not any(files_in(piece.path) for piece in work):
        return Assembled(NO_FILE)
    try:
        if len(work) == 1:
            return Assembled(_read_one(work[0].path))
        attempts = _attempts(work)
        files: Files = {}
        for attempt in attempts:
            files = _updated(files, attempt)
        note = f"the last of {len(attempts)} attempts" if len(attempts) > 1 else ""
        return Assembled(_read_together(files), note)
    except OSError as error:
        raise_if_disk_full(error)
        return Assembled(BundleError(f"It cannot be read: {error.strerror}."))


def read_or_explain(path: Path) -> Bundle | BundleError:
    if not (path.is_dir() or path.is_file()):
        return BundleError("It is neither a file nor a folder.")
    try:
        return read_bot(str(path))
    except BundleError as error:
        return error


def is_needed(name: str, code: bytes) -> bool:
    """Whether this code imports a file of that name, or opens it."""
    path = PurePosixPath(name)
    module = re.escape(path.stem if is_code(path) else name)
    pattern = rf"(?m)^[ \t]*(from +\.?{module}\b|(from +\. +)?import +([\w. ]+, *)*{module}\b)"
    opened = rf"""["'/]{re.escape(name)}["'/]"""
    return any(re.search(each.encode(errors="replace"), code) for each in (pattern, opened))


def code_of(paths: Iterable[Path]) -> bytes:
    """The start of each source file, also of those in zips."""
    sources = []
    for file in (file for path in paths for file in files_in(path)):
        if is_zip(file) and isinstance(bot := read_or_explain(file), Bundle):
            sources += [data for name, data in bot.files.items() if is_code(PurePosixPath(name))]
        elif is_code(file) and file.is_file() and not file.is_symlink():
            with file.open("rb") as source:
                sources.append(source.read(100_000))
    return b"\n".join(line[:300] for data in sources for line in data[:100_000].splitlines())


def _versions(piece: Piece) -> list[Piece]:
    """Teams has Ada Okafor/ASSIGNMENT/Version 1/."""
    folders = [piece.path, *filter(Path.is_dir, contents(piece.path))]
    found = [folder for folder in folders if _holds_versions(folder)]
    if not found or any(path.is_file() for path in contents(piece.path)):
        return [piece]
    found = [folder for folder in found if code_of([folder])] or found[:1]
    if len(found) > 1:
        raise TwoBots(f"there is code for two assignments, {found[0].name} and {found[1].name}")
    return [
        replace(piece, path=path, attempt=path.name.split()[1].zfill(4))
        for path in contents(found[0])
    ]


def _holds_versions(folder: Path) -> bool:
    inner = contents(folder)
    return bool(inner) and all(path.is_dir() and VERSION.fullmatch(path.name) for path in inner)


def _attempts(work: list[Piece]) -> list[Files]:
    """Oldest first."""
    dates = {piece.path.name.removesuffix(piece.file) for piece in work}
    if len(dates) > 1 and any(piece.attempt is None for piece in work):
        raise TwoBots("there are several attempts, whose dates cannot be read")
    in_order = sorted(work, key=lambda piece: piece.attempt or "")
    code = code_of(piece.path for piece in work)
    return [_named(list(same), code) for _, same in groupby(in_order, lambda p: p.attempt)]


def _named(pieces: list[Piece], code: bytes) -> Files:
    files: Files = {}
    for piece in pieces:
        inside = {path.name: path for path in contents(piece.path)}
        for name, path in (inside if piece.path.is_dir() else {piece.file: piece.path}).items():
            if not (name.strip(".") and is_needed(name, code)):
                name = _COPY_NUMBER.sub("", name).lstrip(".") or path.name
            other = files.setdefault(name, path)
            matters = is_code(path) or is_zip(path) or is_needed(name, code)
            if matters and other != path and not filecmp.cmp(other, path, shallow=False):
                raise TwoBots(f"{other.name} and {path.name} are two versions of {name}")
    return files


def _updated(files: Files, attempt: Files) -> Files:
    """An attempt with no bot of its own only adds to the one before."""
    before, now = code_of(files.values()), code_of(attempt.values())
    if any(code_of([path]) and not _is_extra(name, before) for name, path in attempt.items()):
        files = {name: path for name, path in files.items() if is_needed(name, now)}
    return files | attempt


def _is_extra(name: str, code: bytes) -> bool:
    return is_needed(name, code) or bool(TEST_FILE.search(name))


def _read_one(path: Path) -> Bundle | BundleError:
    bot = read_or_explain(path)
    return _with_zips(bot, {inner.name: inner for inner in contents(path)})


def _read_together(files: Files) -> Bundle | BundleError:
    with TemporaryDirectory(prefix="raurau-") as folder:
        code = code_of(files.values())
        for name, path in files.items():
            if path.is_dir() and not path.is_symlink():
                shutil.copytree(path, Path(folder, name), symlinks=True)
            elif is_code(path) or is_needed(name, code) or _is_small(path):
                shutil.copyfile(path, Path(folder, name), follow_symlinks=False)
        bot = _with_zips(read_or_explain(Path(folder)), files)
    if isinstance(bot, BundleError):
        # Names alone may have put two students' files together.
        alone = [p.name for p in files.values() if isinstance(read_or_explain(p), Bundle)]
        if len(alone) > 1 and "several bots" in str(bot):
            raise TwoBots(f"{alone[0]} and {alone[1]} each hold a bot")
    return bot


def _is_small(path: Path) -> bool:
    """A video beside the bot must not take it past the limit of an upload."""
    return path.lstat().st_size < UploadLimits.sent // 4


def _with_zips(loose: Bundle | BundleError, files: Files) -> Bundle | BundleError:
    """The bot may be among the loose files, or in a zip that lies beside them."""
    depths = {
        file: len(file.relative_to(path).parts)
        for path in files.values()
        for file in files_in(path)
        if is_zip(file)
    }
    if isinstance(loose, Bundle) and not TEST_FILE.search(loose.entry.file):
        for path in (p for p, depth in depths.items() if depth <= min(depths.values()) < 2):
            is_beside = depths[path] == 0 or len(files) == 1
            other = read_or_explain(path) if is_beside else None
            if isinstance(other, Bundle) and _main_source(other) != _main_source(loose):
                raise TwoBots(f"{loose.entry.file} and {path.name} each hold a bot")
        return loose
    zipped = {path: read_or_explain(path) for path in depths}
    bots = {bot.pack(): (path, bot) for path, bot in zipped.items() if isinstance(bot, Bundle)}
    match list(bots.values()):
        case [(_, bot)]:
            return _with_loose_files(bot, files)
        case [(first, _), (second, _), *_]:
            raise TwoBots(f"{first.name} and {second.name} each hold a bot")
    has_own_code = any(is_code(p) and not TEST_FILE.search(name) for name, p in files.items())
    return next(iter(zipped.values())) if zipped and not has_own_code else loose


def _main_source(bot: Bundle) -> bytes:
    return bot.files[bot.entry.file]


def _with_loose_files(bot: Bundle, files: Files) -> Bundle:
    """Those that the zip lacks and its code needs."""
    code = b"\n".join(line[:300] for line in _main_source(bot)[:100_000].splitlines())
    present = {PurePosixPath(name).name.casefold() for name in bot.files}
    home = PurePosixPath(bot.entry.file).parent
    more = {
        str(home / name): path.read_bytes()
        for name, path in files.items()
        if name.casefold() not in present and is_needed(name, code)
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= UploadLimits.sent
    }
    return Bundle({**bot.files, **more}, bot.entry)
