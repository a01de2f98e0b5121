"""Reads a zip that a stranger made: an upload, or a class's hand-ins. Callers limit its size."""

import calendar
import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from raurau_sandbox.uploads.errors import BundleError, show

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


@contextmanager
def open_zip(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """Open a zip. Damage that shows anywhere in the block is raised as a `BundleError`."""
    try:
        size = file.seek(0, io.SEEK_END)
        try:  # Finder and some learning platforms write names in UTF-8 without saying so
            archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(file)
        with archive:
            if sum(member.compress_size for member in archive.infolist()) > size:
                raise zipfile.BadZipFile("its files overlap, as in a zip bomb")
            yield archive
    except BundleError:
        raise
    except _DAMAGE:
        raise BundleError("This zip is damaged or cut off. Zip the folder again.") from None


def member_name(member: zipfile.ZipInfo) -> str:
    """The member's path with forward slashes, as PowerShell writes backslashes."""
    return member.orig_filename.replace("\\", "/")


def member_path(member: zipfile.ZipInfo) -> PurePosixPath:
    """The member's path below the top of the zip. One that climbs with `..` is refused."""
    path = PurePosixPath(member_name(member).lstrip("/"))
    if ".." in path.parts:
        raise leads_out(member)
    return path


def member_time(member: zipfile.ZipInfo) -> float:
    """When the member last changed, in seconds. A zip has no time zone, so UTC stands in."""
    year, month, *rest = member.date_time
    return calendar.timegm((year, min(max(month, 1), 12), *rest))


def member_times(data: bytes) -> dict[str, float]:
    """When each member of a zip last changed, by its path."""
    with open_zip(io.BytesIO(data)) as archive:
        return {str(member_path(member)): member_time(member) for member in archive.infolist()}


def leads_out(member: zipfile.ZipInfo) -> BundleError:
    name = show(member_name(member))
    return BundleError(f"The path {name} leads out of the zip. Zip the folder again.")


def copy_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: IO[bytes]) -> None:
    """Unpack one member in small pieces, so that a header that lies cannot exhaust memory."""
    with _open_member(archive, member) as source:
        shutil.copyfileobj(source, target)


def start_of_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int) -> bytes:
    with _open_member(archive, member) as source:
        return source.read(size)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise BundleError("This zip is encrypted. Zip the folder again without a password.")
    # Of the methods that Python knows, only these can be unpacked in bounded memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BundleError(
            f"{show(member.filename)} is compressed by an unusual method. "
            "Zip the folder again with the ordinary one, Deflate."
        )
    return archive.open(member)
