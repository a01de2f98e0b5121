"""The referee's connection to a bot. It trusts nothing that it reads, and never blocks."""

import re
import socket
import time
from selectors import EVENT_READ, EVENT_WRITE, BaseSelector

from raurau.runtime import wire
from raurau.runtime.wire import Message
from raurau_sandbox.isolation.base import Process
from raurau_sandbox.isolation.errors import Fault

TICK = 0.05
_MAX_LOG_BYTES = 64 * 1024


def listen(selector: BaseSelector) -> float:
    """Wait up to one tick for any bot's input or output, handle it, and return the time taken.

    The time is capped, so that no bot is blamed if this worker itself was frozen.
    """
    began = time.monotonic()
    for key, ready in selector.select(TICK):
        if ready & EVENT_WRITE:
            key.data.flush()
        if ready & EVENT_READ:
            key.data.receive(key.fileobj)
    return min(time.monotonic() - began, 2 * TICK)


def _protocol_fault(error: str) -> Fault:
    return Fault("protocol", "broke the protocol", error)


class Connection:
    """The wire and the log of one started process."""

    def __init__(self, process: Process, selector: BaseSelector) -> None:
        self._process, self._selector = process, selector
        self._unsent: bytes | memoryview = b""
        self._received = b""
        self._log = b""
        self._log_marked = self._closed = self._is_blocked = False
        self._request_id = -1
        self._reply: Message | None = None
        self._watched: dict[socket.socket, int] = {}
        for end in (process.input, *process.outputs):
            end.setblocking(False)
        for output in process.outputs:
            self._watch(output, EVENT_READ, True)

    def _watch(self, end: socket.socket, event: int, wanted: bool) -> None:
        before = self._watched.pop(end, 0)
        if before:
            self._selector.unregister(end)
        if events := before | event if wanted else before & ~event:
            self._watched[end] = events
            self._selector.register(end, events, self)

    def close(self) -> None:
        while self._watched:
            self._selector.unregister(self._watched.popitem()[0])

    def send(self, request: str, attachment: bytes = b"") -> None:
        """Send a request, given as the members of a JSON object: see `wire.members`."""
        if self._received or self._unsent:
            raise _protocol_fault("It wrote to the wire when it was not asked.")
        self._request_id += 1
        self._log_marked = False
        self._unsent = f'{{{request},"id":{self._request_id}}}\n'.encode() + attachment
        self.flush()

    def flush(self) -> None:
        try:
            sent = self._process.input.send(self._unsent)
        except BlockingIOError:
            sent = 0
        except OSError:  # the process has ended, which reading its output will show
            sent = len(self._unsent)
        self._unsent = memoryview(self._unsent)[sent:] if sent < len(self._unsent) else b""
        if self._is_blocked != bool(self._unsent):
            self._is_blocked = not self._is_blocked
            self._watch(self._process.input, EVENT_WRITE, self._is_blocked)

    def receive(self, output: socket.socket) -> None:
        try:
            received = self._process.receive(output)
        except BlockingIOError:
            return
        except OSError:
            received = None
        if received is None:
            self._watch(output, EVENT_READ, False)
            self._closed |= output is self._process.outputs[0]
            return
        data, log = received
        if len(self._received) <= wire.LONGEST_REPLY:
            self._received += data
        if log:
            self._log_marked |= wire.LOG_MARK in log
            self._log += log[: _MAX_LOG_BYTES - len(self._log)]

    def reply(self) -> Message | None:
        """The reply to the last request, or `None` until it and its log have both arrived."""
        if self._reply is None and self._received:
            self._reply = self._parse()
        reply = self._reply
        if reply is not None and (self._log_marked or "logged" not in reply):
            self._reply = None
            return reply
        if self._closed:
            raise self._process.fault_after_exit()
        return None

    def _parse(self) -> Message | None:
        text, newline, rest = self._received.partition(b"\n")
        if len(text) > wire.LONGEST_REPLY:
            raise _protocol_fault("It flooded the wire.")
        if not newline:
            return None
        self._received = rest
        try:
            reply = wire.decode(text)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict) or reply.get("id") != self._request_id:
            raise _protocol_fault("It wrote something to the wire that is no reply to the request.")
        return reply

    def take_log(self) -> str:
        """What the bot has printed since the last call, with its folder cut from paths."""
        if not self._log:
            return ""
        log, self._log = self._log.replace(wire.LOG_MARK, b""), b""
        folder = rf"(?<!\w){re.escape(self._process.folder)}[/\\]"
        return re.sub(folder, "", log.decode(errors="replace"))
