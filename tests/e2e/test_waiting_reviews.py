"""On the real site, reviews that wait block nothing else."""

import fcntl
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest
import requests
from playwright.sync_api import expect

from raurau_platform.bots.models import Version
from raurau_platform.web.caching.backlog import MAX_WAITING
from support.arena import EXAMPLE, PASSWORD
from support.browser import assert_accessible
from support.cluster import assert_all_end
from support.processes import RAURAU, Service, wait_for
from support.runs import play_runs

pytestmark = pytest.mark.slow


@pytest.fixture
def site(arena, tmp_path):
    options = "--data", arena.settings.data, "--port", 0, "--web-processes", 1
    with Service([*RAURAU, "web", *options], tmp_path / "web.log") as site:
        site.url = site.wait_for_output(r"is at (\S+)")[1]
        assert ask(site, "/healthz").ok
        yield site
    assert "Traceback" not in site.output()


def ask(site, path):
    return requests.get(site.url + path, headers={"Accept": "application/json"}, timeout=120)


@contextmanager
def reviewing_held_up(arena):
    """As if another of the site's processes were at a review of each kind that never ends."""
    folder = arena.settings.data / "cache"
    folder.mkdir(exist_ok=True)
    with ExitStack() as cleanup:
        for kind in ("game", "bot"):
            lock = cleanup.enter_context((folder / f"backlog-{kind}.lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def test_a_crowd_of_reviews_leaves_the_rest_of_the_site_alone(arena, site):
    match = arena.play("house:greedy", "house:careful", deals=MAX_WAITING // 2 + 2)
    cached, *others = (f"/matches/{match}/games/{n + 1}/review" for n in range(MAX_WAITING + 4))
    wait_for(lambda: ask(site, cached).status_code == 200, "the first review")

    with reviewing_held_up(arena), ThreadPoolExecutor(len(others)) as crowd:
        replies = dict(zip(others, crowd.map(lambda path: ask(site, path), others), strict=True))
        assert Counter(each.status_code for each in replies.values()) == {202: MAX_WAITING, 503: 3}
        assert any("behind 9 others" in each.text for each in replies.values())
        for path in (cached, f"/api/v1/matches/{match}/replay", f"/matches/{match}"):
            assert ask(site, path).status_code == 200
        with closing(sqlite3.connect(arena.settings.sqlite_file, 60)) as database:
            is_kept_by_a_reader, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        assert not is_kept_by_a_reader

    first = next(path for path, reply in replies.items() if "going through" in reply.text)
    wait_for(lambda: "seats" in ask(site, first).json(), "the review that was held up")
    family = site.family()
    assert len(family) == 3  # the supervisor, the site, and its child, which is still reviewing
    family[0].kill(), family[1].kill()
    assert_all_end(family)


def sign_in(page, site, path):
    page.goto(f"{site.url}/sign-in?next={path}")
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_each_page_says_that_its_review_is_coming_and_then_shows_it(arena, site, page):
    ada = arena.user("ada")
    version = arena.active_version(ada)
    match = arena.play(version, "house:careful")
    run = {"files": {"bot.py": EXAMPLE.read_text()}, "opponent": "house:careful", "games": 4}
    assert arena.client(ada).post("/api/v1/runs", json=run).status_code == 201
    play_runs(arena)
    bot = f"/bots/{arena.get(Version, version).bot_id}"
    editor, chart, whole_page = (page.context.new_page() for _ in range(3))

    with reviewing_held_up(arena):
        sign_in(page, site, bot)
        page.get_by_text("Review its games").click()
        editor.goto(f"{site.url}/write")
        expect(editor.locator("#outcome .score")).to_be_attached()
        editor.get_by_role("tab", name="Review").click()
        chart.goto(f"{site.url}/matches/{match}/games/1")
        whole_page.goto(f"{site.url}{bot}/review")
        expect(editor.locator("#review")).to_contain_text("waiting its turn, behind 1 other")
        expect(chart.locator(".review")).to_contain_text("going through the game")
        for each in (page, whole_page):
            expect(each.locator("main")).to_contain_text("Reviewing the games")
    for each in (page, editor, whole_page):
        expect(each.locator(".findings")).to_be_visible()
    expect(chart.locator(".plot polyline")).to_have_count(2)


def test_a_bots_page_follows_its_versions_and_keeps_its_review(arena, site, page):
    def catch_up():
        page.evaluate("dispatchEvent(new Event('online'))")

    ada = arena.user("ada")
    first = arena.upload(ada)
    sign_in(page, site, f"/bots/{arena.get(Version, first).bot_id}")
    expect(page.locator("h1")).to_contain_text("checking")
    arena.work()
    arena.play(first, "house:careful")
    catch_up()
    page.get_by_text("Review its games").click()
    findings = page.locator("#findings")
    expect(findings.locator(".findings")).to_be_visible()
    assert_accessible(page)
    text = findings.inner_text()
    assert text.startswith("Review of version 1, on the duel ladder")

    findings.locator(".findings a").first.click()
    expect(page.locator(".viewer")).to_be_visible()
    page.go_back()
    expect(findings).to_have_text(text, use_inner_text=True)

    second = arena.play(arena.active_version(ada), "house:careful")
    catch_up()
    expect(page.locator(".page-head")).to_contain_text("version 2")
    assert findings.inner_text() == text
    page.get_by_text("Review its games").click()
    expect(findings).to_contain_text("Review of version 2")
    expect(findings.locator(".findings a").first).to_contain_text(f"Match {second},")
