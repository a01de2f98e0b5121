"""Gets the files out of a zip or a folder, within the limits and without the litter."""

import io
import os
import re
import stat
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from raurau_sandbox.uploads.bundle import MB, UploadLimits
from raurau_sandbox.uploads.errors import BundleError, show
from raurau_sandbox.uploads.zips import copy_member, leads_out, member_name, member_path, open_zip

_LITTER = {"__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini", "Icon\r"}
# A virtual environment is left out whole, unless `python -m venv .` made it in the bot's folder.
# Code beside its pyvenv.cfg shows that, and then only its own parts are left out.
_CODE = (".py", ".wasm")
_VENV_PART = re.compile(
    r"(?i)(pyvenv\.cfg|bin|scripts|include|share|etc|man|lib64|lib/(python|pypy|site-packages).*)(/|$)"
)
_LONGEST_PATH = 240
_DEEPEST_PATH = 20
# Litter such as .git does not count as files, but a zip's list of contents must fit in memory.
_LITTER_ENTRIES = 20_000


def megabytes(size: int) -> str:
    return f"{size / MB:.4g} MB"


class _FileChecker:
    """Checks an upload's files one by one, and refuses the first that breaks a rule or a limit."""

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
    """Whether a file or folder is hidden, or made by a tool, and so no part of a bot."""
    return name.startswith(".") or name in _LITTER


def read_zip(data: bytes, limits: UploadLimits) -> dict[str, bytes]:
    # Each entry of the table of contents starts so. Count them before `zipfile` loads them all.
    if data.count(b"PK\x01\x02") > limits.files + _LITTER_ENTRIES:
        raise _too_many_files(limits)
    with open_zip(io.BytesIO(data)) as archive:
        checker = _FileChecker(limits)
        members = {
            checker.admit(name, member.file_size, _is_regular(member)): member
            for name, member in _wanted_members(archive)
        }
        return {name: _read_member(archive, member) for name, member in members.items()}


def _wanted_members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Yield the files with their paths, leaving out litter and virtual environments."""
    members = [(_checked_parts(member), member) for member in archive.infolist()]
    venvs = {path[:-1] for path, _ in members if path[-1:] == ("pyvenv.cfg",)}
    with_code = {(), *(path[:-1] for path, _ in members if path and path[-1].endswith(_CODE))}
    for path, member in members:
        if not path or member_name(member).endswith("/") or any(map(is_litter, path)):
            continue
        inside = (depth for depth in range(len(path)) if path[:depth] in venvs)
        if not any(
            path[:n] not in with_code or _VENV_PART.match("/".join(path[n:])) for n in inside
        ):
            yield "/".join(path), member


def _checked_parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member_name(member)
    if len(name) > 4 * _LONGEST_PATH or name.count("/") > 2 * _DEEPEST_PATH:  # even for litter
        raise BundleError(f"The path {show(name)} is too long. Shorten it.")
    if re.search(r"^/.|(^|/)[A-Za-z]:", name):  # an absolute path, or a Windows drive
        raise leads_out(member)
    return member_path(member).parts


def _is_regular(member: zipfile.ZipInfo) -> bool:
    return stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    copy_member(archive, member, data := io.BytesIO())
    return data.getvalue()


def read_folder(folder: Path, limits: UploadLimits) -> dict[str, bytes]:
    checker, paths = _FileChecker(limits), {}
    for path in _walk(folder):
        status = path.lstat()
        name = path.relative_to(folder).as_posix()
        paths[checker.admit(name, status.st_size, stat.S_ISREG(status.st_mode))] = path
    return {name: path.read_bytes() for name, path in paths.items()}


def _walk(top: Path) -> Iterator[Path]:
    def is_wanted(path: Path) -> bool:
        if os.path.lexists(path / "pyvenv.cfg"):
            return not is_litter(path.name) and any(p.name.endswith(_CODE) for p in path.iterdir())
        venvs = (up for up in path.parents[:2] if (up / "pyvenv.cfg").exists())
        parts = (path.relative_to(up).as_posix() for up in venvs if up.is_relative_to(top))
        return not (is_litter(path.name) or any(map(_VENV_PART.match, parts)))

    for place, folders, names in os.walk(top):
        here = Path(place)
        folders[:] = sorted(name for name in folders if is_wanted(here / name))
        yield from (here / name for name in folders if (here / name).is_symlink())
        yield from filter(is_wanted, (here / name for name in sorted(names)))
