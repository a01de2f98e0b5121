"""A person plays the house bots in a real browser."""

import pytest
from playwright.sync_api import expect

from raurau import Game, Rules
from raurau_platform.practice.models import PracticeGame
from support.arena import site_of
from support.browser import (
    PHONE,
    SMALL_SCREENS,
    assert_accessible,
    assert_fits_the_window,
    assert_on_screen,
    open_page,
)
from support.practice import play_out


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
def test_escape_closes_the_suit_chooser_and_a_reload_keeps_the_call(page, arena, site):
    sit_down(page, arena, site, position("JS 4H", "2S 3C 10C"))
    button(page, "Jack of spades").click()
    page.keyboard.press("Escape")
    expect(page.locator(".options")).not_to_contain_text("Wish")
    expect(button(page, "Jack of spades")).to_be_focused()
    button(page, "Rau!").click()
    page.reload()
    expect(page.locator('[data-busy="false"]')).to_be_visible()
    button(page, "4 of hearts").click()
    expect(page.locator(".moves")).to_contain_text("You call “Rau”.")
    page.reload()
    expect(page.locator('[data-busy="false"]')).to_be_visible()
    expect(button(page, "Rau!")).to_have_attribute("aria-pressed", "false")


@pytest.mark.slow
@pytest.mark.parametrize("viewport", SMALL_SCREENS, ids=str)
def test_the_hand_and_the_buttons_are_on_a_small_screen(page, arena, site, viewport):
    page.set_viewport_size(viewport)
    crowded = position("JS 4C 5C 6C 8S 4H KD KH KS 2C 3H 10S", "2S 3C", rules={"players": 4})
    crowded |= {"hands": [*crowded["hands"], ["AC", "AS"], ["QS"]], "melds": [["5D", "6D", "7D"]]}
    sit_down(page, arena, site, crowded)
    assert_on_screen(page, ".calls button, .options > :first-child, .pile, .near .card, .plate")
    button(page, "Jack of spades").press("Enter")
    assert_on_screen(page, ".calls button, .options > *, .near .card")
    assert_fits_the_window(page)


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


@pytest.mark.slow
def test_a_taken_over_game_is_shared_as_the_person_saw_it(browser, page, arena, site):
    match_id = arena.play(
        *(f"house:{name}" for name in ("careful", "greedy", "expert", "random")),
        ladder="table",
        deals=1,
    )
    page.goto(f"{site}/matches/{match_id}/games/1#move-0-seat-2")
    page.get_by_text("Take over from here").click()
    expect(page.locator(".near .plate bdi")).to_have_text("You")
    expect(page.locator(".near .seat")).to_have_attribute("data-player", "0")
    play_out(arena, page.url.rpartition("/")[2])
    with open_page(browser) as stranger:
        stranger.goto(f"{page.url}/review#move-2")
        expect(stranger.locator(".near .plate bdi")).to_have_text("Player")
        expect(stranger.locator(".near .seat")).to_have_attribute("data-player", "0")
        expect(stranger.locator('[data-part="counter"]')).to_contain_text("2 /")
        expect(stranger.locator(".plot polyline")).to_have_count(4)
