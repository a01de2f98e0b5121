"""The bots named on a command line."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from raurau import Param
from raurau_platform.workbench.terminal import command_line, one_line
from raurau_sandbox import BundleError, Clock, Entrant, Sandbox, UploadLimits, read_bot
from raurau_sandbox.checks.params import find_params
from raurau_sandbox.uploads.bot_class import MAIN_FILES
from raurau_sandbox.uploads.errors import NoSuchBot, StaleModule
from raurau_sandbox.uploads.modules import MAIN_MODULE
from raurau_sandbox.uploads.params import has_values, parse_values, split_params, write_values


def bot_name(source: str) -> str:
    """A bot's display name: that of its file, or of its folder if the file is bot.py."""
    source, _ = split_params(source)
    if source.startswith("house:") and not os.path.lexists(source):
        return source
    path = Path(source).resolve()
    if path.name in (*MAIN_FILES, MAIN_MODULE):
        path = path.parent
    return one_line(path.name if path.is_dir() else path.stem) or "bot"


def read_entrants(sources: Sequence[str], limits: UploadLimits | None = None) -> list[Entrant]:
    """Read the bots on a command line. Names are made unique, even if a bot is given twice."""
    entrants: dict[str, Entrant] = {}
    for number, source in enumerate(sources, start=1):
        if not source:
            raise BundleError("A bot's path is empty. For the current folder, write a dot.")
        path, values = split_params(source)
        is_local_file = path.startswith("house:") and os.path.lexists(path)
        try:
            bundle = read_bot(f"./{source}" if is_local_file else source, limits or UploadLimits())
        except NoSuchBot:
            raise
        except BundleError as error:
            which = f"{source}: " if len(sources) > 1 else ""
            can_build = isinstance(error, StaleModule) and Path(path).is_dir()
            cure = f" Here: {command_line('build', path)}" if can_build else ""
            raise BundleError(f"{which}{error}{cure}") from None
        name = bot_name(source) + (f":{one_line(values)}" if values else "")
        while name in entrants:
            name = f"{name} ({number})"
        entrants[name] = Entrant(name, bundle)
    return list(entrants.values())


def check_params(sandbox: Sandbox, entrants: Sequence[Entrant], clock: Clock) -> None:
    """Refuse a wrong parameter name or value now, or it would crash the bot in every game."""
    for entrant in entrants:
        if has_values(entrant.bundle):
            read_params(sandbox, entrant, clock)


def read_params(sandbox: Sandbox, entrant: Entrant, clock: Clock) -> dict[str, Param[float]]:
    try:
        return find_params(sandbox, entrant.bundle, clock)
    except BundleError as error:
        raise BundleError(f"{entrant.name}: {error}") from None


def with_params(source: str, values: Mapping[str, float]) -> str:
    """The BOT argument for this bot with these parameter values added to its own."""
    path, text = split_params(source)
    return f"{path}:{write_values({**(parse_values(text) if text else {}), **values})}"
