"""house:master. It is outside `raurau`, so that an upload cannot import it.

`bot/` holds the files of its bundle. `make core` builds master.wasm from `core/`, and
tools/train_master.py makes the nets. Importing `bot` loads wasmtime; this module does not.
"""

from importlib import import_module
from pathlib import Path

from raurau import Bot

MASTER = "house:master"

_FILES = ("bot.py", "judge.py", "master.wasm", "duel.net", "crowd.net", "decks.net")


def master_files() -> dict[str, bytes]:
    return {name: (Path(__file__).parent / "bot" / name).read_bytes() for name in _FILES}


def new_master() -> Bot:
    from raurau_sandbox.master.bot.bot import MasterBot

    return MasterBot()


def why_master_cannot_run() -> str:
    """Empty if it can run in this process."""
    try:
        import_module("raurau.runtime.wasm")
    except ImportError as error:
        return f"{MASTER} needs the package wasmtime, which cannot be loaded: {error.__cause__}."
    return ""
