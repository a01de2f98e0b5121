"""A replay from a file or from an arena."""

from dataclasses import dataclass, replace
from pathlib import Path

from raurau import GameRecord, Replay
from raurau.files import require_writable
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.viewer.anchors import Anchor
from raurau_platform.workbench.large_replays import load_lazily
from raurau_platform.workbench.terminal import one_line


@dataclass(frozen=True)
class OpenedReplay:
    """An opened replay, with the game and the move that its address names, if any."""

    replay: Replay
    game: int | None = None
    move: Anchor | None = None


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def open_replay(location: str, *, lazily: bool = False) -> OpenedReplay:
    """Open a replay from a path or a URL. Raises `Refused` with the cause.

    `lazily` is for showing a few games: those of a large file are read only when asked for.
    """
    try:
        if is_url(location):
            from raurau_platform.workbench.downloads import download  # a file needs no requests

            source = OpenedReplay(*download(location))
        else:
            source = OpenedReplay((load_lazily if lazily else Replay.load)(location))
    except ValueError as error:
        raise Refused(f"{location}: {error}.") from None
    except OSError as error:
        cure = "`raurau play BOT BOT --replay FILE` saves a replay."
        raise Refused(f"{location}: {error.strerror}. {cure}") from None
    players = tuple(replace(p, name=one_line(p.name)) for p in source.replay.players)
    return replace(source, replay=replace(source.replay, players=players))


def checked_game(replay: Replay, number: int) -> GameRecord:
    """The game with this number, from 1. It is checked, so that showing it cannot fail halfway."""
    if not 1 <= number <= len(replay.games):
        raise Refused(
            f"There is no game {number}: this replay has {counted(len(replay.games), 'game')}."
        )
    record = replay.games[number - 1]
    try:
        for _ in record.steps():
            pass
    except ValueError as error:
        raise Refused(f"This replay is damaged. Game {number}: {error}.") from None
    return record


def save_replay(replay: Replay, file: Path) -> str:
    """Save the replay, or return why that failed, so that a full disk does not lose the scores."""
    try:
        replay.save(file)
    except OSError as error:
        return f"The replay could not be saved to {file}: {error.strerror}."
    return ""


def check_replay_path(file: Path) -> None:
    """Refuse a file that cannot be written now, rather than after the games."""
    if file.suffix.lower() in (".py", ".wasm", ".zip"):
        raise Refused(f"{file} is named like a bot. Give the replay a name such as games.json.")
    require_writable(file)
