"""Positions of a recorded game, and a view as text in the notation of a bot's code."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from raurau import Game, GameRecord, View


def positions(record: GameRecord) -> Iterator[Game]:
    """The game as dealt, and after each move."""
    yield record.start()
    for step in record.steps():
        yield step.game


def position_after(record: GameRecord, moves: int) -> Game:
    return next(islice(positions(record), moves, None))


def describe_view(view: View, names: Sequence[str]) -> str:
    state = [
        f"wish {view.wish}" if view.wish else "",
        f"{view.pending_draw} to draw" if view.pending_draw else "",
        "Mau-Mau move made" if view.maumau_done else "",
        "Rommé move made" if view.romme_done else "",
    ]
    sizes = [f"{name} {size}" for name, size in zip(names, view.hand_sizes, strict=True)]
    lines = {
        "hand": _joined(view.hand, " "),
        "top": _joined([view.top or "none", *filter(None, state)]),
        "melds": _joined(f"{n}: {_joined(meld, ' ')}" for n, meld in enumerate(view.melds)),
        "cards": _joined([*sizes, f"stock {view.stock_size}"]),
        "legal": _joined(view.legal_moves),
    }
    return "\n".join(f"  {label:6} {text or 'none'}" for label, text in lines.items())


def _joined(items: Iterable[object], gap: str = ", ") -> str:
    return gap.join(map(str, items))
