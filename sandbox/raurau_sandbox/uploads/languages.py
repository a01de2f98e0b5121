"""Which language a bot is written in. For a module, the source files beside it are trusted."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from raurau_sandbox.uploads.bundle import Bundle

PYTHON, WEBASSEMBLY = "Python", "WebAssembly"
CPP_SUFFIXES = (".cpp", ".cc", ".cxx")
HEADER_SUFFIXES = (".h", ".hpp")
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
_BUILT_BY_US = ("C", "C++", "Rust")
_OWN_COMPILER = {
    "AssemblyScript": "AssemblyScript works, but TypeScript does not. Compile it with `asc` and "
    "the package @assemblyscript/wasi-shim",
    "Go": "Compile it with `GOOS=wasip1 GOARCH=wasm go build -o bot.wasm`",
    "Zig": "Compile it with `zig build-exe -target wasm32-wasi`",
    "WAT": "Assemble it with `wat2wasm`",
}
_NATIVE_NAME = re.compile(r"(?i)\.(so(\.\d+)*|dll|dylib|pyd)$")
_NATIVE_START = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def sources_among(names: Iterable[str]) -> list[str]:
    """The files that a module could be built from, the topmost first."""
    found = (name for name in names if PurePosixPath(name).suffix.lower() in _BY_SUFFIX)
    return sorted(found, key=lambda name: (name.count("/"), "bot" not in name.lower(), name))


def how_to_compile(source: str) -> str:
    """What to do with a source file that is not Python, to get a bot that can play."""
    language = _BY_SUFFIX[PurePosixPath(source).suffix.lower()]
    if language in _BUILT_BY_US:
        return "An arena compiles nothing. Make the .wasm first, as `raurau build DIR` does."
    if language in _OWN_COMPILER:
        return f"{_OWN_COMPILER[language]}, and use the .wasm as the bot."
    return (
        f"{language} is not known to work. Python, C, C++, Rust, Go, Zig and AssemblyScript do. "
        "Any other language needs a compiler that makes a small .wasm for WASI preview 1."
    )


def language_of(entry_file: str, sizes: Mapping[str, int]) -> str:
    """Guess the language from the files' names. A module with no source is `WEBASSEMBLY`."""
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
