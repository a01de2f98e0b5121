"""A visitor's game, rebuilt from its moves for each request. It knows no database."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from raurau import Catch, End, Event, Game, Ignore, IllegalMove, Move, View
from raurau.engine.narration import show_cards
from raurau.engine.refusals import why_illegal
from raurau.runtime.driver import Driver
from raurau.seeds import derive
from raurau_platform.practice.opponents import LEVELS

StoredMove = tuple[str, bool]
"""A move's text, and whether a call went with it."""


@dataclass(frozen=True)
class Moment:
    """One move as the visitor saw it."""

    events: tuple[Event, ...]
    view: View


def _require_legal(game: Game, move: Move) -> None:
    """Refuse a move with the engine's reason, with cards written as the visitor sees them."""
    if move not in game.legal_moves():
        raise IllegalMove(why_illegal(game._state, move, show_cards))


class PracticeTable:
    """The game from `position` on, with the visitor on `seat`. The `seed` must stay secret."""

    def __init__(
        self,
        position: dict[str, Any],
        seed: bytes,
        seat: int,
        level: str,
        moves: Sequence[StoredMove] = (),
    ) -> None:
        self.game = Game.from_position(position, seed)
        self.seat, self.level, self.moves = seat, LEVELS[level], list(moves)
        self._seed, self._start = seed, self.game.clone()
        self._last_own: int | None = None
        for index, (move, call) in enumerate(moves):
            if self.game.to_move == seat:
                self._last_own = index
            self.game.apply(move, call)
        self.moments = [Moment((), self.view)]
        """How the table stood when this object was made, and what has happened since."""

    @property
    def view(self) -> View:
        return self.game.view(self.seat)

    @property
    def can_catch(self) -> bool:
        """Whether a bot has missed its call, and the visitor may catch it."""
        return self.game.to_move == self.seat and self.view.asking is not None

    def without_catch(self) -> Game:
        """A copy of the game in which nobody catches a missed call.

        The visitor is shown this, or the page would give away that there is a call to catch.
        """
        game = self.game.clone()
        while game.view(self.seat).asking is not None:
            game.apply(Ignore())
        return game

    def play(self, move: Move, call: bool) -> None:
        """Make the visitor's move and the bots' answers, or raise `IllegalMove`."""
        if self.can_catch and not isinstance(move, Catch | Ignore):
            self._play_instead_of_catching(move, call)
        else:
            _require_legal(self.game, move)
            self._apply(move, call)
        self.let_bots_play()

    def rewind_if_last(self, move: str, call: bool) -> bool:
        """Handle a repeated request: if this was the visitor's last move, rebuild its `moments`."""
        last, moves = self._last_own, self.moves
        if last is None or tuple(moves[last]) != (move, call):
            return False
        self.game, self.moves = self._start.clone(), moves[:last]
        for earlier in self.moves:
            self.game.apply(*earlier)
        self.moments = [Moment((), self.view)]
        for text, called in moves[last:]:
            self._apply(Move.parse(text), called)
        return True

    def let_bots_play(self) -> None:
        while self.game.to_move not in (None, self.seat):
            self._let_a_bot_move()

    def _play_instead_of_catching(self, move: Move, call: bool) -> None:
        """Let the missed call go, and make the move if it is still legal after the bots answer."""
        game = self.without_catch()
        if game.to_move != self.seat:
            raise IllegalMove("it is not your turn")
        _require_legal(game, move)
        self._apply(Ignore(), call=True)
        while self.view.asking is not None:
            self._let_a_bot_move()
        # A bot's catch can change whose turn it is, or empty the stock.
        if move in self.view.legal_moves:
            self._apply(move, call)

    def _let_a_bot_move(self) -> None:
        seat = self.game.to_move or 0
        driver = Driver(self.level.bot())
        seed = int.from_bytes(derive(self._seed, "bot", len(self.moves)))
        driver.start(self._start.view(seat), seed)
        move, call, _ = driver.decide(self.game.view(seat))
        self._apply(move, call)

    def _apply(self, move: Move, call: bool) -> None:
        by_a_bot = self.game.to_move != self.seat
        self.game.apply(move, call)
        self.moves.append((str(move), call))
        view = self.view
        events = view.history[len(self.moments[-1].view.history) :]
        # Merge it into the moment before. A pause would give away a meld or a missed call.
        if by_a_bot and isinstance(move, End | Ignore):
            events = self.moments.pop().events + events
        self.moments.append(Moment(events, view))
