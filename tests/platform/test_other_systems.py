"""The commands where there is no jail and no Docker, as far as Linux can play such a system."""

import subprocess
import sys

import pytest
from click.testing import CliRunner

from raurau_platform.cli import main
from support.processes import Service, serving

# Libraries that pick their own build by the system are loaded while it is still Linux.
AS_MACOS = """
import asyncio, multiprocessing, os, socket, sys, sysconfig, urllib.request, uuid
import numpy, psutil, wasmtime

sysconfig.get_config_vars()
sys.platform = "darwin"
sys.modules["landlock"] = sys.modules["pyseccomp"] = None
del os.sched_getaffinity, os.setresuid, os.memfd_create, os.pipe2, os.fdatasync, socket.TCP_INFO
from raurau_platform.cli import main
main()
"""
RAURAU = [sys.executable, "-c", AS_MACOS]
WHAT_IS_NEEDED = "The jail needs Linux. Install and start Docker instead."


@pytest.fixture(autouse=True)
def no_docker(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")


def run(*arguments):
    return subprocess.run([*RAURAU, *arguments], capture_output=True, text=True)


@pytest.mark.slow
def test_serve_runs_on_macos_and_says_what_uploads_need(tmp_path):
    with serving(tmp_path / "data", "--slots", 0, command=RAURAU) as server:
        server.wait_for_output(f"Uploads wait.* {WHAT_IS_NEEDED}")
    assert "Traceback" not in server.output()


@pytest.mark.slow
def test_a_worker_does_the_same(tmp_path):
    with Service([*RAURAU, "worker", "--data", tmp_path / "data"], tmp_path / "log") as worker:
        worker.wait_for_output(f"Uploads wait.* {WHAT_IS_NEEDED}")
    assert "Traceback" not in worker.output()


@pytest.mark.slow
def test_doctor_says_what_macos_needs():
    done = run("doctor")
    assert done.returncode == 1
    assert done.stderr.startswith("Error: No Docker engine answers.")
    assert done.stderr.endswith(f"{WHAT_IS_NEEDED}\n")


@pytest.mark.slow
def test_play_warns_and_goes_on_unconfined():
    done = run("play", "house:greedy", "house:random", "--sandbox", "auto", "--games", "2")
    assert done.returncode == 0, done.stderr
    assert "bots run unconfined" in done.stderr


@pytest.mark.parametrize("command", ["serve", "web", "scheduler", "worker", "admin"])
def test_windows_is_told_where_an_arena_runs(monkeypatch, command):
    monkeypatch.setattr(sys, "platform", "win32")
    result = CliRunner().invoke(main, [command])
    assert result.exit_code == 1
    assert f"`raurau {command}` needs Linux or macOS" in result.output
