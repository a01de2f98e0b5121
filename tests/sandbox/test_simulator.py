"""Bots that use `raurau.sim`, in every sandbox."""

import pytest

import raurau
from raurau.house import GreedyBot
from support.sandboxes import GREEDY, bundle_of, forfeits_of, log_of, play_first_block, spec_of

SEARCHER = """
from raurau import Bot, sim

class Searcher(Bot):
    def choose(self, view):
        batch = sim.Batch(view.rules, 100, seed=self.rng)
        batch.step(batch.house_actions("random"))
        scores = sim.playouts(view, n=20 + int(batch.observe().sum()) % 9, seed=self.rng)
        return sim.move_of(sim.action_of(max(scores, key=scores.get), view), view)
"""


@pytest.mark.parametrize("kind", ["jail", "docker", "none"])
def test_a_searcher_plays_as_it_does_in_process(opened, kind):
    bundle = bundle_of({"bot.py": SEARCHER})
    result = play_first_block(opened(kind), spec_of(bundle, GREEDY))
    assert forfeits_of(result) == [{}], log_of(result.reports[0])
    with bundle.imported() as (searcher, _):
        assert result.replay.games == raurau.play([searcher(), GreedyBot()], 1, seed=b"seed").games


def test_other_bots_load_neither_wasmtime_nor_numpy(jail):
    source = """
import sys
from raurau.house import GreedyBot

class Plain(GreedyBot):
    def on_game_end(self, result):
        print("loaded:", {"wasmtime", "num" + "py", "raurau"} & set(sys.modules))
"""
    result = play_first_block(jail, spec_of(bundle_of({"bot.py": source}), GREEDY))
    assert log_of(result.reports[0]) == "loaded: {'raurau'}\n"


def test_the_simulator_is_loaded_on_the_start_allowance_even_if_imported_later(jail):
    source = """
import sys
from raurau.house import GreedyBot

print("raurau.sim" in sys.modules)

class Late(GreedyBot):
    def on_game_end(self, result):
        from raurau import Bot, sim
"""
    result = play_first_block(jail, spec_of(bundle_of({"bot.py": source}), GREEDY))
    assert log_of(result.reports[0]) == "True\n"


@pytest.mark.parametrize(
    ("line", "uses"),
    [
        ("import raurau.sim", True),
        ("from raurau.sim import playouts", True),
        ("from raurau import sim as s", True),
        ("from raurau import (\n    Move,\n    sim,\n)", True),
        ("from raurau import Move\nsim = 1", False),
        ("from raurau import Move as simple", False),
    ],
)
def test_an_import_of_the_simulator_is_noticed(line, uses):
    source = f"{line}\nfrom raurau import Bot\nclass Any(Bot):\n    def choose(self, view): ...\n"
    assert bundle_of({"bot.py": source}).uses_sim == uses
