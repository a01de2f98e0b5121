"""Writing a user's file. It appears whole or stays as it was, and an error names that file."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

Target = str | os.PathLike[str]

# The names of unfinished files. Only a killed process leaves one, and uploads skip hidden files.
DRAFTS = ".raurau-*.part"


def write_whole(path: Target, data: bytes, private: bool = False) -> None:
    with atomic_write(path, private) as draft:
        draft.write_bytes(data)


@contextmanager
def atomic_write(path: Target, private: bool = False) -> Iterator[Path]:
    """Give an empty temporary file to fill, which replaces `path` if the block ends well.

    The file keeps its owner, and its mode unless it is `private`. A link is followed. A device,
    a pipe or this process's own output cannot be replaced, so the draft is copied into it.
    """
    require_writable(path)
    is_stream, target = _is_stream(path), Path(os.path.realpath(path))
    folder = Path(tempfile.gettempdir()) if is_stream else target.parent
    draft = folder / DRAFTS.replace("*", os.urandom(8).hex())
    try:
        draft.touch(0o600 if private or Path(path).exists() else 0o666, exist_ok=False)
        yield draft
        if is_stream:
            # Our own output is not opened again, which would empty a log that it appends to.
            output = standard_stream_of(path)
            with draft.open("rb") as source, open(output or path, "wb", closefd=not output) as sink:
                shutil.copyfileobj(source, sink)
        else:
            _replace(target, draft, private)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft), str(target)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def require_writable(path: Target) -> None:
    """Raise the error that writing would, before any long work is done."""
    if _is_stream(path):
        return  # opening and closing a pipe would end its reader
    if Path(path).is_dir():  # Windows would only say "Permission denied"
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))
    try:
        with suppress(FileNotFoundError):
            os.close(os.open(path, os.O_WRONLY))
        tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def standard_stream_of(path: Target) -> int | None:
    """Return 1 or 2 if the path is this process's standard output or error, as /dev/stdout is."""
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            if status.st_ino and os.path.samestat(status, Path(path).stat()):
                return descriptor
    return None


def _is_stream(path: Target) -> bool:
    real = Path(os.path.realpath(path))
    is_special = Path(path).exists() and not (real.is_file() or real.is_dir())
    return is_special or bool(standard_stream_of(path))


def _replace(target: Path, draft: Path, private: bool) -> None:
    with draft.open("ab") as file:
        os.fsync(file.fileno())  # a network disk may say only now that it is full
    with suppress(OSError, AttributeError):  # it may be new, only root may, and Windows cannot
        os.chown(draft, target.stat().st_uid, target.stat().st_gid)
    if not private:
        with suppress(OSError):  # it may be new, and FAT has no modes
            shutil.copymode(target, draft)
    try:
        draft.replace(target)
    except OSError as error:  # a mounted file, or one that is open on Windows, keeps its name
        if error.errno not in (errno.EBUSY, errno.EPERM, errno.EACCES) or private:
            raise
        _overwrite(target, draft.read_bytes())


def _overwrite(target: Path, data: bytes) -> None:
    """Write in place. The file grows first, so that a full disk shows before a byte changes."""
    size = target.stat().st_size
    try:
        with target.open("ab") as file:
            file.write(data[size:])
    except OSError:
        os.truncate(target, size)
        raise
    with target.open("r+b") as file:
        file.truncate(file.write(data))
