"""A first bot: it gets rid of cards whenever it can. Upload this file as it is."""

from raurau import Bot, LayOff, Meld, Move, Play, View


class FirstBot(Bot):
    def choose(self, view: View) -> Move:
        for kind in (Meld, Play, LayOff):
            for move in view.legal_moves:
                if isinstance(move, kind):
                    return move
        return view.legal_moves[0]
