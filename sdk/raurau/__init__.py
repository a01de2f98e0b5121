"""Write a bot for Rau Rau.

    from raurau import Bot, Move, View

    class FirstLegal(Bot):
        def choose(self, view: View) -> Move:
            return view.legal_moves[0]

The names here and in `raurau.house`, `raurau.sim` and `raurau.rl`, and `derive` and `make_key` in
`raurau.seeds`, are public and stay in every later release. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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
    from raurau.params import Param
    from raurau.record import GameRecord
    from raurau.replay import Replay
    from raurau.rules import Rules
    from raurau.runtime.local import play
    from raurau.view import View
else:
    # A name's module is imported when the name is first used. Every sandbox would otherwise wait
    # at its start for what its bot does not need, and a WebAssembly bot needs none of these.
    _NAMES = {
        "bot": "Bot Result",
        "cards": "DECK RANKS SUITS Card",
        "errors": "IllegalMove NotationError",
        "events": "Called Caught Drew Event Ignored LaidOff Melded MeldReturned MissedCall Passed "
        "Played Restocked Reversed Skipped Took WentOut",
        "game": "Game",
        "runtime.local": "play",
        "melds": "cards_that_fit melds_in",
        "moves": "Catch Draw End Ignore LayOff Meld Move Pass Play Take",
        "params": "Param",
        "record": "GameRecord",
        "replay": "Replay",
        "rules": "Rules",
        "view": "View",
    }
    _MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}

    def __getattr__(name):
        if name in _NAMES or name == "seeds":
            return import_module(f"raurau.{name}")
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'raurau' has no attribute {name!r}")
        globals()[name] = found = getattr(import_module(f"raurau.{_MODULE_OF[name]}"), name)
        return found

    def __dir__():
        return sorted({*globals(), *_MODULE_OF})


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
    "Param",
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
