"""Reads a .wasm file's table of contents, to refuse what cannot play. It compiles nothing."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from raurau_sandbox.uploads.errors import BundleError, show

MAGIC = b"\0asm"
HEADER = MAGIC + b"\1\0\0\0"
_CUSTOM, _IMPORTS, _FUNCTIONS, _EXPORTS, _CODE = 0, 2, 3, 7, 10
_FUNCTION, _MEMORY = 0, 2
_MOST_SECTIONS = 200
_MOST_NAMES = 20_000
_WASI = "wasi_snapshot_preview1"
_WASI_FUNCTIONS = re.compile(
    r"(args|environ)_(sizes_)?get|clock_(res|time)_get|random_get|poll_oneoff|sched_yield"
    r"|proc_(exit|raise)|sock_(accept|recv|send|shutdown)"
    r"|fd_(advise|allocate|close|datasync|fdstat_(get|set_flags|set_rights)|p?read|p?write|readdir"
    r"|filestat_(get|set_size|set_times)|prestat_(get|dir_name)|renumber|seek|sync|tell)"
    r"|path_((create|remove)_directory|filestat_(get|set_times)|(sym|read)?link|open|rename"
    r"|unlink_file)"
)
_TARGET = "Build it for WASI preview 1, which compilers call wasm32-wasi or wasip1."


def check_module(name: str, data: bytes) -> None:
    """Raises `BundleError` unless this is a whole WASI program that needs nothing else."""
    if not data.startswith(MAGIC):
        raise BundleError(
            f"{show(name)} is not WebAssembly. Upload what the compiler made, "
            "and neither its text form nor precompiled machine code."
        )
    if len(data) >= len(HEADER) and not data.startswith(HEADER):
        raise BundleError(f"{show(name)} is a component, and not a module. {_TARGET}")
    try:
        found = dict(_sections(data))
        if _FUNCTIONS in found and _CODE not in found:
            raise EOFError
        lacking = _first_unknown_import(_Reader(found.get(_IMPORTS, b"\0")))
        exports = _exports(_Reader(found.get(_EXPORTS, b"\0")))
    except EOFError:
        raise BundleError(f"{show(name)} is damaged or cut off. Build it again.") from None
    if lacking:
        raise BundleError(f"{show(name)} imports {show(lacking)}, which an arena lacks. {_TARGET}")
    for export, kind in (("_start", _FUNCTION), ("memory", _MEMORY)):
        if exports.get(export) != kind:
            raise BundleError(
                f"{show(name)} is no WASI program: it does not export {export}. "
                f"It needs a main function. {_TARGET}"
            )


def _sections(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each section's kind and contents. Raises `EOFError` if the file is not whole."""
    reader = _Reader(data)
    reader.take(len(HEADER))
    for _ in range(_MOST_SECTIONS):
        if reader.tell() == len(data):
            return
        yield reader.number(), reader.take(reader.number())
    raise EOFError


def code_size(data: bytes) -> int:
    """The bytes of code that must be compiled. Data and names cost next to nothing."""
    return sum(len(body) for kind, body in _sections(data) if kind == _CODE)


def without_debug_info(data: bytes) -> bytes:
    """Strip debug sections, most of a small module's size. Function names stay, for traps."""
    kept, reader = bytearray(HEADER), _Reader(data)
    reader.seek(start := len(HEADER))
    while start < len(data):
        kind, body = reader.number(), reader.take(reader.number())
        if kind != _CUSTOM or not _Reader(body).name().startswith(".debug"):
            kept += data[start : reader.tell()]
        start = reader.tell()
    return bytes(kept)


def custom_section(data: bytes, name: str) -> bytes:
    """The contents of a whole module's custom section. Empty if it has none of that name."""
    start = _sized(name.encode())
    bodies = (body for kind, body in _sections(data) if kind == _CUSTOM)
    return next((body[len(start) :] for body in bodies if body.startswith(start)), b"")


def with_custom_section(data: bytes, name: str, contents: bytes) -> bytes:
    return data + bytes([_CUSTOM]) + _sized(_sized(name.encode()) + contents)


def _sized(data: bytes) -> bytes:
    """The data after its length, in unsigned LEB128."""
    size, digits = len(data), bytearray()
    while size >= 0x80:
        digits.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*digits, size]) + data


def _first_unknown_import(reader: "_Reader") -> str | None:
    for _ in islice(range(reader.number()), _MOST_NAMES):
        module, name, kind = reader.name(), reader.name(), reader.number()
        if (module, kind) != (_WASI, _FUNCTION) or not _WASI_FUNCTIONS.fullmatch(name):
            return f"{module}.{name}"
        reader.number()
    return None


def _exports(reader: "_Reader") -> dict[str, int]:
    found = {}
    for _ in islice(range(reader.number()), _MOST_NAMES):
        name, found[name], _ = reader.name(), reader.number(), reader.number()
    return found


class _Reader(io.BytesIO):
    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise EOFError
        return data

    def number(self) -> int:
        """Unsigned LEB128."""
        value = 0
        for shift in range(0, 35, 7):
            (byte,) = self.take(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise EOFError

    def name(self) -> str:
        return self.take(self.number())[:200].decode(errors="replace")
