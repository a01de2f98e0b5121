"""What a seat is sent in one game: over the Python wire, or in a module's protocol."""

from collections.abc import Sequence

from raurau import Game
from raurau.wasi.protocol import MessageWriter
from raurau.wire_views import ViewWriter


class PythonRequests:
    def __init__(self, game: Game, seat: int) -> None:
        self.writer = ViewWriter(game, seat)

    def start(self, time_left: float, seed: int) -> str:
        return f'"do":"start","view":{self.writer.write(time_left)},"seed":{seed}'

    def choose(self, time_left: float) -> str:
        return f'"do":"choose","view":{self.writer.write(time_left)}'

    def end(self, places: Sequence[int]) -> str:
        return f'"do":"end","view":{self.writer.write(0)},"places":{[*places]}'


class ModuleRequests:
    def __init__(self, game: Game, seat: int) -> None:
        self._game, self.writer = game, MessageWriter(seat)

    def start(self, time_left: float, seed: int) -> str:
        return self.writer.start(self._game, seed)

    def choose(self, time_left: float) -> str:
        return self.writer.choose(self._game, time_left)

    def end(self, places: Sequence[int]) -> str:
        return self.writer.end(self._game, places)
