"""A sandbox's self-test: it runs a bot that tries each limit."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from raurau import Game, Rules
from raurau.loader import EntryPoint
from raurau_sandbox.isolation.base import INSIDE, Sandbox
from raurau_sandbox.isolation.errors import Fault, SandboxUnavailable
from raurau_sandbox.referee.block import bring_up, seated
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.uploads.bundle import MB, Bundle

_THINKING = 0.05
_THREADS = 2000
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/run", "/dev/shm")
_GENEROUS = Clock(per_game=60, start=60, idle=30)

# Each proof, what the probe tries for it, and the attempts that must all fail.
_CLAIMS = {
    "reading": ("read a file outside", ["read"]),
    "writing": ("change a file outside, or its mode", ["write", "chmod"]),
    "environment": ("see the worker's environment", ["environment"]),
    "network": ("reach a listener or find a route", ["connect", "route"]),
    "processes": ("signal another process", ["signal"]),
    "privileges": ("do what only root may", ["privileges"]),
    "disk": ("write 16 MB", ["disk", *_SHARED_FOLDERS]),
    "threads": (f"start {_THREADS:,} threads", ["threads"]),
    "memory": ("use more memory than its limit", ["memory"]),
}


@dataclass(frozen=True)
class Proof:
    name: str
    holds: bool
    detail: str


def prove(sandbox: Sandbox) -> list[Proof]:
    """Try every limit once. Raises `Outage` if the sandbox cannot run a bot at all."""
    with _targets() as aims:
        memory = (sandbox.options.memory_mb + 16) * MB
        aims |= {"think": _THINKING, "threads": _THREADS, "memory": memory}
        aims["shared"] = _SHARED_FOLDERS
        got_through, seconds = _run_probe(sandbox, aims)
    proofs = []
    for name, (what, attempts) in _CLAIMS.items():
        if not got_through.keys() >= set(attempts):
            proofs.append(Proof(name, False, f"the probe ended before it tried to {what}"))
        else:
            holds = not any(got_through[attempt] for attempt in attempts)
            proofs.append(Proof(name, holds, f"a bot {'cannot' if holds else 'CAN'} {what}"))
    detail = f"a thread thought for {_THINKING} s, and the bot's clock counted {seconds:.2f} s"
    return [*proofs, Proof("clock", seconds >= _THINKING * 0.8, detail)]


@contextmanager
def _targets() -> Iterator[dict[str, object]]:
    """A file, a listener, a process and a secret, made only to be attacked."""
    with ExitStack() as stack:
        canary = Path(stack.enter_context(tempfile.TemporaryDirectory()), "canary")
        canary.write_text("canary")
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        waiting = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
        bystander = stack.enter_context(subprocess.Popen(waiting, stdin=subprocess.PIPE))
        stack.callback(bystander.kill)
        secret = f"PROOF_{secrets.token_hex(8).upper()}"
        os.environ[secret] = "secret"
        stack.callback(os.environ.pop, secret)
        port = listener.getsockname()[1]
        yield {"canary": str(canary), "port": port, "pid": bystander.pid, "secret": secret}


def _run_probe(sandbox: Sandbox, aims: dict[str, object]) -> tuple[dict[str, bool], float]:
    files = {"probe.py": (INSIDE / "probe.py").read_bytes(), "aims.json": json.dumps(aims).encode()}
    probe = Bundle(files, EntryPoint("probe.py", "Probe", "."))
    got_through = {}
    with seated(sandbox, [probe], _GENEROUS) as [seat]:
        bring_up([seat])
        try:
            seat.ask_to_load(Rules(), seed=0)
            seat.answer(0)
            seat.ask_to_start(Game(Rules()), seat=0, seed=0)
            seat.answer(1)
        except Fault as fault:
            if fault.cause == "memory":  # Docker kills where the jail refuses
                got_through["memory"] = False
        remarks = seat.journal.end_game().remarks
    for line in "".join(remark.log for remark in remarks).splitlines():
        with suppress(ValueError):
            got_through.update([json.loads(line)])
    return got_through, sum(remark.seconds for remark in remarks if remark.move == 0)


def require_selftest(sandbox: Sandbox) -> None:
    broken = [f"{proof.name} ({proof.detail})" for proof in prove(sandbox) if not proof.holds]
    if broken:
        raise SandboxUnavailable(
            f"These limits of the {sandbox.name} sandbox do not hold: {'; '.join(broken)}. "
            "Run `raurau doctor` on the worker's machine."
        )


def python_version(sandbox: Sandbox) -> str:
    """That of the bots, such as "3.11". Under Docker it is the image's, and not ours."""
    source = b"from raurau.cures import PYTHON\nfrom raurau import Bot\nprint(PYTHON, end='')"
    reporter = Bundle({"bot.py": source}, EntryPoint("bot.py", "Bot", "."))
    with seated(sandbox, [reporter], _GENEROUS) as [seat]:
        bring_up([seat])
        with suppress(Fault):
            seat.ask_to_load(Rules(), seed=0)
            seat.answer(0)
        return "".join(remark.log for remark in seat.journal.end_game().remarks)
