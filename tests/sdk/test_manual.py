"""The SDK's manual is true."""

import re
from pathlib import Path

import raurau
from raurau import Card, View

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


def test_the_code_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for block in blocks("sdk.md", "python"):
        exec(block, names)
    names["test_keeps_its_jack"]()
    assert "% against greedy" in capsys.readouterr().out


def test_every_public_name_is_described():
    text = (DOCS / "sdk.md").read_text("utf-8")
    names = [*raurau.__all__, *View.__annotations__]
    assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


def test_the_rules_picture_only_real_cards():
    words = " ".join(blocks("rules.md", "cards")).split()
    cards = [word for word in words if re.fullmatch(r"\w+[CDHS]", word)]
    assert cards
    assert [str(Card.parse(card)) for card in cards] == cards
