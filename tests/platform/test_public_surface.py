"""A program written against a release keeps working. Never take a line out of the pinned file."""

import pytest

from support.surface import newly_required, pinned, surface


@pytest.fixture(scope="module")
def current(shared_town):
    return surface(shared_town.app)


def test_every_released_name_option_variable_and_route_is_still_there(current):
    assert sorted(line for line in pinned() - current if not line.startswith("required ")) == []


def test_nothing_released_has_gained_a_required_parameter(current):
    assert sorted(newly_required(current)) == []


def test_nothing_is_public_by_accident(current):
    assert sorted(current - pinned()) == [], (
        "Make these private, or keep them for ever with: "
        "PYTHONPATH=tests .venv/bin/python -m support.surface"
    )
