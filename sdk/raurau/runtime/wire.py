"""The messages between the referee and a bot's process.

A request has `do`, and an `id` that counts the seat's requests from 0. The reply repeats the `id`.

    unpack  `files`, pairs of path and size, whose bytes follow the line; `numpy`, whether to import
            it first. No bot's code runs before the reply, so a failure until then is an outage.
    load    `entry`, `seed`, `rules`, and `sim`, whether to import the simulator first. A module has
            `module` for the last two, and then gets its own protocol's messages without their `id`.
    params  gives `params`: each one's value and range. No match asks this.
    start   `view`, and a `seed` that is derived one way from the match's.
    choose  `view`. It gives `move`, and perhaps `note`, and `call` if the bot keeps quiet.
    end     `view` and `places`.

Any reply may have `logged`, if the bot has printed, and may be `fault`, `error` and `traceback` in
place of an answer. When a bot's time runs out, it is sent SIGUSR1 and has half a second to send
its traceback. At the end of its block it is killed, with no last request.
"""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

Message = dict[str, Any]
Exchange = Callable[[Message], bytes]
"""Sends a reply to the referee, and returns the next request as a line."""

# The command-line argument that tells a sandbox's process that its bot is WebAssembly.
MODULE_FLAG = "--module"

LONGEST_REPLY = 128 * 1024
LONGEST_NOTE = 1000
LONGEST_TRACEBACK = 8000

# Put in the log just before a reply. Docker can deliver the two streams out of order.
LOG_MARK = b"\0"

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode


class ModuleSettings(NamedTuple):
    memory_bytes: int
    optimise: bool


def encode(message: Message) -> bytes:
    return (_to_json(message) + "\n").encode()


def decode(line: bytes) -> Any:
    return _from_json(line.decode())[0]


def members(request: Message) -> str:
    """A request's JSON without its braces, so that its `id` can be added."""
    return _to_json(request)[1:-1]


def encode_reply(reply: Message) -> bytes:
    if len(reply) == 2 and "move" in reply:  # the encoder is far quicker with a bare string
        return f'{{"move":{_to_json(reply["move"])},"id":{reply["id"]}}}\n'.encode()
    return encode(reply)
