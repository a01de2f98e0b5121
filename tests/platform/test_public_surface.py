"""A program written against a release keeps working. Never take a line out of the pinned file."""

from pathlib import Path

import pytest

from support.surface import surface

PINNED = set(Path(__file__).with_name("public-surface.txt").read_text("utf-8").splitlines())


@pytest.fixture(scope="module")
def current(shared_town):
    return surface(shared_town.app)


def test_every_released_name_option_variable_and_route_is_still_there(current):
    assert sorted(line for line in PINNED - current if not line.startswith("required ")) == []


def test_nothing_released_has_gained_a_required_parameter(current):
    released = {
        line.partition(" ")[2].replace(" ", ".")
        for line in PINNED
        if line.startswith(("name ", "command "))
    }
    added = (line.split() for line in current - PINNED if line.startswith("required "))
    assert [(owner, name) for _, owner, name in added if owner in released] == []
