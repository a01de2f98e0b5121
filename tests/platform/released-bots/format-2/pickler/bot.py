"""Imports from the SDK's modules, and unpickles one of each of its types."""

import pickle
from pathlib import Path

from raurau.bot import Bot
from raurau.cards import Card
from raurau.errors import IllegalMove
from raurau.events import Played
from raurau.game import Game
from raurau.house.greedy import GreedyBot
from raurau.melds import melds_in
from raurau.moves import Play
from raurau.params import Param
from raurau.record import GameRecord
from raurau.replay import Replay
from raurau.rules import Rules
from raurau.seeds import derive
from raurau.view import View

KEPT = pickle.loads(Path(__file__).with_name("kept.pickle").read_bytes())
assert KEPT["card"] is Card.parse("7H") and KEPT["move"] == Play(KEPT["card"])
assert KEPT["view"].hand == KEPT["game"].view(0).hand and KEPT["rules"] == Rules()
assert len(list(KEPT["replay"].games[0].steps())) == len(KEPT["replay"].games[0].moves)
while not KEPT["game"].is_over:
    KEPT["game"].apply(KEPT["game"].legal_moves()[0])


class Pickler(Bot):
    def choose(self, view):
        return view.legal_moves[0]
