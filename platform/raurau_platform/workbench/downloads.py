"""Fetches a replay from any address that a browser shows for a match or a game."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from raurau import Replay
from raurau_platform.core.errors import Refused
from raurau_platform.viewer.anchors import Anchor, parse_anchor
from raurau_platform.workbench.client import ArenaClient, fetch
from raurau_platform.workbench.logins import origin_of, token_for
from raurau_platform.workbench.matches import add_notes

_MATCH_PATH = re.compile(r"(?:/api/v1)?/matches/(\d{1,18})(?:/games/(\d{1,9}))?(?:/|$)")


def download(url: str) -> tuple[Replay, int | None, Anchor | None]:
    """Download a replay. Return it with the game and the move that the address names, if any."""
    parts = urlsplit(url)
    if not (page := _MATCH_PATH.match(parts.path)):
        return _download_file(url), None, None
    origin, match_id = origin_of(url), int(page[1])
    replay = Replay.loads(ArenaClient(origin).download(f"/matches/{match_id}/replay"))
    with suppress(Refused):  # only an owner gets the notes
        if token := token_for(origin):
            replay = _with_notes(replay, ArenaClient(origin, token), match_id)
    return replay, int(page[2]) if page[2] else None, parse_anchor(parts.fragment)


def _download_file(url: str) -> Replay:
    answer = fetch("GET", url)
    if not answer.ok:
        raise Refused(f"{url} answered {answer.status_code} {answer.reason}.")
    if "html" in answer.headers.get("Content-Type", ""):
        raise Refused(f"{url} is neither a replay file nor the page of a match or a game.")
    return Replay.loads(answer.content)


def _with_notes(replay: Replay, arena: ArenaClient, match_id: int) -> Replay:
    with arena.understood():
        rows = [row for rows in arena.remarks(match_id).values() for row in rows if row[1].note]
        games = (
            add_notes(record, (remark for game, remark in rows if game == number))
            for number, record in enumerate(replay.games, start=1)
        )
        return replace(replay, games=tuple(games))
