"""The review in a real browser: under the viewer, offline and on the site, and on a bot's page."""

import re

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


@pytest.mark.parametrize("press", ["click", "Enter"])
def test_a_jump_is_in_the_address_and_space_plays_on_from_it(page, tmp_path, press):
    replay = play([CarefulBot(), GreedyBot()], games=1, seed=1)
    page.goto(f"{export_site(replay, tmp_path, reviewed=[1]).as_uri()}#game-1-move-1")
    mistake = page.locator(".review li:has(.mistake) button").last
    move = int(mistake.get_attribute("data-move"))
    mistake.click() if press == "click" else mistake.press(press)
    expect(page).to_have_url(re.compile(f"#game-1-move-{move}-before$"))
    expect(page.locator(".felt :is(.played, .better)").first).to_be_visible()
    page.keyboard.press("Space")
    expect(page).not_to_have_url(re.compile("before$"))
    assert page.get_by_role("slider").evaluate("slider => slider.valueAsNumber") >= move


def test_with_one_seat_shown_the_review_leaves_the_others_out(page, tmp_path):
    replay = play([CarefulBot(), GreedyBot()], games=1, seed=1)
    address = export_site(replay, tmp_path, reviewed=[1]).as_uri()
    movers = {str(step.move_number): step.seat for step in replay.games[0].steps()}

    def seats_marked():
        moves = page.locator(".review [data-move]").evaluate_all("a => a.map(e => e.dataset.move)")
        return {movers[move] for move in moves}

    page.goto(address)
    others = page.locator(".review li:has(.mistake) button").last.get_attribute("data-move")
    assert seats_marked() == {0, 1} and movers[others] == 1
    page.get_by_label("Show").select_option("0")
    assert seats_marked() == {0}
    page.goto(f"{address}#game-1-move-{others}-before-seat-0")
    expect(page.locator(".verdict")).to_be_empty()
    expect(page.locator(".plot polyline, .review [data-now]")).to_have_count(2)
    expect(page.locator(".review a[download], .felt .better")).to_have_count(0)
    page.get_by_label("Show").select_option("")
    expect(page.locator(".verdict")).to_contain_text("Better:")


def test_a_links_advice_shows_without_a_chart_but_not_to_another_seat(page, tmp_path):
    replay = play([CarefulBot(), GreedyBot()], games=1, seed=1)
    address = f"{export_site(replay, tmp_path).as_uri()}#game-1-advice-draw-move-1"
    page.goto(address)
    page.get_by_text("See the choice").click()
    expect(page.locator(".verdict")).to_contain_text("Better: draw.")
    expect(page.locator(".stock .better")).to_be_visible()
    expect(page).to_have_url(f"{address}-before")
    page.get_by_label("Show").select_option("1")
    expect(page.locator(".verdict")).to_be_hidden()
    expect(page).to_have_url(re.compile("#game-1-move-1-before-seat-1$"))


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
