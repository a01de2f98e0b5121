"""Downloads an arena's replays into a folder. Files that are there already are skipped."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from raurau import Replay
from raurau.files import write_whole
from raurau_platform.core.errors import Gone
from raurau_platform.workbench.client import ArenaClient
from raurau_platform.workbench.terminal import ProgressBar


def filters_from_url(url: str) -> dict[str, object]:
    """The match filters in the address of a bot's page or of a list of matches."""
    parts = urlsplit(url)
    query: dict[str, object] = dict(parse_qsl(parts.query))
    if page := re.search(r"/bots/(\d+)", parts.path):
        query["bot"] = page[1]
    if re.fullmatch(r"[0-9]+", str(query.get("bot"))):  # an id, though a bot may have it as a name
        query["bot_id"] = query.pop("bot")
    names = "bot", "bot_id", "version", "opponent", "ladder", "losses"
    return {name: query[name] for name in names if name in query}


def fetch_replays(
    arena: ArenaClient, filters: Mapping[str, object], folder: Path, limit: int | None
) -> Counter[str]:
    """Download the newest `limit` matches. Count them as `fetched`, `present` or `pruned`."""
    counts = Counter(fetched=0, present=0, pruned=0)
    # With the arena in their names, files from two arenas can share a folder.
    prefix = re.sub(r"[^\w.]+", "-", arena.origin.partition("://")[2]).strip("-")
    with ProgressBar("Replays") as progress:
        for match in islice(matches_with_replays(arena, filters), limit):
            match_id = int(match["id"])
            counts[_fetch(arena, match_id, folder / f"{prefix}-match-{match_id}.json")] += 1
            progress.advance()
    return counts


def matches_with_replays(arena: ArenaClient, filters: Mapping[str, object]) -> Iterator[Any]:
    """The arena's matches that pass the filters and have a replay, newest first."""
    if "bot_id" in filters:  # for an unknown id, the list would be empty and give no reason
        arena.get(f"/bots/{filters['bot_id']}")
    cursor = None
    while True:
        page = arena.get("/matches", has_replay="true", cursor=cursor, **filters)
        cursor = page["next_cursor"]
        yield from page["matches"]
        if cursor is None:
            return


def _fetch(arena: ArenaClient, match_id: int, file: Path) -> str:
    if file.exists():
        return "present"
    try:
        data = arena.download(f"/matches/{match_id}/replay")
    except Gone:
        return "pruned"
    Replay.loads(data)  # check it, since a saved file is never downloaded again
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, data)
    return "fetched"
