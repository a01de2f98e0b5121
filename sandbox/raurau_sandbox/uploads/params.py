"""Values for a bot's parameters: as written after a BOT, and as a file in its bundle."""

import json
import math
import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from raurau.params import PARAMS_FILE
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.errors import BundleError, show


def split_params(spec: str) -> tuple[str, str | None]:
    """Split `shark:jack=2` into the bot and its values. A path that exists is never split."""
    bot, _, text = spec.rpartition(":")
    if not bot or os.path.lexists(spec):
        return spec, None
    is_a_bot = bot.startswith("house:") or (bot != "house" and os.path.lexists(bot))
    return (bot, text) if is_a_bot or "=" in text else (spec, None)


def parse_values(text: str) -> dict[str, object]:
    """Read `jack=2,depth=3`. A value that is no number stays text, for the loader to refuse."""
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
    return _params_file(bundle) in bundle.files


def with_values(bundle: Bundle, values: Mapping[str, object]) -> Bundle:
    """Copy a bundle with these values for its parameters, added to any that it has."""
    file = _params_file(bundle)
    try:
        merged = {**json.loads(bundle.files.get(file, b"{}")), **values}
    except (ValueError, TypeError, RecursionError):
        raise BundleError(f"{show(file)} holds no JSON object. Mend or delete it.") from None
    text = json.dumps(merged, indent=2, sort_keys=True) + "\n"
    return replace(bundle, files={**bundle.files, file: text.encode()})


def _params_file(bundle: Bundle) -> str:
    return posixpath.join(posixpath.dirname(bundle.entry.file), PARAMS_FILE)
