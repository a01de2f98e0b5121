"""The folders and zips that hand-ins come in."""

import errno
import os
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from tempfile import gettempdir

from raurau_platform.core.errors import Refused
from raurau_sandbox import MB
from raurau_sandbox.uploads.archive import is_litter, megabytes, show

# The kinds of file that make a bot. A zip may hold one.
CODE_SUFFIXES = (".py", ".wasm")

_MOST_BYTES = 4096 * MB
_MOST_MEMBERS = 200_000
_LITTER_IN_ANY_CASE = {"__macosx", "thumbs.db", "desktop.ini"}


def contents(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    paths = sorted(path for path in folder.iterdir() if not is_litter(path.name))
    return [path for path in paths if path.name.lower() not in _LITTER_IN_ANY_CASE]


def files_in(path: Path, depth: int = 6) -> list[Path]:
    """A file itself, or those in a folder, without its virtual environments."""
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


def unpack(path: Path, folder: Path) -> None:
    """Write out a zip of hand-ins. Each is then held to an upload's limits like any other."""
    try:
        with _open(path) as archive:
            members = archive.infolist()
            if len(members) > _MOST_MEMBERS or sum(m.file_size for m in members) > _MOST_BYTES:
                limit = f"{megabytes(_MOST_BYTES)} or {_MOST_MEMBERS:,} files"
                raise Refused(f"{path.name} unpacks to more than {limit}. Unpack it yourself.")
            for member in members:
                _write(archive, member, folder)
    except FileExistsError as error:
        name = show(Path(error.filename).name)
        raise Refused(f"{path.name} holds {name} twice. Unpack it, and keep one.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError) as error:
        raise_if_disk_full(error)
        cause = getattr(error, "strerror", None) or "it is no zip, or damaged, or encrypted"
        raise Refused(f"{path.name} cannot be unpacked: {cause}.") from None


def raise_if_disk_full(error: Exception) -> None:
    """Copies go to the temporary folder. If that is full, no student is to blame."""
    for code in (errno.ENOSPC, errno.EDQUOT):
        # `copytree` gives its errors only as text.
        if isinstance(error, OSError) and f"[Errno {code}]" in str(error):
            raise OSError(code, os.strerror(code), gettempdir()) from None


def _open(path: Path) -> zipfile.ZipFile:
    try:  # Finder and some platforms write names in UTF-8 without saying so
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def _write(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    name = member.filename.replace("\\", "/")
    parts = PurePosixPath(name.lstrip("/")).parts
    if any(map(is_litter, set(parts) - {".."})):
        return
    target = folder.joinpath(*parts)
    if ".." in parts or not target.is_relative_to(folder):
        raise Refused(f"The path {show(name)} leads out of the zip.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused(f"{show(name)} is compressed by an unusual method. Unpack the zip yourself.")
    (target if name.endswith("/") else target.parent).mkdir(parents=True, exist_ok=True)
    if not name.endswith("/"):
        with archive.open(member) as source, target.open("xb") as file:
            shutil.copyfileobj(source, file)
