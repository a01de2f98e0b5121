import pytest

from support.arena import LocalArena


@pytest.fixture(scope="session")
def fresh_data(tmp_path_factory):
    """The data folder of a new arena. Copying it is quicker than migrating another."""
    data = tmp_path_factory.mktemp("fresh") / "data"
    LocalArena(data).database.close()
    return data


@pytest.fixture
def arena(tmp_path, fresh_data):
    arena = LocalArena(tmp_path / "data", fresh_data)
    yield arena
    arena.database.close()
