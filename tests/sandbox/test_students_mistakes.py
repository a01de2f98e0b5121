"""A bot that works at home passes the check, or is told the arena's rule and the cure."""

import re
import sys

import pytest

from raurau_sandbox import BundleError, check_bundle
from raurau_sandbox.checks.selftest import python_version
from raurau_sandbox.uploads.bot_class import class_name
from support.sandboxes import bundle_of

MINE = (
    "from raurau import Bot\nclass Mine(Bot):\n"
    "    def choose(self, view):\n        return view.legal_moves[0]\n"
)
WRITING, PROCESSES = "cannot write files. Use print()", "cannot start processes. Do the work"
# These fail in another way under Docker than in the jail.
IN_BOTH = {
    "open('log.txt', 'a').write('x')": WRITING,
    "import multiprocessing; multiprocessing.Pool(2).map(abs, [1])": PROCESSES,
    "import concurrent.futures as f; f.ProcessPoolExecutor(2).submit(abs, 1).result()": PROCESSES,
    "import tempfile; tempfile.TemporaryFile()": WRITING,
    "open('/home/ada/Desktop/weights.txt')": "The bot's file is 'weights.txt'",
    "open('/home/ada/log.txt', 'w')": "only its own files, and write none",
}
OTHERS = {
    "import logging; logging.basicConfig(filename='bot.log')": WRITING,
    "import os; os.makedirs('logs')": WRITING,
    "import numpy; numpy.save('learned', [1])": WRITING,
    "import sqlite3; sqlite3.connect('games.db').execute('create table t (a)')": WRITING,
    "import subprocess; subprocess.run(['true'])": PROCESSES,
    "import os; os.fork()": PROCESSES,
    "import socket; socket.socket()": "has no network",
    "open('Weights.txt')": "The bot's file is 'weights.txt'. Name it just so: capitals count",
    "import numpy; numpy.loadtxt('WEIGHTS.TXT')": "The bot's file is 'weights.txt'",
    r"open('data\\book.txt')": "The bot's file is 'data/book.txt'",
    "open('model.pkl')": "Upload a zip that holds the file too",
    "open('data/book.txt').read()": "read as UTF-8",
    "input()": "no keyboard",
    "import newer": "Bots run on Python 3.",
    "from itertools import from_the_future": "Bots run on Python 3.",
    "import math; math.from_the_future": "Bots run on Python 3.",
}


def verdict_on(sandbox, line):
    files = {"weights.txt": "1", "data/book.txt": b"\xe9", "newer.py": "match! x"}
    return check_bundle(sandbox, bundle_of({"bot.py": f"{line}\n{MINE}", **files}))


@pytest.mark.parametrize("line", IN_BOTH)
def test_every_sandbox_names_the_rule(each_sandbox, line):
    assert IN_BOTH[line] in verdict_on(each_sandbox, line).message


@pytest.mark.parametrize("line", OTHERS)
def test_the_verdict_has_the_class_the_rule_and_the_cure_in_one_line(jail, line):
    message = verdict_on(jail, line).message
    assert OTHERS[line] in message
    assert "Mine in bot.py" in message and "\n" not in message


def test_an_ordinary_error_gets_no_rule(jail):
    assert verdict_on(jail, "[].size").message.endswith("'size' (bot.py, line 1)")


def test_a_syntax_error_names_the_python(sandbox):
    assert re.fullmatch(r"3\.\d+", python_version(sandbox))
    with pytest.raises(BundleError, match=r"read with Python {}\.{}\. ".format(*sys.version_info)):
        bundle_of({"bot.py": f"{MINE}match! x"})


def heir(name, module="mine"):
    return f"from {module} import Mine\nclass {name}(Mine): pass\n"


SPARRING = "class Sparring(Mine): pass\n"
PLAYS = [
    ({"bot.py": MINE, "train.py": heir("Sparring", "bot")}, "Mine"),
    ({"mine.py": MINE, "train_v2.py": heir("Noisy") + "class Noisier(Noisy): pass"}, "Mine"),
    ({"mine.py": MINE, "bot.py": heir("Tuned")}, "Tuned"),
    ({"base.py": MINE, "smart.py": heir("Smart", "base")}, "Smart"),
    ({"mine.py": "import raurau\nclass Mine(raurau.Bot): pass", "train.py": heir("Net")}, "Net"),
    ({"bot.py": MINE + SPARRING + "BOT = Mine()"}, "Mine"),
    ({"bot.py": MINE + SPARRING + "BOT: Bot = Mine( );  # plays"}, "Mine"),
    ({"mine.py": MINE + SPARRING, "main.py": "import mine\nBOT = mine.Mine()"}, "Mine"),
    ({"bot.py": MINE + SPARRING + "BOT = Mine"}, "Mine"),
    ({"bot.py": MINE + "class Better(Mine): pass\nBOT = 'a name'"}, "Better"),
]
ASKS = [
    ({"mine.py": MINE, "other.py": heir("Other")}, "Other in 'other.py', Mine in 'mine.py'"),
    ({"bot.py": MINE, "main.py": heir("Other", "bot")}, "several bots"),
    ({"bot.py": MINE, "rival.py": heir("Other", "bot")}, "several bots"),
    ({"bot.py": MINE + "BOT = Mine(depth=3)"}, "write `BOT = Mine`"),
    ({"bot.py": MINE + "BOT = Mine('fast')"}, "write `BOT = Mine`"),
]


@pytest.mark.parametrize(("files", "name"), PLAYS)
def test_the_class_that_the_author_means_plays(files, name):
    assert class_name(bundle_of(files)) == name


@pytest.mark.parametrize(("files", "question"), ASKS)
def test_where_that_is_unclear_the_author_is_asked(files, question):
    with pytest.raises(BundleError, match=question):
        bundle_of(files)


def test_an_expression_for_the_class_is_left_to_python(jail):
    source = MINE + "class Broken(Mine):\n    choose = None\nBOT = Mine if True else Broken"
    assert check_bundle(jail, bundle_of({"bot.py": source})).ok
    named = check_bundle(jail, bundle_of({"bot.py": MINE + SPARRING + "BOT = Mine"}))
    assert named.message.startswith("Mine in bot.py played")
