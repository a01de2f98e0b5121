"""A replay from a file or from an arena."""

from dataclasses import dataclass, replace

from raurau import GameRecord, Replay
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.workbench.terminal import one_line


@dataclass(frozen=True)
class Source:
    """A replay, and the game and move that its address points to, if it does."""

    replay: Replay
    game: int | None = None
    move: int | None = None


def open_replay(place: str) -> Source:
    try:
        if place.lower().startswith(("http://", "https://")):
            from raurau_platform.workbench.downloads import download  # a file needs no requests

            source = Source(*download(place))
        else:
            source = Source(Replay.load(place))
    except ValueError as error:
        raise Refused(f"{place}: {error}.") from None
    except OSError as error:
        cure = "`raurau play BOT BOT --replay FILE` saves a replay."
        raise Refused(f"{place}: {error.strerror}. {cure}") from None
    players = tuple(replace(p, name=one_line(p.name)) for p in source.replay.players)
    return replace(source, replay=replace(source.replay, players=players))


def game_numbered(replay: Replay, number: int) -> GameRecord:
    """Its moves are checked, so that nothing fails halfway through showing it."""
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
