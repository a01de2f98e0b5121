"""Reviews are worked out in the background, by another process."""

import os
from functools import partial

import pytest

from raurau_platform.bots.models import Version
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import clean_name
from raurau_platform.web.caching import backlog as backlogs
from raurau_platform.web.caching.backlog import Backlog, cached_result
from raurau_platform.web.caching.child_process import ChildFailed, ChildProcess
from raurau_platform.web.caching.files import CachedFile
from raurau_platform.web.caching.folder import file_lock


@pytest.fixture
def backlog(arena):
    with arena.app.app_context():
        yield Backlog("test")


def test_the_child_passes_on_refusals_and_errors_and_is_replaced_if_it_dies():
    child = ChildProcess()
    first = child.call(os.getpid)
    with pytest.raises(Refused, match="A name"):
        child.call(partial(clean_name, "", "A name"))
    with pytest.raises(ChildFailed, match="ZeroDivisionError"):
        child.call(partial(divmod, 1, 0))
    assert child.call(partial(print, "noise")) is None
    assert child.call(os.getpid) == first != os.getpid()
    with pytest.raises(ChildFailed, match="without an answer"):
        child.call(partial(os._exit, 1))
    assert child.call(os.getpid) != first
    child.close()


def test_a_task_that_nobody_asks_for_any_more_is_dropped(backlog):
    files = [CachedFile(f"{name}.review", 1) for name in "abc"]
    with file_lock("backlog-test"):
        _, forgotten, last = (backlog.add(file, partial(abs, -7)) for file in files)
        assert backlog.tasks_ahead(last) == 2
        forgotten.asked_at -= 61
    assert last.result.result() == 7
    assert [cached_result(file) for file in files] == [7, None, 7]
    assert backlog.find(files[1]) is None


def test_a_failure_is_told_once_and_then_tried_again(backlog):
    file = CachedFile("a.review", 1)
    task = backlog.add(file, partial(divmod, 1, 0))
    assert isinstance(task.result.exception(), ChildFailed)
    assert [backlog.find(file), backlog.find(file)] == [task, None]


def test_a_result_that_cannot_be_stored_is_still_given(backlog, monkeypatch):
    def full_disk(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(CachedFile, "write", full_disk)
    file = CachedFile("a.review", 1)
    backlog.add(file, partial(abs, -7)).result.result()
    assert (cached_result(file), backlog.find(file).result.result()) == (None, 7)


def test_a_bots_review_takes_in_new_matches_only_after_a_minute(arena, monkeypatch):
    """Otherwise a bot that plays faster than it is reviewed would never get a review."""
    ada = arena.user("ada")
    version = arena.active_version(ada)
    client, path = arena.client(ada), f"/bots/{arena.get(Version, version).bot_id}/review"
    arena.play(version, "house:greedy", deals=1)
    assert "In 2 " in client.get(path).text
    arena.play(version, "house:greedy", deals=1)
    assert "In 2 " in client.get(path).text
    monkeypatch.setattr(backlogs, "_RECENT_SECONDS", 0.001)
    monkeypatch.setattr(backlogs.Task, "is_wanted", property(lambda task: not task.result.done()))
    assert "In 4 " in client.get(path).text
