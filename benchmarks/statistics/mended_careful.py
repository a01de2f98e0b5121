"""house:careful with its top finding mended: "does not take when it should"."""

from raurau import Draw, Move, Take, View
from raurau.house import CarefulBot


class MendedCareful(CarefulBot):
    """As the advice says, it takes rather than draws when another seat is about to go out."""

    def choose(self, view: View) -> Move:
        move = super().choose(view)
        others = [size for seat, size in enumerate(view.hand_sizes) if size and seat != view.seat]
        if isinstance(move, Draw) and Take() in view.legal_moves and min(others) <= 2:
            return Take()
        return move
