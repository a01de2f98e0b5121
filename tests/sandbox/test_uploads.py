"""Uploads as people make them, and as attackers do."""

import marshal
import os
import random
import re
import stat
import struct
import sys
import time
import tracemalloc
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import MAGIC_NUMBER
from pathlib import Path

import pytest

from raurau_sandbox import (
    Bundle,
    BundleError,
    UploadLimits,
    check_bundle,
    read_bot,
    read_upload,
)
from raurau_sandbox.uploads import parser_pool, source
from support.sandboxes import (
    GREEDY,
    bundle_of,
    forfeits_of,
    log_of,
    play_first_block,
    spec_of,
    zipped,
)
from support.systems import not_on_windows

MB = 1024 * 1024


def bot(head="", name="Mine", base="Bot"):
    return (
        f"from raurau import Bot\n{head}\nclass {name}({base}):\n"
        "    def choose(self, view):\n        return view.legal_moves[0]\n"
    )


BOT = bot()
ACCENTS = bot("assert 'é' == '\\xe9'", name="Grün")
READS_DATA = """
from pathlib import Path
assert (Path(__file__).parent / "data/w.txt").read_text() == open("data/w.txt").read() == "7"
"""
REPOSITORY = {
    "repo-1.0/.git/HEAD": "ref",
    "repo-1.0/README.md": "Mine",
    "repo-1.0/__pycache__/player.cpython-311.pyc": "x",
    "repo-1.0/env/pyvenv.cfg": "",
    "repo-1.0/env/lib/other.py": bot(name="Library"),
    "repo-1.0/tests/helpers.py": bot("import pytest", name="Dummy"),
    "repo-1.0/test_player.py": bot("import pytest", name="Fake"),
    "repo-1.0/train.py": "import torch\nraise SystemExit",
    "repo-1.0/player.py": BOT,
}

FILES = {
    "my bot (1).py": BOT.encode(),
    "BOT.PY": BOT.encode(),
    "random.py": bot("import random\nrandom.random()").encode(),
    "raurau.py": BOT.encode(),
    "test_bot.v2.py": BOT.encode(),
    "C:\\Users\\Zoë\\bom.py": ACCENTS.replace("\n", "\r\n").encode("utf-8-sig"),
    "latin.py": f"# -*- coding: latin-1 -*-\n{ACCENTS}".encode("latin-1"),
    "mac.py": BOT.replace("\n", "\r").encode(),
    "house.py": b"from raurau import house\nclass GreedyBot(house.GreedyBot): pass",
    "alias.py": bot("from raurau import (\n  View,\n  Bot as Base,\n)", base="Base").encode(),
    "base.py": (
        BOT + "class Better(\n    Mine,  # (sic)\n): pass\nclass _Model(Bot): pass"
    ).encode(),
    "chosen.py": (BOT + "class Other(Bot): pass\nBOT = Mine  # this one\n").encode(),
    "made.py": b"from raurau.house import BOTS\nmade = BOTS['random']\nBOT = made",
    "spaced.py": b"import raurau.house as h; pass\nclass\tA \\\n  (h.GreedyBot): pass",
    "docstring.py": bot('"""Like "this":\nclass Example(Bot): ""\n"""').encode(),
    "script.py": (BOT + "if __name__ == '__main__':\n    input()").encode(),
    "optional.py": bot("try:\n    import torch\nexcept ImportError:\n    pass").encode(),
    "data.py": bot(
        "import dataclasses, pickle\n@dataclasses.dataclass\nclass P:\n    x: 'int' = 1\n"
        "assert pickle.loads(pickle.dumps(P())) == P()"
    ).encode(),
}
ZIPS = {
    "finder": {"My Bot/bot.py": BOT, "__MACOSX/My Bot/._bot.py": b"\0\5", "My Bot/.DS_Store": ""},
    "powershell": {"a\\": "", "a\\b\\bot.py": bot(READS_DATA), "a\\b\\data\\w.txt": "7"},
    "repository": REPOSITORY,
    "modules": {"a.py": bot("import statistics\nstatistics.MINE"), "statistics.py": "MINE = 1"},
    "relative": {
        "w/bot.py": bot("from . import a\nfrom .b.c import X"),
        "w/a.py": "",
        "w/b/c.py": "X=1",
    },
    "package": {
        "pkg/__init__.py": "from .play import Mine",
        "pkg/play.py": bot("from pkg.types import A\nfrom .types import A as B\nassert A is B"),
        "pkg/types.py": "class A: pass",
    },
    "bot in __init__": {"pkg/__init__.py": bot("from . import a"), "pkg/a.py": ""},
    "src layout": {
        "README": "",
        "w.txt": "7",
        "src/pkg/__init__.py": "",
        "src/pkg/util.py": "",
        "src/pkg/ai/__init__.py": "",
        "src/pkg/ai/play.py": bot("from .. import util\nimport pkg.util\nopen('w.txt')"),
    },
    "base elsewhere": {"base.py": BOT, "smart.py": "import base\nclass Smart(base.Mine): pass"},
    "bot.py wins": {
        "bot.py": BOT,
        "old.py": "1 / 0\n" + bot(name="Old"),
        "x/y.py": bot("1/0", "Y", "Mine"),
    },
}


def assert_plays(sandbox, bundle):
    assert Bundle.unpack(bundle.pack()) == bundle == read_upload("again.zip", bundle.pack())
    verdict = check_bundle(sandbox, bundle)
    assert verdict.ok, verdict


@pytest.mark.parametrize("name", FILES)
def test_a_lone_file_plays(jail, name):
    assert_plays(jail, read_upload(name, FILES[name]))


@pytest.mark.parametrize("name", ZIPS)
def test_a_zip_plays(jail, name):
    assert_plays(jail, bundle_of(ZIPS[name]))


@not_on_windows("making a link needs special rights there")
def test_a_working_folder_is_read_like_its_zip(tmp_path):
    for name, text in REPOSITORY.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "repo-1.0/env/python").symlink_to(sys.executable)
    bundle = read_bot(str(tmp_path / "repo-1.0"))
    assert bundle.pack() == bundle_of(REPOSITORY).pack()
    assert bundle.entry == ("player.py", "Mine", ".")
    assert len(bundle.files) == 5
    (tmp_path / "repo-1.0/link").symlink_to(tmp_path)
    with pytest.raises(BundleError, match="'link' is a link"):
        read_bot(str(tmp_path / "repo-1.0"))


def test_finders_unmarked_accents_are_read():
    data = zipped({"bot.py": BOT, "grXXXn.txt": ""}).replace(b"XXX", "u\u0308".encode())
    assert "grün.txt" in read_upload("bot.zip", data).files


LIBRARIES = """
import asyncio, concurrent.futures, decimal, hashlib, logging, lzma, random, sqlite3, tomllib
import numpy as np
assert np.linalg.solve(np.eye(99), np.load("w.npy")).sum() == asyncio.run(asyncio.sleep(0, 99))
assert concurrent.futures.ThreadPoolExecutor().submit(abs, -1).result() == 1
room = np.zeros(300 << 20, np.uint8)
print(random.random(), np.random.random(), hash("text"))
"""


def test_numpy_and_the_standard_library_work_and_are_seeded_alike(sandbox, plain, tmp_path):
    import numpy

    numpy.save(tmp_path / "w.npy", numpy.ones(99))
    files = {
        "bot.py": bot(LIBRARIES),
        "w.npy": (tmp_path / "w.npy").read_bytes(),
        "big": bytes(9 * MB),
    }
    spec = spec_of(bundle_of(files), GREEDY)
    confined, free = play_first_block(sandbox, spec), play_first_block(plain, spec)
    assert forfeits_of(confined) == [{}], log_of(confined.reports[0])
    assert log_of(confined.reports[0]) == log_of(free.reports[0]) != ""


@pytest.mark.parametrize("kind", ["none", "jail", "docker"])
def test_a_missing_import_is_named_with_what_there_is(opened, kind):
    bundle = bundle_of({"bot.py": bot("import helper"), "helper.py": "print('hi')\nimport flask"})
    verdict = check_bundle(opened(kind), bundle)
    assert not verdict.ok
    assert "No module named 'flask' (helper.py, line 2)" in verdict.message
    assert "the standard library, raurau, NumPy" in verdict.message
    assert verdict.log.startswith(
        'hi\nTraceback (most recent call last):\n  File "bot.py", line 2, in <module>\n'
        '    import helper\n  File "helper.py", line 2, in <module>\n    import flask\n'
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"bot.py": bot("import a"), "a.py": "\nx = (]"}, r"SyntaxError.*\(a.py, line 2\)"),
        ({"bot.py": bot("import landlock")}, "No module named 'landlock'"),
        ({"bot.py": bot("exit()")}, "before its first move.*SystemExit"),
        ({"bot.py": bot("input()")}, "EOFError"),
        ({"bot.py": "from raurau import Bot\nclass A(Bot): pass"}, "has no method choose"),
        ({"bot.py": BOT.replace("[0]", "[0] if view.seat < 2 else None")}, "at 4 seats.*None"),
    ],
)
def test_the_check_finds_what_reading_cannot(jail, files, message):
    verdict = check_bundle(jail, bundle_of(files))
    assert not verdict.ok
    assert re.search(message, verdict.message)


def link():
    member = zipfile.ZipInfo("link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def patched(data, offset, form, value):
    """A zip with one field of its last directory entry changed."""
    data = bytearray(data)
    struct.pack_into(form, data, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(data)


ZIP = zipped({"bot.py": BOT})
REFUSED = [
    ("bot.py", b"", "is empty"),
    ("bot.py", b"class A: pass", "No bot class"),
    ("bot.py", (BOT + bot(name="B")).encode(), "Mine in 'bot.py', B in 'bot.py'.*`BOT = Mine`"),
    ("bot.zip", zipped({"a.py": BOT, "b.py": BOT}), "Mine in 'a.py', Mine in 'b.py'"),
    ("a.py", (BOT + "def f(:").encode(), "'a.py' has a syntax error in line 6"),
    ("a.py", b"\nclas A(Bot): pass", "syntax error in line 2"),
    ("a.py", BOT.encode("utf-16"), "Save it as UTF-8"),
    ("a.py", ACCENTS.encode("cp1252"), "Save it as UTF-8"),
    ("a.py", b"# coding: rot13\n", "Save it as UTF-8"),
    ("a.ipynb", b"{}", "notebook"),
    ("a.py", b'{\n "cells": []}', "notebook"),
    ("a.zip", b"Rar!\x1a\x07", "Make a .zip"),
    ("a.tar.gz", b"x", "Make a .zip"),
    ("a.py", MAGIC_NUMBER + bytes(12) + marshal.dumps(1), "compiled"),
    ("a.txt", BOT.encode(), "ends in .py"),
    ("a.zip", zipped({}), "empty zip"),
    ("a.zip", zipped({"a.ipynb": "{}"}), "no .py file here, only 'a.ipynb'"),
    ("a.zip", ZIP[:-30], "cut off"),
    ("a.zip", patched(ZIP, 8, "<H", 1), "encrypted"),
    ("a.zip", patched(ZIP, 16, "<I", 1), "damaged"),
    ("a.zip", zipped({"bot.py": BOT}, zipfile.ZIP_BZIP2), "Deflate"),
    ("a.zip", zipped({"bot.py": BOT, link(): "canary"}), "link"),
    *(
        ("a.zip", zipped({"bot.py": BOT, name: ""}), message)
        for name, message in {
            "../a": "leads out",
            "a\\..\\..\\b": "leads out",
            "/a": "leads out",
            "C:\\a": "leads out",
            "./bot.py": "twice",
            "BOT.py": "twice",
            "bot.py/a": "twice",
            "a\x1b[2J": r"\\x1b.*control character",
            "a" * 300: "too long",
            "a/" * 30 + "a": "too long",
        }.items()
    ),
]


@pytest.mark.parametrize(("name", "data", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_a_refusal_names_the_cause(name, data, message):
    with pytest.raises(BundleError, match=message):
        read_upload(name, data)


@pytest.mark.parametrize(
    ("spec", "message"), [("house:nobody", "house:greedy"), ("no/such.py", "cannot be read")]
)
def test_a_bot_that_is_not_there_is_named(spec, message):
    with pytest.raises(BundleError, match=message):
        read_bot(spec)


def test_limits_are_exact():
    data = zipped({"bot.py": BOT, "a": "12345", ".git/a": "litter does not count"})
    exact = UploadLimits(sent=len(data), unpacked=len(BOT) + 5, files=2)
    assert len(read_upload("a.zip", data, exact).files) == 2
    for field, message in (("sent", "larger than"), ("unpacked", "unpacked"), ("files", "1 files")):
        with pytest.raises(BundleError, match=message):
            read_upload("a.zip", data, replace(exact, **{field: getattr(exact, field) - 1}))


HOSTILE = {
    "bomb": lambda: patched(zipped({"a.py": bytes(60 * MB)}), 24, "<I", 101 * MB),
    "bomb that lies": lambda: patched(zipped({"a.py": bytes(60 * MB)}), 24, "<I", 10),
    "endless directory": lambda: b"PK\x03\x04" + ZIP[ZIP.index(b"PK\x01\x02") : -22] * 300_000,
    "deep source": lambda: zipped({"a.py": "-" * 90_000 + "1"}),
    "dense source": lambda: zipped({"a.py": "ab'';" * MB}),
    "open string": lambda: zipped({"a.py": '"""' + '\\"a' * MB}),
    "many classes": lambda: zipped(
        {f"{n}.py": "".join(f"class A{i}(Bot):0\n" for i in range(4000)) for n in range(99)}
    ),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_upload_is_refused_in_little_memory(name):
    data = HOSTILE[name]()
    tracemalloc.start()
    try:
        with pytest.raises(BundleError):
            read_upload("a.zip", data)
        assert tracemalloc.get_traced_memory()[1] < 50 * MB
    finally:
        tracemalloc.stop()


@not_on_windows("it has no limit on CPU time")
def test_parsing_is_limited_by_cpu_time(monkeypatch):
    monkeypatch.setattr(source, "_PARSER_CPU_SECONDS", 0.1)
    with pytest.raises(BundleError, match=r"too complex: parsing stopped at 'table\.py'"):
        bundle_of({"bot.py": BOT, "table.py": "x = 1\n" * 300_000})


@not_on_windows("it has no limit on CPU time")
def test_a_busy_host_gives_the_same_verdict(monkeypatch):
    """The parser stands still for twice its limit while its timer runs, as under heavy load."""
    monkeypatch.setattr(source, "_PARSER_CPU_SECONDS", 0.3)

    @contextmanager
    def read_late(*request):
        with parser_pool.parsing(*request) as answers:
            answers.peek(1)  # it has set its timer, and its answer is too long for the pipe
            time.sleep(0.6)
            yield answers

    monkeypatch.setattr(source, "parsing", read_late)
    with pytest.raises(BundleError, match="syntax error in line 6"):
        bundle_of({"a.py": f"class {'A' * 500_000}: pass", "bot.py": BOT + "def f(:"})


def test_a_parser_is_used_again_unless_it_has_died_or_has_answers_left(monkeypatch):
    def idle_parser():
        assert source.read_outlines({"a.py": "class A: pass"})["a.py"].classes == {"A": []}
        return parser_pool._idle[os.getpid()][-1].process

    first = idle_parser()
    assert idle_parser() is first
    first.kill()
    first.wait()
    second = idle_parser()
    monkeypatch.setattr(source, "_MOST_STATEMENTS", 1)
    with pytest.raises(BundleError, match="classes and imports"):
        source.read_outlines({"many.py": "import a, b", "unread.py": "class Secret: pass"})
    assert idle_parser() is not second and second.poll() is not None


@pytest.mark.parametrize(
    ("broken", "whole", "ending"),
    [
        ("bot.py", "old.py", ""),
        ("bot.py", "main.py", ""),
        ("new.py", "old.py", ""),
        ("new.py", "bot.py", "BOT = Mine\n"),
    ],
)
def test_a_syntax_error_never_lets_another_bot_play(broken, whole, ending):
    with pytest.raises(BundleError, match=f"'{broken}' has a syntax error"):
        bundle_of({broken: BOT + ending + "def f(:", whole: bot(name="Old")})


@pytest.mark.parametrize("draft", ["old.py", "old/bot.py", "main.py"])
def test_a_broken_draft_beside_the_main_file_does_no_harm(draft):
    assert bundle_of({"bot.py": BOT, draft: BOT + "def f(:"}).entry.file == "bot.py"


def test_a_damaged_zip_is_read_or_refused_but_never_crashes_the_reader():
    rng, data = random.Random(1), zipped({"a/b.txt": "text", "c.txt": "text" * 9})
    for _ in range(3000):
        damaged = bytearray(data)
        for _ in range(3):
            damaged[rng.randrange(len(data))] = rng.choice([0, 1, 64, 255, rng.randrange(256)])
        with pytest.raises(BundleError):  # at the latest because it holds no bot
            read_upload("a.zip", bytes(damaged))


def test_bots_with_modules_of_one_name_load_in_process_one_after_another():
    before = Path.cwd(), sys.path.copy()
    for value in (1, 2):
        files = {"bot.py": bot("import mine") + "    x = mine.X", "mine.py": f"X = {value}"}
        with bundle_of(files).imported() as (bot_class, root):
            assert bot_class().x == value
            assert Path.cwd() == root
    assert (Path.cwd(), sys.path) == before
