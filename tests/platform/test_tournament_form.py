"""The form for a new tournament."""

import pytest

from raurau_platform.tournaments.models import Tournament
from support.contests import FORM


@pytest.fixture
def send(arena):
    client = arena.client(arena.user("teacher", "organiser"))
    return lambda **change: client.post("/tournaments/new", data=FORM | change)


def test_an_hour_that_the_clocks_skip_or_repeat_is_refused(send):
    for time, cause in [
        ("2127-03-30T02:30", "does not exist"),
        ("2127-10-26T02:30", "comes twice"),
    ]:
        refused = send(deadline=time)
        assert refused.status_code == 400 and f"02:30 {cause}" in refused.text
    assert send(deadline="2127-03-30T03:00").status_code == 303


def test_only_the_fields_of_the_chosen_format_count(arena, send):
    assert "This field is required" in send(kind="swiss", rounds="").text
    assert send(kind="knockout", rounds="", expected="x", finish_by="soon").status_code == 303
    assert send(kind="swiss", rounds=3, extra_matches=99, finish_by="").status_code == 303
    assert arena.get(Tournament, 2).rounds == 3
