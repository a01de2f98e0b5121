"""Private PostgreSQL, Redis and Docker servers, which a test may kill and start again."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import docker
import psycopg
import redis

from support.processes import Service, free_port, wait_for
from support.services import missing


class Server:
    """Subclasses set `command` and `answers`. `crash` is the signal of an unclean stop."""

    crash = signal.SIGKILL
    user = None

    def __init__(self, folder):
        self.folder = folder

    def start(self):
        self.service = Service(self.command, self.folder / "log", user=self.user, cwd=self.folder)
        wait_for(self._is_up, f"{type(self).__name__} to start")

    def kill(self):
        self.service.process.send_signal(self.crash)
        self.service.process.wait(60)

    def _is_up(self):
        assert self.service.process.poll() is None, self.service.output()
        with suppress(psycopg.Error, redis.RedisError, docker.errors.DockerException):
            return self.answers()

    @classmethod
    @contextmanager
    def running(cls):
        # Not pytest's folder: other users cannot enter it, and it is too deep for a socket.
        with tempfile.TemporaryDirectory(prefix="raurau-", ignore_cleanup_errors=True) as folder:
            server = cls(Path(folder))
            server.start()
            try:
                yield server
            finally:
                server.kill()


class Postgres(Server):
    crash = signal.SIGQUIT

    def __init__(self, folder):
        super().__init__(folder)
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = debian[-1] if debian else shutil.which("initdb")
        initdb = Path(initdb or missing("PostgreSQL is not installed"))
        if os.geteuid() == 0:
            self.user = "nobody"
            shutil.chown(folder, self.user)
        create = [
            initdb,
            "--no-sync",
            "-U",
            "test",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "db",
        ]
        subprocess.run(create, cwd=folder, user=self.user, check=True, capture_output=True)
        port = free_port()
        self.url = f"postgresql://test@127.0.0.1:{port}"
        self.command = [initdb.with_name("postgres"), "-D", "db", "-p", port, "-k", folder, "-F"]
        self._names = count()

    def answers(self):
        psycopg.connect(f"{self.url}/postgres").close()
        return True

    def new_database(self):
        name = f"arena{next(self._names)}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"


class Redis(Server):
    def __init__(self, folder):
        super().__init__(folder)
        program = shutil.which("redis-server") or missing("Redis is not installed")
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}"
        self.client = redis.from_url(self.url)
        self.command = [program, "--bind", "127.0.0.1", "--port", port, "--save", ""]

    def answers(self):
        return self.client.ping()


class DockerEngine(Server):
    """An empty engine with no network, so that it changes nothing on the host."""

    crash = signal.SIGTERM

    def __init__(self, folder):
        super().__init__(folder)
        if os.geteuid() != 0 or not shutil.which("dockerd"):
            missing("starting a Docker engine needs dockerd and root")
        self.url = f"unix://{folder}/docker.sock"
        self.command = [
            *("unshare", "--net", "dockerd", "--host", self.url, "--pidfile", folder / "pid"),
            *("--data-root", folder / "data", "--exec-root", folder / "run"),
            *("--bridge=none", "--iptables=false", "--shutdown-timeout=1"),
        ]

    def answers(self):
        self.client = docker.DockerClient(self.url)
        return self.client.ping()
