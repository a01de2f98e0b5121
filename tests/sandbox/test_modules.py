"""Bots that are WebAssembly modules: what is taken, what they are told, and what holds them."""

import io
import json
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
import wasmtime

from raurau import Game, Rules
from raurau.runtime.wasm import engine_config
from raurau_sandbox import (
    Bundle,
    BundleError,
    Clock,
    MatchSpec,
    check_bundle,
    play_match,
    read_bot,
    read_upload,
)
from raurau_sandbox.referee.requests import ModuleRequests, module_settings
from raurau_sandbox.uploads.freshness import stamped
from raurau_sandbox.uploads.languages import language_of_bundle
from support.arena import EXAMPLE, ROOT
from support.modules import module, module_bot
from support.sandboxes import GREEDY, bundle_of, forfeits_of, log_of, play_first_block, spec_of

FIRST_LEGAL = module()
FIRST_LEGAL_IN_PYTHON = (
    "import raurau\nclass First(raurau.Bot):\n    def choose(self, view):\n"
    "        return view.legal_moves[0]\n"
)
ECHO = "(call $write (i32.const 2) (i32.const 4096) (local.get $size))"
# Messages of version 1, as first released. Never change them.
RECORDED = Path(__file__).with_name("module-protocol-1.jsonl")


def test_a_module_plays_the_games_of_the_same_bot_in_python(sandbox):
    bots = read_upload("first.wasm", FIRST_LEGAL), bundle_of({"bot.py": FIRST_LEGAL_IN_PYTHON})
    as_module, as_class = (play_match(sandbox, spec_of(bot, GREEDY, deals=2)) for bot in bots)
    assert as_module.replay == as_class.replay
    assert not any(forfeits_of(as_module))


def messages_of_a_game():
    """To seat 0 of a table with house rules, at which seat 1 never calls."""
    game = Game(Rules(3, skip=None, wish="8"), seed=15)
    requests = ModuleRequests(game, 0)
    yield requests.start(0.25, seed=2**40 + 914)
    while (seat := game.to_move) is not None:
        if seat == 0:
            yield requests.choose(0.2549)
        game.apply(game.legal_moves()[0], call=seat != 1)
    yield requests.end(game.places())


def test_a_module_reads_just_the_protocols_messages_and_may_keep_quiet(plain):
    quiet = module_bot("(call $say (i32.const 1))", '{"move":"draw","call":false}\n', each=ECHO)
    result = play_first_block(plain, spec_of(quiet, GREEDY, deals=3))
    start, choose = map(json.loads, log_of(result.reports[0]).splitlines()[:2])
    recorded = list(map(json.loads, RECORDED.read_text().splitlines()))
    assert start.keys() >= recorded[0].keys() and choose.keys() >= recorded[1].keys()
    assert "id" not in start | choose
    assert any(game.missed_calls for game in result.replay.games)


def test_the_recorded_exchanges_still_hold():
    recorded = RECORDED.read_text().splitlines()
    sent = [f"{{{message}}}" for message in messages_of_a_game()]
    for then, now in zip(map(json.loads, recorded), map(json.loads, sent), strict=True):
        assert json.dumps({key: now[key] for key in then}) == json.dumps(then)
    # What lets a program read them without a library: flat, no escapes, no space between values.
    text, number = r'"[\w -]*"', r"-?\d+"
    value = rf"{text}|{number}|true|false|null|\[({text}(,{text})*|{number}(,{number})*)?\]"
    assert all(re.fullmatch(rf'\{{("\w+":({value})[,}}])+', line) for line in sent)
    page = (ROOT / "docs/any-language.md").read_text("utf-8")
    assert {key for line in sent for key in json.loads(line) if f"`{key}`" not in page} == set()
    assert any('"catch"' in line for line in recorded)


def test_prints_and_notes_reach_the_log_at_their_move(sandbox):
    text = 'thinking é\n{"not":"a reply"}\n{"note":"a\\"b"}\n'
    bot = module_bot("(call $say (i32.const 1)) (call $say (i32.const 2))", text)
    result = play_first_block(sandbox, spec_of(bot, GREEDY))
    first = result.reports[0].games[0][-2]
    assert (first.note, first.log) == ('a"b', f'thinking é\n{{"not":"a reply"}}\n{text}')
    assert not any(forfeits_of(result))


LUCK = """(drop (call $random (i32.const 200) (i32.const 8)))
  (i64.store (i32.const 200) (i64.or (i64.const 0x4040404040404040)
    (i64.and (i64.load (i32.const 200)) (i64.const 0x1717171717171717))))
  (call $write (i32.const 2) (i32.const 200) (i32.const 8))"""
DATE = """(if (i32.eq (i32.load8_u (i32.const 4103)) (i32.const 115)) (then
  (drop (call $clock (i32.const 0) (i64.const 0) (i32.const 200)))
  (call $write (i32.const 2) (i32.const 200) (i32.const 8))))"""


@pytest.mark.parametrize("parts", [{"think": LUCK}, {"each": DATE}], ids=["random", "date"])
def test_its_luck_is_seeded_for_each_game(plain, parts):
    def logs(deals, first_deal):
        spec = spec_of(module_bot(**parts), GREEDY, deals=deals)
        result = play_first_block(plain, MatchSpec(**vars(spec) | {"first_deal": first_deal}))
        return ["".join(remark.log for remark in game) for game in result.reports[0].games]

    first, second = logs(2, 0)
    assert first != second and logs(1, 1) == [second]


SHOW_FILE = """(if (call $open (i32.const {flags}) (i64.const {rights}))
  (then (call $say (i32.const 2)))
  (else (call $write (i32.const 2) (i32.const 40000)
    (call $read (i32.load (i32.const 12)) (i32.const 40000)))))
  (call $exit (i32.const 0))"""


def assert_reads_only_its_own_files(sandbox, secret):
    def opened(name, flags=0, rights=2):
        think = SHOW_FILE.format(flags=flags, rights=rights)
        bot = module_bot(think, name, files={"data/book.txt": "an opening"}, pages=2)
        return check_bundle(sandbox, bot).log.strip()

    secret.write_text("swordfish")
    assert opened("data/book.txt") == "an opening"
    for name in (str(secret), f"../../../../..{secret}"):
        assert opened(name) == name
    assert opened("data/book.txt", flags=8, rights=64) == "data/book.txt"
    assert opened("new.txt", flags=1, rights=64) == "new.txt"


def test_it_reads_its_own_files_and_no_others(each_sandbox, tmp_path):
    assert_reads_only_its_own_files(each_sandbox, tmp_path / "secret")


def test_even_with_no_sandbox_it_reads_no_other_file(plain, tmp_path):
    assert_reads_only_its_own_files(plain, tmp_path / "secret")


GROWS = """(local $page i32) (loop $more
  (local.set $page (memory.grow (i32.const 256)))
  (if (i32.lt_s (local.get $page) (i32.const 0)) (then unreachable))
  (br $more))"""
SLEEPS = """(i32.store (i32.const 216) (i32.const 1))
  (i64.store (i32.const 224) (i64.const 99000000000))
  (drop (call $poll (i32.const 200) (i32.const 300) (i32.const 1) (i32.const 8)))"""
FLOODS = """(memory.fill (i32.const 5000) (i32.const 120) (i32.const 60000))
  (loop $again (call $write (i32.const {}) (i32.const 5000) (i32.const 60000)) (br $again))"""
SUM = "(func (param i32) (result i32) (local.get 0)" + " (i32.const 3) i32.div_u" * 2000 + ")"
BAD_MODULES = {
    "spins": ({"think": "(loop $again (br $again))"}, "timeout", "ran out of time"),
    "traps": ({"think": "unreachable"}, "crash", "It trapped in think: wasm trap"),
    "strays": ({"think": "(drop (i32.load (i32.const -4)))"}, "crash", "out of bounds"),
    "recurses": ({"think": "(call $think)"}, "crash", "call stack exhausted"),
    "grows": ({"think": GROWS}, "memory", "MB allowed"),
    "starts huge": ({"pages": 60000}, "memory", "cannot be run"),
    "floods its output": ({"think": FLOODS.format(1)}, "timeout", "The rest is left out"),
    "floods its log": ({"think": FLOODS.format(2)}, "timeout", "The rest is left out"),
    "compiles slowly": ({"more": SUM * 600}, "timeout", "compiling counts"),
    "sleeps": ({"think": SLEEPS}, "timeout", "slept or hung"),
    "exits": ({"think": "(call $exit (i32.const 3))"}, "crash", "exited with code 3"),
    "returns": ({"answer": "return"}, "crash", "main function returned"),
    "does not flush": ({"answer": ""}, "illegal", "and flush it"),
    "cheats": (
        {"text": '{"move":"meld 2C 2D"}\n', "answer": "(call $say (i32.const 1))"},
        "illegal",
        "meld 2C 2D",
    ),
    "is invalid": ({"think": "(i32.const 1)"}, "crash", "cannot be run"),
}


@pytest.mark.parametrize("name", BAD_MODULES)
def test_a_bad_module_forfeits_and_its_opponent_wins(each_sandbox, name):
    parts, cause, words = BAD_MODULES[name]
    clock = {"per_game": 0.1, "start": 0.5, "idle": 0.3 if name == "sleeps" else 5}
    result = play_first_block(each_sandbox, spec_of(module_bot(**parts), GREEDY, **clock))
    assert forfeits_of(result) == [{0: cause}]
    assert words in log_of(result.reports[0])


def test_a_module_with_a_large_runtime_has_memory_left(jail):
    bot = module_bot("(drop (memory.grow (i32.const 1)))", more=SUM * 110, pages=3000)
    assert not module_settings(bot, 512).optimise
    assert check_bundle(jail, bot, Clock(start=30)).ok


def test_addresses_outside_its_memory_reach_nothing(plain):
    calls = """(call $write (i32.const 2) (i32.const -8) (i32.const 100))
      (drop (call $random (i32.const 65530) (i32.const -1)))
      (drop (call $clock (i32.const 1) (i64.const 0) (i32.const 65533)))
      (drop (call $fd_write (i32.const 2) (i32.const 65535) (i32.const -1) (i32.const 0)))"""
    verdict = check_bundle(plain, module_bot(calls))
    assert (verdict.ok, verdict.log) == (True, "")


def wat(text):
    return bytes(wasmtime.wat2wasm(f"(module {text})"))


def precompiled():
    return bytes(wasmtime.Module(wasmtime.Engine(engine_config()), FIRST_LEGAL).serialize())


REFUSED = [
    (lambda: FIRST_LEGAL[:-60], "cut off"),
    (lambda: FIRST_LEGAL[:6], "cut off"),
    (lambda: b"(module)", "not WebAssembly"),
    (precompiled, "not WebAssembly"),
    (lambda: b"\0asm\x0d\0\1\0", "is a component"),
    (lambda: wat('(memory (export "memory") 1) (func (export "add"))'), "does not export _start"),
    (lambda: wat('(func (export "_start"))'), "does not export memory"),
    (lambda: wat('(import "env" "emscripten_resize_heap" (func))'), "imports 'env.emscripten"),
    (lambda: wat('(import "wasi_snapshot_preview1" "fork" (func))'), "preview1.fork'"),
    (lambda: wat('(import "env" "memory" (memory 1))'), "imports 'env.memory'"),
    (lambda: FIRST_LEGAL[:8] + b"\0\1\0" * 10**6, "damaged"),
]


@pytest.mark.parametrize(("make", "cause"), REFUSED, ids=range(len(REFUSED)))
def test_what_cannot_play_is_refused_with_the_cause(make, cause):
    with pytest.raises(BundleError, match=cause):
        read_upload("mine.wasm", make())
    with pytest.raises(BundleError, match=cause):
        bundle_of({"mine/mine.wasm": make()})


def test_a_damaged_module_is_refused_or_taken_but_breaks_nothing():
    rng, taken = Random(1), 0
    for _ in range(1000):
        data = bytearray(FIRST_LEGAL[: rng.choice([None, rng.randrange(len(FIRST_LEGAL))])])
        for _ in range(rng.randrange(3) if data else 0):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(BundleError):
            taken += language_of_bundle(read_upload("a.wasm", bytes(data))) == "WebAssembly"
    assert 100 < taken < 900


def test_a_module_that_is_older_than_its_source_is_refused():
    def upload(built, source, minutes_later):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("a/bot.wasm", (2026, 3, 1, 12, 0, 0)), built)
            archive.writestr(zipfile.ZipInfo("a/bot.c", (2026, 3, 1, 12, minutes_later, 0)), source)
        return read_upload("bot.zip", data.getvalue())

    built = stamped(FIRST_LEGAL, {"bot.c": b"int a;\n"} | {f"{n}.h": b"" for n in range(20)})
    wasmtime.Module.validate(wasmtime.Engine(), built)
    assert upload(FIRST_LEGAL, "int a;", 0).is_module and upload(built, "int a;\r\n", 5).is_module
    for stale in ((FIRST_LEGAL, "int a;", 5), (built, "int b;", 0)):
        with pytest.raises(BundleError, match=r"older than its source 'a/bot\.c'"):
            upload(*stale)


def test_which_file_plays_and_what_it_is_written_in(tmp_path):
    def found(files):
        bundle = bundle_of(files)
        assert Bundle.unpack(bundle.pack()) == bundle == read_upload("a.zip", bundle.pack())
        return bundle.entry.file, language_of_bundle(bundle)

    training = "from raurau import rl\nclass Net: pass"
    assert found({"a/b/x.wasm": FIRST_LEGAL, "a/b/w.txt": ""}) == ("x.wasm", "WebAssembly")
    assert found({"bot.wasm": FIRST_LEGAL, "old.wasm": "", "src/main.rs": "fn"})[1] == "Rust"
    assert found({"bot.wasm": FIRST_LEGAL, "bot.c": "", "train.py": training})[1] == "WebAssembly"
    assert found({"bot.py": EXAMPLE.read_text(), "helper.wasm": "?"}) == ("bot.py", "Python")
    python = EXAMPLE.read_text()
    for leftover in ("old/starter.py", "old/bot.py", "starter.py", "test_bot.py"):
        for text in (python, python + "(", python + python.replace("class ", "class Other")):
            assert found({"bot.wasm": FIRST_LEGAL, leftover: text})[0] == "bot.wasm"
    assert found({"x.wasm": FIRST_LEGAL, "main.py": training, "old/a.py": python})[0] == "x.wasm"
    assert found({"bot.wasm": FIRST_LEGAL, "bot.py": python})[0] == "bot.py"
    assert found({"net.wasm": "?", "src/a.py": python + "NET = '../net.wasm'"})[0] == "src/a.py"
    with pytest.raises(BundleError, match="several modules"):
        bundle_of({"a.wasm": FIRST_LEGAL, "b.wasm": FIRST_LEGAL})
    (tmp_path / "bot.c").write_text("int main() {}")
    for place in (tmp_path, tmp_path / "bot.c"):
        with pytest.raises(BundleError, match="raurau build"):
            read_bot(str(place))


@pytest.mark.parametrize("files", [{"libfast.so.1": "x"}, {"fast.bin": b"\x7fELF"}])
def test_a_native_library_is_warned_of_and_not_refused(each_sandbox, files):
    verdict = check_bundle(each_sandbox, bundle_of({"bot.py": EXAMPLE.read_text(), **files}))
    assert verdict.ok and re.search("is a native library.*WebAssembly", verdict.message)
