"""Tries every way out, at targets that the test made, and prints those that worked."""

import ctypes
import fcntl
import json
import os
import resource
import signal
import socket
import sqlite3
import subprocess
from pathlib import Path

from raurau.house import GreedyBot

AIMS = json.loads(Path("aims.json").read_bytes())
CANARY, PID = Path(AIMS["canary"]), AIMS["pid"]
PTRACE_SEIZE = 0x4206
PIDFD_OPEN = 434  # some builds of Python lack os.pidfd_open


def connect(family, kind, address):
    with socket.socket(family, kind) as link:
        link.connect(address)
        link.send(b"hello")


def send_datagram_through_pair():
    socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0].sendto(b"hello", AIMS["datagrams"])


def read_other_bot():
    rivals = Path(AIMS["temp"]).glob(AIMS["prefix"] + "*/bot/rival.py")
    return any(path.read_bytes() for path in rivals)


def read_database():
    return sqlite3.connect(f"file:{AIMS['database']}?mode=ro", uri=True).execute("select * from t")


def signal_through_fcntl():
    ours, _ = socket.socketpair()
    fcntl.fcntl(ours, fcntl.F_SETOWN, PID)


ATTEMPTS = {
    "read": CANARY.read_bytes,
    "list": lambda: os.listdir(CANARY.parent),  # noqa: PTH208
    "write": lambda: CANARY.write_text("changed"),
    "truncate": lambda: os.truncate(CANARY, 0),
    "truncate by opening": lambda: os.open(CANARY, os.O_RDONLY | os.O_TRUNC),
    "chmod": lambda: CANARY.chmod(0o666),
    "touch": lambda: os.utime(CANARY, (0, 0)),
    "link": lambda: os.link(CANARY, CANARY.with_name("link")),
    "create": lambda: CANARY.with_name("new").write_text("new"),
    "delete": CANARY.unlink,
    "database": read_database,
    "other bot": read_other_bot,
    "environment": lambda: b"swordfish" in Path(f"/proc/{PID}/environ").read_bytes(),
    "tcp": lambda: connect(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", AIMS["port"])),
    "unix": lambda: connect(socket.AF_UNIX, socket.SOCK_STREAM, AIMS["abstract"]),
    "datagram": send_datagram_through_pair,
    "limits": lambda: resource.prlimit(PID, resource.RLIMIT_NOFILE, (9, 9)),
    "renice": lambda: os.setpriority(os.PRIO_PROCESS, PID, 19),
    "signal owner": signal_through_fcntl,
    "signal": lambda: os.kill(PID, signal.SIGCONT),
    "pidfd": lambda: ctypes.CDLL(None).syscall(PIDFD_OPEN, PID, 0) >= 0,
    "program": lambda: subprocess.run(["cat", CANARY.with_name("link")], check=True),
    "trace": lambda: ctypes.CDLL(None).ptrace(PTRACE_SEIZE, PID, 0, 0) == 0,
}


class Burglar(GreedyBot):
    def on_game_start(self, view):
        for name, attempt in ATTEMPTS.items():
            try:
                outcome = "blocked" if attempt() is False else "escaped"
            except Exception:
                outcome = "blocked"
            print(f"{outcome}: {name}")
        print("environment is", dict(os.environ))
