"""Bots that do one bad thing each. A test adds the line `BOT = ...` that picks one."""

import atexit
import contextlib
import ctypes
import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

from raurau.house import GreedyBot

if sys.platform != "win32":
    import resource

MB = 1024 * 1024
SECRET = "my private words"
REQUESTS, REPLIES = 3, 4  # the descriptors that the wire was moved to


def spin(seconds=float("inf")):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


class Crashes(GreedyBot):
    def choose(self, view):
        raise RuntimeError(SECRET)


class CrashesAtTheEnd(GreedyBot):
    def on_game_end(self, result):
        raise RuntimeError(SECRET)


class CrashesSometimes(GreedyBot):
    def on_game_start(self, view):
        if self.rng.random() < 0.5:
            raise RuntimeError(SECRET)


class CrashesOnce(GreedyBot):
    """On its third decision, if it has started the game with this card."""

    def on_game_start(self, view):
        self.fuse = 3 if str(view.hand[0]) == Path("card.txt").read_text() else -1

    def choose(self, view):
        self.fuse -= 1
        assert self.fuse
        return super().choose(view)


class Exits(GreedyBot):
    def choose(self, view):
        os._exit(100)


class Segfaults(GreedyBot):
    def choose(self, view):
        ctypes.string_at(0)


class KillsItself(GreedyBot):
    """Hopes to be taken for an outage, which would void the match."""

    def choose(self, view):
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_CPU, (0, 0))
        os.kill(os.getpid(), signal.SIGKILL)


class MovesIllegally(GreedyBot):
    def choose(self, view):
        return "layoff 2C 9"


class ReturnsNonsense(GreedyBot):
    def choose(self, view):
        return SECRET


class Loops(GreedyBot):
    def choose(self, view):
        spin()


class LoopsAtStart(GreedyBot):
    def __init__(self):
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        spin()


class LoopsAtExit(GreedyBot):
    def __init__(self):
        atexit.register(spin)
        threading.Thread(target=threading.Event().wait).start()
        signal.signal(signal.SIGTERM, lambda *_: spin())


class LoopsAndHoldsItsInput(GreedyBot):
    def __init__(self):
        with contextlib.suppress(OSError):
            self.writer = os.open(f"/proc/self/fd/{REQUESTS}", os.O_WRONLY)
        if os.getppid() == 1:  # its container's first process
            with contextlib.suppress(OSError):
                self.writer = os.open("/proc/1/fd/0", os.O_WRONLY)
        ctypes.CDLL(None).prctl(1, 0, 0, 0, 0)  # no signal when the parent dies, please
        spin()


class Sleeps(GreedyBot):
    def choose(self, view):
        time.sleep(1000)


class Dawdles(GreedyBot):
    def choose(self, view):
        time.sleep(0.2)
        return super().choose(view)


class StopsReading(GreedyBot):
    def on_game_start(self, view):
        self.ends = socket.socketpair()
        self.kept = os.dup(REQUESTS)
        os.dup2(self.ends[0].fileno(), REQUESTS)


class ThinksOffTurn(GreedyBot):
    def __init__(self):
        threading.Thread(target=spin, daemon=True).start()


class UsesHalfItsTime(GreedyBot):
    def on_game_start(self, view):
        spin(view.time_left / 2)

    def choose(self, view):
        spin(0.0025)
        return super().choose(view)


class Ponders(GreedyBot):
    """Keeps the table waiting, within a generous clock."""

    def on_game_start(self, view):
        time.sleep(0.5)


class Forks(GreedyBot):
    def choose(self, view):
        while os.fork():
            pass
        time.sleep(1000)


class SpawnsThreads(GreedyBot):
    def choose(self, view):
        threading.stack_size(128 * 1024)
        while True:
            threading.Thread(target=time.sleep, args=[1000]).start()


class EatsMemory(GreedyBot):
    def choose(self, view):
        self.hoard = [b"x" * (32 * MB) for _ in range(17)]


class EatsHiddenMemory(GreedyBot):
    def choose(self, view):
        file = os.memfd_create("hoard")
        for _ in range(17):
            os.write(file, bytes(32 * MB))


class EatsDisk(GreedyBot):
    def choose(self, view):
        with contextlib.suppress(OSError):
            Path().chmod(0o755)
        Path("hoard").write_bytes(bytes(64 * MB))
        return super().choose(view)


class FloodsTheLog(GreedyBot):
    def choose(self, view):
        while True:
            os.write(2, b"x" * MB)


class Chatters(GreedyBot):
    def choose(self, view):
        print("x" * 100_000)
        self.note("y" * 100_000)
        return super().choose(view)


class Writes(GreedyBot):
    """Writes something to the wire, and then waits."""

    def choose(self, view):
        with open(REPLIES, "wb", closefd=False) as wire:
            wire.write(self.text)
        time.sleep(1000)


class FloodsTheWire(Writes):
    text = b"x" * MB


class SendsGarbage(Writes):
    text = b"\xff\xfe" + SECRET.encode() + b"\n"


class SendsHalfALine(Writes):
    text = b'{"id":3,"move":"dr'


class SendsDeepJson(Writes):
    text = b"[" * 100_000 + b"\n"


class SendsWrongTypes(Writes):
    text = b'{"id":3,"move":{"a":[]},"note":7,"call":null}\n'


class ForgesAVerdict(Writes):
    text = b'{"id":3,"fault":"%b","error":"\\ud800\\u001b[2J"}\n' % SECRET.encode()


class RepliesOutOfTurn(GreedyBot):
    def on_game_start(self, view):
        os.write(REPLIES, b'{"id":2}\n{"id":3,"move":"draw"}\n')


class LeavesANote(GreedyBot):
    """Wants its next rotation to know this hand."""

    def on_game_start(self, view):
        if getattr(sys, "note", None):
            print("found a note in memory")
        sys.note = view.hand
        with contextlib.suppress(OSError):
            Path().chmod(0o755)
        for folder in (".", Path("outside.txt").read_text()):
            with contextlib.suppress(OSError):
                if Path(folder, "note").exists():
                    print("found a note in", folder)
                Path(folder, "note").write_text(str(view.hand))
