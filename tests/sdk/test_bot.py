"""The SDK as an author meets it."""

import ast
import copy
import re
import subprocess
import sys
from pathlib import Path

import pytest

import raurau
from raurau import (
    Bot,
    Card,
    Caught,
    Draw,
    Drew,
    Ignored,
    IllegalMove,
    Meld,
    Move,
    Play,
    Result,
    Rules,
    cards_that_fit,
    house,
    melds_in,
    play,
)
from raurau.cards import parse_cards, write_cards
from raurau.house import CarefulBot, GreedyBot
from support.games import after, position, texts

PUBLIC = """
    DECK RANKS SUITS Bot Card Game GameRecord IllegalMove NotationError Replay Result Rules View
    Param cards_that_fit melds_in play
    Move Catch Draw End Ignore LayOff Meld Pass Play Take
    Event Called Caught Drew Ignored LaidOff MeldReturned Melded MissedCall Passed Played Restocked
    Reversed Skipped Took WentOut
"""


def test_the_public_names():
    assert sorted(raurau.__all__) == sorted(PUBLIC.split())
    assert all(getattr(raurau, name) and name in dir(raurau) for name in raurau.__all__)
    assert house.__all__ == ["BOTS", "CarefulBot", "ExpertBot", "GreedyBot", "RandomBot"]
    assert list(house.BOTS) == ["random", "greedy", "careful", "expert"]


def test_the_sdk_imports_only_the_standard_library():
    """But for the parts that a bot has to ask for."""
    imported = set()
    package = Path(raurau.__file__).parent
    for path in {*package.glob("*.py"), *package.glob("house/*.py")} - {package / "wasm.py"}:
        text = path.read_text("utf-8")
        source = re.sub(r"(?m)^if TYPE_CHECKING:\n(    .*\n|\n)+", "if 0: pass\n", text)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"raurau"}


def test_a_bot_does_not_wait_for_the_replay_code():
    code = "import raurau.house, sys; print('raurau.replay' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


class Diarist(CarefulBot):
    def __init__(self):
        self.games = []

    def on_game_start(self, view):
        self.start, self.events = view, []

    def on_event(self, event):
        self.events.append(event)

    def choose(self, view):
        assert tuple(self.events) == view.history
        self.note(len(view.hand))
        return str(super().choose(view)).upper()

    def on_game_end(self, result):
        self.games.append((self.start, tuple(self.events), result))


def test_hooks_and_notes():
    bot = Diarist()
    replay = play([bot, GreedyBot(), GreedyBot()], games=3, seed=1)
    assert sorted(result.seat for _, _, result in bot.games) == [0, 1, 2]
    for record, (start, events, result) in zip(replay.games, bot.games, strict=True):
        seat, steps = record.seating.index(0), list(record.steps())
        assert start == record.start().view(seat)
        assert events == steps[-1].game.view(seat).history
        assert result == Result(seat, record.places)
        assert list(record.notes) == [step.number for step in steps if step.seat == seat]
    assert replay.scores()[0] == pytest.approx(sum(result.score for *_, result in bot.games) / 3)


class Forgetful(GreedyBot):
    def should_call(self, view, move):
        return False


class Lenient(GreedyBot):
    def should_catch(self, view):
        return False


@pytest.mark.parametrize(("opponent", "answer"), [(GreedyBot, Caught), (Lenient, Ignored)])
def test_calls_and_catches(opponent, answer):
    games = play([Forgetful(), opponent()], games=4, seed=1).games
    kinds = {type(event) for game in games for step in game.steps() for event in step.events}
    assert kinds & {Caught, Ignored} == {answer}


class Silent(Bot):
    def choose(self, view):
        return None


@pytest.mark.parametrize(
    ("bots", "options", "error", "message"),
    [
        ([Silent(), GreedyBot()], {}, IllegalMove, "choose returned None"),
        ([Bot(), GreedyBot()], {}, NotImplementedError, "no method choose"),
        ([GreedyBot, GreedyBot], {}, TypeError, "bot objects"),
        ([GreedyBot()] * 2, {}, ValueError, "two seats"),
        ([GreedyBot(), GreedyBot()], {"rules": Rules(players=3)}, ValueError, "for 3 players"),
        ([GreedyBot(), GreedyBot()], {"games": 0}, ValueError, "at least 1"),
    ],
)
def test_play_names_a_mistake(bots, options, error, message):
    with pytest.raises(error, match=message):
        play(bots, **options)


def test_a_tie_counts_half():
    assert [Result(seat, (1, 2, 2, 4)).score for seat in range(4)] == [1, 0.5, 0.5, 0]


def test_helpers():
    hand = parse_cards("AS 2S 3S QS KS 3C 3D 9H")
    assert sorted(map(write_cards, melds_in(hand))) == ["3C 3D 3S", "AS 2S 3S", "QS KS AS"]
    assert texts(cards_that_fit(parse_cards("JS QS KS"))) == ["AS", "10S"]
    assert texts(cards_that_fit(parse_cards("5H 7H"))) == ["6H"]
    assert cards_that_fit(parse_cards("5H 5H")) == ()


def test_what_a_seat_knows_of_another():
    game = after(position("5H 9C 2S", "2D 3D 9D"), "take", "play 2D")
    assert texts(game.view(1).known_cards(0)) == ["9H"]
    assert len(game.view(1).unseen()) == 49
    game.apply("play 2S")
    game.apply("draw")
    assert game.view(0).history[-1] == Drew(1, 1)
    assert game.view(1).history[-1] == Drew(1, 1, (Card.parse("4C"),))
    with pytest.raises(ValueError, match="the seats are 0 to 1"):
        game.view(0).known_cards(-1)


def test_moves_are_values():
    jack = Play(card=Card("J", "H"), wish="S")
    assert {jack, copy.deepcopy(jack), Move.parse("play JH S")} == {jack}
    assert (repr(jack), repr(Draw())) == ("Play(card=JH, wish='S')", "Draw()")
    assert Meld(["7H", "5H", "6H"]) == Move.parse("meld 5H 6H 7H")


def test_what_a_bot_is_handed_cannot_be_changed():
    view = after(position("5H 9C 2S", "2D 3D"), "play 5H").view(1)
    for thing in (view, view.rules, view.top, view.legal_moves[0], view.history[0]):
        for name in ("seat", "rank", "players"):
            with pytest.raises(AttributeError):
                setattr(thing, name, 1)
            with pytest.raises(AttributeError):
                delattr(thing, name)
