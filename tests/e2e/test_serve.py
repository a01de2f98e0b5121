"""The whole path, under a real `raurau serve` with the jail, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from support.arena import CRASHING_BOT, EXAMPLE, PASSWORD
from support.browser import open_page
from support.processes import is_running, serving, wait_for
from support.sandboxes import open_or_skip

PATIENTLY = {"timeout": 240_000}


def register(page, name, button):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name=button).click()


def upload(page, file):
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="Upload and check").click()


def read_a_game_without_scripts(browser, url):
    with open_page(browser, java_script_enabled=False) as page:
        page.goto(url)
        expect(page.locator("#move-1")).to_contain_text(re.compile("plays|draws|takes|melds"))
        expect(page.locator(".text-log")).to_contain_text("student/first_bot v1 is dealt")


@pytest.mark.slow
def test_from_a_new_arena_to_a_ranked_bot(browser, page, tmp_path):
    open_or_skip("jail").close()
    (tmp_path / "crashes.py").write_text(CRASHING_BOT)
    # The house bots rest after one match each, which leaves the slots to the upload.
    with serving(tmp_path / "data", "--sandbox", "jail", "--rest-games", "1") as server:
        page.goto(server.wait_for_output(r"\S+/welcome/\S+")[0])
        register(page, "teacher", "Create the admin")
        page.get_by_role("link", name="Ladders").click()
        page.get_by_role("button", name="Pause").last.click()  # tables of four are slow
        expect(page.get_by_role("status")).to_have_text("Paused the ladder table.")
        page.locator(".menu summary").click()
        page.get_by_role("button", name="Sign out").click()

        expect(page.get_by_role("link", name="Write your first bot")).to_be_visible()
        page.goto(f"{server.url}/sign-up?next=/upload")
        register(page, "student", "Sign up")
        page.get_by_label("Bot's name").fill("crashes")
        upload(page, tmp_path / "crashes.py")
        expect(page.locator(".verdict")).to_contain_text("ZeroDivisionError", **PATIENTLY)
        expect(page.locator(".log")).to_contain_text('File "crashes.py", line 7, in choose')

        page.get_by_role("link", name="Upload", exact=True).click()
        upload(page, EXAMPLE)
        expect(page.get_by_text("Passed its check")).to_be_visible(**PATIENTLY)
        page.get_by_role("link", name="duel", exact=True).click(**PATIENTLY)
        own = page.locator("tr.mine")
        expect(own.locator(".elo")).to_have_text(re.compile(r"1\d\d\d ±\d+"))
        own.get_by_role("link", name="first_bot").click()
        page.locator("#matches tr", has_text="%").get_by_role("link").first.click()
        expect(page.locator(".outcome")).to_have_count(100)
        page.locator(".outcome").first.click()
        expect(page.locator(".felt")).to_be_visible()
        read_a_game_without_scripts(browser, page.url)
        page.close()

        family = server.family()
        assert len(family) > 2
        server.stop()
        wait_for(lambda: not any(map(is_running, family)), "all its processes to end", 20)
        assert server.process.returncode == 0 and "Traceback" not in server.output()
