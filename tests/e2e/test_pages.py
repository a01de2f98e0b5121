"""Every page in a real browser, and what the pages' scripts do."""

import pytest
from playwright.sync_api import expect

from raurau_platform.accounts.links import make_link
from raurau_platform.accounts.models import User
from support.arena import CRASHING_BOT, EXAMPLE, PASSWORD, site_of
from support.browser import DESKTOP, PHONE, assert_accessible, assert_fits_the_window, open_page

pytestmark = pytest.mark.slow

DROP = """([name, text, times = 1]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text.repeat(times)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def site(shared_town):
    with site_of(shared_town) as url:
        yield url


def sign_in(page, site, name, then="/me"):
    page.goto(f"{site}/sign-in?next={then}")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(site + then)


def test_every_page_is_accessible_and_fits_a_phone(browser, town, site):
    """Colours come from a few tokens, so each page is checked in one theme, by turns."""
    widest = town.active_version(town.user("W" * 40), "W" * 40, CRASHING_BOT)
    table = town.play(town.active, town.rival, widest, "house:greedy", ladder="table", deals=1)
    town.play(widest, town.rival, deals=1)
    checking = town.upload(town.admin)
    with town.write() as session:
        link = f"/welcome/{make_link(session, session.get(User, town.other.id))}"
    public = ["/", "/sign-in", "/sign-up", link, "/docs", "/docs/rules", "/status", "/matches"]
    private = ["/ladders/duel", f"/bots/{town.bot}", f"/matches/{table}", f"/matches/{table}/logs"]
    private += ["/me", "/account", "/upload", f"/versions/{town.rejected}", f"/versions/{checking}"]
    private += ["/admin", "/admin/users", f"/admin/users/{town.owner.id}", "/admin/ladders"]
    private += ["/admin/ladders/duel", "/admin/record"]
    with open_page(browser, reduced_motion="reduce") as page:
        for number, path in enumerate(public + private):
            if path == private[0]:
                sign_in(page, site, "admin")
            page.emulate_media(color_scheme=("light", "dark")[number % 2])
            page.set_viewport_size(DESKTOP)
            page.goto(site + path)
            assert_accessible(page)
            page.set_viewport_size(PHONE)
            assert_fits_the_window(page)
        height = page.locator(".site-header").bounding_box()["height"]
        page.context.clear_cookies()
        sign_in(page, site, "W" * 40)
        assert page.locator(".site-header").bounding_box()["height"] == height


def test_a_dropped_file_names_the_bot_and_its_verdict_comes_without_a_reload(page, town, site):
    sign_in(page, site, "owner", "/upload")
    page.evaluate(DROP, ["huge.zip", "x", 20 * 2**20 + 1])
    expect(page.get_by_role("alert")).to_contain_text("at most 20 MB")
    page.evaluate(DROP, ["Ada_Okafor.py", EXAMPLE.read_text()])
    expect(page.locator("#name:invalid:focus")).to_have_value("")
    page.evaluate(DROP, ["Sparrow (1).py", EXAMPLE.read_text()])
    expect(page.get_by_label("Bot's name")).to_have_value("Sparrow")
    expect(page.get_by_role("status")).to_have_text("As version 4.")
    page.get_by_role("button", name="Upload and check").click()
    expect(page.get_by_text("Waiting for its check")).to_be_visible()
    page.evaluate("window.sameDocument = true")
    town.work()
    expect(page.locator(".source")).to_contain_text("class FirstBot")
    expect(page.get_by_text("Passed its check")).to_be_visible()
    assert page.evaluate("window.sameDocument")


def test_an_upload_needs_no_javascript(browser, town, site):
    with open_page(browser, java_script_enabled=False) as page:
        sign_in(page, site, "other", "/upload")
        page.locator("[type=file]").set_input_files(EXAMPLE)
        page.get_by_label("Bot's name").fill("first_bot")
        page.get_by_role("button", name="Upload and check").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("first_bot, version 1")
        town.work()
        expect(page.get_by_text("Passed its check")).to_be_visible()


def test_the_leaderboard_updates_without_disturbing_typing_or_focus(page, town, site):
    page.clock.install()
    page.goto(f"{site}/ladders/duel")
    search, bots = page.get_by_role("searchbox"), page.locator("tbody th a")
    search.press_sequentially("ma")
    expect(bots).to_have_text(["magpie"])
    town.play(town.active_version(town.admin, "mallard"), town.rival, deals=1)
    page.clock.fast_forward(6000)
    expect(bots).to_have_count(2)
    page.keyboard.type("l")
    expect(search).to_have_value("mal")
    expect(bots).to_have_text(["mallard"])

    bots.focus()
    town.play(town.active_version(town.admin, "mallard"), town.rival, deals=1)
    for _ in range(2):  # the second poll starts only when the first has been dealt with
        with page.expect_response(page.url):
            page.clock.fast_forward(6000)
    expect(bots).to_be_focused()


def test_a_bots_page_follows_its_versions_and_keeps_what_was_chosen(page, town, site):
    page.clock.install()
    sign_in(page, site, "owner", f"/bots/{town.bot}")
    opponent = page.get_by_label("Against", exact=True)
    chosen = opponent.select_option(index=1)
    opponent.focus()
    town.active_version(town.owner, "sparrow")
    page.clock.fast_forward(11_000)
    expect(page.locator(".eyebrow")).to_contain_text("version 4")
    expect(page.locator(".versions .badge")).to_have_text(
        ["active", "rejected", "retired", "retired"]
    )
    expect(opponent).to_have_value(chosen[0])
    expect(opponent).to_be_focused()


@pytest.mark.parametrize("failure", ["no answer", "a proxy's error"])
def test_a_page_says_when_the_arena_is_out_of_reach_and_recovers(page, town, site, failure):
    page.clock.install()
    page.goto(f"{site}/ladders/duel")
    page.route(page.url, lambda r: r.abort() if failure == "no answer" else r.fulfill(status=502))
    page.clock.fast_forward(6000)
    expect(page.get_by_role("alert")).to_contain_text("No connection to the arena")
    page.unroute(page.url)
    town.play(town.active_version(town.admin, "mallard"), town.rival, deals=1)
    page.clock.fast_forward(6000)
    expect(page.get_by_role("link", name="mallard")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.problems.clear()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_refusal_far_down_a_phones_page_comes_into_view(browser, town, site, scripts):
    with open_page(browser, viewport=PHONE, java_script_enabled=scripts) as page:
        page.on("dialog", lambda question: question.accept())
        sign_in(page, site, "admin", "/account")
        for path, label, text, action in [
            ("/account", "Your password", "a guess", "Delete my account"),
            ("/admin/ladders", "Name", "duel", "Add the ladder"),
        ]:
            page.goto(site + path)
            page.get_by_label(label).fill(text)
            page.get_by_role("button", name=action).click()
            expect(page.get_by_role("alert")).to_be_focused()
            expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        page.problems.clear()


def test_a_button_that_destroys_asks_first(page, town, site):
    sign_in(page, site, "owner", f"/versions/{town.retired}")
    delete = page.get_by_role("button", name="Delete the code")
    page.once("dialog", lambda question: question.dismiss())
    delete.click()
    page.reload()
    page.once("dialog", lambda question: question.accept())
    delete.click()
    expect(page.locator(".notice.good")).to_have_text("The code of version 1 is deleted.")


def test_the_front_page_of_a_new_arena_comes_to_life(page, arena):
    with site_of(arena) as url:
        page.goto(url)
        expect(page.get_by_text("No game to show yet")).to_be_visible()
        arena.play("house:careful", "house:greedy", deals=1)
        expect(page.locator(".felt")).to_be_visible()
        expect(page.locator("#leaders tbody tr")).to_have_count(2)
        page.close()
