import pytest

from support.arena import LocalArena
from support.servers import Postgres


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


@pytest.fixture(scope="session")
def postgres():
    with Postgres.running() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def either_arena(request, tmp_path):
    """The same test on both databases."""
    if request.param == "sqlite":
        yield request.getfixturevalue("arena")
        return
    url = request.getfixturevalue("postgres").new_database()
    arena = LocalArena(tmp_path / "data", database_url=url)
    yield arena
    arena.database.close()
