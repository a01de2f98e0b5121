"""A crowd of browsers that costs little itself, and the real arenas that it visits."""

import asyncio
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from urllib.parse import urlencode

import psutil

ROOT = Path(__file__).parents[2]
STAGING = Path(__file__).with_name("staging.py").read_text()
STATUSES = Counter()


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes
    seconds: float


class Browser:
    """One connection that is kept alive, and the arena's cookies."""

    def __init__(self, address, **headers):
        self.address, self.headers, self.connections = address, headers, []
        self.cookies = {}

    async def connect(self, count=1):
        while len(self.connections) < count:
            self.connections.append(await asyncio.open_connection(*self.address))

    def close(self):
        while self.connections:
            self.connections.pop()[1].close()

    async def ask(self, path, body=None, **headers):
        start = time.monotonic()
        if self.connections and self.connections[0][0].at_eof():
            self.close()
        await self.connect()
        reader, writer = self.connections[0]
        headers |= {"Host": "127.0.0.1", "Content_Length": len(body or b""), **self.headers}
        lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1"]
        lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
        writer.write("\r\n".join([*lines, "", ""]).encode() + (body or b""))
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        got = {name.lower(): value for name, value in re.findall(r"\n([\w-]+): (.*)\r", head)}
        content = await reader.readexactly(int(got.get("content-length", 0)))
        if fresh := re.findall(r"(?i)\nset-cookie: ([^=]+)=([^;\r]*)", head):
            self.cookies.update(fresh)
            self.headers["Cookie"] = "; ".join(map("=".join, self.cookies.items()))
        STATUSES[status := int(head[9:12])] += 1
        return Reply(status, got, content, time.monotonic() - start)

    async def submit(self, page, path, **fields):
        """Send a form of this page. The field `file` is a pair: its name and its bytes."""
        hidden = re.findall(r'name="(csrf_token|once)" value="([^"]*)"', page.body.decode())
        if "file" in fields:
            return await self.ask(path, **multipart(**dict(hidden), **fields))
        body = urlencode(dict(hidden) | fields).encode()
        return await self.ask(path, body, Content_Type="application/x-www-form-urlencoded")


def multipart(**fields):
    body = b""
    for name, value in fields.items():
        is_file = isinstance(value, tuple)
        named = f'name="{name}"' + (f'; filename="{value[0]}"' if is_file else "")
        body += f"--cut-here\r\nContent-Disposition: form-data; {named}\r\n\r\n".encode()
        body += (value[1] if is_file else value.encode()) + b"\r\n"
    kind = "multipart/form-data; boundary=cut-here"
    return {"body": body + b"--cut-here--\r\n", "Content_Type": kind}


@dataclass
class Arena:
    address: tuple
    python: list
    environment: dict
    site: list

    def stage(self, *task):
        command = [*self.python, "-", *map(str, task)]
        return run(command, self.environment, input=STAGING).split()

    def site_mb(self):
        """The sum of the site's resident sets, which counts their shared pages in each."""
        return sum(process.memory_info().rss for process in self.site) / 2**20

    def site_cpu_seconds(self):
        return sum(sum(process.cpu_times()[:2]) for process in self.site)


def run(command, environment, **options):
    options |= {"cwd": ROOT, "env": environment, "text": True, "capture_output": True}
    done = subprocess.run(command, **options)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def on_sqlite(*command):
    """`raurau serve` or `raurau web`, in a new folder."""
    with tempfile.TemporaryDirectory() as folder:
        port, raurau = free_port(), [sys.executable, "-m", "raurau_platform"]
        environment = {**os.environ, "RAURAU_DATA": folder, "RAURAU_PORT": str(port)}
        run([*raurau, "admin", "migrate"], environment)
        server = subprocess.Popen([*raurau, *command], env=environment, stdout=subprocess.DEVNULL)
        try:
            site = _sites_of(server, folder)
            yield Arena(("127.0.0.1", port), [sys.executable], environment, site)
        finally:
            server.terminate()
            server.wait()


def _sites_of(server, folder):
    names, wanted = [], min(len(os.sched_getaffinity(0)), 4)
    while len(names) < wanted and server.poll() is None:
        time.sleep(0.5)
        with closing(sqlite3.connect(Path(folder, "arena.sqlite3"))) as database:
            names = database.execute("SELECT name FROM web_processes").fetchall()
    pids = [server.pid, *(int(name.rpartition(":")[2]) for (name,) in names)]
    return list(map(psutil.Process, pids))


@contextmanager
def under_compose():
    """A project of its own, on this machine's engine. It is deleted afterwards.

    Browsers reach the site's container as those of other machines do. On 127.0.0.1 they would pass
    through Docker's proxy, which holds six files for each connection.
    """
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    compose = [*program, "-p", f"raurau-hall-{token_hex(4)}", "--env-file", os.devnull]
    port = free_port()
    environment = {**os.environ, "POSTGRES_PASSWORD": token_hex(16), "RAURAU_PORT": str(port)}
    try:
        run([*compose, "up", "--build", "--detach", "--wait"], environment)
        web = run([*compose, "ps", "--quiet", "web"], environment).strip()
        wanted = "{{.State.Pid}} {{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"
        first, host = run(["docker", "inspect", "--format", wanted, web], environment).split()
        family = psutil.Process(int(first)).children(recursive=True)
        site = [process for process in family if "web" in process.cmdline()]
        python = [*compose, "exec", "-T", "scheduler", "python"]
        yield Arena((host, port), python, environment, site)
        logs = run([*compose, "logs"], environment).splitlines()
        print(*(line for line in logs if re.search("ERROR|WARNING|Traceback", line)), sep="\n")
    finally:
        run([*compose, "down", "--volumes", "--rmi", "local"], environment)


def judge(targets):
    """Print the targets that were missed, and exit with 1 if there are any."""
    missed = [name for name, is_met in targets.items() if not is_met]
    print(f"The load average is {os.getloadavg()[0]:.1f}.")
    print("MISSED: " + "; ".join(missed) if missed else "All targets are met.")
    sys.exit(bool(missed))
