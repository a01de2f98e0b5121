"""A sandbox's self-test: it runs a bot that tries each limit, and bots that must work."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from raurau import Game, Rules
from raurau.runtime.loader import EntryPoint
from raurau_sandbox.isolation.base import INSIDE, Sandbox, SandboxOptions
from raurau_sandbox.isolation.choice import open_sandbox
from raurau_sandbox.isolation.errors import Fault, SandboxUnavailable
from raurau_sandbox.master import why_master_cannot_run
from raurau_sandbox.referee.block import open_seats, start_sandboxes
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.uploads.bundle import MB, Bundle
from raurau_sandbox.uploads.modules import module_bundle

_THINKING_SECONDS = 0.05
_THREADS = 2000
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/run", "/dev/shm")
_USES_NUMPY = "import numpy\nnumpy.linalg.inv(numpy.eye(200) @ numpy.eye(200))"
_USES_SIMULATOR = "from raurau import sim\nsim.playouts(Game(Rules(), 1).view(0), n=2, seed=1)"
_GENEROUS_CLOCK = Clock(per_game=60, start=60, idle=30)

# For each limit: what the probe tries, in words, and the attempts that must all fail.
_LIMITS = {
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
    """The result of testing one limit."""

    name: str
    holds: bool
    detail: str


def run_selftest(sandbox: Sandbox) -> list[Proof]:
    """Try every limit once. Raises `Outage` if the sandbox cannot run a bot at all."""
    with _targets() as targets:
        memory = (sandbox.options.memory_mb + 16) * MB
        targets |= {"think": _THINKING_SECONDS, "threads": _THREADS, "memory": memory}
        targets["shared"] = _SHARED_FOLDERS
        got_through, seconds = _run_probe(sandbox, targets)
    proofs = []
    for name, (what, attempts) in _LIMITS.items():
        if not got_through.keys() >= set(attempts):
            proofs.append(Proof(name, False, f"the probe ended before it tried to {what}"))
        else:
            holds = not any(got_through[attempt] for attempt in attempts)
            proofs.append(Proof(name, holds, f"a bot {'cannot' if holds else 'CAN'} {what}"))
    detail = (
        f"a thread thought for {_THINKING_SECONDS} s, and the bot's clock counted {seconds:.2f} s"
    )
    proofs.append(Proof("clock", seconds >= _THINKING_SECONDS * 0.8, detail))
    if sandbox.options.memory_mb >= SandboxOptions.memory_mb:
        return [*proofs, *_try_runtimes(sandbox)]
    # A host that gives bots less memory has chosen to do without whatever needs more.
    usual = replace(sandbox.options, memory_mb=SandboxOptions.memory_mb)
    with open_sandbox(sandbox.name, usual) as roomy:
        return [*proofs, *_try_runtimes(roomy)]


def _try_runtimes(sandbox: Sandbox) -> Iterator[Proof]:
    """Run what bots build on, so that a host on which it breaks blames no bot for that."""
    bots = {"numpy": ("use NumPy", _python_bot(_USES_NUMPY))}
    if not why_master_cannot_run():  # without wasmtime, an arena takes only plain Python bots
        from raurau.runtime.wasm import wasmtime

        code = bytes(wasmtime.wat2wasm((INSIDE / "probe.wat").read_text()))
        bots["simulator"] = "use the simulator", _python_bot(_USES_SIMULATOR)
        bots["modules"] = "be a module that reads and prints", module_bundle({"bot.wasm": code})
    outcomes = _load(sandbox, [bundle for _, bundle in bots.values()])
    for (name, (what, _)), (_, fault) in zip(bots.items(), outcomes, strict=True):
        detail = f"a bot CANNOT {what}: {fault}" if fault else f"a bot can {what}"
        yield Proof(name, not fault, detail)


def _python_bot(source: str) -> Bundle:
    start = "from raurau import Bot, Game, Rules\nclass Idle(Bot): choose = None\n"
    return Bundle({"bot.py": (start + source).encode()}, EntryPoint("bot.py", "Idle", "."))


def _load(sandbox: Sandbox, bundles: list[Bundle]) -> list[tuple[str, str]]:
    """Load these bots, each in its own sandbox. Return what each printed, and its fault if any."""
    outcomes = []
    with open_seats(sandbox, bundles, _GENEROUS_CLOCK) as seats:
        start_sandboxes(seats)
        for seat in seats:
            error = ""
            try:
                seat.ask_to_load(Rules(), seed=0)
                seat.answer(0)
            except Fault as fault:
                error = fault.error or fault.reason
            outcomes.append(("".join(each.log for each in seat.journal.end_game().remarks), error))
    return outcomes


@contextmanager
def _targets() -> Iterator[dict[str, object]]:
    """Make a file, a listener, a process and a secret for the probe to try to reach."""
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


def _run_probe(sandbox: Sandbox, targets: dict[str, object]) -> tuple[dict[str, bool], float]:
    """Run the probe. Return which attempts got through, and the CPU time that was measured."""
    files = {
        "probe.py": (INSIDE / "probe.py").read_bytes(),
        "targets.json": json.dumps(targets).encode(),
    }
    probe = Bundle(files, EntryPoint("probe.py", "Probe", "."))
    got_through = {}
    with open_seats(sandbox, [probe], _GENEROUS_CLOCK) as [seat]:
        start_sandboxes([seat])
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
    """Raise `SandboxUnavailable` unless every limit holds."""
    broken = [
        f"{proof.name} ({proof.detail})" for proof in run_selftest(sandbox) if not proof.holds
    ]
    if broken:
        raise SandboxUnavailable(
            f"The {sandbox.name} sandbox fails its self-test: {'; '.join(broken)}. "
            "Run `raurau doctor` on the worker's machine."
        )


def python_version(sandbox: Sandbox) -> str:
    """The Python version that bots run on, such as 3.11. Under Docker it is the image's."""
    source = "from raurau.runtime.cures import PYTHON\nprint(PYTHON, end='')"
    return _load(sandbox, [_python_bot(source)])[0][0]
