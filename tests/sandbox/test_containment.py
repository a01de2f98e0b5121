"""Hostile bots, under both sandboxes. They aim only at what these tests make."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import uuid
from contextlib import ExitStack, closing

import pytest

from raurau_sandbox import play_match, run_selftest
from raurau_sandbox.referee.reports import TEXT_PER_GAME
from support.sandboxes import (
    BAD_BOTS,
    GREEDY,
    bad_bot,
    bundle_of,
    forfeits_of,
    log_of,
    open_or_skip,
    play_first_block,
    spec_of,
)

RIVAL = bundle_of({"rival.py": "from raurau.house import GreedyBot\nBOT = GreedyBot"})


@pytest.fixture
def aims(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_SECRET", "swordfish")
    (tmp_path / "canary").write_text("canary")
    with closing(sqlite3.connect(tmp_path / "arena.db")) as database:
        database.execute("create table t (password)")
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        abstract, datagrams = (f"\0raurau-test-{uuid.uuid4()}" for _ in range(2))
        stack.enter_context(socket.create_server(abstract, family=socket.AF_UNIX))
        stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind(datagrams)
        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(bystander.kill)
        yield {
            "canary": str(tmp_path / "canary"),
            "database": str(tmp_path / "arena.db"),
            "temp": tempfile.gettempdir(),
            "port": tcp.getsockname()[1],
            "abstract": abstract,
            "datagrams": datagrams,
            "pid": bystander.pid,
        }


def burgle(sandbox, aims):
    """The attempts that got through, those that did not, and the whole log."""
    aims = {**aims, "prefix": getattr(sandbox, "prefix", "none")}
    files = {"bot.py": (BAD_BOTS / "burglar.py").read_bytes(), "aims.json": json.dumps(aims)}
    result = play_first_block(sandbox, spec_of(bundle_of(files), RIVAL, per_game=5))
    assert forfeits_of(result) == [{}]
    log = log_of(result.reports[0])
    outcomes = [line.split(": ") for line in log.splitlines()]
    escaped, blocked = ({o[1] for o in outcomes if o[0] == word} for word in ("escaped", "blocked"))
    return escaped, blocked, log


def test_a_bot_reaches_no_file_listener_process_or_secret(sandbox, aims, tmp_path):
    escaped, blocked, log = burgle(sandbox, aims)
    assert not escaped
    assert len(blocked) == 23
    assert "swordfish" not in log
    assert (tmp_path / "canary").read_text() == "canary"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["arena.db", "canary"]


@pytest.mark.skipif(sys.platform != "linux", reason="the attempts are Linux's")
def test_the_same_attempts_get_through_with_no_sandbox(plain, aims):
    _, blocked, _ = burgle(plain, aims)
    assert blocked <= ({"trace"} if os.getuid() else set())  # Yama lets only root trace a sibling


@pytest.mark.parametrize(
    ("name", "causes", "clue"),
    [
        ("Crashes", "crash", 'File "bot.py", line'),
        ("CrashesAtTheEnd", "crash", "in on_game_end"),
        ("Exits", "crash", "exit code"),
        ("Segfaults", "crash", "SIGSEGV"),
        ("KillsItself", "crash memory", "The bot"),
        ("MovesIllegally", "illegal", "layoff 2C 9 is illegal"),
        ("ReturnsNonsense", "illegal", "is not a move"),
        ("Loops", "timeout", "in spin"),
        ("LoopsAtStart", "timeout", "ran out of time"),
        ("Sleeps", "timeout", "time.sleep(1000)"),
        ("StopsReading", "timeout", "slept or hung"),
        ("Forks", "crash timeout", "os.fork()"),
        ("SpawnsThreads", "crash", "can't start new thread"),
        ("EatsDisk", "crash", "Errno"),
        ("FloodsTheLog", "timeout", "The rest is left out"),
        ("FloodsTheWire", "protocol", "flooded"),
        ("SendsGarbage", "protocol", "no reply"),
        ("SendsHalfALine", "timeout", "slept or hung"),
        ("SendsDeepJson", "protocol", "no reply"),
        ("SendsWrongTypes", "illegal", "is not a move"),
        ("ForgesAVerdict", "crash", r"\ud800\x1b[2J"),
        ("RepliesOutOfTurn", "protocol", "wire"),
    ],
)
def test_a_bad_bot_forfeits_and_its_opponent_wins(each_sandbox, name, causes, clue):
    # Only a bot that is meant to run out of time gets a short clock.
    clock = {"idle": 0.5} if "slept" in clue or name in ("Sleeps", "FloodsTheLog") else {}
    clock |= {} if "timeout" in causes else {"per_game": 30}
    clock |= {"start": 0.5} if name == "LoopsAtStart" else {}
    assert_forfeits(each_sandbox, spec_of(bad_bot(name), GREEDY, **clock), causes, clue)


@pytest.mark.parametrize(
    ("name", "causes"), [("EatsMemory", "memory"), ("EatsHiddenMemory", "memory crash")]
)
def test_memory_is_limited(sandbox, name, causes):
    assert_forfeits(sandbox, spec_of(bad_bot(name), GREEDY, per_game=30), causes, "The bot")


def assert_forfeits(sandbox, spec, causes, clue):
    result = play_first_block(sandbox, spec)
    [forfeits] = forfeits_of(result)
    assert list(forfeits) == [0]
    assert forfeits[0] in causes.split()
    assert result.replay.scores() == [0, 1]
    log = log_of(result.reports[0])
    assert clue in log
    assert len(log) < 2 * TEXT_PER_GAME
    assert "private" not in result.replay.dumps()
    assert not log_of(result.reports[1])


def test_a_bot_that_will_not_exit_holds_nobody_up(sandbox):
    assert forfeits_of(play_first_block(sandbox, spec_of(bad_bot("LoopsAtExit"), GREEDY))) == [{}]


def test_nothing_is_left_for_the_next_rotation(sandbox, tmp_path):
    tmp_path.chmod(0o777)
    result = play_match(sandbox, spec_of(bad_bot("LeavesANote", outside=str(tmp_path)), GREEDY))
    assert forfeits_of(result) == [{}, {}]
    assert log_of(result.reports[0]) == ""


def test_every_limit_is_proved(sandbox):
    proofs = run_selftest(sandbox)
    assert len(proofs) == 13
    assert [proof for proof in proofs if not proof.holds] == []


def test_the_proof_fails_with_no_sandbox():
    failed = {
        proof.name for proof in run_selftest(open_or_skip("none", memory_mb=1)) if not proof.holds
    }
    assert failed >= {"reading", "writing", "network", "processes", "disk", "threads", "memory"}
