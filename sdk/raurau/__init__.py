"""Write a bot for Rau Rau.

    from raurau import Bot, Move, View

    class FirstLegal(Bot):
        def choose(self, view: View) -> Move:
            return view.legal_moves[0]

The names here and in `raurau.house`, and `derive` and `make_key` in `raurau.seeds`, are public and
stay in every later release. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from raurau.bot import Bot, Result
from raurau.cards import DECK, RANKS, SUITS, Card
from raurau.errors import IllegalMove, NotationError
from raurau.events import (
    Called,
    Caught,
    Drew,
    Event,
    Ignored,
    LaidOff,
    Melded,
    MeldReturned,
    MissedCall,
    Passed,
    Played,
    Restocked,
    Reversed,
    Skipped,
    Took,
    WentOut,
)
from raurau.game import Game
from raurau.melds import cards_that_fit, melds_in
from raurau.moves import Catch, Draw, End, Ignore, LayOff, Meld, Move, Pass, Play, Take
from raurau.rules import Rules
from raurau.view import View

if TYPE_CHECKING:
    from raurau.local import play
    from raurau.record import GameRecord
    from raurau.replay import Replay
else:
    # A bot in a sandbox seldom needs these, and every sandbox would wait for them at its start.
    _LATER = {"play": "raurau.local", "GameRecord": "raurau.record", "Replay": "raurau.replay"}

    def __getattr__(name):
        if name not in _LATER:
            raise AttributeError(f"module 'raurau' has no attribute {name!r}")
        return getattr(import_module(_LATER[name]), name)

    def __dir__():
        return [*globals(), *_LATER]


__all__ = [
    "DECK",
    "RANKS",
    "SUITS",
    "Bot",
    "Called",
    "Card",
    "Catch",
    "Caught",
    "Draw",
    "Drew",
    "End",
    "Event",
    "Game",
    "GameRecord",
    "Ignore",
    "Ignored",
    "IllegalMove",
    "LaidOff",
    "LayOff",
    "Meld",
    "MeldReturned",
    "Melded",
    "MissedCall",
    "Move",
    "NotationError",
    "Pass",
    "Passed",
    "Play",
    "Played",
    "Replay",
    "Restocked",
    "Result",
    "Reversed",
    "Rules",
    "Skipped",
    "Take",
    "Took",
    "View",
    "WentOut",
    "cards_that_fit",
    "melds_in",
    "play",
]
