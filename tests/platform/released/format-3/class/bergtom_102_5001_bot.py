from raurau.house import GreedyBot


class Mine(GreedyBot):
    games = 0

    def on_game_start(self, view):
        self.games += 1
        assert self.games < 4
