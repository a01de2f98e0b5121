"""Gets the files out of a zip or a folder, within the limits and without the litter."""

import io
import os
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from raurau_sandbox.uploads.bundle import MB, UploadLimits
from raurau_sandbox.uploads.errors import BundleError

_LITTER = {"__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini", "Icon\r"}
_LONGEST_PATH = 240
_DEEPEST_PATH = 20
# Litter such as .git does not count as files, but a zip's list of contents must fit in memory.
_LITTER_ENTRIES = 20_000
_ZIP_AGAIN = "Zip the bot's folder again, and upload that."


def show(name: str) -> str:
    """A file's name for a message, with control characters escaped."""
    return repr(name if len(name) <= 100 else f"{name[:97]}...")


def megabytes(size: int) -> str:
    return f"{size / MB:.4g} MB"


class _Files:
    """Collects files, and refuses the first one that breaks a rule."""

    def __init__(self, limits: UploadLimits) -> None:
        self._limits = limits
        self._size = 0
        self._files: set[str] = set()
        self._folders: set[str] = set()

    def admit(self, name: str, size: int, is_regular: bool) -> str:
        """Check a file before it is read, and return the name that it gets in the bundle."""
        name = re.sub(r"(?i)\.py$", ".py", unicodedata.normalize("NFC", name))
        if not is_regular:
            raise BundleError(f"{show(name)} is a link or a device. Put the file itself there.")
        self._check_name(name)
        self._size += size
        if len(self._files) > self._limits.files:
            raise _too_many_files(self._limits)
        if self._size > self._limits.unpacked:
            raise BundleError(
                f"The files come to more than {megabytes(self._limits.unpacked)} unpacked, which "
                f"is the limit. Leave out what the bot does not need, perhaps {show(name)}."
            )
        return name

    def _check_name(self, name: str) -> None:
        if any(unicodedata.category(char) in ("Cc", "Cs") for char in name):
            raise BundleError(f"The name {show(name)} holds a control character. Rename the file.")
        if len(name.encode()) > _LONGEST_PATH or name.count("/") >= _DEEPEST_PATH:
            raise BundleError(
                f"The path {show(name)} is too long: the limits are {_LONGEST_PATH} bytes and "
                f"{_DEEPEST_PATH} levels. Shorten it."
            )
        key = name.casefold()
        folders = set(map(str, PurePosixPath(key).parents))
        if key in self._files or key in self._folders or folders & self._files:
            raise BundleError(
                f"The name {show(name)} is there twice, perhaps in other capitals or as a folder. "
                "Remove or rename one."
            )
        self._files.add(key)
        self._folders |= folders


def _too_many_files(limits: UploadLimits) -> BundleError:
    return BundleError(
        f"There are more than {limits.files:,} files, which is the limit. "
        "Leave out what the bot does not need."
    )


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in _LITTER


def read_zip(data: bytes, limits: UploadLimits) -> dict[str, bytes]:
    if data.count(b"PK\x01\x02") > limits.files + _LITTER_ENTRIES:
        raise _too_many_files(limits)
    try:
        with _open_zip(data) as archive:
            files = _Files(limits)
            members = {
                files.admit(name, member.file_size, _is_regular(member)): member
                for name, member in _wanted_members(archive)
            }
            if sum(member.compress_size for member in members.values()) > len(data):
                raise zipfile.BadZipFile("its files overlap")
            return {name: _read_member(archive, member) for name, member in members.items()}
    except BundleError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
        OverflowError,
    ):
        raise BundleError(f"This zip is damaged or cut off. {_ZIP_AGAIN}") from None


def _open_zip(data: bytes) -> zipfile.ZipFile:
    try:  # Finder writes names in UTF-8 without saying so
        return zipfile.ZipFile(io.BytesIO(data), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(io.BytesIO(data))


def _wanted_members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    members = [(_safe_path(member), member) for member in archive.infolist()]
    venvs = {path[:-1] for path, _ in members if path[-1:] == ("pyvenv.cfg",)}
    for path, member in members:
        if not path or member.filename.endswith(("/", "\\")) or any(map(is_litter, path)):
            continue
        if not any(path[:depth] in venvs for depth in range(1, len(path))):
            yield "/".join(path), member


def _safe_path(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.orig_filename.replace("\\", "/")  # as PowerShell writes them
    if len(name) > 4 * _LONGEST_PATH or name.count("/") > 2 * _DEEPEST_PATH:  # even for litter
        raise BundleError(f"The path {show(name)} is too long. Shorten it.")
    if re.search(r"^/.|(^|/)(\.\.(/|$)|[A-Za-z]:)", name):
        raise BundleError(f"The path {show(name)} leads out of the zip. {_ZIP_AGAIN}")
    return PurePosixPath(name).parts


def _is_regular(member: zipfile.ZipInfo) -> bool:
    return stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise BundleError("This zip is encrypted. Zip the bot again without a password.")
    # Of the methods that Python knows, only these can be unpacked in bounded memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BundleError(
            f"{show(member.filename)} is compressed by an unusual method. "
            "Zip the bot again with the ordinary one, Deflate."
        )
    # In pieces: one read holds the file twice, and a bare one would believe a lying header.
    with archive.open(member) as file, io.BytesIO() as data:
        shutil.copyfileobj(file, data)
        return data.getvalue()


def read_folder(folder: Path, limits: UploadLimits) -> dict[str, bytes]:
    files, paths = _Files(limits), {}
    for path in _walk(folder):
        status = path.lstat()
        name = path.relative_to(folder).as_posix()
        paths[files.admit(name, status.st_size, stat.S_ISREG(status.st_mode))] = path
    return {name: path.read_bytes() for name, path in paths.items()}


def _walk(top: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(top):
        here = Path(place)
        folders[:] = sorted(
            name
            for name in folders
            if not is_litter(name) and not (here / name / "pyvenv.cfg").exists()
        )
        yield from (here / name for name in folders if (here / name).is_symlink())
        yield from (here / name for name in sorted(names) if not is_litter(name))
