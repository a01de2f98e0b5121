"""A WebAssembly bot is a bot wherever a Python one is, and the kits build such bots."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from raurau_platform.workbench import building
from support.commands import raurau, refusal
from support.contests import Cup
from support.modules import module
from support.sandboxes import zipped
from support.services import missing
from support.site import text_of

FIRST_LEGAL = module()


def test_from_an_upload_to_the_leaderboard_with_its_language_and_source(arena):
    client = arena.client(arena.user("ada"))
    files = {"shark/bot.wasm": FIRST_LEGAL, "shark/bot.rs": "fn <b>main() {}"}
    sent = {"shark.zip": zipped(files), "bare.wasm": FIRST_LEGAL}
    for name, data in sent.items():
        client.post("/upload", data={"name": name, "file": (io.BytesIO(data), name)})
    arena.work()
    shark, bare = (bot["versions"][0] for bot in client.get("/api/v1/me").json["bots"])
    assert [(v["status"], v["language"]) for v in (shark, bare)] == [
        ("active", "Rust"),
        ("active", "WebAssembly"),
    ]
    arena.play(shark["id"], "house:greedy")
    assert "ada · Rust" in text_of(client.get("/ladders/duel"))
    assert "fn <b>main() {}" in text_of(client.get(f"/versions/{shark['id']}"))
    assert "To see source here" in text_of(client.get(f"/versions/{bare['id']}"))


def test_the_authors_commands_take_a_module(desk, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    (desk / "first.wasm").write_bytes(FIRST_LEGAL)
    (desk / "traps.wasm").write_bytes(module("unreachable"))
    assert "Passed. bot.wasm played" in raurau("check", "first.wasm").stdout
    raurau("play", "first.wasm", "house:greedy", "--games", 2, "--replay", "r.json")
    assert "chooses the same" in raurau("debug", "first.wasm", "r.json").stdout
    assert "chooses otherwise" in raurau("debug", "first.wasm", "r.json", "--player", 2).stdout
    assert "It trapped in think" in raurau("debug", "traps.wasm", "r.json", code=1).stderr
    assert "It trapped in think" in refusal("check", "traps.wasm")


def test_hand_ins_may_be_modules(desk):
    (folder := desk / "class").mkdir()
    files = {
        "okaforada_101_5001_bot.wasm": FIRST_LEGAL,
        "okaforada_101_5002_bot.c": b"int main() {}",
        "bergtom_102_5003_shark.wasm": FIRST_LEGAL,
        "weili_103_5004_bot.c": b"int main() {}",
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    result = raurau("tournament", folder, "--deals", 1, "--cores", 1, "--json")
    lines = json.loads(result.stdout)["standings"]
    assert [bool(line["rank"]) for line in lines] == [True, True, False]
    assert "raurau build" in lines[2]["failure"]
    strict = "--languages", "with-source", "--out", desk / "strict"
    assert "asks for a module's source" in raurau("tournament", folder, *strict, code=1).stderr


@pytest.mark.parametrize(
    ("languages", "taken"), [("any", [1, 1]), ("with-source", [1, 0]), ("python", [0, 0])]
)
@pytest.mark.slow
def test_an_organiser_chooses_the_languages(arena, languages, taken):
    cup, ada = Cup(arena, languages=languages), arena.user("ada")
    plays = arena.active_version(ada)
    cup.enter(ada, plays)
    for files, is_taken in zip(({"bot.c": "int"}, {}), taken, strict=True):
        upload = io.BytesIO(zipped({"bot.wasm": FIRST_LEGAL, **files})), "bot.zip"
        sent = arena.client(ada).post("/api/v1/bots", data={"name": "bot", "file": upload})
        assert ("will not play" not in sent.text) == is_taken
        arena.work()
        plays = sent.json["version"]["id"] if is_taken else plays
        assert cup.entry("ada")["version_id"] == plays
        if not is_taken:
            assert cup.enter(ada, sent.json["version"]["id"], pin=True).status_code == 409


def test_a_stale_or_missing_build_and_a_missing_toolchain_name_the_command(desk, monkeypatch):
    raurau("new", "shark", "--language", "c")
    raurau("new", "crab", "--language", "rust")
    assert "raurau build" in refusal("check", "shark")
    (desk / "shark/bot.wasm").write_bytes(FIRST_LEGAL)
    os.utime(desk / "shark/bot.wasm", (0, 0))
    assert "Here: raurau build shark" in refusal("check", "shark")
    monkeypatch.setattr(building, "find_spec", lambda name: None)
    monkeypatch.setattr("shutil.which", lambda name: None)
    assert "-m pip install ziglang" in refusal("build", "shark")
    assert "rustup target add wasm32-wasip1" in refusal("build", "crab")
    raurau("new", "snake")
    assert "A Python bot needs no build" in refusal("build", "snake")


def build(folder):
    try:
        building.build_module(Path(folder))
    except building.Refused as error:
        if "does not compile" in str(error):
            raise
        missing(str(error))


def played(*arguments):
    return json.loads(raurau("play", *arguments, "--seed", 1, "--json").stdout)["bots"][0]


# What each starter's `choose` begins with, and lines for there: a print, a note and a trap.
PROBES = {
    "c": (
        "bot.c",
        r"const Move \*choose\(const View \*view\) \{",
        r"""printf("holds %d", fopen("kit/bot.h", "r") ? view->hand.count : 0);
        note("a \"%s\"", "note");
        if (view->turns > 3) explode();""",
        "#include <assert.h>\n#include <stdio.h>\n"
        "__attribute__((noinline)) void explode(void) { assert(0); }\n",
    ),
    "c++": (
        "bot.cpp",
        r"override \{",
        r"""std::printf("holds %zu", view.hand.size()); note("a \"note\"");
        if (view.turns > 3) explode();""",
        "#include <cassert>\n#include <cstdio>\n[[gnu::noinline]] void explode() { assert(0); }\n",
    ),
    "rust": (
        "bot.rs",
        r"-> Move \{",
        r"""std::fs::read("kit/mod.rs").unwrap();
        print!("holds {}", view.hand.len()); kit::note("a \"note\"");
        if view.turns > 3 { explode(view.turns) }""",
        "#[inline(never)] fn explode(turns: usize) { assert!(turns == 0) }\n",
    ),
}


@pytest.mark.slow
@pytest.mark.timeout(900)  # the first build compiles the language's library
@pytest.mark.parametrize("language", PROBES)
def test_a_kit_beats_random_plays_any_table_and_reports_to_its_author(desk, language):
    raurau("new", "shark", "--language", language)
    build("shark")
    assert played("shark", "house:random")["low"] > 0.75
    odd = "--decks", 4, "--wish", 10, "--skip", "off", "--games", 10
    assert played("shark", *["house:random"] * 4, *odd)["forfeits"] == 0
    file, start, lines, head = PROBES[language]
    source = (desk / "shark" / file).read_text().replace("//!", "//")
    (desk / "shark" / file).write_text(head + re.sub(start, lambda it: it[0] + lines, source))
    build("shark")
    result = raurau("play", "shark", "house:greedy", "--games", 1, "--log", "--replay", "r.json")
    assert "move 1] holds 7" in result.stdout
    assert re.search(r"It trapped in \S*explode", result.stdout)
    assert 'note: a "note"' in raurau("replay", "r.json").stdout


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_search_in_the_c_kits_header_beats_greedy(desk):
    raurau("new", "shark", "--language", "c")
    example = re.findall(r"(?m)^ \*     (.*)", (desk / "shark/kit/search.h").read_text())
    (desk / "shark/bot.c").write_text("\n".join(['#include "kit/search.h"', *example]))
    build("shark")
    result = played("shark", "house:greedy", "--games", 200, "--time-per-game", 5)
    assert result["forfeits"] == 0 and result["low"] > 0.5
    crowd = played("shark", *["house:random"] * 7, "--decks", 2, "--games", 8)
    assert crowd["forfeits"] == 0 and crowd["score"] > 0.6
    (desk / "shark/bot.c").write_text("int broken(")
    assert "does not compile" in refusal("build", "shark")
    assert "older than its source 'bot.c'" in refusal("check", "shark")
    assert raurau("check", "shark/bot.wasm").exit_code == 0


# Each kit's file, where a parameter is declared, and where both are printed.
PARAMS = {
    "c": (
        ('bot.h"', 'bot.h"\n#include <stdio.h>\nPARAM(jack, 2, 0, 10);'),
        ("static int worth", "WHOLE_PARAM(depth, 2, 1, 4);\nstatic int worth"),
        ("const Move *best", 'printf("has %g %d", jack, depth); const Move *best'),
    ),
    "c++": (
        (": Bot {", ': Bot { double jack = param("jack", 2, 0, 10);'),
        (": Bot {", ': Bot { int depth = whole_param("depth", 2, 1, 4);'),
        ("return std::ranges", 'printf("has %g %d", jack, depth); return std::ranges'),
    ),
    "rust": (
        ("kit::run(", 'let jack = kit::param("jack", 2.0, 0.0, 10.0); kit::run('),
        ("kit::run(", 'println!("has {jack} {}", kit::param("depth", 2, 1, 4)); kit::run('),
    ),
}


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("language", PARAMS)
def test_a_kit_takes_parameters_and_can_be_tuned(desk, language):
    raurau("new", "shark", "--language", language)
    file = desk / "shark" / PROBES[language][0]
    for old, new in PARAMS[language]:
        file.write_text(file.read_text().replace(old, new))
    build("shark")
    for bot, says in (("shark", "has 2 2"), ("shark:jack=0.25,depth=4", "has 0.25 4")):
        assert says in raurau("play", bot, "house:greedy", "--games", 1, "--log").stdout
    assert "depth=2 (whole, 1 to 4)" in refusal("check", "shark:depth=1.5")
    tuned = json.loads(raurau("tune", "shark", "--games", 200, "--json").stdout)
    assert tuned["start"] == {"jack": 2.0, "depth": 2}


def declaring(line, late=False):
    """A module that writes this line, and prints the answer that it reads."""
    ask = """(call $say (i32.const 1))
      (call $write (i32.const 2) (i32.const 4096) (call $read (i32.const 0) (i32.const 4096)))"""
    text = json.dumps(line) + "\n"
    return module(ask, text) if late else module(text=text, first=ask)


def test_a_module_declares_parameters_and_is_told_their_values(desk):
    jack = {"param": "jack", "default": 2.0, "low": 0, "high": 10}
    (desk / "m.wasm").write_bytes(declaring(jack))
    said = raurau("play", "m.wasm:jack=5", "house:greedy", "--games", 1, "--log").stdout
    assert '{"do":"param","value":5.0}' in said
    assert "jack cannot be 11. Its parameters are jack=2.0" in refusal("check", "m.wasm:jack=11")
    for code, says in [
        (declaring(jack | {"low": 3}), "jack is wrong"),
        (declaring(jack | {"param": "a,b"}), "only letters, digits and _"),
        (declaring(jack, late=True), "before the first message"),
    ]:
        (desk / "m.wasm").write_bytes(code)
        assert says in refusal("check", "m.wasm")


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_manuals_native_trainer_builds_and_runs(desk):
    page = (Path(__file__).parents[2] / "docs/any-language.md").read_text("utf-8")
    source, commands = re.search(r"(?s)```c\n(.*?)```\s+```sh\n(.*?)```", page).groups()
    (desk / "train.c").write_text(source)
    commands = commands.replace("python ", f"{sys.executable} ")
    assert "scores 0.5" in subprocess.check_output(["sh", "-ec", commands], text=True)
