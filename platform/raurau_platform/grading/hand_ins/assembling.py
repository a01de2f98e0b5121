"""Makes one bot out of all the files and attempts that a student handed in."""

import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from raurau_platform.grading.hand_ins.attempts import (
    AmbiguousHandIn,
    Files,
    Merged,
    merge_attempts,
    require_same,
    teams_versions,
)
from raurau_platform.grading.hand_ins.copies import original_name
from raurau_platform.grading.hand_ins.files import (
    contents,
    files_in,
    is_code,
    is_unreadable_work,
    is_zip,
    raise_if_disk_full,
    zip_may_hold_work,
)
from raurau_platform.grading.hand_ins.needs import needs_in, needs_of, sources_in
from raurau_platform.grading.hand_ins.platforms import Piece
from raurau_sandbox import Bundle, BundleError, UploadLimits, read_bot
from raurau_sandbox.uploads.discovery import TEST_FILE
from raurau_sandbox.uploads.errors import SeveralBots, StaleModule
from raurau_sandbox.uploads.languages import sources_among

NO_FILE = BundleError("No file was handed in.")


@dataclass(frozen=True)
class Assembled:
    bot: Bundle | BundleError
    note: str = ""


def assemble(pieces: list[Piece]) -> Assembled:
    """Make a student's bot. The last attempt plays, with the earlier files that it needs.

    If that attempt cannot be read, the result is its error, and never an earlier bot.
    """
    work = [each for piece in pieces if piece.is_work for each in teams_versions(piece)]
    if not any(files_in(piece.path) for piece in work):
        return Assembled(NO_FILE)
    try:
        if len(work) == 1:
            paths, note = [work[0].path], ""
            bot = _read_one(work[0].path)
        else:
            merged = merge_attempts(work)
            paths, note = list(merged.files.values()), merged.note
            bot = _read_merged(merged)
    except OSError as error:
        raise_if_disk_full(error)
        return Assembled(BundleError(f"It cannot be read: {error.strerror}."))
    if isinstance(bot, StaleModule):  # only the teacher can say whether it is to play or be built
        raise AmbiguousHandIn(str(bot).removesuffix("."))
    unread = _unread(paths, bot)
    if unread and isinstance(bot, Bundle):
        note = ", ".join(filter(None, [note, f"{unread[0].name} could not be looked into"]))
    elif unread and not any(is_code(file) for path in paths for file in files_in(path)):
        bot = read_bot_or_error(unread[0])  # this names the kind of file, and the cure
    return Assembled(bot, note)


def read_bot_or_error(path: Path) -> Bundle | BundleError:
    if not (path.is_dir() or path.is_file()):
        return BundleError("It is neither a file nor a folder.")
    try:
        return read_bot(str(path))
    except BundleError as error:
        return type(error)(*error.args)  # without its traceback, which holds all the bot's files


def _unread(paths: list[Path], bot: Bundle | BundleError) -> list[Path]:
    """The files that may hold a bot in a form that cannot play, such as a .rar."""
    files = [file for path in paths for file in files_in(path, depth=1) if file.is_file()]
    if isinstance(bot, Bundle):  # a module's source belongs to it
        files = [file for file in files if not sources_among([file.name])]
    return [
        file
        for file in files
        if is_unreadable_work(file)
        or (is_zip(file) and zip_may_hold_work(file) and not any(sources_in(file)))
    ]


def _read_one(path: Path) -> Bundle | BundleError:
    bot = read_bot_or_error(path)
    if isinstance(bot, Bundle) and path.is_dir():
        _require_one_version(bot, files_in(path))
    return _choose_loose_or_zipped(bot, {inner.name: inner for inner in contents(path)})


def _require_one_version(bot: Bundle, files: list[Path]) -> None:
    """Refuse "bot (2).py" beside the bot.py that plays. Nothing says which of them is newer."""
    needs, present = needs_of(filter(is_code, files)), set(files)
    for path in files:
        name = original_name(path.name, needs)
        is_used = name == PurePosixPath(bot.entry.file).name or name in needs
        if is_used and path.parent / name in present:
            require_same(name, path.parent / name, path)


def _read_merged(merged: Merged) -> Bundle | BundleError:
    bot = _read_together(merged.files)
    if not isinstance(bot, Bundle):
        return bot
    main = bot.entry.file
    is_earlier = main in merged.files and main not in merged.last_bot | merged.updates
    if is_earlier and isinstance(last := _read_together(merged.last_bot), Bundle):
        raise AmbiguousHandIn(f"{main} and the later {last.entry.file} each hold a bot")
    # A file that was handed in again replaces the one in an earlier zip too.
    home = PurePosixPath(main).parent
    newer = {str(home / name): path for name, path in merged.updates.items() if _is_plain(path)}
    replaced = {name: path.read_bytes() for name, path in newer.items() if name in bot.files}
    return Bundle({**bot.files, **replaced}, bot.entry)


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_size <= UploadLimits.sent


def _read_together(files: Files) -> Bundle | BundleError:
    """Copy the files into one folder, and read that as a bot."""
    with TemporaryDirectory(prefix="raurau-") as folder:
        needs = needs_of(files.values())
        for name, path in files.items():
            if path.is_dir() and not path.is_symlink():
                shutil.copytree(path, Path(folder, name), symlinks=True)
            elif is_code(path) or name in needs or _is_small(path):
                shutil.copy2(path, Path(folder, name), follow_symlinks=False)
        bot = _choose_loose_or_zipped(read_bot_or_error(Path(folder)), files)
    if isinstance(bot, SeveralBots):
        # The files were grouped by their names alone, so they may be two students'.
        alone = [p.name for p in files.values() if isinstance(read_bot_or_error(p), Bundle)]
        if len(alone) > 1:
            raise AmbiguousHandIn(f"{alone[0]} and {alone[1]} each hold a bot")
    return bot


def _is_small(path: Path) -> bool:
    """Whether an unused file is kept. A video must not take the bot past the upload limit."""
    return path.lstat().st_size < UploadLimits.sent // 4


def _choose_loose_or_zipped(loose: Bundle | BundleError, files: Files) -> Bundle | BundleError:
    """Choose between the bot in the loose files and one in a zip beside them."""
    depths = {
        file: len(file.relative_to(path).parts)
        for path in files.values()
        for file in files_in(path)
        if is_zip(file)
    }
    if isinstance(loose, Bundle) and not TEST_FILE.search(loose.entry.file):
        nearest = min(depths.values(), default=0)
        if nearest == 0 or (nearest == 1 and len(files) == 1):
            for path in (path for path, depth in depths.items() if depth == nearest):
                _require_no_other_bot(loose, path)
        return loose
    if bot := _only_zipped_bot(list(depths)):
        return _with_loose_files(bot, files)
    has_own_code = any(is_code(p) and not TEST_FILE.search(name) for name, p in files.items())
    if depths and not has_own_code:
        return read_bot_or_error(max(depths, key=_has_bot_code))
    return loose


def _require_no_other_bot(loose: Bundle, path: Path) -> None:
    other = read_bot_or_error(path)
    if isinstance(other, Bundle) and _main_source(other) != _main_source(loose):
        raise AmbiguousHandIn(f"{loose.entry.file} and {path.name} each hold a bot")
    if isinstance(other, BundleError) and _has_bot_code(path):
        raise _one_is_broken(loose.entry.file, path)


def _only_zipped_bot(zips: list[Path]) -> Bundle | None:
    """The one bot that these zips hold. No more than two are in memory at a time."""
    found, broken = None, None
    for path in zips:
        bot = read_bot_or_error(path)
        if isinstance(bot, BundleError):
            broken = path if _has_bot_code(path) else broken
        elif not found:
            found = path, bot
        elif bot != found[1]:
            raise AmbiguousHandIn(f"{found[0].name} and {path.name} each hold a bot")
    if found and broken:
        raise _one_is_broken(found[0].name, broken)
    return found[1] if found else None


def _one_is_broken(working: str, broken: Path) -> AmbiguousHandIn:
    return AmbiguousHandIn(f"{working} holds a bot, and {broken.name} one that cannot be read")


def _has_bot_code(path: Path) -> bool:
    return any(
        b"def choose" in source and not TEST_FILE.search(name) for name, source in sources_in(path)
    )


def _main_source(bot: Bundle) -> bytes:
    return bot.files[bot.entry.file]


def _with_loose_files(bot: Bundle, files: Files) -> Bundle:
    """Add to a zipped bot the loose files that its code needs and the zip lacks."""
    needs = needs_in([_main_source(bot)])
    present = {PurePosixPath(name).name.casefold() for name in bot.files}
    home = PurePosixPath(bot.entry.file).parent
    more = {
        str(home / name): path.read_bytes()
        for name, path in files.items()
        if name.casefold() not in present and name in needs and _is_plain(path)
    }
    return Bundle({**bot.files, **more}, bot.entry)
