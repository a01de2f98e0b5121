"""Faults of ours are never scored, and dead workers leave nothing behind."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from raurau_platform.cli import main
from raurau_sandbox import Outage, SandboxOptions, SandboxUnavailable, open_sandbox, play_match
from raurau_sandbox.isolation.cgroup import CpuCounter
from raurau_sandbox.isolation.image import BotImage
from support.processes import wait_for
from support.sandboxes import (
    GREEDY,
    bad_bot,
    forfeits_of,
    open_or_skip,
    play_first_block,
    running_bots,
    spec_of,
)

WORKER = """
import sys
from support.sandboxes import *
kind, arena, name = sys.argv[1:]
spec = spec_of(bad_bot(name), GREEDY, deals=2, start=600, idle=2)
result = play_first_block(open_or_skip(kind, arena=arena), spec, lambda: print("game", flush=True))
print(forfeits_of(result))
"""


@contextmanager
def worker(sandbox, bot):
    command = [sys.executable, "-c", WORKER, sandbox.name, sandbox.options.arena, bot]
    tests = Path(__file__).parents[1]
    with subprocess.Popen(command, cwd=tests, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def cpu_of_busiest_bot(sandbox):
    if sandbox.name != "docker":
        return max((bot.cpu_times().user for bot in running_bots(sandbox)), default=0)
    root = Path(sandbox.options.cgroup_root)
    counters = list(filter(None, (CpuCounter.find(root, id) for id in running_bots(sandbox))))
    seconds = [counter.seconds() for counter in counters]
    for counter in counters:
        counter.close()
    return max(seconds, default=0)


@pytest.mark.parametrize("kind", ["none", "jail", "docker"])
@pytest.mark.slow
def test_a_looping_bot_dies_with_its_worker(opened, kind):
    sandbox = opened(kind)
    with worker(sandbox, "LoopsAndHoldsItsInput"):
        wait_for(lambda: cpu_of_busiest_bot(sandbox) > 0.7, "the bot to loop")
    wait_for(lambda: not running_bots(sandbox), "the bots to go", seconds=30)
    if kind != "docker":
        folders = f"{sandbox.prefix}*"
        assert list(Path(tempfile.gettempdir()).glob(folders))
        sandbox.sweep()
        assert not list(Path(tempfile.gettempdir()).glob(folders))


@pytest.mark.slow
def test_a_frozen_worker_wakes_and_forfeits_nobody(sandbox):
    with worker(sandbox, "Ponders") as process:
        process.stdout.readline()
        time.sleep(0.1)  # into its wait for the bot
        process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        process.send_signal(signal.SIGCONT)
        assert process.communicate()[0] == "game\n[{}, {}]\n"


def test_a_sweep_spares_a_live_match(sandbox):
    result = play_first_block(sandbox, spec_of(GREEDY, GREEDY, deals=2), sandbox.sweep)
    assert forfeits_of(result) == [{}, {}]


def test_a_sweep_removes_only_this_arenas_abandoned_containers(opened, monkeypatch):
    ours, theirs = opened("docker"), open_or_skip("docker")
    abandoned, foreign = ours.create(room=1), theirs.create(room=1)
    try:
        ours.sweep()
        assert running_bots(ours) == [abandoned]  # its worker may be about to start it
        monkeypatch.setattr("raurau_sandbox.isolation.docker._ABANDONED_AFTER", -5)
        ours.sweep()
        assert (running_bots(ours), running_bots(theirs)) == ([], [foreign])
    finally:
        theirs.api.remove_container(foreign)


@pytest.mark.parametrize("how", ["kill", "pause"])
def test_a_bot_that_is_stopped_from_outside_is_an_outage(sandbox, how):
    def stop_a_bot():
        bot = running_bots(sandbox)[0]
        if sandbox.name == "docker":
            getattr(sandbox.api, how)(bot)
        else:
            bot.send_signal(signal.SIGKILL if how == "kill" else signal.SIGSTOP)

    with pytest.raises(Outage):
        play_first_block(sandbox, spec_of(GREEDY, GREEDY, deals=2, idle=1), stop_a_bot)
    wait_for(lambda: not running_bots(sandbox), "the bots to go", seconds=30)


class Relay:
    """A way to the real engine that a test can cut."""

    def __init__(self, path, engine):
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        self._links = []
        threading.Thread(target=self._serve, args=[engine], daemon=True).start()

    def _serve(self, engine):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.socket(socket.AF_UNIX)
                far.connect(engine)
                self._links += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self, for_good):
        for link in [*([self._listener] if for_good else []), *self._links]:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("for_good", [True, False])
def test_an_engine_that_vanishes_is_an_outage(opened, monkeypatch, for_good):
    direct = opened("docker")
    engine = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        relay = Relay(Path(folder, "engine"), engine)
        monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/engine")
        with open_or_skip("docker", arena=direct.options.arena) as sandbox, pytest.raises(Outage):
            play_first_block(sandbox, spec_of(GREEDY, GREEDY, deals=2), lambda: relay.cut(for_good))
        relay.cut(for_good=True)
    wait_for(lambda: not running_bots(direct), "the bots to go", seconds=30)


def test_a_sandbox_that_cannot_start_is_an_outage():
    with pytest.raises(Outage, match="failed to start"):
        play_match(open_or_skip("jail", memory_mb=1), spec_of(bad_bot("Crashes"), GREEDY))


def test_a_missing_image_is_built_again():
    with open_or_skip("docker") as sandbox:
        sandbox.image.tag += f"-{sandbox.options.arena}"
        try:
            assert forfeits_of(play_first_block(sandbox, spec_of(GREEDY, GREEDY))) == [{}]
        finally:
            sandbox.api.remove_image(sandbox.image.tag, noprune=True)


def test_the_image_tag_follows_the_sdk(opened, monkeypatch, tmp_path):
    client, base = opened("docker").image._client, SandboxOptions.base_image
    monkeypatch.setattr("raurau_sandbox.isolation.image.package_folder", lambda _: tmp_path)
    tags = set()
    for source in ("old", "new", "old"):
        (tmp_path / "game.py").write_text(source)
        tags.add(BotImage(client, base).tag)
    assert len(tags) == 2


def test_auto_takes_docker_and_else_the_jail(opened, monkeypatch, tmp_path):
    opened("docker"), opened("jail")
    assert open_or_skip("auto").name == "docker"
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no")
    sandbox = open_sandbox("auto")
    assert sandbox.name == "jail"
    assert "No Docker engine answers" in sandbox.description
    with pytest.raises(SandboxUnavailable, match="Start Docker"):
        open_sandbox("auto", SandboxOptions(runtime="runsc"))


def test_a_runtime_that_the_engine_lacks_is_named(opened):
    opened("docker")
    with pytest.raises(SandboxUnavailable, match="no-such-runtime"):
        open_sandbox("docker", SandboxOptions(runtime="no-such-runtime"))


@pytest.mark.slow
def test_doctor_shows_the_proof(jail):
    result = CliRunner().invoke(main, ["doctor", "--sandbox", "jail"])
    assert result.exit_code == 0, result.output
    assert result.output.count("  holds  ") == 13
    result = CliRunner().invoke(main, ["doctor", "--sandbox", "none", "--bot-memory-mb", "128"])
    assert result.exit_code == 1
    assert "FAILS  reading" in result.output
