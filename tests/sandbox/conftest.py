import pytest

from support.sandboxes import open_or_skip, running_bots


@pytest.fixture(scope="session")
def opened():
    """Opens each kind of sandbox once."""
    sandboxes = {}

    def get(kind):
        if kind not in sandboxes:
            sandboxes[kind] = open_or_skip(kind)
        return sandboxes[kind]

    yield get
    for sandbox in sandboxes.values():
        sandbox.close()


@pytest.fixture(params=["jail", "docker"])
def sandbox(request, opened):
    """Each confining sandbox. No test may leave a bot running in it."""
    sandbox = opened(request.param)
    yield sandbox
    assert not running_bots(sandbox)


@pytest.fixture
def plain(opened):
    return opened("none")


@pytest.fixture
def jail(opened):
    return opened("jail")


@pytest.fixture(params=["jail", pytest.param("docker", marks=pytest.mark.slow)])
def each_sandbox(request, opened):
    """As `sandbox`, for long lists of cases. Each costs a second or two under Docker."""
    yield (sandbox := opened(request.param))
    assert not running_bots(sandbox)
