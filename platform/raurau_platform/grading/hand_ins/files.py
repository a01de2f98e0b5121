"""The folders and zips that hand-ins come in."""

import errno
import os
import re
import zipfile
from pathlib import Path, PurePosixPath
from tempfile import gettempdir
from zlib import crc32

from raurau_platform.core.errors import Refused
from raurau_sandbox import MB, BundleError
from raurau_sandbox.uploads.archive import is_litter, megabytes
from raurau_sandbox.uploads.errors import show
from raurau_sandbox.uploads.languages import sources_among
from raurau_sandbox.uploads.zips import (
    copy_member,
    leads_out,
    member_name,
    member_path,
    member_time,
    open_zip,
)

# The kinds of file that make a bot. A zip may hold one.
CODE_SUFFIXES = (".py", ".wasm")

_UNREADABLE_WORK = re.compile(
    r"(?i)\.(rar|7z|tar|[tgx]z|tgz|bz2|zst|zipx|ipynb|py[cwz]|cwasm|exe|lnk|(py|wasm|zip)\.(?!pdf)\w+)$"
)
_BOT_CLASS = re.compile(rb"(?m)^[ \t]+def choose\(")
_BINARY_STARTS = (b"PK\x03\x04", b"\0asm", b"Rar!", b"7z\xbc\xaf")
_BYTES_LOOKED_AT = 100_000
_LONGEST_NAME = 255
_MOST_BYTES = 4096 * MB
_MOST_MEMBERS = 200_000
_LITTER_IN_ANY_CASE = {"__macosx", "thumbs.db", "desktop.ini"}


def contents(folder: Path) -> list[Path]:
    """List a folder in order, without litter. Anything that is no folder is empty."""
    if not folder.is_dir():
        return []
    paths = sorted(path for path in folder.iterdir() if not is_litter(path.name))
    return [path for path in paths if path.name.lower() not in _LITTER_IN_ANY_CASE]


def files_in(path: Path, depth: int = 6) -> list[Path]:
    """List the files in a folder, without virtual environments. A file lists itself."""
    if path.is_symlink() or not path.is_dir():
        return [path]
    if not depth or (path / "pyvenv.cfg").exists():
        return []
    return [file for inner in contents(path) for file in files_in(inner, depth - 1)]


def is_zip(path: PurePosixPath | Path) -> bool:
    return path.suffix.lower() == ".zip"


def is_code(path: PurePosixPath | Path) -> bool:
    return path.suffix.lower() in CODE_SUFFIXES


def may_hold_a_bot(path: Path) -> bool:
    return any(is_code(file) or is_zip(file) for file in files_in(path))


def is_unreadable_work(path: Path) -> bool:
    """Whether a file may be a bot in a form that cannot play, as bot.rar and bot.py.txt may."""
    if _UNREADABLE_WORK.search(path.name) or sources_among([path.name]):
        return True
    if is_code(path) or is_zip(path) or not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_BYTES_LOOKED_AT)
    is_text_of_a_bot = path.suffix.lower() != ".md" and _BOT_CLASS.search(start)
    return bool(is_text_of_a_bot) or (not path.suffix and start.startswith(_BINARY_STARTS))


def zip_may_hold_work(path: Path) -> bool:
    """False only for a whole zip with nothing in it but such things as a report."""
    try:
        with path.open("rb") as file, open_zip(file) as archive:
            names = list(map(member_path, archive.infolist()))
    except BundleError:
        return True
    return not names or any(
        is_code(n) or is_zip(n) or _UNREADABLE_WORK.search(n.name) or sources_among([n.name])
        for n in names
    )


def unpack(path: Path, folder: Path) -> None:
    """Unpack a zip of hand-ins into `folder`. Each bot is held to an upload's limits later."""
    try:
        with path.open("rb") as file, open_zip(file) as archive:
            members = archive.infolist()
            if len(members) > _MOST_MEMBERS or sum(m.file_size for m in members) > _MOST_BYTES:
                limit = f"{megabytes(_MOST_BYTES)} or {_MOST_MEMBERS:,} files"
                raise BundleError(f"It holds more than {limit}. Unpack it yourself.")
            for member in members:
                _unpack_member(archive, member, folder)
    except FileExistsError as error:
        name = show(Path(error.filename).name)
        raise Refused(f"{path.name} holds {name} twice. Unpack it, and keep one.") from None
    except BundleError as error:
        raise Refused(f"{path.name} cannot be unpacked. {error}") from None
    except OSError as error:
        raise_if_disk_full(error)
        raise Refused(f"{path.name} cannot be unpacked: {error.strerror}.") from None


def raise_if_disk_full(error: OSError) -> None:
    """Stop the run if the temporary folder is full, so that no student is blamed for it."""
    for code in (errno.ENOSPC, errno.EDQUOT):
        # `copytree` gives its errors only as text.
        if f"[Errno {code}]" in str(error):
            raise OSError(code, os.strerror(code), gettempdir()) from None


def _unpack_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    parts = [_short_enough(part) for part in member_path(member).parts]
    target = folder.joinpath(*parts)
    if not target.is_relative_to(folder):  # on Windows, a path with a drive
        raise leads_out(member)
    if any(map(is_litter, parts)):
        return
    is_folder = member_name(member).endswith("/")  # an empty one is a student with no files
    try:
        (target if is_folder else target.parent).mkdir(parents=True, exist_ok=True)
        if not is_folder:
            with target.open("xb") as file:
                copy_member(archive, member, file)
            os.utime(target, (member_time(member),) * 2)  # a module may be older than its source
    except FileExistsError:
        raise
    except OSError as error:
        raise_if_disk_full(error)
        raise BundleError(f"{show(member_name(member))}: {error.strerror}.") from None


def _short_enough(name: str) -> str:
    """Cut the middle out of a name that no disk takes. Its ends say whose it is, and what."""
    data = name.encode(errors="replace")
    if len(data) <= _LONGEST_NAME:
        return name
    middle = f"~{crc32(data):08x}~".encode()
    return (data[:140] + middle + data[-50:]).decode(errors="ignore")
