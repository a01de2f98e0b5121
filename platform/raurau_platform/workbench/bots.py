"""The bots named on a command line."""

from collections.abc import Sequence
from pathlib import Path

from raurau_platform.workbench.building import newer_source
from raurau_platform.workbench.terminal import command_line, notice, one_line
from raurau_sandbox import BundleError, Entrant, UploadLimits, read_bot
from raurau_sandbox.uploads.modules import MAIN_MODULE


def bot_name(source: str) -> str:
    """What a bot is called: after its file, or after its folder if the file is bot.py."""
    if source.startswith("house:"):
        return source
    path = Path(source).resolve()
    if path.name in ("bot.py", "main.py", MAIN_MODULE):
        path = path.parent
    return one_line(path.name if path.is_dir() else path.stem) or "bot"


def read_entrants(sources: Sequence[str], limits: UploadLimits | None = None) -> list[Entrant]:
    """Each gets a name of its own, also when one bot is given twice."""
    entrants: dict[str, Entrant] = {}
    for number, source in enumerate(sources, start=1):
        if not source:
            raise BundleError("A bot's path is empty. For the current folder, write a dot.")
        try:
            bundle = read_bot(source, limits or UploadLimits())
        except BundleError as error:
            is_named = Path(source).name.removeprefix("house:") in str(error)
            raise BundleError(str(error) if is_named else f"{source}: {error}") from None
        if bundle.is_module and (changed := newer_source(Path(source))):
            cure = command_line("build", source)
            notice(f"{one_line(changed)} is newer than its module. Compile it: {cure}", "yellow")
        name = bot_name(source)
        while name in entrants:
            name = f"{name} ({number})"
        entrants[name] = Entrant(name, bundle)
    return list(entrants.values())
