"""Writing a user's file. It appears whole or stays as it was, and an error names that file."""

import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import BinaryIO

Target = str | PathLike[str]

# The drafts in a folder. Only a killed process leaves one, and its dot keeps it out of any bot.
DRAFTS = ".raurau-*.part"


def write_whole(path: Target, data: bytes, private: bool = False) -> None:
    if _is_stream(path):
        _pour(BytesIO(data), path)
        return
    with drafted(path, private) as draft:
        draft.write_bytes(data)


@contextmanager
def drafted(path: Target, private: bool = False) -> Iterator[Path]:
    """An empty file to fill, which becomes `path` if the block ends well.

    A file keeps its owner, and its mode unless it is `private`. A link is followed. A device,
    a pipe or this process's own output is written to, and never replaced.
    """
    is_stream, target, old = _is_stream(path), Path(os.path.realpath(path)), _status(path)
    if old:
        require_writable(path)  # replacing would not ask
    is_beside = not is_stream and (old is None or os.access(target.parent, os.W_OK))
    draft = _draft_in(target.parent if is_beside else Path(tempfile.gettempdir()))
    try:
        with _naming(path if is_beside else draft.parent, draft):
            draft.touch(0o600 if private or old else 0o666, exist_ok=False)
            yield draft
        with _naming(path, draft, target):
            if is_stream:
                with draft.open("rb") as source:
                    _pour(source, path)
            elif not (is_beside and _replace(draft, target, old, private)):
                _overwrite(draft, target, private)
    finally:
        with suppress(OSError):
            draft.unlink()


def require_writable(path: Target) -> None:
    """Raise now what writing would. A pipe is not opened, since closing it would end its reader."""
    if Path(path).is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))
    if _status(path) is None:
        draft = _draft_in(Path(os.path.realpath(path)).parent)
        with _naming(path, draft):
            draft.touch(exist_ok=False)
            draft.unlink()
    elif not _is_stream(path):
        os.close(os.open(path, os.O_WRONLY))


def output_behind(path: Target) -> int | None:
    """1 or 2 if this is standard output or error, as /dev/stdout is."""
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.stat(descriptor)  # noqa: PTH116
            if status.st_ino and os.path.samestat(status, Path(path).stat()):
                return descriptor
    return None


def _status(path: Target) -> os.stat_result | None:
    try:
        return Path(path).stat()
    except FileNotFoundError:
        return None


def _draft_in(folder: Path) -> Path:
    return folder / DRAFTS.replace("*", os.urandom(8).hex())


def _is_stream(path: Target) -> bool:
    if (status := _status(path)) is None or stat.S_ISDIR(status.st_mode):
        return False
    if not stat.S_ISREG(status.st_mode) or output_behind(path):
        return True
    return not Path(os.path.realpath(path)).exists()  # /dev/fd/3 may lead to a deleted file


@contextmanager
def _naming(shown: Target, *hidden: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename) in map(str, hidden)):
            raise OSError(error.errno, error.strerror, os.fspath(shown)) from None
        raise


def _pour(source: BinaryIO, path: Target) -> None:
    output = output_behind(path)  # opening it again would empty a file that it is appended to
    with _naming(path), open(output or path, "wb", closefd=not output) as stream:
        shutil.copyfileobj(source, stream)


def _replace(draft: Path, target: Path, old: os.stat_result | None, private: bool) -> bool:
    """False if the file cannot give up its name: it is mounted, another's, or open on Windows."""
    with draft.open("ab") as file:
        os.fsync(file.fileno())  # a network disk may say only now that it is full
    if old:
        with suppress(OSError, AttributeError):  # only root may, and Windows has no owners
            os.chown(draft, old.st_uid, old.st_gid)
        with suppress(OSError):  # FAT has no modes
            draft.chmod(0o600 if private else stat.S_IMODE(old.st_mode))
    try:
        draft.replace(target)
    except OSError as error:
        if old and error.errno in (errno.EBUSY, errno.EPERM, errno.EACCES):
            return False
        raise
    return True


def _overwrite(draft: Path, target: Path, private: bool) -> None:
    """The file grows first, so a full disk shows before any of its bytes has changed."""
    size = target.stat().st_size
    if private:
        target.chmod(0o600)
    with draft.open("rb") as source:
        try:
            with target.open("ab") as file:
                source.seek(size)
                shutil.copyfileobj(source, file)
        except BaseException:
            os.truncate(target, size)
            raise
        with target.open("r+b") as file:
            source.seek(0)
            shutil.copyfileobj(source, file)
            file.truncate()
