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
from raurau_platform.workbench.terminal import notice, shell_line
from raurau_sandbox import UploadLimits
from raurau_sandbox.uploads.archive import read_folder
from raurau_sandbox.uploads.errors import show
from raurau_sandbox.uploads.freshness import stamped
from raurau_sandbox.uploads.languages import CPP_SUFFIXES, how_to_compile, sources_among
from raurau_sandbox.uploads.modules import MAIN_MODULE
from raurau_sandbox.uploads.wasm_file import check_module, without_debug_info

CORE = Path(str(resources.files("raurau")), "sim", "core")
KIT_HEADER = "kit/raurau.h"
_RUST_ROOTS = ("bot.rs", "main.rs", "src/main.rs")
# The second is the same target's name before Rust 1.78.
_RUST_TARGETS = ("wasm32-wasip1", "wasm32-wasi")
_STACK_BYTES = 8 << 20  # as a native program has
_GET_RUST = (
    "Rust and its standard library for WASI are needed. With rustup: `rustup target add "
    "wasm32-wasip1`. On Debian or Ubuntu: `sudo apt install rustc libstd-rust-dev-wasm32 lld`."
)


def build_module(folder: Path) -> Path:
    """Compile a folder to bot.wasm, with the compiler's messages. A failure keeps the old one."""
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder. Start one with: raurau new NAME --language c")
    files = read_folder(folder, UploadLimits())
    command = _compiler_command(folder, sources_among(files))
    notice("Compiling. The very first time, C and C++ take a minute or two for their libraries.")
    with tempfile.TemporaryDirectory(prefix="raurau-build-") as scratch:
        output = Path(scratch, MAIN_MODULE)
        if subprocess.call([*command, "-o", str(output)], cwd=folder):
            raise Refused(f"{folder} does not compile. The compiler's messages are above.")
        data = output.read_bytes()
    check_module(MAIN_MODULE, data)
    write_whole(folder / MAIN_MODULE, stamped(without_debug_info(data), files))
    return folder / MAIN_MODULE


def _compiler_command(folder: Path, sources: list[str]) -> list[str]:
    if root := next((name for name in _RUST_ROOTS if name in sources), None):
        return _rustc(root)
    if files := [name for name in sources if name.endswith((".c", *CPP_SUFFIXES))]:
        return _zig(sorted(files), (folder / KIT_HEADER).is_file())
    if others := [name for name in sources if not name.endswith(".rs")]:
        raise Refused(
            f"`raurau build` cannot compile {show(others[0])}. {how_to_compile(others[0])}"
        )
    raise Refused(
        f"{folder} has no .c or .cpp file, and no {' or '.join(_RUST_ROOTS[:2])}. A Python bot "
        "needs no build."
    )


def _zig(files: list[str], has_header: bool) -> list[str]:
    if not find_spec("ziglang"):
        install = shell_line(sys.executable, "-m", "pip", "install", "ziglang")
        raise Refused(f"C and C++ are compiled by the package ziglang. Install it with: {install}")
    paths = [f"./{name}" for name in files]  # or a name could be taken for an option
    if any(name.endswith(CPP_SUFFIXES) for name in files):
        language = ["c++", "-std=c++20", "-fno-exceptions", *paths]
    else:  # the linker drops what a bot does not use of the core
        language = ["cc", f"-I{CORE}", *paths, *map(str, sorted(CORE.glob("*.c")))]
        if has_header:  # the kit's copy may be of an earlier release, so the core's own goes first
            language += ["-include", str(CORE / "raurau.h")]
    target = ["-target", "wasm32-wasi", "-mcpu=generic+bulk_memory+simd128"]
    # The compiler would otherwise turn off assert() and drop the names that a trap shows.
    checks = ["-Wall", "-UNDEBUG", "-g", f"-Wl,-z,stack-size={_STACK_BYTES}"]
    return [sys.executable, "-P", "-m", "ziglang", *language, *target, "-O3", "-flto", *checks]


def _rustc(root: str) -> list[str]:
    for compiler, target in _rust_toolchains():
        options = ["-Copt-level=3", "-Clto", "-Cpanic=abort", "--crate-name=bot"]
        options.append(f"-Clink-arg=-zstack-size={_STACK_BYTES}")
        return [compiler, root, "--edition=2021", f"--target={target}", *options]
    raise Refused(_GET_RUST)


def _rust_toolchains() -> Iterator[tuple[str, str]]:
    """The (compiler, target) pairs that can build for WASI: the PATH's, then the system's."""
    for compiler in filter(None, [shutil.which("rustc"), shutil.which("/usr/bin/rustc")]):
        for target in _RUST_TARGETS:
            question = [compiler, "--print=target-libdir", f"--target={target}"]
            folder = subprocess.run(question, capture_output=True, text=True).stdout.strip()
            if folder and any(Path(folder).glob("libstd-*")):
                yield compiler, target
