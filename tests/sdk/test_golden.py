"""What is fixed for good. If one of these fails, mend the code and leave the test alone.

Old seeds must give the same deals, old replays must open, and house:greedy anchors every rating.
"""

import re
from hashlib import sha256
from pathlib import Path

import pytest

from raurau import Game, Replay, Rules, play
from raurau.engine.narration import describe, game_log
from raurau.house import GreedyBot
from raurau.seeds import bot_seed, deal_key, make_key, player_key, seatings
from support.games import random_game

REPLAY_FILE = Path(__file__).with_name("replay-version-1.json")
REPLAYS_PAGE = Path(__file__).parents[2] / "docs" / "replays.md"


def test_the_keys():
    key = make_key(1)
    assert key.hex() == "2f169f9b4e6a1024752209cd5410ebb8"
    assert make_key("1") == make_key(b"1") == make_key(key) == key
    assert deal_key(key, 0).hex() == "4805e164d312fb9b009c9e54bc785f70"
    assert player_key(key, 0).hex() == "4e1a16f240a8a9c99705d908a47e9ea7"
    assert bot_seed(player_key(key, 0), 0, 0) == 2071523245948475164
    assert seatings(key, 4) == [(0, 2, 3, 1), (2, 3, 1, 0), (3, 1, 0, 2), (1, 0, 2, 3)]


def test_the_deal():
    dealt = Game(Rules(), deal_key(make_key(1), 0)).position()
    assert dealt["hands"][0] == ["AH", "3S", "5S", "7C", "9C", "9D", "QS"]
    assert (dealt["discard"], dealt["stock"][-3:]) == (["6H"], ["4H", "7D", "AD"])


def test_the_documented_shuffle_is_the_real_one():
    names = {}
    exec(re.search(r"```python\n(.*?)```", REPLAYS_PAGE.read_text("utf-8"), re.S)[1], names)
    assert " ".join(names["first_deal"]) == Replay.load(REPLAY_FILE).games[0].shuffles[0]


@pytest.mark.parametrize(
    ("players", "digest"),
    [
        (2, "1af77a351ba0c1c9d003cb0cc9ad844099273327a174b281ded1afba0c600f94"),
        (4, "200a9d368ecb4eef338e39286c63fda0c1a5b9383f55f3afe5fa113ee9c30204"),
    ],
)
def test_greedy_plays_as_it_always_has(players, digest):
    replay = play([GreedyBot() for _ in range(players)], games=40, seed=1)
    assert sha256(replay.dumps().encode()).hexdigest() == digest


def test_a_replay_of_version_one_opens_and_is_told():
    replay = Replay.load(REPLAY_FILE)
    assert replay == play([GreedyBot(), GreedyBot()], games=1, seed=1)
    log = list(game_log(replay.games[0], ["Ann", "Bob"]))
    assert log[:5] == [
        (None, "Ann is dealt A♥ 3♠ 5♠ 7♣ 9♣ 9♦ Q♠."),
        (None, "Bob is dealt 2♦ 3♦ 4♦ 5♣ 6♦ 10♦ J♦."),
        (None, "6♥ is turned up."),
        (1, "Ann plays A♥. Bob misses a turn."),
        (2, "Ann draws A♦."),
    ]
    assert log[-1] == (None, "Places: 1. Bob, 2. Ann.")


def test_every_kind_of_event_has_a_sentence():
    games = [[*random_game(seed, players=7, hoarding=seed % 2)][-1] for seed in range(12)]
    sentences = {type(e): describe(e, "ABCDEFG") for game in games for e in game.history}
    assert len(sentences) == 15
    assert all(re.fullmatch(r"[A-Z][^{}]+\.", sentence) for sentence in sentences.values())
