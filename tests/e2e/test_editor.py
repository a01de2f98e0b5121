"""The editor in real browsers: the whole way, its help, and that typed code is never lost."""

import zipfile
from base64 import b64decode, b64encode
from random import Random

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from raurau_platform.accounts.models import User
from raurau_platform.accounts.users import sign_out_everywhere
from raurau_platform.drafts.models import Draft
from raurau_platform.ladders.manage import ladder_named
from support.arena import PASSWORD, site_of
from support.browser import PHONE, assert_accessible, assert_fits_the_window, open_page
from support.cluster import DAWDLER
from support.editor import InChromium, InFirefox, go_to_line, write_a_ranked_bot
from support.processes import free_port, serving
from support.runs import play_runs

pytestmark = pytest.mark.slow

CODE = "monaco.editor.getEditors()[0].getValue()"


@pytest.fixture
def site(town, monkeypatch):
    monkeypatch.setattr("raurau_platform.runs.queueing.randbelow", Random(1).randrange)
    with site_of(town) as url:
        yield url


@pytest.mark.parametrize("fixture", ["page", "firefox"])
def test_from_a_link_to_a_ranked_bot(arena, request, fixture):
    with arena.write() as session:  # a short way to the first rating
        ladder_named(session, "table").paused = True
        ladder_named(session, "duel").deals = 5
    browser = {"page": InChromium, "firefox": InFirefox}[fixture](request.getfixturevalue(fixture))
    small = "--run-slots", 1, "--web-processes", 1
    with serving(arena.settings.data, "--sandbox", "jail", *small) as server:
        write_a_ranked_bot(browser, server.url, "ada")


def ready(page):
    expect(page.locator("#run")).to_be_enabled()
    return page


def sign_in(page, name="owner"):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    ready(page)


def open_editor(page, site, name="owner"):
    page.goto(f"{site}/sign-in?next=/write")
    sign_in(page, name)


def add_comment(page, text, then="Saved"):
    go_to_line(InChromium(page), 2)
    page.keyboard.insert_text(f"# {text}")
    expect(page.locator("#save-state")).to_contain_text(then)


def stored_texts(town):
    with town.read() as session:
        return [draft.texts["bot.py"] for draft in session.scalars(select(Draft))]


def test_an_example_opens_from_its_page(page, site):
    page.goto(f"{site}/docs/examples")
    example = page.get_by_role("region", name="learning_bot")
    example.get_by_text("The code of train.py").click()
    assert_accessible(page)
    page.set_viewport_size(PHONE)
    assert_fits_the_window(page)
    example.get_by_role("link", name="Open in the editor").click()
    assert "Searches with a net" in ready(page).evaluate(CODE)
    expect(page.locator("#files")).to_contain_text("weights.npz")


def test_code_outlives_a_cut_connection_a_reload_and_an_expired_sign_in(page, town, site, browser):
    open_editor(page, site)
    page.route("**/write/drafts", lambda route: route.abort())
    add_comment(page, "cut off", then="no connection")
    # The browser's routes do not catch the last save of a page that is being left.
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    page.reload()
    assert "# cut off" in ready(page).evaluate(CODE) and not stored_texts(town)
    page.unroute("**/write/drafts")
    expect(page.locator("#save-state")).to_have_text("Saved")

    with town.write() as session:
        sign_out_everywhere(session, session.get(User, town.owner.id))
    page.context.clear_cookies()
    add_comment(page, "signed out", then="Sign in again")
    page.get_by_role("link", name="Sign in again").click()
    sign_in(page)
    page.problems.clear()

    with open_page(browser) as other_machine:
        open_editor(other_machine, site)
        assert "# cut off# signed out" in other_machine.evaluate(CODE)
    assert len(stored_texts(town)) == 1


def test_two_tabs_keep_both_edits_and_signing_out_leaves_nothing(page, town, site):
    open_editor(page, site)
    add_comment(page, "my plan")
    second = page.context.new_page()
    second.goto(page.url)
    add_comment(ready(second), "second tab")
    page.route("**/write/files/*", lambda route: route.abort())  # so that it does not catch up
    add_comment(page, "first tab")
    expect(page.locator("#notice")).to_contain_text("Both are kept")
    assert sorted("first tab" in text for text in stored_texts(town)) == [False, True]

    page.route("**/write/drafts", lambda route: route.abort())
    add_comment(page, "last words", then="no connection")
    second.locator(".site-tools summary").click()
    second.get_by_role("button", name="Sign out").click()
    page.wait_for_url(f"{site}/")
    assert any("last words" in text for text in stored_texts(town))
    assert "my plan" not in page.evaluate("JSON.stringify(localStorage)")
    page.problems.clear()

    second.wait_for_url(f"{site}/")
    second.go_back()
    assert "my plan" not in ready(second).evaluate(CODE)


def sign_out(page):
    page.locator(".site-tools summary").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".site-tools").get_by_text("Sign in")).to_be_attached()


def test_unsent_edits_wait_for_their_author_and_nobody_else_can_read_them(page, town, site):
    open_editor(page, site)
    add_comment(page, "saved")
    address = page.url
    page.context.clear_cookies()
    add_comment(page, "my plan", then="Sign in again")
    page.problems.clear()

    visitor = page.context.new_page()
    visitor.goto(address)
    assert "my plan" not in ready(visitor).evaluate(f"{CODE} + JSON.stringify(localStorage)")
    expect(visitor.locator("#notice")).to_contain_text("Sign in to open the draft")
    open_editor(visitor, site, town.other.name)
    assert "my plan" not in visitor.evaluate(CODE)
    with page.expect_navigation():  # the author's tab, which was left open
        page.evaluate("dispatchEvent(new Event('focus'))")
    assert "my plan" not in ready(page).evaluate(CODE)
    sign_out(visitor)
    assert not any("my plan" in text for text in stored_texts(town))

    open_editor(visitor, site)
    assert "# saved# my plan" in visitor.evaluate(CODE)
    assert ["my plan" in text for text in stored_texts(town)] == [True]
    page.problems.clear()


def test_what_was_typed_before_signing_in_leaves_with_the_account(page, town, site):
    page.goto(site)
    page.evaluate("localStorage['draft:post'] = 'left by another program at this address'")
    page.goto(f"{site}/write")
    add_comment(ready(page), "my plan", then="Kept in this browser")
    page.goto(f"{site}/sign-in?next=/me")
    page.get_by_label("Name").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    sign_out(page)
    assert "my plan" not in page.evaluate("JSON.stringify(localStorage)")
    assert ["my plan" in text for text in stored_texts(town)] == [True]


def test_backups_are_sealed_with_chacha20(page, site):
    """The key, the nonce and the text are those of RFC 8439, section 2.4.2."""
    plain = (
        b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the "
        b"future, sunscreen would be it."
    )
    start = "6e2e359a2568f98041ba0728dd0d6981", "07ca0dbf500d6a6156a38e088a22b65e"  # of two blocks
    page.goto(site)
    _, sealed = page.evaluate(
        """async (key) => {
            crypto.getRandomValues = () => Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 0x4a, 0, 0, 0, 0);
            return (await import("/static/js/editor/sealing.js")).seal(key, "x".repeat(80));
        }""",
        b64encode(bytes(range(32))).decode(),
    )
    streams = zip(b64decode(sealed), b'"' + b"x" * 80, plain, strict=False)
    cipher = bytes(ours ^ our_text ^ text for ours, our_text, text in streams)
    assert (cipher[:16].hex(), cipher[64:80].hex()) == start


def test_an_open_editor_and_its_run_outlive_a_restart(page, arena):
    arena.user("owner")
    options = "--sandbox", "none", "--web-processes", 1, "--port", free_port()
    with serving(arena.settings.data, *options) as server:
        open_editor(page, server.url)
        page.get_by_label("Games", exact=True).first.select_option("20")
        page.evaluate("(code) => monaco.editor.getEditors()[0].setValue(code)", DAWDLER)
        page.locator("#run").click()
        expect(page.locator("#progress")).to_contain_text("Playing")
    add_comment(page, "meanwhile", then="no connection")
    expect(page.locator("#progress")).to_contain_text("no connection")
    with serving(arena.settings.data, *options):
        expect(page.locator("#save-state")).to_have_text("Saved")
        expect(page.locator(".score")).to_contain_text("20 games")
    assert ["# meanwhile" in text for text in stored_texts(arena)] == [True]
    page.problems.clear()


def test_files_come_from_the_computer_and_data_can_be_removed(page, town, site):
    def choose(files):
        page.get_by_text("Files", exact=True).click()
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Add from your computer").click()
        chooser.value.set_files(
            [{"name": n, "mimeType": "", "buffer": b} for n, b in files.items()]
        )

    open_editor(page, site)
    page.on("dialog", lambda dialog: dialog.accept())
    choose({"net.npz": b"\x00old", "table.bin": b"\xff", "extra.py": b"X = 1"})
    page.get_by_role("button", name="Remove table.bin").click()
    expect(page.locator("#files")).not_to_contain_text("table.bin")
    assert_accessible(page)
    with page.expect_response("**/data"):
        choose({"Net.npz": b"\x00new"})
    choose({"extra.py": "X = 'Rommé'".encode("cp1252")})
    expect(page.locator("#notice")).to_contain_text("Not added: extra.py")
    page.reload()
    ready(page).locator(".drafts summary").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as a folder").click()
    folder = zipfile.ZipFile(download.value.path())
    assert folder.namelist() == ["my_bot/bot.py", "my_bot/extra.py", "my_bot/net.npz"]
    assert [folder.read(name) for name in folder.namelist()[1:]] == [b"X = 1", b"\x00new"]
    page.locator("#submit").click()
    expect(page.locator("#changed-data")).to_contain_text("net.npz")


def test_completion_hover_and_syntax_errors_by_keyboard_alone(page, site):
    page.goto(f"{site}/write")
    go_to_line(InChromium(ready(page)), 7)
    page.keyboard.type("\nfor each in view.unseen(): each.su", delay=30)
    expect(page.locator(".suggest-widget .focused")).to_contain_text("suit")
    page.keyboard.press("Tab")
    page.keyboard.type(" + melds_i", delay=30)
    expect(page.locator(".suggest-widget .focused")).to_contain_text("melds_in")
    page.keyboard.press("Tab")
    assert "View, melds_in\n" in page.evaluate(CODE) and "each.suit + melds_in" in page.evaluate(
        CODE
    )
    page.keyboard.press("Control+K")
    page.keyboard.press("Control+I")
    expect(page.locator(".monaco-hover:visible")).to_contain_text("def melds_in(cards")

    page.keyboard.type(" +")
    expect(page.locator("#problem")).to_contain_text("bot.py, line 8: invalid syntax")
    expect(page.locator(".squiggly-error")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#run")).to_be_focused()
    code = page.evaluate(CODE)
    for _ in range(7):  # Submit, the file, its menu, the code, the error, Help, the lessons
        page.keyboard.press("Tab")
    expect(page.get_by_role("tab", name="Path")).to_be_focused()
    for _ in range(3):
        page.keyboard.press("Shift+Tab")
    assert page.evaluate(CODE) == code
    page.keyboard.press("Home")
    page.keyboard.press("Tab")
    assert len(page.evaluate(CODE)) == len(code) + 4


def test_files_can_be_added_and_downloaded(page, site):
    page.goto(f"{site}/write?from=example:neural_bot")
    page.on("dialog", lambda dialog: dialog.accept("extra.py"))
    ready(page).get_by_text("Files", exact=True).click()
    page.get_by_role("button", name="New file").click()
    page.keyboard.insert_text("X = 1")
    page.reload()
    ready(page).locator(".drafts summary").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as a folder").click()
    folder = zipfile.ZipFile(download.value.path())
    assert folder.read("neural_bot/extra.py") == b"X = 1" and folder.read("neural_bot/weights.npz")


def test_a_drafts_habits_are_measured(page, town, site, monkeypatch):
    monkeypatch.setattr("raurau_platform.runs.measuring._MEASURING_SECONDS", 0)
    monkeypatch.setattr("raurau_platform.runs.playing._PLAYINGS_TO_MEASURE", 0.5)
    open_editor(page, site)
    page.get_by_label("Games", exact=True).first.select_option("20")
    page.locator("#run").click()
    expect(page.locator("#progress")).to_be_visible()
    play_runs(town)
    page.get_by_role("tab", name="Review").click()
    page.get_by_role("button", name="Measure them").click()
    expect(page.locator("#progress")).to_be_visible()
    play_runs(town)
    expect(page.locator("#review")).to_contain_text("Mended on the same deals")
    page.locator(".findings > li summary").first.wait_for()
    assert_accessible(page)


def test_runs_are_queued_stopped_compared_and_reviewed_on_every_screen(page, town, site):
    def run():
        page.locator("#run").click()
        expect(page.locator("#progress")).to_be_visible()
        play_runs(town)
        expect(page.locator("#progress")).to_be_hidden()

    open_editor(page, site)
    assert_accessible(page)
    page.get_by_label("Games", exact=True).first.select_option("20")
    page.locator("#run").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#outcome")).to_contain_text("You stopped this run.")
    run()
    page.reload()
    expect(ready(page).locator(".score")).to_be_attached()
    expect(page.locator("[name=games]")).to_have_value("20")
    page.evaluate(
        f"monaco.editor.getEditors()[0].setValue({CODE}.replace('return -1', 'return 9'))"
    )
    run()
    expect(page.locator(".change")).to_contain_text("The change hurt.")
    move = page.locator(".change button").get_attribute("data-move")
    expect(page.locator('[data-part="counter"]')).to_contain_text(f"{move} /")
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)

    page.evaluate(
        f"monaco.editor.getEditors()[0].setValue({CODE}.replace('return 9', 'return -1'))"
    )
    run()
    expect(page.locator(".change")).to_contain_text("The change helped.")
    page.get_by_role("tab", name="Review").click()
    page.locator(".findings button").first.click()
    expect(page.locator("#replay .verdict")).to_contain_text("Better:")
    page.keyboard.press("Space")
    expect(page.get_by_label("Pause")).to_be_visible()
    page.keyboard.press("Space")
    for size in ({"width": 820, "height": 1180}, PHONE):
        page.set_viewport_size(size)
        page.wait_for_timeout(300)  # for Monaco to follow
        assert_fits_the_window(page)
