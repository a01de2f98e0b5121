"""The commands, routes and variables that the README and the manual show are real, and work."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import click
import pytest

from raurau_platform.cli import main
from raurau_platform.core.settings import Settings
from support.arena import EXAMPLE, ROOT, site_of
from support.commands import raurau_process
from support.services import missing

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *(ROOT / "docs").glob("*.md")]


def manual(page):
    return (ROOT / "docs" / page).read_text("utf-8")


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


def test_every_route_that_is_shown_is_served(town):
    shown = re.findall(r"`(GET|POST|DELETE) (/[^` ]+)`", manual("api.md"))
    served = town.client().get("/api/v1/openapi.json").json["paths"]
    assert len(shown) > 50
    assert [p for method, p in shown if method.lower() not in served.get(f"/api/v1{p}", ())] == []


def test_every_variable_that_is_shown_is_read():
    shown = {name for page in PAGES for name in re.findall(r"RAURAU_[A-Z_]+", manual(page))}
    sources = [*(ROOT / "platform").rglob("*.py"), ROOT / "docker-compose.yml"]
    text = "".join(path.read_text("utf-8") for path in sources)
    settings = {f"RAURAU_{field.name.upper()}" for field in fields(Settings)}
    assert len(shown) > 3 and [name for name in shown - settings if name not in text] == []


def test_the_curl_lines_upload_a_bot_and_read_the_leaderboard(town, desk):
    if not shutil.which("curl"):
        missing("curl is not installed")
    shutil.copy(EXAMPLE, desk)
    script = re.search(r"```sh\nARENA=.*?\n(.*?)```", manual("api.md"), re.S)[1]
    with site_of(town) as url:
        variables = {"ARENA": url, "TOKEN": town.token(town.other)}
        uploaded, version, board = (
            json.loads(subprocess.check_output(line, shell=True, env=os.environ | variables))
            for line in script.replace("curl", "curl --silent --fail").splitlines()
        )
    assert uploaded["version"]["status"] == "checking" and version["status"] == "active"
    assert "sparrow" in json.dumps(board)


@pytest.mark.slow
def test_the_workbenchs_commands_run_and_give_the_json_that_is_described(desk):
    page = manual("workbench.md")
    described = dict(re.findall(r"(?m)^\| `(\w+)` \| (.*) \|$", page.partition("`--json` of")[2]))
    shorter = {"compare": ["--max-games", 100], "tune": ["--games", 200]}
    shorter |= {name: ["--games", 8] for name in ("play", "gauntlet", "review")}
    shutil.copy(EXAMPLE, "old.py")
    for line in re.findall(r"(?m)^\|.*\| `raurau (.*)` \|$", page.partition("\n## ")[0]):
        name, *words = line.replace(" --web", "").split()
        if name == "tune":
            parameters = re.search(r"```python\n(.*?)```", page, re.S)[1]
            imports = "from raurau import Param\nfrom raurau.house import GreedyBot as Bot\n"
            Path("shark/bot.py").write_text(imports + parameters)
        words += [*shorter.get(name, ()), *["--json"] * (name in described)]
        printed = raurau_process(name, *words).stdout
        keys = set(re.findall(r"`(\w+)`", described.get(name, "")))
        assert [key for key in keys if f'"{key}"' not in printed] == [], line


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
