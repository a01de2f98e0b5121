"""Whose time it is: the bot's, the host's or nobody's."""

import os
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from raurau_sandbox import Clock
from raurau_sandbox.isolation.cgroup import CpuCounter
from raurau_sandbox.referee.block import Referee
from raurau_sandbox.referee.spec import plan_blocks
from support.sandboxes import (
    GREEDY,
    bad_bot,
    bundle_of,
    forfeits_of,
    play_first_block,
    running_bots,
    spec_of,
)
from support.systems import not_on_windows


@pytest.mark.slow
def test_a_busy_host_costs_no_game(sandbox):
    """Four busy processes share the bots' core. The other cores are left to the other tests."""
    core = [min(os.sched_getaffinity(0))]
    spec = spec_of(bad_bot("UsesHalfItsTime"), GREEDY, deals=4, idle=1)
    with ExitStack() as stack:

        def crowd_the_bots():
            if hogs:
                return
            for _ in range(4):
                hogs.append(
                    stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: 0"]))
                )
                stack.callback(hogs[-1].kill)
            for pid in [*(hog.pid for hog in hogs), *pids_of_bots(sandbox)]:
                os.sched_setaffinity(pid, core)

        hogs = []
        result = play_first_block(sandbox, spec, crowd_the_bots)
    assert not any(forfeits_of(result))
    assert result.reports[0].cpu_seconds > 4 * 0.125


def pids_of_bots(sandbox):
    if sandbox.name == "jail":
        return [process.pid for process in running_bots(sandbox)]
    firsts = [sandbox.api.inspect_container(id)["State"]["Pid"] for id in running_bots(sandbox)]
    return [child.pid for pid in firsts for child in psutil.Process(pid).children()]


def test_a_thread_that_thinks_on_anothers_turn_is_counted(sandbox):
    waits = "import time\nfrom raurau import Bot\nclass A(Bot):\n def choose(self, view):\n"
    waits += "  time.sleep(1.2 if view.turns == 0 else 0)\n  return view.legal_moves[0]"
    spec = spec_of(
        bundle_of({"bot.py": waits}), bad_bot("ThinksOffTurn"), per_game=0.05, per_decision=0.001
    )
    assert forfeits_of(play_first_block(sandbox, spec)) == [{1: "timeout"}]


def test_short_naps_add_up_over_a_block(sandbox):
    spec = spec_of(bad_bot("Dawdles"), GREEDY, deals=50, idle=0.5)
    with Referee(sandbox, spec, plan_blocks(spec)[0]) as referee:
        games = map(referee.play, range(spec.deals))
        [forfeit] = next(game.record.forfeits for game in games if game.record.forfeits)
    assert (forfeit.seat, forfeit.reason) == (0, "slept or hung")


TIMEKEEPER = """
import time
from raurau.house import GreedyBot

class Timekeeper(GreedyBot):
    def choose(self, view):
        print(view.time_left)
        end = time.process_time() + 0.02 * (view.turns == 0)
        while time.process_time() < end:
            pass
        return super().choose(view)
"""


def test_time_left_is_the_allowance_less_what_was_used(sandbox):
    spec = spec_of(
        bundle_of({"bot.py": TIMEKEEPER}), GREEDY, deals=2, per_game=100, per_decision=10
    )
    report = play_first_block(sandbox, spec).reports[0]
    for remarks in report.games:
        left = [float(remark.log) for remark in remarks if remark.log]
        used = [100 + 10 * number - seconds for number, seconds in enumerate(left, start=1)]
        assert used == sorted(used)
        assert 0.02 <= used[-1] <= report.cpu_seconds


@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("cpuacct/docker/abc/cpuacct.usage", "1500000000\n"),
        ("cpuacct/libpod_parent/libpod-abc/cpuacct.usage", "1500000000\n"),
        ("machine.slice/libpod-abc.scope/cpu.stat", "usage_usec 1500000\nuser_usec 7\n"),
        ("docker/abc/cpu.stat", "usage_usec 1500000\nuser_usec 7\n"),
        ("system.slice/docker-abc.scope/cpu.stat", "usage_usec 1500000\nuser_usec 7\n"),
        (
            "user.slice/user-7.slice/user@7.service/user.slice/docker-abc.scope/cpu.stat",
            "usage_usec 1500000\n",
        ),
    ],
)
@not_on_windows("cgroups are Linux's")
def test_each_layout_of_cgroups_is_read(tmp_path, place, text):
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).write_text(text)
    counter = CpuCounter.find(tmp_path, "abc")
    assert counter.seconds() == 1.5
    counter.close()


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf"), 1e308])
def test_a_clock_refuses_nonsense(seconds):
    with pytest.raises(ValueError, match="per_game"):
        Clock(per_game=seconds)
