"""What a bot is written in, as far as its files tell. For a module, that is its author's word."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from raurau_sandbox.uploads.bundle import Bundle

PYTHON, WEBASSEMBLY = "Python", "WebAssembly"
CPP_SUFFIXES = (".cpp", ".cc", ".cxx")
_BY_SUFFIX = {
    ".c": "C",
    **dict.fromkeys(CPP_SUFFIXES, "C++"),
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
    ".f90": "Fortran",
    ".pas": "Pascal",
    ".odin": "Odin",
    ".mbt": "MoonBit",
    ".wat": "WAT",
}
_NATIVE_NAME = re.compile(r"(?i)\.(so(\.\d+)*|dll|dylib|pyd)$")
_NATIVE_START = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def sources_among(names: Iterable[str]) -> list[str]:
    """The files that a module could be built from, the topmost first."""
    found = (name for name in names if PurePosixPath(name).suffix.lower() in _BY_SUFFIX)
    return sorted(found, key=lambda name: (name.count("/"), "bot" not in name.lower(), name))


def language_of(entry_file: str, sizes: Mapping[str, int]) -> str:
    """By the files' names and sizes. It is `WEBASSEMBLY` just if a module came without source."""
    if entry_file.endswith(".py"):
        return PYTHON
    suffixes = (PurePosixPath(name).suffix.lower() for name in sources_among(sizes) if sizes[name])
    counts = Counter(map(_BY_SUFFIX.__getitem__, suffixes))
    return max(counts, key=counts.__getitem__, default=WEBASSEMBLY)


def language_of_bundle(bundle: Bundle) -> str:
    return language_of(bundle.entry.file, {name: len(data) for name, data in bundle.files.items()})


def native_libraries(bundle: Bundle) -> list[str]:
    return sorted(
        name
        for name, data in bundle.files.items()
        if _NATIVE_NAME.search(name) or data.startswith(_NATIVE_START)
    )
