"""Links that open a move of a reviewed game in the viewer, at the table where it was chosen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from raurau_platform.review.findings import Place
from raurau_platform.viewer.anchors import Anchor, choice_anchor
from raurau_platform.workbench.browsing import new_pages_folder
from raurau_platform.workbench.reviewing import GamesToReview

PlacedMove = tuple[Place, int, str]
"""A game, the number of a move in it, from 1, and the move that is advised there."""


def move_links(
    moves: Iterable[PlacedMove], replays: Sequence[GamesToReview]
) -> dict[PlacedMove, str]:
    """An address for each move. A place's `replay` is an index into `replays`.

    Games that are in no arena are exported to a new folder.
    """
    links, local = {}, defaultdict[int, list[PlacedMove]](list)
    for placed in sorted(set(moves)):
        place, move, advice = placed
        if match_page := replays[place.replay].match_page:
            links[placed] = f"{match_page}/games/{place.game}#{choice_anchor(move, advice)}"
        else:
            local[place.replay].append(placed)
    folder = new_pages_folder() if local else Path()
    for index, own in local.items():
        name = "review" if len(replays) == 1 else f"replay-{index + 1}"
        links |= _exported_links(replays[index], own, folder, name)
    return links


def _exported_links(
    source: GamesToReview, moves: Sequence[PlacedMove], folder: Path, name: str
) -> dict[PlacedMove, str]:
    from raurau_platform.viewer.export import export_site, shortcut_to  # Jinja is slow to import

    games = sorted({place.game for place, _, _ in moves})
    page = export_site(source.replay, folder, name, games, reviewed=games)
    return {
        (place, move, advice): shortcut_to(page, place.game, Anchor(move, True, advice=advice))
        for place, move, advice in moves
    }
