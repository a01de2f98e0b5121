"""Runs a bot's methods in the right order, alike in a sandbox, in-process and in a debugger."""

from collections.abc import Sequence
from typing import NamedTuple

from raurau.bot import Bot, Result
from raurau.errors import IllegalMove, quote
from raurau.events import Event
from raurau.moves import CATCH, IGNORE, Move
from raurau.view import View


class Decision(NamedTuple):
    move: Move
    call: bool
    note: str


class Driver:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self._kit = bot._raurau_kit
        self._events_sent = 0

    def start(self, view: View, seed: int) -> None:
        """Begin a game, with the view before any move and a seed from `seeds.bot_seed`."""
        self._kit.rng.seed(seed)
        self._kit.notes.clear()
        self._events_sent = 0
        self.bot.on_game_start(view)

    def decide(self, view: View) -> Decision:
        """Ask the bot for its move. Whether the move is legal is for the game to check."""
        self._send_new_events(view.history)
        if view.asking is None:
            move = _as_move(self.bot.choose(view))
            call = bool(self.bot.should_call(view, move))
        else:
            move, call = CATCH if self.bot.should_catch(view) else IGNORE, True
        note = "\n".join(self._kit.notes)
        self._kit.notes.clear()
        return Decision(move, call, note)

    def finish(self, seat: int, history: Sequence[Event], places: Sequence[int]) -> None:
        self._send_new_events(history)
        self.bot.on_game_end(Result(seat, tuple(places)))

    def close(self) -> None:
        """A bot in this process holds nothing that must be let go."""

    def _send_new_events(self, history: Sequence[Event]) -> None:
        news = history[self._events_sent :]
        self._events_sent = len(history)
        for event in news:
            self.bot.on_event(event)


def _as_move(answer: object) -> Move:
    if isinstance(answer, Move):
        return answer
    if isinstance(answer, str):
        return Move.parse(answer)
    raise IllegalMove(f"choose returned {quote(answer)}: return one of view.legal_moves")
