"""The site's viewer as plain files, which open in a browser without a server."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from raurau import GameRecord, Replay
from raurau.files import write_whole
from raurau_platform.review.chart import game_review
from raurau_platform.viewer.anchors import Anchor
from raurau_platform.viewer.best_games import notable_games, reason_as_html, varied
from raurau_platform.viewer.frames import distinct_names, game_frames

WEB = Path(__file__).parent.parent / "web"
_STYLES = ("site", "components", "cards", "table", "viewer", "review", "small-screens")
_MODULES = (
    *("dom", "cards", "flights", "table", "timeline", "chart", "moves"),
    *(
        "anchors",
        "tab-memory",
        "turning-points",
        "verdict",
        "viewer",
        "waiting",
        "review",
        "offline",
    ),
)
_BEST_GAMES = 3
_REVIEWED_MOVES = 20_000  # a few seconds' work
_NOT_REVIEWED = "This game was not reviewed. To have it done: raurau replay FILE --game {} --web"

# Browsers refuse to load a module from file://, but take one from a data: URL in an import map.
_LOADER = """document.head.append(
  Object.assign(document.createElement("script"), { type: "importmap", textContent: %s }),
);
import("raurau/offline.js");
"""


def export_site(
    replay: Replay,
    folder: Path,
    name: str = "index",
    games: Iterable[int] | None = None,
    reviewed: Iterable[int] = (),
) -> Path:
    """Write a page with the games of these numbers, or all, and return its path.

    Pages in one folder share its `assets`. `#game-3-move-12` after the address opens that move.
    The games numbered in `reviewed` get their review, in that order, up to a limit.
    """
    numbers = sorted(range(1, len(replay.games) + 1) if games is None else games)
    records = {number: replay.games[number - 1] for number in numbers}
    shown = {number: _game(replay, records, number) for number in numbers}
    moves_left = _REVIEWED_MOVES
    for number in dict.fromkeys(reviewed):
        if number in shown and moves_left > 0:
            shown[number]["review"] = game_review(records[number])
            moves_left -= len(shown[number]["frames"])
    data = json.dumps(list(shown.values()), separators=(",", ":"))
    html = (
        templates()
        .get_template("games/offline.html")
        .render(
            replay=replay,
            shown=numbers,
            best=_best_games(replay, records),
            styles=_STYLES,
            data=b64encode(gzip.compress(data.encode(), compresslevel=6, mtime=0)).decode(),
        )
    )
    _write_assets(folder / "assets")
    page = folder / f"{name}.html"
    write_whole(page, html.encode(errors="replace"))
    return page


def shortcut_to(page: Path, game: int, move: Anchor | None = None) -> str:
    """Write a small page that redirects to a game and move of `page`, and return its address.

    A plain link would not do: Windows and macOS drop the #fragment of a file that they open.
    """
    spot = f"game-{game}-{move}" if move else f"game-{game}"
    html = templates().get_template("games/shortcut.html").render(target=f"{page.name}#{spot}")
    stem = f"{page.stem}-game-{game}" + (f"-move-{move.move}" if move else "")
    # A review can give two pieces of advice on one move, and each needs its own file.
    files = chain([page.with_stem(stem)], (page.with_stem(f"{stem}-advice-{n}") for n in count(2)))
    shortcut = next(f for f in files if not f.exists() or f.read_bytes() == html.encode())
    write_whole(shortcut, html.encode())
    return shortcut.as_uri()


def _game(replay: Replay, records: Mapping[int, GameRecord], number: int) -> dict[str, Any]:
    """One game for the page. `records` has the page's games by number."""
    try:
        frames = game_frames(replay, records[number])
    except ValueError as error:
        raise ValueError(f"game {number}: {error}") from None
    return frames | {
        "number": number,
        "rotations": [n for n, other in records.items() if other.deal == records[number].deal],
        "review": {"message": _NOT_REVIEWED.format(number)},
    }


def _best_games(replay: Replay, records: Mapping[int, GameRecord]) -> list[dict[str, Any]]:
    """The best of the page's games, as templates/parts/best_games.html takes them."""
    if len(records) <= _BEST_GAMES:
        return []
    names = distinct_names([player.name for player in replay.players])
    # The rest of a large file is never read, so only a whole match can tell who its underdog is.
    is_whole = len(records) == len(replay.games)
    places = [record.player_places() for record in records.values()] if is_whole else []
    return [
        game._asdict()
        | {"reason": reason_as_html(game, names), "url": f"#game-{game.number}-turning-points"}
        for _, game in varied([(0, each) for each in notable_games(records, places)], _BEST_GAMES)
    ]


@cache
def templates() -> Environment:
    return Environment(loader=FileSystemLoader(WEB / "templates"), autoescape=True)


def _write_assets(folder: Path) -> None:
    static = WEB / "static"
    images = [f"img/{image.name}" for image in (static / "img").iterdir()]
    for file in ("js/theme.js", *images, *(f"css/{style}.css" for style in _STYLES)):
        _write_asset(folder / file, (static / file).read_bytes())
    imports = {f"raurau/{name}.js": _data_url(static / f"js/{name}.js") for name in _MODULES}
    loader = _LOADER % json.dumps(json.dumps({"imports": imports}))
    _write_asset(folder / "js/modules.js", loader.encode())


def _write_asset(file: Path, data: bytes) -> None:
    """Write a file unless it is up to date, since hundreds of pages may share it."""
    if not (file.is_file() and file.read_bytes() == data):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, data)


def _data_url(module: Path) -> str:
    source = module.read_bytes().replace(b'from "./', b'from "raurau/')
    return f"data:text/javascript;base64,{b64encode(source).decode()}"
