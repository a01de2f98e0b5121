"""What a seat is sent in one game: over the Python wire, or in a module's protocol."""

from collections.abc import Sequence

from raurau import Game, Move
from raurau.wasi.protocol import MessageWriter
from raurau.wire_views import ViewWriter


class PythonRequests:
    def __init__(self, game: Game, seat: int) -> None:
        self._views = ViewWriter(game, seat)

    def start(self, time_left: float, seed: int) -> str:
        return f'"do":"start","view":{self._views.write(time_left)},"seed":{seed}'

    def choose(self, time_left: float) -> str:
        return f'"do":"choose","view":{self._views.write(time_left)}'

    def end(self, places: Sequence[int]) -> str:
        return f'"do":"end","view":{self._views.write(0)},"places":{[*places]}'

    def move_of(self, text: str) -> Move:
        """The engine's own object where there is one, since that is the quickest to apply."""
        texts = self._views.move_texts
        return self._views.moves[texts.index(text)] if text in texts else Move.parse(text)


class ModuleRequests:
    def __init__(self, game: Game, seat: int) -> None:
        self._game, self._seat, self._messages = game, seat, MessageWriter()

    def start(self, time_left: float, seed: int) -> str:
        return self._messages.start(self._game.view(self._seat, time_left), seed)

    def choose(self, time_left: float) -> str:
        return self._messages.choose(self._game.view(self._seat, time_left))

    def end(self, places: Sequence[int]) -> str:
        return self._messages.end(self._game.view(self._seat).history, places)

    def move_of(self, text: str) -> Move:
        return Move.parse(text)
