"""The similarity report finds copies, and leaves alone what every student was given."""

import re

import pytest

from raurau import Rules
from raurau_platform.workbench.scaffold import starter_files
from raurau_platform.workbench.similarity.choices import POSITIONS, choices_of, is_too_short
from raurau_platform.workbench.similarity.report import similarity_report
from raurau_sandbox import Clock, open_sandbox, read_bot, read_upload
from support.arena import CRASHING_BOT, ROOT
from support.commands import raurau
from support.sandboxes import zipped
from support.students import DISGUISED, ORIGINAL, WRAPS_THE_EXPERT

RULES = Rules(players=2)


def bundle(source, **data):
    return read_upload("bot.zip", zipped({"bot.py": source, **data}))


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


def test_what_most_of_a_class_shares_is_taken_for_its_template():
    template = bundle(ORIGINAL)
    assert similarity_report(((str(n), template) for n in range(12)), {}, RULES)["code"] == []


def test_a_bot_that_keeps_failing_is_not_compared():
    with open_sandbox("none") as sandbox:
        choices = choices_of(sandbox, bundle(CRASHING_BOT), RULES, Clock(), lambda: None)
    assert len(choices) == POSITIONS and is_too_short(choices)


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
