"""Plays a module: the referee's messages are its input, and its output becomes the replies.

Its reply to a message is what it has written by the time it reads again. So one that forgets to
flush is told so at once, and does not wait for its clock to run out.
"""

import json
import re
import sys
from pathlib import Path
from typing import NoReturn

from raurau.params import ParamError, report_params
from raurau.runtime.wasi.host import Program
from raurau.runtime.wasi.params import ModuleParams
from raurau.runtime.wasm import wasmtime
from raurau.runtime.wire import LONGEST_NOTE, Exchange, Message, ModuleSettings

_LONGEST_LINE = 64 * 1024
_MOST_FRAMES = 40
_START, _CHOOSE, _PARAMS = b'{"do":"start"', b'{"do":"choose"', b'{"do":"params"'
_USUAL_REPLY = re.compile(rb'\{"move":"([\w ]{1,99})"\}')  # quicker than JSON
_FRAME = re.compile(r"(?m)^ *\d+: +0x[0-9a-f]+ - [^!\n]*!(.+)$")
# Functions of a language's runtime, which lie between a failed assertion and the trap.
_RUNTIME = re.compile(r"_|abort|raise|rust_|<?(std|core|alloc|panic_abort)::|.*\.abort$")
_NO_MOVE = (
    'It read its input again without a move. Write a line such as {"move":"draw"} '
    "to standard output, and flush it."
)

# A stack in the module's own memory overflows silently, and the next access to it then traps.
_STACK_ADVICE = {
    "call stack exhausted": ". Its stack is full: look for recursion that does not end.",
    "out of bounds memory access": ". Its stack may be full: make large local arrays static, or "
    "allocate them. Otherwise look for a bad pointer or index.",
}
_parse = json.JSONDecoder(strict=False).decode


def serve_bot(exchange: Exchange, root: Path, bundle: Message) -> NoReturn:
    def without_id(reply: Message) -> bytes:
        return exchange(reply).rpartition(b',"id":')[0] + b"}\n"

    load = json.loads(exchange({}))
    failure = ModulePlayer(
        root / load["entry"][0], ModuleSettings(*load["module"]), load["seed"], without_id
    ).play()
    while True:
        exchange(failure)


class _NoMove(Exception):
    pass


class ModulePlayer:
    def __init__(self, file: Path, settings: ModuleSettings, seed: int, exchange: Exchange) -> None:
        self._exchange, self._params = exchange, ModuleParams(file)
        self._program = Program(file, settings, self._next_message, self._on_output)
        self._program.seed(seed)
        self._line = b""
        self._reply: Message = {}
        self._owes_a_move = False

    def play(self) -> Message:
        """Run the module until it fails, and return the reply that says how."""
        try:
            self._program.run()
            return self._failure("Its main function returned. It must go on reading messages.")
        except ParamError as error:
            return self._failure(str(error))
        except _NoMove:
            return self._failure(_NO_MOVE, "illegal")
        except wasmtime.ExitTrap as ending:
            return self._failure(f"It exited with code {ending.code}.")
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            return self._trapped(str(error))

    def _next_message(self) -> bytes:
        if self._line:
            self._on_output(1, b"\n")
        if answer := self._params.next_answer():
            return answer
        if self._owes_a_move and "move" not in self._reply:
            raise _NoMove
        reply, self._reply = self._reply, {}
        message = self._exchange(reply)
        while message.startswith(_PARAMS):
            message = self._exchange(report_params(self._params.declared))
        self._owes_a_move = message.startswith(_CHOOSE)
        if message.startswith(_START):
            self._program.seed(json.loads(message)["seed"])
        return message

    def _on_output(self, descriptor: int, data: bytes) -> None:
        if descriptor == 2:
            sys.stderr.write(data.decode(errors="replace"))
            return
        *lines, self._line = (self._line + data).split(b"\n")
        if len(self._line) > _LONGEST_LINE:
            lines, self._line = [*lines, self._line], b""
        for line in filter(None, lines):
            if usual := _USUAL_REPLY.fullmatch(line):
                self._reply["move"] = usual[1].decode()
            elif not self._read_reply(text := line.decode(errors="replace")):
                sys.stdout.write(text + "\n")

    def _read_reply(self, line: str) -> bool:
        """Take a move, a note or a parameter from a line of JSON. False for any other: a print."""
        try:
            reply = _parse(line) if line.lstrip().startswith("{") else {}
        except (ValueError, RecursionError):
            return False
        if reply.keys() >= {"param", "default", "low", "high"}:
            self._params.declare(reply)
            return True
        if "move" in reply:
            self._reply["move"] = str(reply["move"])[:LONGEST_NOTE]
            if reply.get("call") is False:
                self._reply["call"] = False
        if reply.get("note"):
            notes = filter(None, [self._reply.get("note"), str(reply["note"])])
            self._reply["note"] = "\n".join(notes)[:LONGEST_NOTE]
        return "move" in reply or "note" in reply

    def _trapped(self, message: str) -> Message:
        """Make the fault for a trap. wasmtime's message has the calls, and then the cause."""
        frames = _FRAME.findall(message)
        causes = message.partition("Caused by:")[2] or message
        cause = " ".join(re.sub(r"(?m)^ *\d+: ", "", causes).split())[:300]
        if not frames:
            too_large = re.search("memory minimum size|mmap failed|allocate memory", cause)
            if too_large:
                cause += f". It may have {self._program.memory_limit >> 20} MB."
            return self._failure(f"It cannot be run: {cause}", "memory" if too_large else "crash")
        own = next((name for name in frames if not _RUNTIME.match(name)), frames[0])
        calls = "".join(f"  in {name[:150]}\n" for name in frames[:_MOST_FRAMES])
        advice = next((text for trap, text in _STACK_ADVICE.items() if trap in cause), "")
        failure = self._failure(f"It trapped in {own[:150]}: {cause}{advice}")
        return failure | {"traceback": f"Calls, innermost first:\n{calls}"}

    def _failure(self, error: str, cause: str = "crash") -> Message:
        if self._line:
            sys.stdout.write(self._line.decode(errors="replace") + "\n")
        # A refused allocation cannot be seen from here, only how much had been granted.
        if (
            cause == "crash"
            and (used := self._program.memory_size) > self._program.memory_limit // 2
        ):
            sizes = f"It had {used >> 20} MB of the {self._program.memory_limit >> 20} MB allowed."
            cause, error = "memory", f"{sizes} {error}"
        return {"fault": cause, "error": error}
