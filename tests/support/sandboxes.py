"""Sandboxes, bundles and short matches for tests."""

import io
import os
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path

import psutil

from raurau import Rules
from raurau_sandbox import (
    Clock,
    Entrant,
    MatchSpec,
    SandboxOptions,
    SandboxUnavailable,
    open_sandbox,
    read_bot,
    read_upload,
)
from raurau_sandbox.referee.block import play_blocks
from raurau_sandbox.referee.match import MatchTally
from raurau_sandbox.referee.spec import plan_blocks
from support.services import missing
from support.systems import WINDOWS

BAD_BOTS = Path(__file__).parents[1] / "sandbox" / "bad_bots"
GREEDY = read_bot("house:greedy")


def open_or_skip(kind, **options):
    """A sandbox in an arena of its own, so that a test sees and sweeps only what it made."""
    try:
        return open_sandbox(kind, SandboxOptions(**{"arena": f"test-{uuid.uuid4()}", **options}))
    except SandboxUnavailable as error:
        missing(str(error))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def bundle_of(files):
    return read_upload("bot.zip", zipped(files))


def bad_bot(name, **data_files):
    source = f"{(BAD_BOTS / 'misbehaving.py').read_text()}\nBOT = {name}\n"
    return bundle_of({"bot.py": source, **{f"{key}.txt": text for key, text in data_files.items()}})


def spec_of(*bundles, deals=1, seed=b"seed", **clock):
    if WINDOWS:  # the referee cannot allow for a crowded host there, and Wine's calls are dear
        clock = {"idle": 600, "per_game": 30, **clock}
    entrants = [Entrant(f"bot {number}", bundle) for number, bundle in enumerate(bundles)]
    return MatchSpec(Rules(len(bundles)), entrants, deals, seed, Clock(**clock))


def play_first_block(sandbox, spec, on_game=None):
    block = plan_blocks(spec)[0]
    tally = MatchTally(spec, [block])
    tally.add(block, *play_blocks(sandbox, tally.tasks, on_game))
    return tally.result()


def forfeits_of(result):
    """For each game, the entrants that forfeited it, with the cause."""
    return [
        {game.seating[forfeit.seat]: forfeit.cause for forfeit in game.forfeits}
        for game in result.replay.games
    ]


def log_of(report):
    return "".join(remark.log for remarks in report.games for remark in remarks)


def running_bots(sandbox):
    """The ids of an arena's containers, or its child processes."""
    if sandbox.name == "docker":
        label = {"label": f"raurau.arena={sandbox.options.arena}"}
        return [found["Id"] for found in sandbox.api.containers(all=True, filters=label)]
    return [process for process in psutil.process_iter() if sandbox.prefix in folder_of(process)]


def folder_of(process):
    try:
        return process.cwd()
    except (psutil.Error, FileNotFoundError):  # psutil 6 raises that for one that is just ending
        return ""


def as_ordinary_user(program, *arguments, unshare_fails_with=0):
    """What a Python program prints when its user is not root."""
    launcher = [sys.executable, "-m", "support.ordinary_user", str(unshare_fails_with)]
    command = [*launcher, "-c", program, *arguments]
    done = subprocess.run(command, cwd=BAD_BOTS.parents[1], capture_output=True, text=True)
    if done.returncode == os.EX_NOPERM:
        missing("root cannot make a mount namespace here")
    assert done.returncode == 0, done.stderr
    return done.stdout
