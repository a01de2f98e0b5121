"""A person plays the house bots in a real browser."""

import pytest
from playwright.sync_api import expect

from raurau import Game, Rules
from raurau_platform.practice.models import PracticeGame
from support.arena import site_of
from support.browser import PHONE, assert_accessible, assert_fits_the_window, open_page


@pytest.fixture
def site(arena):
    with site_of(arena) as url:
        yield url


def sit_down(page, arena, site, position, moves=()):
    """Deal a game on the site, and then put known cards in its place."""
    page.goto(f"{site}/play")
    page.get_by_text("Deal the cards").click()
    expect(page.locator(".felt")).to_be_visible()
    with arena.write() as session:
        game = session.get(PracticeGame, page.url.rpartition("/")[2])
        game.position, game.seed, game.moves, game.level = (
            position,
            bytes(16),
            list(moves),
            "medium",
        )
    page.reload()
    expect(page.locator('[data-busy="false"]')).to_be_visible()


def position(own, other, **more):
    hands = [own.split(), other.split()]
    return {"rules": {}, "hands": hands, "stock": ["2D", "3D", "QD"], "discard": ["9H"], **more}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.mark.slow
def test_a_whole_game_on_a_phone(browser, arena, site):
    with open_page(browser, viewport=PHONE, reduced_motion="reduce") as page:
        page.clock.install()
        sit_down(page, arena, site, Game(Rules(), seed=4).position())
        assert_fits_the_window(page)
        assert_accessible(page)
        while not page.locator(".over").count():
            if page.locator('[data-busy="true"]').count():
                page.clock.run_for(2000)
                continue
            if "Rau!" in page.locator(".tip").inner_text():
                page.locator('[aria-pressed="false"]').evaluate_all("all => all[0]?.click()")
            choosing = page.locator(".chosen").count()
            choices = ".options > *" if choosing else ".playable, .options > *"
            page.locator(choices).first.press("Enter")
        won = "You are out, in place 1." in page.locator(".moves").inner_text()
        expect(page.locator(".tip")).to_have_text("You win!" if won else "You come second.")
        expect(page.locator(".moves")).not_to_contain_text("You forget")
        page.get_by_text("Play again").click()
        expect(page.locator(".near .card")).to_have_count(7)


@pytest.mark.slow
def test_refusals_melds_and_wishes(page, arena, site):
    sit_down(page, arena, site, position("4C 5C 6C JS 8S KD", "2S 3C 10C"))
    button(page, "8 of spades").click()
    expect(page.locator(".tip")).to_have_text("8♠ matches neither the suit nor the rank of 9♥.")
    button(page, "Meld 4♣ 5♣ 6♣").dblclick()
    expect(page.locator(".meld .card")).to_have_count(3)
    page.reload()
    expect(page.locator(".moves li")).to_have_text(["You meld 4♣ 5♣ 6♣."])
    button(page, "Jack of spades").click()
    button(page, "Wish ♦ diamonds").click()
    expect(page.locator(".sign.wish")).to_have_text("Wish diamonds")


@pytest.mark.slow
def test_a_silent_bot_can_be_caught_for_a_moment(page, arena, site):
    silent = position("4H 5C", "8H 2C", turn=1), [("play 8H", False)]
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    sit_down(page, arena, site, *silent)
    expect(page.locator(".practice")).not_to_contain_text("forg")
    button(page, "Catch!").click()
    expect(page.locator(".far .card")).to_have_count(2)

    sit_down(page, arena, site, *silent)
    button(page, "Rau!").click()
    page.clock.run_for(5000)
    expect(page.locator(".moves")).to_contain_text("You let it go.")
    button(page, "4 of hearts").click()
    expect(page.locator(".near .shout")).to_have_text("Rau!")


@pytest.mark.slow
def test_a_missed_call_has_a_key_and_its_passing_disturbs_no_choice(page, arena, site):
    silent = position("JS 5C 6D", "8H 2C", turn=1), [("play 8H", False)]
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    sit_down(page, arena, site, *silent)
    page.keyboard.press("c")
    expect(page.locator(".far .card")).to_have_count(2)

    sit_down(page, arena, site, *silent)
    button(page, "Jack of spades").press("Enter")
    button(page, "Wish ♦ diamonds").focus()
    page.clock.run_for(5000)
    expect(page.locator(".moves")).to_contain_text("You let it go.")
    page.keyboard.press("Enter")
    expect(page.locator(".sign.wish")).to_have_text("Wish diamonds")


@pytest.mark.slow
def test_a_card_that_is_not_raised_says_why_before_it_is_laid_off(page, arena, site):
    sit_down(page, arena, site, position("7C 8S KD", "2S 3C", melds=[["4C", "5C", "6C"]]))
    button(page, "7 of clubs").click()
    expect(page.locator(".tip")).to_contain_text("7♣ matches neither the suit nor the rank of 9♥.")
    expect(page.locator(".meld .card")).to_have_count(3)
    button(page, "Lay off 7♣ on 4♣ 5♣ 6♣").click()
    expect(page.locator(".meld .card")).to_have_count(4)


@pytest.mark.slow
@pytest.mark.parametrize("lost", ["request", "reply"])
def test_a_move_is_sent_until_it_is_answered_and_made_once(page, arena, site, lost):
    def cut(route):
        if lost == "reply":
            route.fetch()
        route.abort()

    sit_down(page, arena, site, position("4H 8S KD", "2S 3C 10C"))
    page.route("**/moves", cut)
    button(page, "4 of hearts").click()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.unroute("**/moves")
    expect(page.locator(".moves li").first).to_have_text("You play 4♥.")
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator(".tip")).not_to_contain_text("another tab")
    page.problems.clear()


@pytest.mark.slow
def test_taking_over_from_a_link_to_a_move(page, arena, site):
    match_id = arena.play("house:careful", "house:greedy")
    page.goto(f"{site}/matches/{match_id}/games/1#move-4")
    expect(page.locator(".moves [aria-current] small")).to_have_text("4")
    assert_accessible(page)
    cards = "cards => cards.map(card => card.dataset.card)"
    hand = page.locator(".seat[aria-current] .card").evaluate_all(cards)
    page.get_by_text("Take over from here").click()
    expect(page.locator(".near .plate bdi")).to_have_text("You")
    assert page.locator(".near .card").evaluate_all(cards) == hand
