"""A module in this process, behind the methods of `Driver`. Only for one's own bots."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from queue import SimpleQueue

from raurau.events import Event
from raurau.game import Game
from raurau.moves import Move
from raurau.runtime.driver import Decision
from raurau.runtime.wasi.player import ModulePlayer
from raurau.runtime.wasi.protocol import MessageWriter
from raurau.runtime.wire import Message, ModuleSettings
from raurau.view import View

_THREAD_STACK = 8 << 20


class ModuleFailed(Exception):
    """A module crashed or broke the protocol. The message has its calls, and then the cause."""


class ModuleDriver:
    """Drives a module on a thread of its own, since it runs its own loop. `close` ends it.

    Its messages are written from the game that `current_game` gives, and not from the views.
    """

    def __init__(
        self, file: Path, settings: ModuleSettings, seed: int, current_game: Callable[[], Game]
    ) -> None:
        self._current_game = current_game
        self._messages = SimpleQueue[bytes | None]()
        self._replies = SimpleQueue[Message]()
        player = ModulePlayer(file, settings, seed, self._exchange)
        usual = threading.stack_size(_THREAD_STACK)
        threading.Thread(target=self._run, args=(player,), daemon=True).start()
        threading.stack_size(usual)
        self._reply()

    def start(self, view: View, seed: int) -> None:
        self._writer = MessageWriter(view.seat)
        self._ask(self._writer.start(self._current_game(), seed))

    def decide(self, view: View) -> Decision:
        reply = self._ask(self._writer.choose(self._current_game(), view.time_left))
        return Decision(Move.parse(reply["move"]), reply.get("call", True), reply.get("note", ""))

    def finish(self, seat: int, history: Sequence[Event], places: Sequence[int]) -> None:
        self._ask(self._writer.end(self._current_game(), places))

    def close(self) -> None:
        self._messages.put(None)

    def _ask(self, message: str) -> Message:
        self._messages.put(f"{{{message}}}\n".encode())
        return self._reply()

    def _reply(self) -> Message:
        reply = self._replies.get()
        if "fault" in reply:
            raise ModuleFailed(reply.get("traceback", "") + reply["error"])
        return reply

    def _run(self, player: ModulePlayer) -> None:
        try:
            self._replies.put(player.play())
        except BaseException as error:  # such as a closed terminal: the caller must not wait on
            self._replies.put({"fault": "crash", "error": repr(error)})

    def _exchange(self, reply: Message) -> bytes:
        self._replies.put(reply)
        if (message := self._messages.get()) is None:
            raise EOFError
        return message
