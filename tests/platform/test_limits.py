"""Limits by address, and numbers too large to be meant."""

import pytest

from support.arena import LocalArena
from support.contests import TOMORROW, Cup


@pytest.mark.parametrize(
    ("method", "path", "each"),
    [("POST", "/sign-up", 2), ("POST", "/play", 3), ("GET", "/api/v1/tournaments/1/archive", 2)],
)
def test_an_address_gets_a_share_for_each_person_behind_it(tmp_path, method, path, each):
    client = LocalArena(tmp_path / "data", people_per_address=4).client()
    form = {"name": "spam", "password": "short"}
    statuses = [
        client.open(path, method=method, data=form).status_code for _ in range(4 * each + 1)
    ]
    assert statuses.index(429) == 4 * each


@pytest.mark.parametrize("digits", [20, 99, 400, 5000])
def test_a_huge_integer_in_any_field_is_a_bad_request(town, digits):
    cup, huge = Cup(town), "9" * digits
    times = f'"name": "Cup", "deadline": "{TOMORROW}", "starts_at": "{TOMORROW}"'
    bodies = {
        "/api/v1/tournaments": [
            f'{{{times}, "deals": {huge}}}',
            f'{{{times}, "clock": {{"start": -{huge}}}}}',
            f'{{{times}, "rules": {{"decks": {huge}}}}}',
        ],
        f"{cup.api}/entry": [f'{{"bot_id": {huge}}}', huge],
        f"{cup.api}/acts": [f'{{"kind": "replay", "match_id": {huge}}}'],
        "/api/v1/tokens": [f'{{"name": {huge}, "password": "x"}}'],
    }
    for path, texts in bodies.items():
        for text in texts:
            reply = cup.client.post(path, data=text, content_type="application/json")
            assert reply.status_code == 400, (path, text[:150])
