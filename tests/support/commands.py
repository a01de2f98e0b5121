"""Runs the commands for authors, in this process where that will do, since it is much quicker."""

import os
import shlex
import subprocess

from click.testing import CliRunner

from raurau_platform.cli import main
from support.processes import RAURAU
from support.systems import WINDOWS


def raurau(*arguments, code=0, input=None, charset="utf-8"):
    """One core, unless the arguments say otherwise. An error of ours is raised."""
    one_core = {name: {"cores": 1} for name in ("play", "compare", "review", "gauntlet", "tune")}
    result = CliRunner(charset).invoke(
        main,
        list(map(str, arguments)),
        input,
        catch_exceptions=False,
        color=False,
        default_map=one_core,
    )
    assert result.exit_code == code, result.output
    return result


def refusal(*arguments, code=1, input=None):
    """The line with which a command is refused."""
    result = raurau(*arguments, code=code, input=input)
    last = result.stderr.splitlines()[-1]
    assert last.startswith("Error: "), result.stderr
    return last


def raurau_process(*arguments, code=0, input="", **environment):
    result = subprocess.run(
        [*RAURAU, *map(str, arguments)],
        input=input,
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    assert result.returncode == code, result.stdout + result.stderr
    return result


def words_of(line):
    """The words of a command or a path that was printed for this system's shell."""
    return shlex.split(line.replace("\\", "\\\\") if WINDOWS else line)


def write_bot(path, *lines):
    """A bot that runs these lines at each decision, and then makes its first legal move."""
    body = "".join(f"        {line}\n" for line in (*lines, "return view.legal_moves[0]"))
    path.write_text(
        f"from raurau import Bot\n\nclass Mine(Bot):\n    def choose(self, view):\n{body}", "utf-8"
    )
    return path.name
