"""Follows the commands of docs/tutorial.md on a real arena. test_editor.py does the rest.

What it shows must appear, but for the figures.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import ExitStack

import pytest
import requests

from raurau_platform.core.distribution import wheel_name
from raurau_platform.ladders.manage import ladder_named
from support.arena import PASSWORD, ROOT
from support.commands import raurau, raurau_process
from support.processes import serving, wait_for

ARENA = "https://arena.example.org"


def steps():
    """Each file to write as ("write", name, text), and each command with the lines it shows."""
    text = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    for before, language, code in re.findall(r"([^\n]*)\n\n```(\w+)\n(.*?)```", text, re.S):
        if language == "python":
            yield ["write", re.search("`(.+)`:", before)[1], code], []
            continue
        assert language == "console"
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.M):
            yield shlex.split(command), [line for line in shown.splitlines() if line != "..."]


def shape(text):
    return " ".join(re.sub(r"\d[\d.,]*", "N", text).split())


class Reader:
    """Does what the tutorial says. The arena keeps a core busy, so it starts only when needed."""

    def __init__(self, desk, data, held):
        self.desk, self.data, self.held, self.url = desk, data, held, None

    def follow(self, command):
        match command:
            case ["pip", "install", _, "pytest"]:
                pass  # test_install.py installs it
            case ["write", name, code]:
                (self.desk / name).write_text(code, "utf-8")
            case ["cp", old, new]:
                shutil.copy(old, new)
            case ["pytest", *arguments]:
                return subprocess.check_output(
                    [sys.executable, "-m", "pytest", *arguments],
                    text=True,
                    env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
                )
            case ["raurau", "login", url] if url == ARENA:
                self.url = self.held.enter_context(serving(self.data)).url
                return raurau("login", self.url, input=f"ada\n{PASSWORD}\n").stdout
            case ["raurau", "status"]:
                return wait_for(self._status_once_ranked, "a rating")
            case ["raurau", "debug", *arguments]:
                return raurau_process("debug", *arguments).stdout
            case ["raurau", *arguments]:
                return raurau(*arguments).stdout
            case _:
                raise AssertionError(f"this test cannot follow {command}")
        return ""

    def _status_once_ranked(self):
        status = raurau("status").stdout
        return " duel " in status and status


@pytest.mark.slow
def test_the_tutorial_leads_to_a_ranked_bot(desk, arena):
    arena.user("ada")
    with arena.write() as session:  # a short way to the first rating
        ladder_named(session, "table").paused = True
        ladder_named(session, "duel").deals = 5
    with ExitStack() as held:
        reader = Reader(desk, arena.settings.data, held)
        for command, shown in steps():
            output = reader.follow(command)
            for line in shown:
                assert shape(line) in shape(output), f"{command} gave:\n{output}"

        board = requests.get(f"{reader.url}/api/v1/ladders/duel/leaderboard", timeout=60).json()
        assert ("ada", "shark") in [(entry["owner"], entry["bot"]) for entry in board["entries"]]
        page = requests.get(f"{reader.url}/docs/tutorial", timeout=60).text
        wheel_url = f"{reader.url}/sdk/{wheel_name()}"
        assert wheel_url in page and ARENA not in page
        wheel = requests.get(wheel_url, timeout=60)
        assert "raurau/bot.py" in zipfile.ZipFile(io.BytesIO(wheel.content)).namelist()
