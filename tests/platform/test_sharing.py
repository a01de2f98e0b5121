"""What is made once for many readers is never stale, and never another reader's."""

import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from raurau import Replay
from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot
from raurau_platform.brackets.archive import Archive
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_game, load_replay, public_replay
from raurau_platform.web.common.caching import Memo
from raurau_platform.web.pages.tournaments import snapshots, watching
from support.contests import Cup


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
def test_each_reader_sees_their_own_row_marked(town, cup, tail):
    def marked(user):
        page = town.client(user).get(cup.page + tail).text
        return re.findall(r'class="mine.*?<bdi>(\w+)', page, re.DOTALL)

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
    monkeypatch.setattr(snapshots, "_LEAST_ENTRIES_TO_LAG", 2)
    monkeypatch.setattr(snapshots, "_LAG_FOR_AN_ENTRY", 3600)
    client = town.client()
    assert "sparrow" in client.get(cup.page).text
    with town.write() as session:
        session.get(Bot, town.bot).name = "starling"
    assert "starling" not in client.get(cup.page).text
    cup.act("pause")
    assert "starling" in client.get(cup.page).text


def test_a_reader_gets_the_stand_in_only_while_the_new_text_is_being_made():
    memo = Memo(1000)
    memo.get("old", lambda: "before")

    def meanwhile():
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(memo.get, "new", lambda: "twice", "old").result() + " and after"

    assert memo.get("new", meanwhile, "old") == "before and after"
    assert memo.get("new", lambda: "twice", "old") == "before and after"
