"""Games, views and replays as people see them, in a terminal and in a notebook."""

from dataclasses import replace

from raurau import Game, Rules, play
from raurau.house import CarefulBot, GreedyBot
from support.games import after, position
from support.systems import needs_wasmtime

GAME = after(position("5H 7S", "2D 3D", discard="7H 9H", melds=["5C 6C 7C"], turn=1), "take")


def test_a_game_prints_every_hand_and_a_view_only_what_it_knows():
    assert str(GAME).splitlines()[:4] == [
        "seat 0  5H 7S  (to move)",
        "seat 1  2D 3D 9H",
        "top     7H",
        "meld 0  5C 6C 7C",
    ]
    view = GAME.view(0)
    assert str(view).splitlines()[:2] == ["seat 0 (you)  5H 7S  (to move)", "seat 1        9H ? ?"]
    assert str(view).endswith("legal         play 5H, play 7S, draw")
    assert "2♦" in GAME._repr_html_() and "2♦" not in view._repr_html_()


@needs_wasmtime
def test_a_state_shows_itself_as_its_game():
    from raurau import sim

    state = sim.State(Rules(players=8, decks=2), seed=1)
    state.playout()
    game = Game.from_position(state.position())
    assert (str(state), state._repr_html_()) == (str(game), game._repr_html_())
    assert "out, in place 1" in str(state) and repr(state).endswith("over>")


def test_a_replay_is_short_and_has_a_frame_for_each_move_with_names_as_text():
    replay = play([CarefulBot(), GreedyBot()], games=4, seed=1)
    assert repr(replay).startswith("<Replay of 4 games: CarefulBot ") and len(repr(replay)) < 80
    players = (replace(replay.players[0], name="<img>"), replay.players[1])
    page = replace(replay, players=players)._repr_html_()
    assert page.count('class="frame"') == len(replay.games[0].moves) + 1
    assert "<img>" not in page and "&lt;img&gt;" in page
    assert replay.games[3]._repr_html_().count('class="frame"') == len(replay.games[3].moves) + 1
