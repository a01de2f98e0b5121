from raurau import Draw
from raurau.house import GreedyBot


class Moody(GreedyBot):
    def on_game_start(self, view):
        self.sulks = view.seat == 0 and view.top.suit in "CD"

    def choose(self, view):
        if self.sulks and Draw() in view.legal_moves:
            return Draw()
        return super().choose(view)
