"""A bot that passes on a laptop passes on any host, and is not blamed for the host's troubles."""

import os
import platform
import resource
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from secrets import token_hex

import docker
import pytest

from raurau_sandbox import Outage, check_bundle, play_match, run_selftest
from raurau_sandbox.isolation import base
from raurau_sandbox.isolation.image import BotImage
from support.modules import module_bot
from support.sandboxes import GREEDY, bundle_of, forfeits_of, log_of, open_or_skip, spec_of
from support.services import missing
from support.systems import needs_wasmtime


def python_bot(*lines, start=()):
    body, init = ("".join(f"        {line}\n" for line in part) for part in (lines, start))
    return bundle_of(
        {
            "bot.py": "import ctypes, os, threading, time\nfrom raurau.house import GreedyBot\n"
            f"class Mine(GreedyBot):\n    def __init__(self):\n{init}        pass\n"
            f"    def choose(self, view):\n{body}        return super().choose(view)\n"
        }
    )


def play(sandbox, bot, **clock):
    return play_match(sandbox, spec_of(bot, GREEDY, **clock))


def assert_no_fault(result):
    assert forfeits_of(result) == [{}, {}], [r.fault for g in result.reports[0].games for r in g]


def test_a_bot_sees_one_core(each_sandbox):
    """Or a pool of threads that is sized by the cores would pass its limits on a large host."""
    bot = python_bot(start=["print(os.cpu_count(), os.environ['TOKIO_WORKER_THREADS'])"])
    assert log_of(play(each_sandbox, bot).reports[0]).startswith("1 1\n")


def test_threads_start_in_the_jail_whatever_the_hosts_limit_on_stacks():
    bot = python_bot(
        start=["[threading.Thread(target=time.sleep, args=[9]).start() for _ in 'ab']"]
    )
    before = resource.getrlimit(resource.RLIMIT_STACK)
    if before[1] != resource.RLIM_INFINITY:
        missing("the limit on the stack cannot be raised here")
    with open_or_skip("jail") as jail, ExitStack() as cleanup:
        resource.setrlimit(resource.RLIMIT_STACK, (2**30, before[1]))
        cleanup.callback(resource.setrlimit, resource.RLIMIT_STACK, before)
        assert_no_fault(play(jail, bot))


def test_the_jail_allows_the_memory_barrier_that_wasmtime_needs_on_arm():
    number = {"x86_64": 324, "aarch64": 283}[platform.machine()]
    calls = f"print([ctypes.CDLL(None).syscall({number}, order, 0, 0) for order in (64, 32)])"
    with open_or_skip("jail") as jail:
        assert log_of(play(jail, python_bot(start=[calls])).reports[0]).startswith("[0, 0]")


@needs_wasmtime
def test_the_self_test_fails_where_modules_cannot_run(monkeypatch):
    monkeypatch.setitem(base.ENVIRONMENT, "TOKIO_WORKER_THREADS", "400")
    with open_or_skip("jail") as jail:
        assert [proof.name for proof in run_selftest(jail) if not proof.holds] == ["modules"]


MODERN = {
    "exceptions": (
        "(block $caught (try_table (catch_all $caught) (throw $oops)))",
        "(tag $oops)",
    ),
    "garbage": (
        "(local $n i32) (loop $again (drop (struct.new $pair (i32.const 1)))"
        "(local.set $n (i32.add (local.get $n) (i32.const 1)))"
        "(br_if $again (i32.lt_u (local.get $n) (i32.const 100))))",
        "(type $pair (struct (field i32)))",
    ),
}


@needs_wasmtime
@pytest.mark.parametrize("feature", MODERN)
def test_a_module_may_throw_and_collect_garbage(each_sandbox, feature):
    think, more = MODERN[feature]
    assert_no_fault(play(each_sandbox, module_bot(think, more=more)))


@needs_wasmtime
@pytest.mark.parametrize("clock", [0, 1], ids=["date", "monotonic"])
def test_a_module_can_sleep_until_a_time(clock):
    """It subscribes, at offset 200, to the clock's reading plus 1 ms, and checks that it slept."""
    sleep = f"""
      (drop (call $clock (i32.const {clock}) (i64.const 0) (i32.const 224)))
      (i64.store (i32.const 224) (i64.add (i64.load (i32.const 224)) (i64.const 1000000)))
      (i32.store (i32.const 216) (i32.const {clock})) (i32.store16 (i32.const 240) (i32.const 1))
      (if (call $poll (i32.const 200) (i32.const 304) (i32.const 1) (i32.const 8))
        (then unreachable))
      (if (i32.ne (i32.load (i32.const 8)) (i32.const 1)) (then unreachable))
      (drop (call $clock (i32.const {clock}) (i64.const 0) (i32.const 400)))
      (if (i64.lt_u (i64.load (i32.const 400)) (i64.load (i32.const 224))) (then unreachable))"""
    with open_or_skip("jail") as jail:
        assert_no_fault(play(jail, module_bot(sleep)))


@needs_wasmtime
@pytest.mark.parametrize(
    "think", ["(call $think)", "(i32.store (i32.const -4096) (i32.const 1))"], ids=["deep", "wide"]
)
def test_a_full_stack_is_named(think):
    with open_or_skip("jail") as jail:
        assert "Its stack" in check_bundle(jail, module_bot(think)).message


@pytest.fixture
def remote_docker(tmp_path):
    """As on Docker Desktop, no container's cgroup can be read."""
    with open_or_skip("docker", cgroup_root=tmp_path) as sandbox:
        yield sandbox


@pytest.mark.slow
def test_without_cgroups_a_bot_that_waits_for_a_core_does_not_time_out(remote_docker):
    """Sleeping stands for the wait. Each game lasts far longer than the bot's clock."""
    bot = python_bot("time.sleep(0.03)")
    assert_no_fault(play(remote_docker, bot, per_game=0.1, per_decision=0.002))


@pytest.mark.slow
@pytest.mark.parametrize("line", ["while True: pass", "time.sleep(600)"])
def test_without_cgroups_a_bot_that_thinks_or_sleeps_too_long_times_out(remote_docker, line):
    assert forfeits_of(play(remote_docker, python_bot(line), idle=0.5)) == [{0: "timeout"}] * 2


@pytest.mark.slow
def test_a_kill_because_the_host_is_out_of_memory_is_an_outage(monkeypatch):
    """The "host" is a cgroup made here, with less memory than the bot's own limit."""
    host = Path("/sys/fs/cgroup/memory", f"raurau-test-{token_hex(4)}")
    if not os.access(host.parent / "memory.limit_in_bytes", os.W_OK):
        pytest.skip("this needs root and cgroup v1")
    with open_or_skip("docker") as sandbox, ExitStack() as cleanup:
        host.mkdir()
        cleanup.callback(lambda: [*map(Path.rmdir, Path("/sys/fs/cgroup").glob(f"*/{host.name}"))])
        (host / "memory.limit_in_bytes").write_text(str(150 * 2**20))
        configure = sandbox.api.create_host_config
        monkeypatch.setattr(
            sandbox.api,
            "create_host_config",
            lambda **limits: configure(**limits, cgroup_parent=f"/{host.name}"),
        )
        sandbox.reads_cgroups = False
        with pytest.raises(Outage, match="host ran out of memory"):
            play(sandbox, python_bot(start=["self.table = b'x' * 300 * 2**20"]))


@pytest.mark.slow
def test_the_bot_image_follows_its_base_image():
    with open_or_skip("docker") as sandbox, ExitStack() as cleanup:
        client, name = docker.from_env(), f"raurau-test-base:{token_hex(4)}"
        base_image, tags = sandbox.options.base_image, []
        for label in ("old", "old", "fixed"):
            recipe = BytesIO(f"FROM {base_image}\nLABEL {name.replace(':', '')}={label}".encode())
            built, _ = client.images.build(fileobj=recipe, tag=name, rm=True)
            tags.append(BotImage(client, name).tag)
            if label == "fixed" or len(tags) == 1:
                cleanup.callback(client.images.remove, built.id, force=True)
    assert tags[0] == tags[1] != tags[2]
