"""The review in a real browser: under the viewer, offline and on the site, and on a bot's page."""

import pytest
from playwright.sync_api import expect

from raurau import play
from raurau.house import CarefulBot, GreedyBot
from raurau_platform.bots.models import Version
from raurau_platform.viewer.export import export_site
from support.arena import PASSWORD, site_of
from support.browser import PHONE, assert_accessible, assert_fits_the_window

pytestmark = pytest.mark.slow


def test_a_mistake_leads_to_its_position_and_can_be_saved(page, tmp_path):
    replay = play([CarefulBot(), GreedyBot()], games=2, seed=1)
    page.goto(export_site(replay, tmp_path, reviewed=[1]).as_uri())
    expect(page.locator(".plot polyline")).to_have_count(2)
    mistake = page.locator(".review li:has(.mistake)").last
    mistake.get_by_role("button").click()
    move = mistake.get_by_role("button").get_attribute("data-move")
    expect(page.locator('[data-part="counter"]')).to_contain_text(f"{move} /")
    expect(page.locator(".verdict")).to_contain_text("Better:")
    with page.expect_download() as saved:
        mistake.get_by_text("Save as a test").click()
    assert "def test_" in saved.value.path().read_text("utf-8")
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    assert_fits_the_window(page)
    page.get_by_label("Game", exact=True).select_option("2")
    expect(page.locator(".review")).to_contain_text("was not reviewed")


def test_the_owner_goes_from_a_finding_to_the_verdict(page, arena):
    version = arena.active_version(arena.user("ada"))
    arena.play(version, "house:careful")
    with site_of(arena) as site:
        page.goto(f"{site}/sign-in?next=/bots/{arena.get(Version, version).bot_id}")
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_text("Review its games").click()
        expect(page.locator(".findings")).to_be_visible()
        assert_accessible(page)
        page.locator(".findings a").first.click()
        expect(page.locator(".verdict")).to_contain_text("Better:")
