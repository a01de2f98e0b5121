
from raurau import Bot

class Crashes(Bot):
    def choose(self, view):
        print("my secret plan")
        return 1 / 0
