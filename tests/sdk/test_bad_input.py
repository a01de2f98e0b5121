"""Text and JSON from outside are read rightly, or refused with a `ValueError` of our own."""

import json
import traceback
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import raurau
from raurau import DECK, Card, Event, Game, Meld, Move, NotationError, Replay, Rules, play
from raurau.engine.narration import game_log
from raurau.house import GreedyBot
from raurau.record import Forfeit
from support.fuzzing import TEXTS, VALUES, damaged, seeded
from support.games import position, random_game, texts

WORDS = "play meld layoff draw end Played Drew Melded Reversed 0 -1 ٣ ² 1_0 9H th J♠ S \udc80 \x1b"
PHRASES = st.lists(st.sampled_from([*WORDS.split(" "), "9" * 5000]), max_size=5).map(" ".join)

REPLAY = play([GreedyBot(), GreedyBot()], games=1, seed=1)
ANNOTATED = replace(
    REPLAY.games[0],
    notes={0: "a note"},
    missed_calls=(0,),
    forfeits=(Forfeit(0, 1, "crash", "crashed"),),
)


def attempt(read, value):
    """What was read, or `None`. An error must come from a `raise` in the SDK, and be printable."""
    try:
        return read(value)
    except ValueError as error:
        origin = traceback.extract_tb(error.__traceback__)[-1]
        assert Path(origin.filename).is_relative_to(Path(raurau.__file__).parent)
        assert origin.line.startswith("raise")
        assert str(error).isprintable()
        assert len(str(error)) < 400
        return None


@pytest.mark.parametrize("kind", [Card, Move, Event])
@seeded
@given(PHRASES | TEXTS | VALUES)
def test_notation_is_read_or_refused(kind, text):
    if (value := attempt(kind.parse, text)) is not None:
        assert kind.parse(str(value)) == value


@settings(seeded, max_examples=400)
@given(damaged(Game.from_position(position("5H 7H", "JS", "4D", melds=["5C 5D 5S"])).position()))
def test_a_damaged_position_is_refused_or_can_be_played(data):
    game = attempt(Game.from_position, data)
    for _ in range(10):
        if game and not game.is_over:
            game.apply(game.legal_moves()[0])
            assert Game.from_position(game.position()).position() == game.position()


def read_to_the_end(text):
    replay = Replay.loads(text)
    return [line for game in replay.games for _, line in game_log(game, replay.names(game))]


@settings(seeded, max_examples=300)
@given(damaged(json.loads(replace(REPLAY, games=(ANNOTATED,)).dumps())))
def test_a_damaged_replay_is_refused_or_can_be_told(data):
    if lines := attempt(read_to_the_end, json.dumps(data)):
        assert b"Places" in "\n".join(lines).encode()


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("PLAY th", "play 10H"),
        (" play\tj♥️  ♠\n", "play JH S"),
        ("meld 7h 5h 6h", "meld 5H 6H 7H"),
        ("meld AS KS QS", "meld QS KS AS"),
        ("meld 9S 9C 9D", "meld 9C 9D 9S"),
        ("LayOff 8♦ 01", "layoff 8D 1"),
    ],
)
def test_loose_notation(text, clean):
    assert str(Move.parse(text)) == clean


def test_a_run_of_thirteen_starts_with_its_ace():
    assert Meld(DECK[::-4]).cards == DECK[3::4]


def test_every_move_and_event_survives_its_text():
    for game in random_game(1, players=7, hoarding=0.6):
        assert list(map(Move.parse, texts(game.legal_moves()))) == game.legal_moves()
    for event in game.history:
        assert repr(Event.parse(str(event))) == repr(event)


@pytest.mark.parametrize("text", ["", "play", "play 1H", "play JH X", "layoff 8H -1", "meld", 5])
def test_unreadable_moves(text):
    with pytest.raises(NotationError, match="is not a"):
        Game(Rules()).apply(text)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"players": 1}, "players must be a whole number from 2 to 8, not 1"),
        ({"decks": True}, "decks must be a whole number"),
        ({"hand_size": 10**5000}, "hand_size must be .* not .{1,80}$"),
        ({"players": 8}, "add a deck"),
        ({"skip": 8}, "skip must be a rank as text"),
        ({"wish": "7"}, "draw_two and wish cannot both"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_rules(values, message):
    with pytest.raises(ValueError, match=message):
        Rules(**values)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"discard": "5H"}, "5H is there 2 times"),
        ({"melds": ["KS AS 2S"]}, "neither a set nor a run"),
        ({"melds": ["6C 6D 6H 6S"]}, "complete"),
        ({"pending_draw": 2}, "no draw_two card"),
        ({"finished": [1]}, "still holds cards"),
        ({"asking": 0}, "another seat"),
        ({"turns": 200, "maumau_done": True}, "turn limit"),
        ({"trun": 1}, "has no key 'trun'"),
    ],
)
def test_bad_positions(changes, message):
    with pytest.raises(ValueError, match=message):
        Game.from_position(position("5H", "2D", **changes))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_replay_as_an_editor_saves_it(encoding, tmp_path):
    text = json.dumps(json.loads(REPLAY.dumps()), indent=2).replace("\n", "\r\n")
    (tmp_path / "replay.json").write_bytes(text.encode(encoding))
    assert Replay.load(tmp_path / "replay.json") == Replay.loads("\ufeff" + text) == REPLAY


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("]}]}", "", "cut off"),
        ('"deal":0', '"deal":' + "9" * 5000, "not a replay"),
        ('"deal":0', '"deal":' + "[" * 100_000, "not a replay"),
        ('"deal":0', '"deal":NaN', "game 1: deal must be a whole number"),
        ('"version":1', '"version":2', "format version 2"),
        ("GreedyBot", r"\udc80", "name holds a lone surrogate"),
        ('"moves":["', '"moves":["pass","', "move 1: pass is illegal"),
        ('"shuffles":["', '"shuffles":["2C ', "shuffle 1 does not hold"),
        (str(list(REPLAY.games[0].places)).replace(" ", ""), "[1,1]", "not those recorded"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_replays(old, new, message):
    with pytest.raises(ValueError, match=message):
        read_to_the_end(REPLAY.dumps().replace(old, new))


def test_a_replay_with_a_bots_lone_surrogates_still_opens():
    game = replace(ANNOTATED, notes={0: "a\udc80"}, forfeits=(Forfeit(0, 1, "crash", "\ud800"),))
    (loaded,) = Replay.loads(replace(REPLAY, games=(game,)).dumps()).games
    assert (loaded.notes, loaded.forfeits[0].reason) == ({0: "a?"}, "?")
