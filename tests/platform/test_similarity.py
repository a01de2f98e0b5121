"""The similarity report finds copies, and leaves alone what every student was given."""

import re
import zipfile
from random import Random

import pytest

from raurau import Rules
from raurau_platform.grading.similarity import fingerprints, references
from raurau_platform.grading.similarity.choices import POSITIONS, choices_of, has_too_few_answers
from raurau_platform.grading.similarity.report import similarity_report
from raurau_platform.runs.lessons import lessons
from raurau_platform.workbench.scaffold import KITS, kit_files, starter_files
from raurau_sandbox import Clock, open_sandbox, read_bot, read_upload
from support.arena import CRASHING_BOT, ROOT
from support.commands import raurau
from support.modules import module_bot
from support.sandboxes import zipped
from support.students import DISGUISED, ORIGINAL, WRAPS_THE_EXPERT
from support.systems import needs_wasmtime

RULES = Rules(players=2)


def bundle(source, **data):
    return read_upload("bot.zip", zipped({"bot.py": source, **data}))


@pytest.mark.slow
def test_a_disguised_copy_and_a_shared_file_stand_out_and_given_code_does_not():
    given = [
        starter_files("Mine")["bot.py"],
        (ROOT / "examples/counting_bot.py").read_text("utf-8"),
    ]
    bots = {f"given {n}": bundle(given[n % 2].replace("move", f"m{n}")) for n in range(4)}
    bots |= dict.fromkeys(["net 1", "net 2"], read_bot(str(ROOT / "examples/neural_bot")))
    bots |= {"ada": bundle(ORIGINAL, w="1" * 500), "tom": bundle(DISGUISED, v="1" * 500)}
    report = similarity_report(bots.items(), {}, RULES)
    (pair,) = report["code"]
    assert pair["bots"] == ("ada", "tom") and min(pair["shares"]) > 0.9
    left, right = pair["passages"][0]
    assert "counts[card.suit]" in left["text"] and "tally[c.suit]" in right["text"]
    assert report["files"] == [[("ada", "w"), ("tom", "v")]]


def test_the_masters_weights_are_known_under_any_name():
    weights = read_bot("house:master").files["duel.net"]
    report = similarity_report([("ada", bundle(ORIGINAL, mine=weights))], {}, RULES)
    assert report["files"] == [[("house:master", "duel.net"), ("ada", "mine")]]


def report_of(**bots):
    return similarity_report(bots.items(), {}, RULES)


def pairs_of(found):
    return sorted(tuple(pair["bots"]) for pair in found)


def made_up_code(seed, functions):
    """Python that is like no other seed's."""
    rng = Random(seed)
    signs = ["+", "-", "*", "/", "%", "<", ">", "&", "|", "^", "and", "or", "in", "==", "@", "<<"]
    sums = (" ".join(f"x {rng.choice(signs)}" for _ in range(30)) for _ in range(functions))
    return "".join(f"def f{n}(x):\n    return {text} x\n" for n, text in enumerate(sums))


def own_bot(seed):
    return f"from raurau import Bot\nclass Mine(Bot):\n    pass\n{made_up_code(seed, 3)}"


def test_what_most_of_a_class_shares_is_taken_for_its_template_and_the_report_says_so():
    copy, other = bundle(ORIGINAL), bundle(own_bot(1))
    report = report_of(**{str(n): copy for n in range(11)}, other=other)
    assert report["code"] == [] and report["left_out"]["template"] == list(map(str, range(11)))


def test_a_bot_that_is_mostly_an_example_is_listed_as_that():
    search = (ROOT / "examples/monte_carlo_bot.py").read_text("utf-8")
    starter = starter_files("Mine")["bot.py"]
    report = report_of(
        ada=bundle(search),
        tom=bundle(search.replace("move", "m")),
        padded=bundle(search + made_up_code(1, 40)),
        idle=bundle(starter),
        busy=bundle(starter + made_up_code(2, 20)),
        own=bundle(ORIGINAL),
    )
    example = "examples/monte_carlo_bot.py"
    copies = [("ada", example), ("idle", "the starter"), ("padded", example), ("tom", example)]
    assert pairs_of(report["examples"]) == copies and report["examples"][0]["shares"] == (1, 1)


@needs_wasmtime
def test_students_who_paste_a_lesson_or_a_reviews_advice_are_not_alike():
    from raurau_platform.review.habits import HABITS, advice_as_code

    solutions = [lesson.solution for lesson in lessons()]
    for given in (
        max(solutions, key=len),
        own_bot(0).partition("def ")[0] + advice_as_code(HABITS),
    ):
        bots = {name: bundle(given + made_up_code(name, 1)) for name in ("ada", "tom")}
        assert report_of(**bots, li=bundle(own_bot(3)), jo=bundle(own_bot(4)))["code"] == []


def test_a_library_neither_joins_strangers_nor_hides_a_copy():
    library = {"a_library.py": made_up_code(0, 700)}
    assert len(library["a_library.py"]) > 100_000
    report = report_of(
        ada=bundle(own_bot(1), **library, **{"z.py": ORIGINAL.replace("(Bot)", "")}),
        tom=bundle(own_bot(2), **library, **{"z.py": DISGUISED.replace("(Bot)", "")}),
        li=bundle(own_bot(3), **{"a_library.py": library["a_library.py"].replace("\n", "\r\n")}),
    )
    assert pairs_of(report["code"]) == [("ada", "tom")]
    assert {excerpt["file"] for excerpt in report["code"][0]["passages"][0]} == {"z.py"}
    assert report["shared_code"] == [{"bots": ["ada", "tom", "li"], "files": ["a_library.py"]}]


def test_a_copy_shows_beside_different_libraries_and_of_a_file_that_is_set_apart():
    helper = made_up_code(5, 3)
    report = report_of(
        ada=bundle(own_bot(1), **{"one.py": made_up_code(2, 30), "h.py": helper}),
        tom=bundle(own_bot(1), **{"two.py": made_up_code(3, 30), "h.py": helper}),
        li=bundle(own_bot(4) + helper.replace("x", "y")),
    )
    assert pairs_of(report["code"]) == [("ada", "tom"), ("li", "the shared file h.py")]


def test_the_report_names_what_it_could_not_read(monkeypatch):
    monkeypatch.setattr(fingerprints, "BYTES_PER_BOT", 0)
    large = bundle(ORIGINAL, **{"table.py": "x = 1\n" * 50_000})
    left_out = report_of(ada=large, tom=module_bot(), li=None)["left_out"]
    assert left_out["too_large"] == [("ada", ["table.py"])]
    assert (left_out["no_source"], left_out["unreadable"]) == (["tom"], ["li"])


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize("language", KITS)
def test_a_kit_is_no_likeness(language, is_released):
    files = kit_files(language)
    with zipfile.ZipFile(references._EARLIER) as earlier:
        for name in earlier.namelist() * is_released:
            if (file := name.partition(f"/kits/{KITS[language]}/")[2]) in files:
                files[file] = earlier.read(name).decode()
    edited = {name: f"{text}// mine" for name, text in files.items()}
    report = report_of(
        **{n: module_bot(files=f) for n, f in zip("abc", (files, files, edited), strict=True)}
    )
    assert report["code"] == report["shared_code"] == []
    assert pairs_of(report["examples"]) == [(n, f"the starter in {language}") for n in "abc"]


def test_a_bot_that_keeps_failing_is_not_compared():
    with open_sandbox("none") as sandbox:
        choices = choices_of(sandbox, bundle(CRASHING_BOT), RULES, Clock(), lambda: None)
    assert len(choices) == POSITIONS and has_too_few_answers(choices)


@pytest.mark.slow
def test_the_command_writes_the_report(desk):
    (desk / "class").mkdir()
    for name, source in {"ada": ORIGINAL, "tom": DISGUISED, "li": WRAPS_THE_EXPERT}.items():
        (desk / f"class/{name}.py").write_text(source)
    raurau("tournament", "class", "--deals", 1, "--cores", 1, "--similarity")
    page = (desk / "class-results/similarity.html").read_text("utf-8")
    words = re.sub("<.*?>", "", page)
    assert "li plays as house:expert in 100% of 500 choices" in words
    assert "ada chooses like tom in 100% of 500 choices" in words
    assert "&lt;script&gt;" in page and "<script>" not in page
