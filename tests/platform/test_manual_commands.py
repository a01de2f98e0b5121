"""The commands that the README and the manual show are real."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from raurau_platform.cli import main
from support.arena import ROOT

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *(ROOT / "docs").glob("*.md")]


def options_by_command(group=main, name="raurau"):
    context = click.Context(group)
    found = {name: {flag for option in group.get_params(context) for flag in option.opts}}
    for each in group.list_commands(context) if isinstance(group, click.Group) else ():
        found |= options_by_command(group.get_command(context, each), f"{name} {each}")
    return found


def test_every_command_and_option_that_is_shown_exists():
    known, text = options_by_command(), "\n".join(page.read_text("utf-8") for page in PAGES)
    shown = re.findall(r"(?m)(?:`|^ *|\$ |&& |bin/)(raurau(?: admin)? [a-z-]+)([^`&#\n]*)", text)
    assert len(shown) > 40
    assert [command for command, _ in shown if command not in known] == []
    for command, rest in shown:
        assert set(re.findall(r"--[a-z-]+", rest)) <= known[command], command + rest


@pytest.mark.slow
def test_the_readme_leads_from_a_first_bot_to_a_contest(desk):
    section = (ROOT / "README.md").read_text("utf-8").partition("## Write a bot")[2]
    script = re.search(r"```sh\n(.*?)```", section, re.S)[1]
    script = script.replace("--minutes 10", "--minutes 0.01 --test-games 2")
    script = script.replace("pip install ziglang", "true")  # `make test-slow` has installed it
    script = re.sub(r"raurau (play|review)", r"\g<0> --games 10", script)
    script = script.replace("raurau tournament", "raurau tournament --deals 2")
    (desk / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    standings = (desk / "class-results" / "standings.csv").read_text("utf-8")
    assert standings.count(",played") == 3
