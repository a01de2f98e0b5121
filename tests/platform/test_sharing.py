"""What is made once for many readers is never stale, and never another reader's."""

import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from raurau import Replay
from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot
from raurau_platform.brackets.archive import Archive
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_game, load_replay, public_replay
from raurau_platform.web.caching import files
from raurau_platform.web.caching.texts import TextCache
from raurau_platform.web.pages.tournaments import common, watching
from support.contests import Cup

pytestmark = pytest.mark.usefixtures("made_up")


@pytest.fixture
def cup(town):
    cup = Cup(town)
    cup.enter(town.owner, town.active)
    cup.enter(town.other, town.rival)
    cup.act("start")
    return cup


@pytest.mark.parametrize("tail", ["", "/table", "/matches", "/projector"])
def test_a_page_is_304_until_it_changes(town, cup, tail):
    client = town.client()

    def has_changed():
        nonlocal tag
        reply = client.get(cup.page + tail, headers={"If-None-Match": tag})
        tag = reply.headers["ETag"]
        assert (reply.status_code, bool(reply.data)) in ((200, True), (304, False))
        return reply.status_code == 200

    tag = ""
    assert has_changed() and not has_changed()
    cup.play()
    assert has_changed() and not has_changed()
    with town.write() as session:
        session.get(Bot, town.bot).name = "starling"
    assert has_changed() and "starling" in client.get(cup.page + tail).text


@pytest.mark.parametrize("tail", ["", "/table"])
def test_a_page_names_the_readers_own_row_for_its_script(town, cup, tail):
    def marked(user):
        page = town.client(user).get(cup.page + tail).text
        own = re.search(r'data-own-entry="(\d+)"', page)
        return re.findall(rf'data-entry="{own[1]}".*?<bdi>(\w+)', page, re.DOTALL) if own else []

    readers = town.owner, town.other, None, town.owner
    assert list(map(marked, readers)) == [["sparrow"], ["magpie"], [], ["sparrow"]]


def test_a_large_cross_table_comes_in_pages(town, cup, monkeypatch):
    monkeypatch.setattr(watching, "_CELLS_IN_A_PAGE", 2)
    pages = [town.client().get(f"{cup.page}/table?page={number}") for number in (1, 2, 3)]
    assert [re.findall(r'"place">(\d)', page.text) for page in pages[:2]] == [["1"], ["2"]]
    assert pages[2].status_code == 404


def test_an_archive_is_built_once_for_each_state(town, cup, monkeypatch):
    builds, write = [], Archive.write
    monkeypatch.setattr(Archive, "write", lambda *all: builds.append(write(*all)))

    def manifest(_=None):
        with town.client().get(f"{cup.api}/archive") as reply:
            return zipfile.ZipFile(io.BytesIO(reply.data)).read("tournament.json").decode()

    cup.play()
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(manifest, range(8)))) == len(builds) == 1
    kept = len(list(town.app.extensions["cache_path"].glob("*.zip")))
    cup.act("disqualify", entry_id=cup.entry("other")["id"], note="Copied.")
    assert "Copied." in manifest() and len(builds) == 2
    with town.write() as session:
        session.get(User, town.owner.id).name = "renamed"
    assert "renamed" in manifest()
    assert len(list(town.app.extensions["cache_path"].glob("*.zip"))) <= kept


def test_the_entries_that_the_organiser_fetched_are_still_refused_to_others(town, cup):
    with cup.client.get(f"{cup.api}/entries") as reply:
        assert reply.status_code == 200
    assert town.client(town.owner).get(f"{cup.api}/entries").status_code == 403


def test_a_game_read_alone_is_the_game_in_the_whole_replay(town):
    with town.write() as session:
        session.get(Bot, town.bot).name = 'é,"games":[{"deal":'
    with town.read() as session:
        match = session.get(Match, town.match)
        whole, text = load_replay(session, match), public_replay(session, match).dumps()
        assert text == whole.dumps()
        for number, game in enumerate(whole.games, start=1):
            alone = Replay(whole.rules, whole.players, (game,))
            assert load_game(session, match, number) == (alone, game)


def test_a_large_tournament_lags_in_its_results_but_never_in_its_stage(town, cup, monkeypatch):
    monkeypatch.setattr(common, "_LEAST_ENTRIES_TO_LAG", 2)
    monkeypatch.setattr(common, "_LAG_PER_ENTRY", 3600)
    client = town.client()
    assert "sparrow" in client.get(cup.page).text
    with town.write() as session:
        session.get(Bot, town.bot).name = "starling"
    assert "starling" not in client.get(cup.page).text
    cup.act("pause")
    assert "starling" in client.get(cup.page).text


def in_another_thread(call, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(call, *arguments).result()


def test_a_reader_gets_the_old_text_only_while_the_new_one_is_being_made():
    cache = TextCache(1000)
    cache.get("page", lambda: "before", 1)

    def meanwhile():
        return in_another_thread(cache.get, "page", lambda: "twice", 2, 0) + " and after"

    assert cache.get("page", meanwhile, 2, lag=0) == "before and after"
    assert cache.get("page", lambda: "twice", 2, lag=0) == "before and after"


def test_a_text_that_is_being_made_holds_up_no_other_and_old_ones_make_room():
    cache = TextCache(1000)
    assert cache.get("slow", lambda: in_another_thread(cache.get, "quick", lambda: "ok")) == "ok"
    cache.get("large", lambda: "x" * 500)
    assert [cache.peek(key) for key in ("quick", "slow")] == [None, "ok"]


def test_a_file_that_is_being_written_holds_up_no_other_and_old_ones_make_room(arena, monkeypatch):
    def fetch(name, content=lambda: b"done"):
        with arena.app.app_context():
            return files.cached_file(name, int, lambda f: f.write(content()), Path.read_bytes)

    assert fetch("slow.zip", lambda: in_another_thread(fetch, "quick.zip")) == b"done"
    monkeypatch.setattr(files, "_KEPT_FILES", 2)
    for number in range(4):
        fetch(f"{number}.review")
    kept = arena.app.extensions["cache_path"]
    assert [len(list(kept.glob(f"*.{kind}"))) for kind in ("review", "zip")] == [2, 2]
