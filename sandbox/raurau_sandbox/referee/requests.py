"""What a seat is sent in one game: over the Python wire, or in a module's protocol."""

from collections.abc import Sequence

from raurau import Game
from raurau.runtime.wasi.protocol import MessageWriter
from raurau.runtime.wire import ModuleSettings
from raurau.runtime.wire_views import ViewWriter
from raurau_sandbox.uploads.bundle import MB, Bundle
from raurau_sandbox.uploads.wasm_file import code_size

# Python and wasmtime take this much of a sandbox's memory, and compiling leaves more in use.
_RUNTIME_BYTES = 112 * MB
_KEPT_PER_CODE_BYTE = 64
# Languages that bring a runtime, such as Go, would not start in time if they were optimised.
_MAX_OPTIMISED_BYTES = 600_000


def module_settings(bundle: Bundle, memory_mb: int) -> ModuleSettings:
    """How much memory a module may use, and whether to optimise it when compiling."""
    code, whole = code_size(bundle.files[bundle.entry.file]), memory_mb * MB
    memory = max(whole - _RUNTIME_BYTES - _KEPT_PER_CODE_BYTE * code, whole // 8)
    return ModuleSettings(memory // MB * MB, optimise=code <= _MAX_OPTIMISED_BYTES)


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
