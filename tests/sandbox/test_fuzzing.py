"""Whatever a bot sends, it only loses its game. Whatever is uploaded is read or refused.

An error of any other kind would fail the match, and so let a bot escape a loss.
"""

import json
import socket
import threading
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raurau import Param, Replay, Rules
from raurau.params import PARAMS_FILE, ParamError, set_params
from raurau.runtime import wire
from raurau.runtime.wire_views import ViewReader
from raurau_sandbox import (
    BotReport,
    Bundle,
    BundleError,
    Sandbox,
    SandboxOptions,
    read_bot,
    read_upload,
)
from raurau_sandbox.isolation.base import Process, exit_fault
from raurau_sandbox.referee.reports import printable
from support.fuzzing import VALUES, seeded
from support.modules import module_bot
from support.sandboxes import GREEDY, log_of, play_first_block, spec_of, zipped

FIELDS = st.sampled_from(["id", "move", "call", "note", "logged", "fault", "error", "traceback"])
MOVES = st.sampled_from(["draw", "catch", "play JH", "meld 5H", "layoff 5H " + "9" * 150])
CHANGES = st.dictionaries(FIELDS, VALUES | MOVES, min_size=1, max_size=3)
LINES = st.binary(max_size=9) | VALUES.map(lambda value: json.dumps(value).encode() + b"\n")


class Saboteur(Process):
    """A thread at the bot's end. It reads each view, spoils one reply, and then hangs up."""

    folder = "/bot"

    def __init__(self, spoiled_request, damage):
        self.input, self._theirs = socket.socketpair()
        self.outputs = [self.input]
        self._spoiled_request, self._damage = spoiled_request, damage
        self._thread = threading.Thread(target=self._answer)

    def _answer(self):
        with suppress(OSError), self._theirs as end, end.makefile("rb") as requests:
            requests.read(sum(size for _, size in wire.decode(requests.readline())["files"]))
            end.sendall(wire.encode({"id": 0}))
            for request in map(wire.decode, requests):
                reply = {"id": request["id"]}
                if request["do"] == "load":
                    views = ViewReader(Rules.from_dict(request["rules"]))
                elif moves := views.read(request["view"]).legal_moves:
                    reply["move"] = str(moves[0])
                if request["id"] == self._spoiled_request:
                    is_raw = isinstance(self._damage, bytes)
                    end.sendall(self._damage if is_raw else wire.encode(reply | self._damage))
                    return
                end.sendall(wire.encode(reply))

    def start(self):
        self._thread.start()

    def receive(self, output):
        return (data, b"") if (data := output.recv(5)) else None

    def cpu_seconds(self):
        return 0.0

    def fault_after_exit(self):
        return exit_fault(0)

    def stop(self):
        self.input.close()

    def wait_stopped(self):
        self._thread.join()

    wait_started = check_healthy = interrupt = lambda self: None


class Sabotage(Sandbox):
    def __init__(self, *plan):
        super().__init__(SandboxOptions())
        self._plan = plan

    def process(self, bundle):
        return Saboteur(*self._plan)

    def sweep(self):
        """Its threads end with their seats."""


@settings(seeded, max_examples=80)
@given(st.integers(1, 4), CHANGES | LINES, st.integers(2, 3))
def test_a_spoiled_reply_is_a_forfeit_and_nothing_worse(request, damage, players):
    spec = spec_of(*[GREEDY] * players)
    result = play_first_block(Sabotage(request, damage), spec)
    (game,) = Replay.loads(result.replay.dumps()).games
    assert len(game.forfeits) >= players - 1
    assert {forfeit.cause for forfeit in game.forfeits} <= {"crash", "illegal", "protocol"}
    for report in result.reports:
        assert BotReport.from_json(report.to_json()) == report
        assert printable(log_of(report)) == log_of(report)


PARTS = ["a", "A", "bot.py", "b.PY", "..", ".", "", "C:", "tests", "é\x1b", "a\\b", " "]
PATHS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map("/".join)
STATEMENTS = [
    *(b"class A(Bot): pass", b"class B(A): pass", b"class A(B):", b"BOT = A", b"import a", b" x"),
    *(b"from raurau import Bot as B", b"# coding: hex", b"# coding: utf-7", b"'''", b"\xff"),
]
SOURCES = st.lists(st.sampled_from(STATEMENTS), max_size=4).map(b"\n".join)


@settings(seeded, max_examples=50)
@given(st.dictionaries(PATHS.filter(bool), SOURCES, max_size=3), PATHS)
def test_an_odd_zip_is_refused_or_stored_without_loss(files, folder):
    try:
        bundle = read_upload("bot.zip", zipped({f"{folder}/bot.py": STATEMENTS[0], **files}))
    except BundleError as error:
        assert str(error).isprintable()
        return
    assert bundle.entry.file in bundle.files
    assert not any(part in ("", ".", "..") for name in bundle.files for part in name.split("/"))
    assert Bundle.unpack(bundle.pack()) == bundle


NUMBERS = ["2", "2.5", "3.0", "-1", "1e1", "11", "nan", "inf", "1e999", "9" * 5000, "", "x\x1b"]
PAIRS = st.tuples(
    st.sampled_from(["jack", "depth", " jack ", "", "\udc80"]), st.sampled_from(NUMBERS)
)


@seeded
@given(st.lists(PAIRS, min_size=1, max_size=2))
def test_parameters_are_set_as_written_or_refused(pairs):
    class Shark:
        jack, depth = Param(0.5, 0, 10), Param(1, 1, 4)

    try:
        bundle = read_bot("house:greedy:" + ",".join(map("=".join, pairs)))
        set_params(Shark, json.loads(bundle.files[PARAMS_FILE]))
    except (BundleError, ParamError) as error:
        assert str(error).isprintable()
        assert (Shark.jack, Shark.depth) == (0.5, 1)
    else:
        assert all(getattr(Shark, name.strip()) == float(text) for name, text in pairs)
        assert 0 <= Shark.jack <= 10 and Shark.depth in range(1, 5)


SAID = st.dictionaries(st.sampled_from(["move", "call", "note", "id", "fault"]), VALUES | MOVES)
OUTPUT = st.lists(
    SAID.map(json.dumps) | st.sampled_from(["{", "[" * 99, "é\0", "\r", ""]), max_size=3
)


@pytest.mark.slow
@settings(seeded, max_examples=12)
@given(lines=OUTPUT)
def test_whatever_a_module_says_before_its_move_costs_it_at_most_its_call(opened, lines):
    bot = module_bot("(call $say (i32.const 1))", "".join(f"{line}\n" for line in lines))
    result = play_first_block(opened("none"), spec_of(bot, GREEDY))
    assert not any(game.forfeits for game in Replay.loads(result.replay.dumps()).games)
    assert printable(log_of(result.reports[0])) == log_of(result.reports[0])
