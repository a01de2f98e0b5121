"""Values for a bot's parameters: as written after a BOT, and as a file in its bundle."""

import json
import math
import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from raurau.params import PARAMS_FILE
from raurau_sandbox.uploads.archive import show
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.errors import BundleError

NONE_IN_A_MODULE = "A WebAssembly bot has no parameters: only a Python class can declare them."


def split_params(spec: str) -> tuple[str, str | None]:
    """The bot, and what follows its colon. A path that exists is a path, colons and all."""
    bot, _, text = spec.rpartition(":")
    if not bot or os.path.lexists(spec):
        return spec, None
    is_a_bot = bot.startswith("house:") or (bot != "house" and os.path.lexists(bot))
    return (bot, text) if is_a_bot or "=" in text else (spec, None)


def parse_values(text: str) -> dict[str, object]:
    """What is no number stays text. The loader refuses it, since only that knows the list."""
    values: dict[str, object] = {}
    for pair in text.split(","):
        name, _, value = (part.strip() for part in pair.partition("="))
        if name in values:
            raise BundleError(f"The parameter {show(name)} is set twice.")
        values[name] = _number(value)
    return values


def write_values(values: Mapping[str, object]) -> str:
    return ",".join(f"{name}={value}" for name, value in values.items())


def _number(text: str) -> object:
    for kind in (int, float):
        with suppress(ValueError):
            if abs(number := kind(text)) < math.inf:
                return number
    return text


def has_values(bundle: Bundle) -> bool:
    return not bundle.is_module and _file_in(bundle) in bundle.files


def with_values(bundle: Bundle, values: Mapping[str, object]) -> Bundle:
    """They go on top of any that it holds already."""
    if bundle.is_module:
        raise BundleError(NONE_IN_A_MODULE)
    file = _file_in(bundle)
    try:
        merged = {**json.loads(bundle.files.get(file, b"{}")), **values}
    except (ValueError, TypeError, RecursionError):
        raise BundleError(f"{show(file)} holds no JSON object. Mend or delete it.") from None
    text = json.dumps(merged, indent=2, sort_keys=True) + "\n"
    return replace(bundle, files={**bundle.files, file: text.encode()})


def _file_in(bundle: Bundle) -> str:
    return posixpath.join(posixpath.dirname(bundle.entry.file), PARAMS_FILE)
