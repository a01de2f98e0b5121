"""House bots that play in the referee's process."""

import pytest

from raurau import Rules, house
from raurau_sandbox import Entrant, MatchSpec, open_sandbox, play_match, read_bot


@pytest.mark.parametrize("name", house.BOTS)
def test_a_trusted_entrant_plays_the_same_games_as_in_a_sandbox(name):
    def games(trusted_class):
        opponent = Entrant("", read_bot(f"house:{name}"), trusted_class)
        spec = MatchSpec(Rules(2), [Entrant("", read_bot("house:greedy")), opponent], 3, b"seed")
        return play_match(open_sandbox("none"), spec).replay.games

    assert games(house.BOTS[name]) == games(None)
