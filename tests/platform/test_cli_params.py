"""Parameters wherever a BOT is named, and the commands that are built on them."""

import json
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest

from raurau import Param
from raurau_platform.core.errors import Refused
from raurau_platform.stats import spsa
from raurau_platform.stats.elo import expected_score
from raurau_platform.workbench import tuning
from raurau_platform.workbench.tuning import Budget, Space
from raurau_platform.workbench.tuning_state import TuningState
from raurau_sandbox import HOUSE_BOTS, Bundle, BundleError, read_bot, read_upload
from support.commands import raurau, raurau_process, refusal, write_bot
from support.systems import needs_wasmtime

pytestmark = pytest.mark.usefixtures("desk")

SHARK = """
from raurau import Param
from raurau.house import GreedyBot

class Base(GreedyBot):
    depth = Param(1, 1, 4)

class Shark(Base):
    jack = Param(0.5, -1, 3)

    def __init__(self):
        print(repr(self.jack), repr(Base.depth))

    def choose(self, view):
        return super().choose(view) if self.jack > 0 else view.legal_moves[-1]
"""
MODULE = '(module (memory (export "memory") 1) (func (export "_start")))'
LIST = "Its parameters are depth=1 (whole, 1 to 4), jack=0.5 (-1.0 to 3.0)."


@pytest.fixture(autouse=True)
def shark(desk):
    (desk / "shark").mkdir()
    (desk / "shark/bot.py").write_text(SHARK)


def values_of(bundle):
    with bundle.imported() as (bot_class, _):
        return bot_class.jack, bot_class.depth


@pytest.mark.parametrize(
    "numbers", [(5, 0, 3), (1, 3, 0), ("1", 0, 3), (1, 0, float("inf")), (float("nan"), 0, 1)]
)
def test_a_declaration_that_makes_no_sense_is_refused(numbers):
    with pytest.raises((TypeError, ValueError), match="Param"):
        Param(*numbers)


def test_each_seat_has_its_own_values():
    log = raurau("play", "shark:jack=2, depth=3.0", "shark", "--games", 1, "--log").stdout
    assert "[shark:jack=2, depth=3.0, game 1, move 1] 2.0 3\n" in log
    assert "[shark, game 1, move 1] 0.5 1\n" in log


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("play shark shark:jak=2", "no parameter 'jak'"),
        ("compare shark:jack=3.5 shark", "jack cannot be 3.5"),
        ("check shark:depth=1.5", "depth cannot be 1.5"),
        ("gauntlet shark shark shark:jack=nan", "jack cannot be 'nan'"),
        pytest.param("review shark:jack", "jack cannot be ''", marks=needs_wasmtime),
        ("tune shark --only jak", "no parameter 'jak'"),
    ],
)
def test_a_wrong_name_or_value_is_refused_with_the_list(command, cause):
    assert refusal(*command.split()).endswith(f"{cause}. {LIST}")


@needs_wasmtime
def test_bots_without_parameters_say_so(desk):

    from support.modules import module

    assert "no parameters" in refusal("tune", "house:greedy")
    (desk / "m.wasm").write_bytes(module())
    assert "no parameter 'jack'" in refusal("check", "m.wasm:jack=2")
    assert "as its kit shows" in refusal("tune", "m.wasm")


def test_a_dataclass_field_is_refused_since_its_value_would_be_lost(desk):
    source = "from dataclasses import dataclass\n" + SHARK.replace("jack =", "jack: float =")
    (desk / "d.py").write_text(source.replace("class Shark", "@dataclass\nclass Shark"))
    assert "Take its annotation away" in refusal("check", "d.py:jack=1")


def test_tune_stops_at_once_for_a_bot_that_cannot_play(desk):
    (desk / "bad.py").write_text(SHARK.replace("return super", "return 1 / 0, super"))
    assert "Fix that before tuning" in refusal("tune", "bad.py")


def test_a_path_that_exists_is_never_split(desk):
    for name in ("shark:jack=2", "house:greedy"):
        (desk / name).mkdir()
        (desk / name / "bot.py").write_text(SHARK.replace("0.5", "0.25"))
    assert values_of(read_bot("shark:jack=2")) == (0.25, 1)
    assert values_of(read_bot("shark:jack=2:depth=4")) == (0.25, 4)
    assert "] 0.25 1" in raurau("play", "house:greedy", "shark", "--games", 1, "--log").stdout
    with pytest.raises(BundleError, match="'jack' is set twice"):
        read_bot("shark:jack=1,jack=2")


def test_values_travel_with_the_bundle_and_can_be_set_again(desk):
    assert list(read_bot("shark").files) == ["bot.py"]
    packed = read_bot("shark:jack=2,depth=2").pack()
    assert values_of(Bundle.unpack(packed)) == values_of(read_upload("a.zip", packed)) == (2, 2)
    (desk / "a.zip").write_bytes(packed)
    assert values_of(read_bot("a.zip:depth=3")) == (2, 3)


@pytest.mark.slow
def test_debug_takes_parameters_and_plays_on_from_any_position():
    raurau("play", "house:random", "house:random", "--games", 2, "--seed", 1, "--replay", "r.json")
    assert "otherwise" in raurau_process("debug", "house:greedy", "r.json", "--player", 1).stdout
    raurau("play", "shark:jack=2", "house:greedy", "--replay", "r.json", "--games", 1)
    assert "otherwise" in raurau_process("debug", "shark:jack=-1", "r.json").stdout
    assert LIST in raurau_process("debug", "shark:jack=9", "r.json", code=1).stderr


def test_a_gauntlet_is_the_matches_that_play_gives_and_their_sum():
    terms = ("--games", 2, "--seed", 3, "--json")
    data = json.loads(raurau("gauntlet", "shark", "house:random", "shark", *terms).stdout)
    alone = json.loads(raurau("play", "shark", "house:random", *terms).stdout)["bots"][0]
    first, twin = data["opponents"]
    assert (first["elo"], first["low"]) == (alone["elo"], alone["elo_low"])
    assert (twin["name"], twin["elo"], data["games"]) == ("shark (3)", 0, 4)
    assert data["overall"]["score"] == (first["score"] + twin["score"]) / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choice", "warning"),
    [
        ("np.random.default_rng().random()", "np.random.default_rng() in b.py, line 6"),
        ("random.Random(time.time_ns()).random()", "unseeded generator"),
        ("getattr(random, 'System' + 'Random')().random()", "differently twice"),
        ("random.random() * np.random.default_rng(self.rng.getrandbits(64)).random()", None),
        ("time.perf_counter() * 1e6 % 1", None),
    ],
)
def test_check_warns_of_an_unseeded_generator_but_not_of_the_clock(desk, choice, warning):
    imports = "import random" + ", time" * ("time." in choice) + ", numpy as np" * ("np." in choice)
    write_bot(desk / "b.py", imports, f"if {choice} < 0.2: return view.legal_moves[-1]")
    passed, *more = raurau("check", "b.py").stdout.splitlines()
    assert passed.startswith("Passed.")
    assert (warning in more[0] and "self.rng" in more[0]) if warning else not more


def test_spsa_climbs_a_noisy_hill():
    def elo(point):
        return -sum(depth * (x - 0.7) ** 2 for depth, x in zip(depths, point, strict=True))

    depths, rng, budget = (400, 150, 80, 40, 0), Random(1), Budget.of(tuning.GAMES)
    path = [[0.1] * 5]
    for number in range(budget.rounds):
        point, progress = path[-1], number / budget.rounds
        pushes = [spsa.push(rng, point, [0] * 5, progress) for _ in range(budget.trials)]
        leads = [elo(spsa.moved(point, p)) - elo(spsa.moved(point, p, -1)) for p in pushes]
        scores = [expected_score(lead) + rng.gauss(0, 0.04) for lead in leads]
        path.append(spsa.step(point, pushes, scores, [0] * 5, progress))
    assert elo(spsa.settled(path)) > 0.1 * elo(path[0])


def search(params, elo, games, seed):
    """The values that a tuner finds when a duel's score follows from `elo`, with its real noise."""

    class Simulated(tuning.Tuner):
        def _duels(self, pool, purpose, first_deal, pairs):
            for pair in pairs:
                assert len(params) > 1 or pair[0] != pair[1]
                score = expected_score(elo(**pair[0]) - elo(**pair[1])) + rng.gauss(0, 0.04)
                yield SimpleNamespace(replay=SimpleNamespace(scores=lambda score=score: [score]))

    rng, state, budget = Random(seed), SimpleNamespace(path=[]), Budget.of(games)
    tuner = Simulated(None, Space(params), SimpleNamespace(seed=seed), budget, state)
    for _ in range(budget.rounds):
        state.path.append(tuner._search_round(None))
    return tuner.space.values(spsa.settled(state.path))


@pytest.mark.parametrize("games", [200, 600, 2000])
@pytest.mark.parametrize(("start", "best"), [(0, 1), (1, 0), (1, 1)])
def test_a_small_budget_finds_a_switch_that_matters(games, start, best):
    params = {"on": Param(start, 0, 1), "idle": Param(0.5, 0, 1)}
    for seed in range(10):
        assert search(params, lambda on, idle: 676 * (on == best), games, seed)["on"] == best


def test_whole_numbers_climb_and_a_strong_switch_does_not_hide_the_others():
    def elo(on, x):
        return 676 * on - 400 * (x - 0.7) ** 2

    for seed in range(5):
        assert search({"n": Param(1, 1, 4)}, lambda n: 150 * n, 800, seed) == {"n": 4}
        found = search({"on": Param(0, 0, 1), "x": Param(0.1, 0, 1)}, elo, 6000, seed)
        assert elo(**found) > 676 - 30


@pytest.mark.slow
def test_tune_confirms_nothing_if_it_ends_where_it_began(desk):
    source = SHARK.replace(
        "return super", "return view.legal_moves[-1] if self.depth > 1 else super"
    )
    (desk / "d.py").write_text(source)
    said = raurau("tune", "d.py", "--only", "depth", "--games", 200, "--sandbox", "none").stdout
    assert said.startswith("100 games") and "ended on the old values" in said


def test_trials_keep_to_ranges_and_to_the_games_allowed():
    space = Space({"a": Param(0, 0, 1), "b": Param(0.002, 0.00123, 0.00456)})
    assert space.values([0, 0], 0.99) == {"a": 0, "b": 0.00123}
    assert space.values([1, 1], 0.99) == {"a": 1, "b": 0.00456}
    for games in (200, 300, 4900, 18_000, 1_000_000):
        assert Budget.of(games).games == games and Budget.of(games).confirmations > 0


@pytest.mark.slow
def test_tune_confirms_a_gain_and_resumes_to_the_same_result_on_any_cores(desk, monkeypatch):
    monkeypatch.setattr(tuning, "DEALS_PER_BLOCK", 6)
    command = ("tune", "shark:jack=-0.1,depth=2", "--only", "jack", "--games", 400, "--json")
    whole = json.loads(raurau(*command, "--seed", 1).stdout)
    assert whole["verdict"] == "better" and whole["params"]["jack"] > 0
    assert whole["bot"] == f"shark:jack={whole['params']['jack']},depth=2"

    def save_and_stop(state, save=TuningState.save):
        save(state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(TuningState, "save", save_and_stop)
        raurau(*command, "--seed", 1, code=1)
    resumed = raurau(*command, "--seed", 1, "--cores", 2)
    assert "after 1 of 3 rounds" in resumed.stderr
    assert json.loads(resumed.stdout) == whole
    assert not list(desk.glob(".raurau-tune*"))


@pytest.mark.parametrize(
    "damage",
    [{"path": [[0.5]]}, {"path": [[0.5, 7]]}, {"confirmed": [[]]}, {"forfeits": "1"}, {"seed": []}],
)
def test_damaged_progress_of_tune_is_refused(damage):
    run = HOUSE_BOTS["house:greedy"].bundle(), (), "1", 2
    state = replace(TuningState.of(*run), path=[[0.5, 1]], confirmed=[(1, 0.5)])
    state.save()
    assert TuningState.of(*run) == state
    replace(state, **damage).save()
    with pytest.raises(Refused, match="damaged"):
        TuningState.of(*run)


@pytest.mark.slow
def test_tune_says_when_there_is_no_gain(monkeypatch):
    monkeypatch.setattr(tuning, "DEALS_PER_BLOCK", 3)
    # Every value above 0 plays alike, so the search can only drift.
    said = raurau("tune", "shark:jack=2", "--only", "jack", "--games", 200, "--seed", 1).stdout
    assert "No gain is confirmed" in said
