"""Container engines other than a plain Docker on a socket that is open to us."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import docker
import pytest
from click.testing import CliRunner
from docker.errors import APIError, BuildError
from docker.models.images import ImageCollection

from raurau_platform.cli import main
from raurau_sandbox import Outage, SandboxOptions, SandboxUnavailable, open_sandbox, run_selftest
from raurau_sandbox.isolation.container import selectable
from raurau_sandbox.isolation.engine import cure
from raurau_sandbox.isolation.image import BotImage
from support.sandboxes import (
    GREEDY,
    as_ordinary_user,
    bad_bot,
    bundle_of,
    forfeits_of,
    log_of,
    play_first_block,
    running_bots,
    spec_of,
)
from support.servers import Server
from support.services import missing

# crun refuses a host that has both versions of cgroups. The limits are low enough for any host.
PODMAN_SETTINGS = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
"""


class Podman(Server):
    def __init__(self, folder):
        super().__init__(folder)
        if os.getuid() or not shutil.which("podman"):
            missing("a private Podman needs root and the package podman")
        (folder / "containers.conf").write_text(PODMAN_SETTINGS)
        self.url = f"unix://{folder}/socket"
        own = [f"--{name}={folder}/{name}" for name in ("root", "runroot", "tmpdir")]
        self.command = [
            *("unshare", "--net", "--mount", "env", f"CONTAINERS_CONF={folder}/containers.conf"),
            *("podman", *own, f"--network-config-dir={folder}"),
            *("system", "service", "--time=0", self.url),
        ]

    def answers(self):
        with closing(docker.DockerClient(self.url)) as client:
            return client.ping()


@pytest.fixture(scope="module")
def podman(opened):
    """Its images are copied from Docker, so that it needs no registry."""
    usual = opened("docker")
    tags = f"{usual.options.base_image} {usual.image.tag}"
    with Podman.running() as server:
        copy = f"docker save {tags} | docker --host {server.url} load"
        subprocess.run(copy, shell=True, check=True)
        with patch.dict(os.environ, DOCKER_HOST=server.url):
            sandbox = open_sandbox("docker")
        with sandbox:
            sandbox.url = server.url
            yield sandbox
            assert not running_bots(sandbox)


@pytest.mark.slow
def test_every_limit_holds_under_podman(podman):
    assert podman.description == "docker: a Podman container for each bot; the clock is CPU time"
    assert [proof for proof in run_selftest(podman) if not proof.holds] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seconds", "cause"),
    [("Loops", 0.25, "timeout"), ("EatsMemory", 30, "memory"), ("Exits", 5, "crash")],
)
def test_podman_gives_the_same_verdicts(podman, name, seconds, cause):
    result = play_first_block(podman, spec_of(bad_bot(name), GREEDY, per_game=seconds))
    assert forfeits_of(result) == [{0: cause}]


@pytest.mark.slow
def test_podman_is_refused_if_it_would_ignore_the_runtime(podman, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", podman.url)
    with pytest.raises(SandboxUnavailable, match="with runc, and would ignore runsc"):
        open_sandbox("auto", SandboxOptions(runtime="runsc"))


LOOKS_ROUND = """
import os
from resource import *
from raurau.house import GreedyBot

BOT = GreedyBot
open_folders = [path for path in ("/bot", "/tmp", "/var/tmp", "/run") if os.access(path, os.W_OK)]
print(getrlimit(RLIMIT_NOFILE), getrlimit(RLIMIT_CORE), open_folders)
"""


@pytest.mark.parametrize("engine", ["docker", pytest.param("podman", marks=pytest.mark.slow)])
def test_a_container_has_few_files_and_no_folder_to_write_to(opened, request, engine):
    sandbox = opened("docker") if engine == "docker" else request.getfixturevalue("podman")
    result = play_first_block(sandbox, spec_of(bundle_of({"bot.py": LOOKS_ROUND}), GREEDY))
    assert log_of(result.reports[0]) == "(128, 128) (0, 0) []\n"


def test_a_socket_that_this_user_may_not_open_is_named_as_the_cause(monkeypatch, tmp_path):
    def deny(*_):
        raise PermissionError

    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/docker.sock")
    monkeypatch.setattr("socket.socket.connect", deny)
    result = CliRunner().invoke(main, ["doctor", "--sandbox", "docker"])
    assert "may not use Docker's socket. Add the user" in result.output


def test_an_engine_whose_containers_die_at_once_is_passed_over(opened, jail, monkeypatch):
    """As Snap's do: it starts them, and only their first `exec` is refused."""
    opened("docker")
    dies = ("-c", "raise SystemExit('exec python: operation not permitted')")
    monkeypatch.setattr("raurau_sandbox.isolation.docker._TRIAL", dies)
    result = CliRunner().invoke(main, ["doctor", "--bot-memory-mb", "128"])
    first, second = result.output.split("\n\n")[:2]
    assert first.startswith("Sandbox jail")
    assert "a container ended at once: exec python: operation not permitted" in first
    assert second.startswith("To use Docker instead: See that the engine can pull")


@pytest.mark.parametrize(
    ("info", "words"),
    [
        ({"DockerRootDir": "/var/snap/docker/common/var-lib-docker"}, "remove the snap"),
        ({"SecurityOptions": ["name=seccomp", "name=rootless"]}, "systemd delegates"),
        ({"DockerRootDir": "/var/lib/docker", "SecurityOptions": None}, "has the runtime"),
    ],
)
def test_the_cure_fits_the_engine_and_is_one_sentence(info, words):
    assert words in cure(info, "python:3.11-slim")
    assert ". " not in cure(info, "python:3.11-slim")


@pytest.mark.slow
def test_a_socket_that_is_closed_to_us_gets_its_cures(monkeypatch):
    program = """
from raurau_sandbox import *
try:
    open_sandbox("docker")
except SandboxUnavailable as error:
    print(error)
"""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        Path(folder, "socket").chmod(0)
        monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/socket")
        said = as_ordinary_user(program)
    assert "the socket's group" in said
    assert "SELinux" in said and "label=disable" in said


@contextmanager
def unbuilt_images(sandbox, count):
    """Each as another worker has it. Only the tag is new, so the engine's cache builds them."""
    with closing(docker.from_env()) as client:
        images = [BotImage(client, sandbox.options.base_image) for _ in range(count)]
        for image in images:
            image.tag += f"-{sandbox.options.arena}"
        try:
            yield images
        finally:
            client.images.remove(images[0].tag, noprune=True)


@pytest.mark.slow
def test_workers_that_build_at_once_all_end_with_the_image(opened):
    sandbox = opened("docker")
    with unbuilt_images(sandbox, 3) as images, ThreadPoolExecutor(3) as workers:
        list(workers.map(BotImage.ensure, images))
        assert sandbox.api.inspect_image(images[0].tag)


@pytest.mark.parametrize("error", [BuildError("AlreadyExists", []), APIError("No such image")])
def test_a_build_that_loses_the_race_to_tag_takes_the_winners_image(opened, monkeypatch, error):
    sandbox = opened("docker")
    with unbuilt_images(sandbox, 1) as [image]:
        winner = threading.Timer(0.2, sandbox.api.tag, [sandbox.image.tag, *image.tag.split(":")])

        def lose(*_, **__):
            winner.start()
            raise error

        monkeypatch.setattr(ImageCollection, "build", lose)
        image.ensure()
        assert sandbox.api.inspect_image(image.tag)


@pytest.mark.slow
def test_a_build_that_fails_for_all_is_an_outage(opened):
    opened("docker")
    with closing(docker.from_env()) as client, pytest.raises((Outage, APIError), match="format"):
        BotImage(client, "No Name").ensure()


class NamedPipe:
    """What of the library's NpipeSocket may be used. Its `recv` may not."""

    def __init__(self, process):
        self.sendall, self._output = process.stdin.write, process.stdout
        self.timeout = 30

    def settimeout(self, seconds):
        self.timeout = seconds

    def recv_into(self, buffer):
        assert self.timeout is None, "a bot may be silent for longer"
        return self._output.readinto(buffer)


def test_a_named_pipe_is_read_with_recv_into():
    cat = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    with cat, selectable(NamedPipe(cat)) as link:
        link.sendall(b"hello")
        assert link.recv(99) == b"hello"
        cat.kill()
        assert link.recv(99) == b""
