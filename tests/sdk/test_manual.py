"""The SDK's manual is true."""

import re
from pathlib import Path

import numpy as np

import raurau
from raurau import Card, View
from raurau.house import GreedyBot
from support.systems import needs_wasmtime

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


@needs_wasmtime
def test_the_code_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for block in blocks("sdk.md", "python"):
        exec(block, names)
    names["test_keeps_its_jack"]()
    assert "% against greedy" in capsys.readouterr().out


@needs_wasmtime
def test_the_searching_bot_is_whole():
    (block,) = [block for block in blocks("sdk.md", "python") if "class Searcher" in block]
    exec(block, names := {})
    assert raurau.play([names["Searcher"](), GreedyBot()], games=1, seed=1).games[0].moves


def test_every_public_name_is_described():
    text = (DOCS / "sdk.md").read_text("utf-8")
    names = [*raurau.__all__, *View.__annotations__]
    assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


@needs_wasmtime
def test_the_simulators_code_runs_and_its_bot_plays_without_pytorch(tmp_path, monkeypatch):
    from raurau import sim

    monkeypatch.chdir(tmp_path)
    shapes = [(8, sim.OBSERVATION_SIZE), 8, (len(sim.ACTIONS), 8), len(sim.ACTIONS)]
    np.savez("weights.npz", *map(np.ones, shapes), encoding=sim.ENCODING_VERSION)
    names = {"__name__": "manual"}
    for block in blocks("simulator.md", "python"):
        if "torch" not in block:
            exec(block, names)
    assert raurau.play([names["NetBot"](), GreedyBot()], games=1, seed=1).games[0].moves


@needs_wasmtime
def test_the_simulators_names_and_encoding_are_described():
    from raurau import rl, sim

    text = (DOCS / "simulator.md").read_text("utf-8")
    names = [*sim.__all__, *rl.__all__, *sim.OBSERVATION]
    kinds = (sim.Batch, sim.State, sim.Net)
    names += [name for kind in kinds for name in vars(kind) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"`(\w+\.)*{name}\b", text)] == []
    assert f"{len(sim.ACTIONS)} actions" in text and f"= {sim.OBSERVATION_SIZE} numbers" in text


def test_the_rules_picture_only_real_cards():
    words = " ".join(blocks("rules.md", "cards")).split()
    cards = [word for word in words if re.fullmatch(r"\w+[CDHS]", word)]
    assert cards
    assert [str(Card.parse(card)) for card in cards] == cards
