"""The frames that the browser draws, and the viewer as plain files."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from raurau import Drew, End, Game, Rules, play
from raurau.engine.narration import show_cards
from raurau.house import GreedyBot, RandomBot
from raurau.record import Forfeit
from raurau_platform.practice.opponents import ForgetfulBot
from raurau_platform.viewer.anchors import Anchor
from raurau_platform.viewer.export import export_site, shortcut_to
from raurau_platform.viewer.frames import game_frames
from raurau_sandbox import Remark


@pytest.fixture(scope="module")
def duel():
    return play([GreedyBot(), GreedyBot()], games=4, seed=1)


@pytest.fixture(scope="module", params=[(2, 1), (4, 1), (8, 3)], ids=str)
def played(request):
    """The steps of a game with missed calls and declined melds, each with its frame."""
    players, decks = request.param
    bots = [RandomBot(), *(ForgetfulBot() for _ in range(players - 1))]
    replay = play(bots, games=1, seed=3, rules=Rules(players=players, decks=decks))
    record = replay.games[0]
    deal, *frames = json.loads(json.dumps(game_frames(replay, record)))["frames"]
    return deal, list(zip(record.steps(), frames, strict=True))


def test_changes_add_up_to_a_position_that_can_be_loaded(played):
    deal, moves = played
    position = deal["changes"]
    for step, frame in moves:
        position = position | frame["changes"]
        assert Game.from_position(position).position() == step.game.position()


def test_flights_account_for_every_card_that_enters_or_leaves_a_hand(played):
    deal, moves = played
    hands = [Counter(hand) for hand in deal["changes"]["hands"]]
    for step, frame in moves:
        for card, source, target in frame.get("flights", []):
            if isinstance(source, int):
                hands[source][card] -= 1
            if isinstance(target, int):
                hands[target][card] += 1
        assert hands == [Counter(hand) for hand in step.game.position()["hands"]]


def test_known_cards_are_those_that_a_bot_would_be_told(played):
    deal, moves = played
    known = deal["known"]
    for step, frame in moves[:150]:
        known = frame.get("known", known)
        assert Counter(known[0]) == Counter(map(str, step.game.view(1).known_cards(0)))


def test_the_public_text_shows_neither_a_drawn_card_nor_an_end(played):
    for step, frame in played[1]:
        public = frame.get("public", frame["text"])
        assert frame.get("unseen", False) == isinstance(step.move, End)
        assert "no Rommé move" not in public
        for event in step.events:
            if isinstance(event, Drew) and event.cards:
                assert show_cards(event.cards) in frame["text"]
                assert show_cards(event.cards) not in public


def remarks_by_frame(replay, record, remarks=None):
    frames = game_frames(replay, record, remarks)["frames"]
    return {
        index: [remark["note"] for remark in frame["remarks"]]
        for index, frame in enumerate(frames)
        if "remarks" in frame
    }


def test_a_remark_stands_beside_the_move_at_which_it_was_made(duel):
    record = duel.games[1]
    first_move = next(step.number for step in record.steps() if step.seat == 1)
    last = len(record.moves)
    own = [Remark(0, note="import"), Remark(first_move, note="move"), Remark(last, note="end")]
    assert remarks_by_frame(duel, record, {record.seating[1]: own}) == {
        0: ["import"],
        first_move + 1: ["move"],
        last: ["end"],
    }


def test_a_bots_time_never_stands_beside_another_seats_move(duel):
    record = duel.games[1]
    for seat, player in enumerate(record.seating):
        own = [Remark(0, 0.2), Remark(len(record.moves), 0.1), Remark(len(record.moves), log="bye")]
        frames = game_frames(duel, record, {player: own})["frames"]
        remarks = [(n, each) for n, frame in enumerate(frames) for each in frame.get("remarks", [])]
        shown = [(number, each["seconds"], each["log"]) for number, each in remarks]
        assert shown == [(0 if seat else 1, 0.2, ""), (len(record.moves), 0, "bye")]


def test_a_traceback_stands_beside_its_forfeit(duel):
    record = replace(duel.games[0], forfeits=(Forfeit(0, 0, "crash", "crashed"),))
    assert remarks_by_frame(duel, record, {0: [Remark(0, note="why", fault="Oops")]}) == {
        1: ["why"]
    }
    assert game_frames(duel, record)["frames"][1]["forfeits"] == [
        "GreedyBot (A) forfeits: crashed."
    ]


def test_a_local_replay_shows_its_own_notes(duel):
    assert remarks_by_frame(duel, replace(duel.games[0], notes={2: "hm"})) == {3: ["hm"]}


def test_exported_pages_share_their_assets_and_can_be_cut_short(duel, tmp_path):
    whole, short = export_site(duel, tmp_path), export_site(duel, tmp_path, "short", games=[1])
    assert {path.name for path in tmp_path.iterdir()} == {"assets", "index.html", "short.html"}
    assert "games 1 to 1 of 4" in short.read_text(encoding="utf-8")
    assert short.stat().st_size < whole.stat().st_size


def test_two_pieces_of_advice_on_one_move_get_a_shortcut_each(tmp_path):
    anchors = [Anchor(22, True, advice=advice) for advice in ("draw", "take", "draw")]
    links = [shortcut_to(tmp_path / "review.html", 9, anchor) for anchor in anchors]
    assert links[0] == links[2] != links[1] and links[0].endswith("/review-game-9-move-22.html")


def test_export_names_the_game_and_move_that_cannot_be(duel, tmp_path):
    broken = replace(duel, games=(duel.games[0], replace(duel.games[1], moves=("catch",))))
    with pytest.raises(ValueError, match="game 2: move 1: catch is illegal"):
        export_site(broken, tmp_path)
    assert not list(tmp_path.iterdir())
