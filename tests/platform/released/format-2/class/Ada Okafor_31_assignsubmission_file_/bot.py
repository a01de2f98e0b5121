from raurau import Param
from raurau.house import GreedyBot


class Shark(GreedyBot):
    jack = Param(0.5, -1, 3)

    def on_game_start(self, view):
        print("hello from ada, with jack", self.jack)

    def choose(self, view):
        return super().choose(view) if self.jack > 0 else view.legal_moves[-1]
