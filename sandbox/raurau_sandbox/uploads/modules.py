"""Finds the WebAssembly module that is the bot, by the rules of docs/any-language.md."""

import posixpath
from collections.abc import Mapping

from raurau.loader import EntryPoint
from raurau_sandbox.uploads.archive import show
from raurau_sandbox.uploads.bundle import MODULE_START, Bundle
from raurau_sandbox.uploads.errors import BundleError
from raurau_sandbox.uploads.wasm_file import check_module

MAIN_MODULE = "bot.wasm"
BUILD_IT = "An arena compiles nothing. Make the .wasm first, as `raurau build DIR` does."


def modules_among(files: Mapping[str, bytes]) -> list[str]:
    return sorted(name for name in files if name.lower().endswith(".wasm"))


def module_bundle(files: Mapping[str, bytes]) -> Bundle:
    """Of files that hold at least one module. The folders that only wrap them are taken off."""
    wrapper = posixpath.commonpath([posixpath.dirname(name) for name in files])
    files = {posixpath.relpath(f"/{name}", f"/{wrapper}"): data for name, data in files.items()}
    modules = modules_among(files)
    if MAIN_MODULE in modules:
        modules = [MAIN_MODULE]
    if len(modules) > 1:
        raise BundleError(
            f"There are several modules: {', '.join(map(show, modules[:10]))}. "
            f"Call the one that plays {MAIN_MODULE}, and put it at the top."
        )
    (file,) = modules
    check_module(file, files[file])
    return Bundle(files, EntryPoint(file, MODULE_START, posixpath.dirname(file) or "."))
