"""What a bot is written in, as far as its files tell. For a module, that is its author's word."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.wasm_file import named_sections

PYTHON, WEBASSEMBLY = "Python", "WebAssembly"
_BY_SUFFIX = {
    ".c": "C",
    **dict.fromkeys([".cpp", ".cc", ".cxx"], "C++"),
    ".rs": "Rust",
    ".go": "Go",
    ".zig": "Zig",
    ".ts": "AssemblyScript",
    ".js": "JavaScript",
    ".cs": "C#",
    ".java": "Java",
    ".kt": "Kotlin",
    ".swift": "Swift",
    ".hs": "Haskell",
    ".ml": "OCaml",
    ".nim": "Nim",
    ".d": "D",
    ".pas": "Pascal",
    ".odin": "Odin",
    ".mbt": "MoonBit",
    ".wat": WEBASSEMBLY,
}
# As compilers sign a module. C comes last, since the others link its library.
_BY_PRODUCER = {rb"Rust": "Rust", rb"\x02Go": "Go", rb"C_plus_plus": "C++", rb"\x03C\d\d": "C"}
_NATIVE_NAME = re.compile(r"(?i)\.(so(\.\d+)*|dll|dylib|pyd)$")
_NATIVE_START = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def sources_among(names: Iterable[str]) -> list[str]:
    """The files that a module could be built from, the topmost first."""
    found = (name for name in names if PurePosixPath(name).suffix.lower() in _BY_SUFFIX)
    return sorted(found, key=lambda name: (name.count("/"), "bot" not in name.lower(), name))


def has_source(bundle: Bundle) -> bool:
    sources = sources_among(bundle.files)
    return not bundle.is_module or any(bundle.files[name].strip() for name in sources)


def language_of(bundle: Bundle) -> str:
    if not bundle.is_module:
        return PYTHON
    suffixes = (PurePosixPath(name).suffix.lower() for name in sources_among(bundle.files))
    for language, _ in Counter(map(_BY_SUFFIX.__getitem__, suffixes)).most_common(1):
        return language
    signed = b""
    with suppress(EOFError):
        signed = named_sections(bundle.files[bundle.entry.file]).get("producers", b"")
    return next((it for mark, it in _BY_PRODUCER.items() if re.search(mark, signed)), WEBASSEMBLY)


def native_libraries(bundle: Bundle) -> list[str]:
    return sorted(
        name
        for name, data in bundle.files.items()
        if _NATIVE_NAME.search(name) or data.startswith(_NATIVE_START)
    )
