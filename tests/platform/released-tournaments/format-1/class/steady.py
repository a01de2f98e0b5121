from raurau.house import GreedyBot


class Steady(GreedyBot):
    pass
