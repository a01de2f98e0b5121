"""A teacher takes a class from their platform's export to the points, in a browser."""

import pytest
from playwright.sync_api import expect

from support.arena import PASSWORD, site_of
from support.browser import DESKTOP, PHONE, assert_accessible, assert_fits_the_window
from support.contests import Cup
from support.gradebooks import CANVAS
from support.made_up import bot_source

pytestmark = pytest.mark.slow

EXPORT = CANVAS.format("", "3") + '"Wałęsa, Łukasz",103,s3,lw,Lab A,,,\n'
# Large enough for the page to carry it in several fields.
LATER = EXPORT + "".join(f'"Late, No {n}",,,,Lab C,{" " * 200_000},,\n' for n in range(3))


def look(page):
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert_fits_the_window(page)
    assert_accessible(page)


def choose_file(page, text, button):
    file = {"name": "grades.csv", "mimeType": "text/csv", "buffer": text.encode("cp1250")}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name=button).click()
    look(page)
    page.get_by_label("Wałęsa, Łukasz").first.check()
    page.get_by_role("button", name="Use this one").click()


def test_from_the_class_list_to_the_download(arena, made_up, page):
    cup = Cup(arena, house_bots=True, deals=3)
    with site_of(arena) as site:
        page.goto(f"{site}/sign-in?next={cup.page}/manage")
        page.get_by_label("Name").fill("teacher")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        choose_file(page, EXPORT, "Preview the list")
        look(page)
        page.get_by_role("button", name="Make their links").click()
        expect(page.locator(".students tbody tr")).to_have_count(3)
        for student, elo in zip(cup.get("/class-list")["students"], (900, 1300), strict=False):
            arena.client(user := arena.user(student["login"])).post(student["link"])
            cup.enter(user, arena.active_version(user, source=bot_source(elo)))
        cup.act("start")
        cup.play()

        page.reload()
        page.get_by_role("link", name="Fill in the points").click()
        choose_file(page, LATER + '"Ng, Zoë",104,s4,zng,Lab A,,,\n', "Go on")
        page.get_by_label("Column to fill").select_option("Bot (8)")
        page.get_by_label("Yardsticks").fill("best = 10")
        page.get_by_label("No working bot").fill("0")
        page.get_by_role("button", name="Preview the points").click()
        expect(page.locator("#unmatched")).to_contain_text("Ng, Zoë")
        look(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the gradebook").click()
        filled = download.value.path().read_text("cp1250")
    assert download.value.suggested_filename == "grades-filled.csv"
    assert "aokafor,Lab A,4.50,10,90.00" in filled and "lw,Lab A,,0,\n" in filled
