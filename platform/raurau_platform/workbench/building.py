"""`raurau build`: from a folder of C, C++ or Rust to its bot.wasm."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import resources
from importlib.util import find_spec
from pathlib import Path

from raurau.files import write_whole
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.terminal import shell_line
from raurau_sandbox import UploadLimits
from raurau_sandbox.uploads.archive import read_folder
from raurau_sandbox.uploads.languages import CPP_SUFFIXES, sources_among
from raurau_sandbox.uploads.modules import MAIN_MODULE
from raurau_sandbox.uploads.wasm_file import check_module, without_debug_info

CORE = Path(str(resources.files("raurau")), "sim", "core")
_RUST_ROOTS = ("bot.rs", "main.rs", "src/main.rs")
# The second is the same target's name before Rust 1.78.
_RUST_TARGETS = ("wasm32-wasip1", "wasm32-wasi")
_STACK_BYTES = 1 << 20
_GET_RUST = (
    "Rust and its standard library for WASI are needed. With rustup: `rustup target add "
    "wasm32-wasip1`. On Debian or Ubuntu: `sudo apt install rustc libstd-rust-dev-wasm32 lld`."
)


def build_module(folder: Path) -> Path:
    """The compiler's own messages go to the terminal. If it fails, an older module stays."""
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder. Start one with: raurau new NAME --language c")
    with tempfile.TemporaryDirectory(prefix="raurau-build-") as scratch:
        output = Path(scratch, MAIN_MODULE)
        if subprocess.call([*_compiler_command(folder), "-o", str(output)], cwd=folder):
            raise Refused(f"{folder} does not compile. The compiler's messages are above.")
        data = output.read_bytes()
    check_module(MAIN_MODULE, data)
    write_whole(folder / MAIN_MODULE, without_debug_info(data))
    return folder / MAIN_MODULE


def newer_source(folder: Path) -> str | None:
    """A file that was changed after the folder's module was built."""
    module = folder / MAIN_MODULE
    if not module.is_file():
        return None
    built = module.stat().st_mtime + 2  # unpacking or copying a folder takes a moment
    return next(
        (name for name in _sources(folder) if (folder / name).stat().st_mtime > built), None
    )


def _sources(folder: Path) -> list[str]:
    return sources_among(read_folder(folder, UploadLimits()))


def _compiler_command(folder: Path) -> list[str]:
    sources = _sources(folder)
    if root := next((name for name in _RUST_ROOTS if name in sources), None):
        return _rustc(root)
    if files := [name for name in sources if name.endswith((".c", *CPP_SUFFIXES))]:
        return _zig(sorted(files))
    raise Refused(
        f"{folder} has no .c or .cpp file, and no {' or '.join(_RUST_ROOTS[:2])}. A Python bot "
        "needs no build. For another language, have its own compiler make a .wasm for WASI."
    )


def _zig(files: list[str]) -> list[str]:
    if not find_spec("ziglang"):
        install = shell_line(sys.executable, "-m", "pip", "install", "ziglang")
        raise Refused(f"C and C++ are compiled by the package ziglang. Install it with: {install}")
    paths = [f"./{name}" for name in files]  # or a name could be taken for an option
    if any(name.endswith(CPP_SUFFIXES) for name in files):
        language = ["c++", "-std=c++20", "-fno-exceptions", *paths]
    else:  # the linker drops what a bot does not use of the core
        language = ["cc", f"-I{CORE}", *paths, *map(str, sorted(CORE.glob("*.c")))]
    target = ["-target", "wasm32-wasi", "-mcpu=generic+bulk_memory+simd128"]
    # The compiler would otherwise turn off assert() and drop the names that a trap shows.
    checks = ["-Wall", "-UNDEBUG", "-g", f"-Wl,-z,stack-size={_STACK_BYTES}"]
    return [sys.executable, "-P", "-m", "ziglang", *language, *target, "-O3", "-flto", *checks]


def _rustc(root: str) -> list[str]:
    for compiler, target in _rust_toolchains():
        options = ["-Copt-level=3", "-Clto", "-Cpanic=abort", "--crate-name=bot"]
        return [compiler, root, "--edition=2021", f"--target={target}", *options]
    raise Refused(_GET_RUST)


def _rust_toolchains() -> Iterator[tuple[str, str]]:
    """Those that have a standard library for WASI. The system's may, where rustup's has none."""
    for compiler in filter(None, [shutil.which("rustc"), shutil.which("/usr/bin/rustc")]):
        for target in _RUST_TARGETS:
            question = [compiler, "--print=target-libdir", f"--target={target}"]
            folder = subprocess.run(question, capture_output=True, text=True).stdout.strip()
            if folder and any(Path(folder).glob("libstd-*")):
                yield compiler, target
