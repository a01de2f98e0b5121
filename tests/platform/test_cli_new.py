import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from raurau import play
from raurau.house import RandomBot
from raurau_sandbox import read_bot
from support.arena import ROOT
from support.commands import raurau, refusal, words_of

pytestmark = pytest.mark.usefixtures("desk")


@pytest.mark.parametrize(
    "name",
    [
        "my bot",
        "2fast",
        "Müller",
        "猫",
        "class",
        "bot",
        "random",
        "raurau",
        "tests",
        "a.b",
        "x/y",
        "$x",
    ],
)
def test_any_name_gives_a_bot_that_plays(name):
    raurau("new", name)
    with read_bot(name).imported() as (bot_class, _):
        assert play([bot_class(), RandomBot()], games=4, seed=1).scores()[0] > 0.5


@pytest.mark.parametrize("in_a_checkout", [False, True])
def test_folders_side_by_side_pass_their_own_tests_and_the_check(desk, in_a_checkout):
    if in_a_checkout:
        shutil.copy(ROOT / "pyproject.toml", desk)
    raurau("new", "shark")
    (line,) = re.findall(r"raurau play .*", raurau("new", "random bot").stdout)
    assert words_of(line) == ["raurau", "play", "random bot", "house:greedy"]
    tested = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "shark", "random bot"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    )
    assert "4 passed" in tested.stdout
    assert "Passed" in raurau("check", "random bot").stdout


def test_nothing_is_overwritten(desk):
    (desk / "test_bot.py").write_text("mine")
    assert "is there already" in refusal("new", ".")
    assert "is a file" in refusal("new", "test_bot.py")
    assert [(file.name, file.read_text()) for file in desk.iterdir()] == [("test_bot.py", "mine")]


@pytest.mark.parametrize("name", ["", "x" * 41, "a\x1bb", "house:mine"])
def test_a_name_that_an_arena_would_refuse_is_refused_now(name, desk):
    assert "name" in refusal("new", name).lower()
    assert not list(desk.iterdir())


def test_it_says_where_the_manual_and_the_examples_are():
    docs, examples = map(words_of, raurau("new", "shark").stdout.splitlines()[-2:])
    assert Path(*docs, "tutorial.md").is_file() and Path(*examples, "first_bot.py").is_file()
