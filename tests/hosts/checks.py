"""What must hold on every host. `in-guest` runs it, so its clocks allow for an emulated CPU."""

import os
from pathlib import Path

import pytest

from raurau_sandbox import run_selftest
from support.sandboxes import (
    GREEDY,
    bad_bot,
    bundle_of,
    forfeits_of,
    log_of,
    open_or_skip,
    play_first_block,
    running_bots,
    spec_of,
)

SPENDER = """
import threading, time
from raurau.house import GreedyBot

def think(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass

def think_in_a_thread(seconds):
    (thread := threading.Thread(target=think, args=[seconds])).start()
    thread.join()

class Spender(GreedyBot):
    def on_game_start(self, view):
        {}(1)
"""


@pytest.fixture(scope="module")
def sandbox():
    options = {"memory_mb": 128, "cgroup_root": Path(os.getenv("CGROUP_ROOT", "/sys/fs/cgroup"))}
    with open_or_skip(os.getenv("SANDBOX", "docker"), **options) as sandbox:
        assert "the clock is CPU time" in sandbox.description
        yield sandbox
        assert not running_bots(sandbox)


def play(sandbox, *bots, per_game):
    return play_first_block(sandbox, spec_of(*bots, per_game=per_game, start=120, idle=60))


def test_every_limit_is_proved(sandbox):
    assert [proof for proof in run_selftest(sandbox) if not proof.holds] == []


def test_thinking_is_charged_in_any_thread_and_sleeping_is_not(sandbox):
    ways = ("time.sleep", "think", "think_in_a_thread")
    result = play(
        sandbox, *(bundle_of({"bot.py": SPENDER.format(way)}) for way in ways), per_game=0.5
    )
    assert forfeits_of(result) == [{1: "timeout", 2: "timeout"}]
    assert ["ran out of time" in log_of(report) for report in result.reports] == [False, True, True]


def test_a_bot_that_eats_memory_is_told_so(sandbox):
    result = play(sandbox, bad_bot("EatsMemory"), GREEDY, per_game=120)
    assert forfeits_of(result) == [{0: "memory"}]
