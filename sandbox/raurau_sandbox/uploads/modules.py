"""Finds the WebAssembly module that is the bot, by the rules of docs/any-language.md."""

import posixpath
from collections.abc import Mapping

from raurau.runtime.loader import EntryPoint
from raurau_sandbox.uploads.bundle import MODULE_START, Bundle
from raurau_sandbox.uploads.errors import BundleError, show
from raurau_sandbox.uploads.freshness import Times, require_fresh
from raurau_sandbox.uploads.wasm_file import check_module

MAIN_MODULE = "bot.wasm"


def modules_among(files: Mapping[str, bytes]) -> list[str]:
    return sorted(name for name in files if name.lower().endswith(".wasm"))


def main_modules(files: Mapping[str, bytes]) -> list[str]:
    """The modules that could be the bot: a bot.wasm above all others, or else all of them."""
    modules = modules_among(files)
    main = [name for name in modules if posixpath.basename(name) == MAIN_MODULE]
    top = min((name.count("/") for name in modules), default=0)
    return [name for name in main if name.count("/") == top] or modules


def module_bundle(files: Mapping[str, bytes], times: Times | None = None) -> Bundle:
    """Make a bundle of files that hold at least one module, without their wrapper folders."""
    modules = main_modules(files)
    if len(modules) > 1:
        raise BundleError(
            f"There are several modules: {', '.join(map(show, modules[:10]))}. "
            f"Call the one that plays {MAIN_MODULE}, and put it at the top."
        )
    (module,) = modules
    check_module(module, files[module])
    require_fresh(module, files, times or {})
    wrapper = posixpath.commonpath([posixpath.dirname(name) for name in files])
    inner = {name: posixpath.relpath(f"/{name}", f"/{wrapper}") for name in files}
    entry = EntryPoint(inner[module], MODULE_START, posixpath.dirname(inner[module]) or ".")
    return Bundle({inner[name]: data for name, data in files.items()}, entry)
