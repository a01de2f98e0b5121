"""The part of an address that names a move. `js/anchors.js` reads and writes the same.

`#move-22` is the table after move 22, and `#move-22-before` the table at which it was chosen.
`#advice-play_JH_S-move-22-before` also names the move that a review found better there.
"""

import re
from typing import NamedTuple

_ANCHOR = re.compile(r"(?:advice-\w+-)?move-(\d{1,9})(-before)?(?:-seat-(\d))?(?:-turning-points)?")


class Anchor(NamedTuple):
    """A move by its number, from 1. With a `seat`, only what that seat knew is shown."""

    move: int
    before: bool = False
    seat: int | None = None
    advice: str = ""

    def __str__(self) -> str:
        seat = "" if self.seat is None else f"-seat-{self.seat}"
        advice = self.advice and f"advice-{self.advice.replace(' ', '_')}-"
        return f"{advice}move-{self.move}{'-before' if self.before else ''}{seat}"


def choice_anchor(move: int, advice: str = "") -> str:
    """For a link to a decision, such as a mistake or a forfeit: the table as the bot found it."""
    return str(Anchor(move, before=True, advice=advice))


def parse_anchor(fragment: str) -> Anchor | None:
    if not (found := _ANCHOR.fullmatch(fragment)):
        return None
    return Anchor(int(found[1]), bool(found[2]), int(found[3]) if found[3] else None)
