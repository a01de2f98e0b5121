"""The viewer and a whole game at the table, in Firefox."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from raurau import Game, Rules
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_game
from raurau_platform.practice.models import PracticeGame
from support.arena import site_of
from support.firefox import open_firefox

pytestmark = pytest.mark.slow

# The table pauses for a second after each move.
HURRY = "const wait = setTimeout; window.setTimeout = (then, time) => wait(then, time / 50);"


@pytest.fixture(scope="module")
def firefox():
    with open_firefox() as firefox:
        yield firefox


@pytest.fixture
def site(town):
    with site_of(town) as url:
        yield url


def hand(firefox, seat):
    cards = firefox.all(f'[data-place="{seat}"] .card')
    return sorted(card.get_attribute("data-card") or "?" for card in cards)


def on_screen(firefox):
    """All but the review's remark, which comes in its own time."""
    parts = ".felt", ".table", ".caption", '[data-part="counter"]'
    return [*(firefox.one(part).text for part in parts), hand(firefox, 0)]


def press(firefox, key):
    ActionChains(firefox).send_keys(key).perform()


def test_the_viewer_steps_plays_and_links_to_a_seat(firefox, town, site):
    with town.read() as session:
        _, record = load_game(session, session.get(Match, town.match), 1)
    hands = [step.game.position()["hands"] for step in record.steps()]
    firefox.get(f"{site}/matches/{town.match}/games/1#move-3")
    firefox.one(".felt")
    press(firefox, Keys.ARROW_RIGHT)
    firefox.one('[aria-label="Next move"]').click()
    assert [hand(firefox, seat) for seat in (0, 1)] == [sorted(cards) for cards in hands[4]]
    press(firefox, Keys.SPACE)
    firefox.one('[aria-label="Pause"]').click()

    Select(firefox.one("#viewer-seat")).select_by_value("1")
    firefox.until(lambda: firefox.current_url.endswith("-seat-1"))
    shown = on_screen(firefox)
    firefox.refresh()
    assert on_screen(firefox) == shown and "?" in shown[-1]
    press(firefox, Keys.END)
    firefox.wait_for_text("Places:", ".caption")


def test_a_whole_game_at_the_table(firefox, town, site):
    firefox.get(f"{site}/play")
    firefox.one(".setup button").click()
    firefox.one(".felt")
    game_id = firefox.current_url.rpartition("/")[2]
    with town.write() as session:
        game = session.get(PracticeGame, game_id)
        game.position, game.seed, game.level = Game(Rules(), seed=4).position(), bytes(16), "medium"
    firefox.refresh()
    firefox.execute_script(HURRY)
    while firefox.one('[data-busy="false"]') and not firefox.all(".over"):
        if "Rau!" in firefox.one(".tip").text and firefox.all('[aria-pressed="false"]'):
            press(firefox, "r")
        choices = ".options > *" if firefox.all(".chosen") else ".playable, .options > *"
        firefox.one(choices).send_keys(Keys.ENTER)
    log = firefox.one(".moves").get_attribute("textContent")
    won = "You are out, in place 1." in log
    assert firefox.one(".tip").text == ("You win!" if won else "You come second.")
    assert "You forget" not in log and town.get(PracticeGame, game_id).is_over
