"""Finds the games for `raurau review` in files or an arena, and reviews each bot in them."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from raurau import Replay
from raurau_platform.core.errors import Refused
from raurau_platform.review.findings import Place, Review
from raurau_platform.review.reviewer import Reviewer
from raurau_platform.workbench.replays import checked_game, is_url, open_replay
from raurau_platform.workbench.reruns import find_player
from raurau_platform.workbench.terminal import ProgressBar

_SECONDS, _MOST_GAMES = 60, 2000  # by default
_BOT_PAGE = re.compile(r"(?:/api/v1)?/bots/(\d{1,18})(?:/|$)")


@dataclass(frozen=True)
class GamesToReview:
    """Games of a replay, by number, and whose moves in them to review."""

    replay: Replay
    numbers: Sequence[int]
    players: Sequence[int]
    origin: str = ""
    """The file or address that they came from."""
    match_page: str = ""


def names_replays(source: str) -> bool:
    """Whether an argument names replays rather than a bot. A folder with code in it is a bot."""
    path = Path(source)
    if is_url(source):
        return True
    if path.is_dir():
        suffixes = {file.suffix.lower() for file in path.rglob("*")}
        return ".json" in suffixes and suffixes.isdisjoint({".py", ".wasm"})
    suffix = path.suffix.lower()
    return suffix == ".json" or (suffix != ".py" and _is_a_replay(path))


def _is_a_replay(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b"raurau-replay" in file.read(100)


def recorded_games(source: str, player: str | None) -> Iterator[GamesToReview]:
    """The games in a file, a folder or a URL. Each replay is opened only when it is needed."""
    if is_url(source) and (page := _BOT_PAGE.match(urlsplit(source).path)):
        yield from _games_of_a_bot(source, int(page[1]))
    elif Path(source).is_dir():
        for file in filter(_is_a_replay, sorted(Path(source).rglob("*.json"))):
            yield _games_in(str(file), player)
    else:
        yield _games_in(source, player)


def _games_in(place: str, player: str | None) -> GamesToReview:
    source = open_replay(place)
    replay = source.replay
    numbers = [source.game] if source.game else range(1, len(replay.games) + 1)
    everyone = range(len(replay.players))
    authors = [index for index in everyone if not replay.players[index].name.startswith("house:")]
    players = [find_player(replay, player, "")] if player else authors or everyone
    match = re.match(r"(https?://[^/]+)(?:/api/v1)?(/matches/\d+)", place, re.IGNORECASE)
    return GamesToReview(replay, numbers, players, place, match[1] + match[2] if match else "")


def _games_of_a_bot(address: str, bot_id: int) -> Iterator[GamesToReview]:
    """A bot's games, newest first, for the version and the ladder that its page's address names."""
    from raurau_platform.workbench.client import ArenaClient  # a file needs no requests
    from raurau_platform.workbench.fetching import filters_from_url, matches_with_replays
    from raurau_platform.workbench.logins import origin_of

    version = None
    with ArenaClient(origin_of(address)).understood() as arena:
        for match in matches_with_replays(arena, {"ladder": "duel"} | filters_from_url(address)):
            player = [each["bot_id"] for each in match["players"]].index(bot_id)
            version = version or match["players"][player]["version"]
            if match["players"][player]["version"] == version:
                games = _games_in(f"{arena.origin}/matches/{match['id']}", None)
                yield replace(games, players=[player])


def review_games(
    sources: Iterable[GamesToReview], limit: int | None
) -> tuple[dict[str, Review], list[GamesToReview]]:
    """Review the first `limit` games, or as many as fit a minute.

    Return each bot's review, and the replays that were read. The `Place` of a finding's example is
    an index into those replays.
    """
    reviewers, read = defaultdict[str, Reviewer](Reviewer), list[GamesToReview]()
    deadline = math.inf if limit else time.monotonic() + _SECONDS
    with ProgressBar("Reviewing") as progress:
        for games, number in islice(_each_game(sources, read), limit or _MOST_GAMES):
            record = checked_game(games.replay, number)
            for player in games.players:
                name = games.replay.players[player].name
                reviewers[name].add(Place(len(read) - 1, number), record, player)
            progress.advance()
            if time.monotonic() > deadline:
                break
    if not reviewers:
        raise Refused("There are no finished games with a replay there.")
    return {name: reviewer.review() for name, reviewer in reviewers.items()}, read


def _each_game(
    sources: Iterable[GamesToReview], read: list[GamesToReview]
) -> Iterator[tuple[GamesToReview, int]]:
    for games in sources:
        read.append(games)
        yield from ((games, number) for number in games.numbers)
