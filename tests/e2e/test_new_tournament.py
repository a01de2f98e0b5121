"""The form for a new tournament in Firefox, which puts a form's values back after a reload."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from selenium.webdriver import Keys

from raurau_platform.tournaments.models import Tournament
from support.arena import PASSWORD, site_of
from support.firefox import open_firefox

pytestmark = pytest.mark.slow


def test_what_is_shown_is_stored_and_enter_creates(arena):
    arena.user("teacher", "organiser")
    with site_of(arena) as site, open_firefox("Europe/Berlin") as firefox:

        def shown():
            firefox.wait_for_text("Europe/Berlin", "#zone-name")
            return firefox.one("#deadline").get_property("value")

        firefox.get(f"{site}/sign-in?next=/tournaments/new")
        firefox.one("#name").send_keys("teacher")
        firefox.one("#password").send_keys(PASSWORD, Keys.ENTER)
        deadline = shown()
        firefox.execute_script("window.old = true; location.reload()")
        firefox.until(lambda: not firefox.execute_script("return window.old"))
        assert shown() == deadline
        firefox.execute_script("addEventListener('unload', () => {})")  # so Back loads it anew
        firefox.get(f"{site}/tournaments")
        firefox.back()
        assert shown() == deadline

        firefox.one("#expected").send_keys(Keys.ENTER)
        firefox.wait_for_text("276 matches of 50 deals")
        assert shown() == deadline
        firefox.one("[value=swiss]").click()
        firefox.one("#rounds").clear()
        firefox.one("[value=knockout]").click()
        firefox.one("#name").send_keys("Cup", Keys.ENTER)
        firefox.wait_for_text("The tournament is open", "body")
        assert shown() == deadline
    created = arena.get(Tournament, 1)
    meant = datetime.fromisoformat(deadline).replace(tzinfo=ZoneInfo("Europe/Berlin"))
    assert (created.deadline, created.kind, created.deals) == (meant, "knockout", 50)
