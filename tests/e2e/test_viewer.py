"""The replay viewer in a real browser, from exported files and on the site."""

import json
import re
from dataclasses import replace

import pytest
from flask import render_template_string
from playwright.sync_api import expect

from raurau import Bot, Draw, End, Game, MeldReturned, Rules, play
from raurau.house import CarefulBot, RandomBot
from raurau_platform.viewer.export import export_site
from raurau_platform.viewer.turning_points import turning_points
from support.arena import site_of
from support.browser import (
    DESKTOP,
    PHONE,
    SMALL_SCREENS,
    assert_accessible,
    assert_fits_the_window,
    assert_on_screen,
    open_page,
)

NAMES = ("<img src=x>", "שלום 🃏", *(f"a-very-long-name-for-bot-number-{n}" for n in range(6)))


class Hoarder(Bot):
    def choose(self, view):
        self.note("<b>mine</b>")
        return max(view.legal_moves, key=lambda move: isinstance(move, Draw | End))


def named(replay):
    players = [replace(p, name=name) for p, name in zip(replay.players, NAMES, strict=False)]
    return replace(replay, players=tuple(players))


@pytest.fixture(scope="module")
def duel():
    return named(play([CarefulBot(), RandomBot()], games=2, seed=1))


def open_export(page, replay, folder, fragment=""):
    page.goto(export_site(replay, folder).as_uri() + fragment)
    expect(page.locator(".felt")).to_be_visible()


def cards_at(page, place):
    cards = page.locator(f'[data-place="{place}"] .card')
    return sorted(cards.evaluate_all("cards => cards.map(card => card.dataset.card ?? '?')"))


def assert_shows(page, game):
    position = game.position()
    for seat, hand in enumerate(position["hands"]):
        assert cards_at(page, seat) == sorted(hand)
    assert cards_at(page, "melds") == sorted(card for meld in position["melds"] for card in meld)
    assert cards_at(page, "discard") == sorted(position["discard"][-3:])


@pytest.mark.slow
def test_every_control_leads_to_the_right_position(page, duel, tmp_path):
    games = [duel.games[0].start(), *(step.game for step in duel.games[0].steps())]
    open_export(page, duel, tmp_path, "#game-1-move-7")
    assert_shows(page, games[7])
    for act, move in [
        (lambda: page.keyboard.press("ArrowRight"), 8),
        (page.get_by_label("Previous move").click, 7),
        (lambda: page.keyboard.press("End"), -1),
        (page.get_by_label("To the deal").click, 0),
        (lambda: page.get_by_role("slider").fill("12"), 12),
        (page.locator(".moves button").nth(5).click, 5),
    ]:
        act()
        assert_shows(page, games[move])
    expect(page).to_have_url(re.compile("#game-1-move-5$"))
    assert_accessible(page)


@pytest.mark.slow
def test_a_meld_flies_back_into_the_stock_and_play_goes_on_to_the_end(browser, tmp_path):
    replay = play([CarefulBot() for _ in range(4)], games=2, seed=2)
    steps = list(replay.games[1].steps())
    step = next(s for s in steps if any(isinstance(e, MeldReturned) for e in s.events))
    with open_page(browser) as page:
        open_export(page, replay, tmp_path, f"#game-2-move-{step.number}")
        flying = page.get_by_label("Next move").evaluate(
            """next => {
                next.click();
                return [...document.querySelectorAll(".ghost")].map(ghost => ghost.dataset.card);
            }"""
        )
        assert flying == [str(card) for card in step.events[1].cards]
        page.get_by_role("slider").fill(str(len(steps) - 5))
        page.get_by_label("Speed").select_option("8")
        page.get_by_label("Play", exact=True).click()
        expect(page.locator(".caption")).to_contain_text("Places:")
        assert_shows(page, steps[-1].game)


def test_one_seats_view_hides_what_it_did_not_know(page, duel, tmp_path):
    steps = list(duel.games[0].steps())
    step = next(s for s in steps if s.game.view(0).known_cards(1) and s.game.to_move == 0)
    open_export(page, duel, tmp_path, f"#game-1-move-{step.number + 1}")
    moves = page.locator(".moves")
    expect(moves).to_contain_text(f"{NAMES[1]} makes no Rommé move")
    page.get_by_label("Show").select_option("0")
    view = step.game.view(0)
    known = [str(card) for card in view.known_cards(1)]
    assert cards_at(page, 1) == sorted(known + ["?"] * (view.hand_sizes[1] - len(known)))
    expect(moves).to_contain_text(f"{NAMES[1]} draws a card")
    expect(moves).not_to_contain_text(re.compile(f"{NAMES[1]} (makes no|draws \\w+[♣♦♥♠])"))


@pytest.mark.slow
def test_a_move_keeps_its_number_with_one_seat_shown_and_before_it_is_made(page, duel, tmp_path):
    steps = list(duel.games[0].steps())
    unseen = next(s for s in steps if s.seat == 1 and isinstance(s.move, End))
    step = next(s for s in steps[unseen.number :] if s.seat == 0)
    move = step.move_number
    open_export(page, duel, tmp_path, f"#game-1-move-{move}-before")
    assert_shows(page, steps[step.number - 1].game)
    for seat, key, end in [
        ("", "", "-before"),
        ("0", "", "-before-seat-0"),
        ("", "ArrowRight", ""),
    ]:
        page.get_by_label("Show").select_option(seat)
        if key:
            page.keyboard.press(key)
        expect(page).to_have_url(re.compile(f"#game-1-move-{move}{end}$"))
        expect(page.locator('[data-part="counter"]')).to_have_text(f"{move} / {len(steps)}")
        expect(page.locator(".moves [aria-current] small").first).to_have_text(str(move))
        expect(page.get_by_role("slider")).to_have_value(str(move))
    assert_shows(page, step.game)


@pytest.mark.slow
def test_the_turning_points_play_by_themselves_and_can_be_stepped(browser, duel, tmp_path):
    points = turning_points(duel.games[0], NAMES)
    moves = [move for point in points for move in range(point.first, point.last + 1)]
    with open_page(browser) as page:
        page.clock.install(time=0)
        page.clock.pause_at(60)
        open_export(page, duel, tmp_path, "#game-1-turning-points")
        page.locator(".viewer").evaluate(
            """viewer => viewer.addEventListener("moved", () => {
                (window.seen ??= new Set()).add(viewer.querySelector("[type=range]").valueAsNumber);
            })"""
        )
        page.clock.run_for("02:00")
        assert page.evaluate("[...seen]") == moves
        expect(page.locator(".moves .headline:visible")).to_have_count(len(points))
        page.keyboard.press("Home")
        page.keyboard.press("ArrowRight")
        page.clock.run_for(1000)
        page.reload()
        expect(page.locator(".caption")).to_contain_text(points[0].text)
        expect(page).to_have_url(re.compile(f"move-{moves[0]}-turning-points$"))
        page.keyboard.press("t")
        expect(page.locator(".moves li:visible")).to_have_count(len(duel.games[0].moves) + 2)


@pytest.mark.slow
def test_the_table_and_its_controls_are_on_a_small_screen(page, tmp_path):
    replay = play([CarefulBot() for _ in range(4)], games=1, seed=2)
    for viewport in SMALL_SCREENS:
        page.set_viewport_size(viewport)
        page.goto("about:blank")
        open_export(page, replay, tmp_path, "#game-1-move-9")
        assert_on_screen(page, ".controls :is(button, select), .track, .plate, .hand, .caption")
        assert_fits_the_window(page)


@pytest.mark.slow
def test_with_one_seat_shown_a_copied_position_tells_only_what_it_knew(browser, duel, tmp_path):
    step = next(s for s in duel.games[0].steps() if s.game.to_move == 0 and s.number > 6)
    real, hands = step.game.view(0), set()
    with open_page(browser, permissions=["clipboard-read", "clipboard-write"]) as page:
        open_export(page, duel, tmp_path, f"#game-1-move-{step.move_number}-seat-0")
        for _ in range(3):
            page.locator('[data-action="position"]').click()
            game = Game.from_position(json.loads(page.evaluate("navigator.clipboard.readText()")))
            assert replace(game.view(0), history=real.history) == real
            assert set(real.known_cards(1)) <= set(game.view(1).hand)
            hands.add(game.view(1).hand)
    assert len(hands) > 1


def test_the_position_can_be_copied_and_the_seats_rotated(browser, duel, tmp_path):
    with open_page(browser, permissions=["clipboard-read", "clipboard-write"]) as page:
        open_export(page, duel, tmp_path, "#game-1-move-1")
        page.get_by_text("Copy position").click()
        expect(page.get_by_text("Copied")).to_be_visible()
        copied = json.loads(page.evaluate("navigator.clipboard.readText()"))
        assert copied == next(duel.games[0].steps()).game.position()
        page.get_by_text("Same deal, seats rotated").click()
        expect(page.locator(".near .plate bdi")).to_have_text(NAMES[1])
        assert_shows(page, duel.games[0].start())


@pytest.mark.slow
def test_a_copied_link_opens_just_what_was_on_the_screen(browser, duel, tmp_path):
    with open_page(browser, permissions=["clipboard-read", "clipboard-write"]) as page:
        open_export(page, duel, tmp_path, "#game-2-move-30")
        page.get_by_label("Show").select_option("1")
        page.get_by_label("Next move").click()
        page.get_by_text("Copy link").click()
        shown = page.locator(".stage").inner_text(), cards_at(page, 0)
        other = page.context.new_page()
        other.goto(page.evaluate("navigator.clipboard.readText()"))
        expect(other.get_by_label("Show")).to_have_value("1")
        assert (other.locator(".stage").inner_text(), cards_at(other, 0)) == shown


@pytest.mark.slow
def test_space_plays_after_a_click_but_presses_a_button_that_was_tabbed_to(page, duel, tmp_path):
    open_export(page, duel, tmp_path)
    page.get_by_label("Play", exact=True).focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page).to_have_url(re.compile("move-1$"))
    expect(page.get_by_label("Pause")).to_have_count(0)
    page.get_by_label("Next move").click()
    page.keyboard.press("Space")
    expect(page.get_by_label("Pause")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 6])
def test_no_shout_hides_a_card(page, players, tmp_path):
    bots = [CarefulBot() for _ in range(players)]
    open_export(page, play(bots, games=1, seed=1, rules=Rules(players=players, decks=2)), tmp_path)
    for viewport in (DESKTOP, PHONE):
        page.set_viewport_size(viewport)
        hidden = page.locator(".shout").evaluate_all(
            """shouts => shouts.flatMap(shout => {
                shout.innerHTML = "<b>Caught you!</b>";
                const a = shout.firstChild.getBoundingClientRect();
                return [...document.querySelectorAll(".hand .card")]
                    .map(card => card.getBoundingClientRect())
                    .filter(b => a.left < b.right && b.left < a.right
                        && a.top < b.bottom && b.top < a.bottom);
            })"""
        )
        assert not hidden


@pytest.mark.slow
def test_eight_seats_and_a_hand_of_fifty_fit_a_phone_in_the_dark(browser, tmp_path):
    bots = [Hoarder(), *(RandomBot() for _ in range(7))]
    replay = named(play(bots, games=1, seed=1, rules=Rules(players=8, decks=4)))
    step = next(s for s in replay.games[0].steps() if s.game.view(0).hand_sizes[0] >= 50)
    record = replay.games[0]
    notes = {move: note for move, note in record.notes.items() if move <= step.number}
    shorter = replace(record, moves=record.moves[: step.number + 2], notes=notes)
    with open_page(browser, viewport=PHONE, color_scheme="dark") as page:
        open_export(
            page, replace(replay, games=(shorter,)), tmp_path, f"#game-1-move-{step.number + 1}"
        )
        assert_shows(page, step.game)
        assert_fits_the_window(page)
        covered = page.locator(".hand .card").evaluate_all(
            """cards => cards.filter(card => {
                card.scrollIntoView({block: "center"});
                const {x, y, width} = card.getBoundingClientRect();
                return document.elementFromPoint(x + 0.3 * width, y + 0.6 * width) !== card;
            }).length"""
        )
        assert covered == 0
        expect(page.locator(".remark").first).to_have_text("<b>mine</b>")


def test_the_log_can_be_read_without_javascript(browser, arena):
    match_id = arena.play("house:careful", "house:greedy", deals=1)
    with site_of(arena) as site, open_page(browser, java_script_enabled=False) as page:
        page.goto(f"{site}/matches/{match_id}/games/1#move-1")
        expect(page.locator(":target")).to_contain_text("house:careful")
        expect(page.get_by_text("Places: 1.")).to_be_visible()
        expect(page.locator(".viewer")).to_be_hidden()


def test_the_theme_follows_the_system_until_it_is_switched(browser, duel, tmp_path):
    light, dark = "rgb(246, 242, 234)", "rgb(17, 23, 22)"
    with open_page(browser, color_scheme="dark") as page:
        open_export(page, duel, tmp_path)
        expect(page.locator("body")).to_have_css("background-color", dark)
        page.get_by_label("Switch between light and dark").click()
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", light)


@pytest.mark.slow
def test_an_embedded_table_plays_by_itself_and_takes_up_the_next_game(browser, arena):
    games = f"/matches/{arena.play('house:careful', 'house:greedy', deals=1)}/games"
    with arena.app.test_request_context():
        html = render_template_string(
            """{% extends "base.html" %}{% import "parts/table.html" as table %}
            {% block head %}{{ table.embed_head() }}{% endblock %}
            {% block content %}{{ table.embed(url) }}{% endblock %}""",
            url=f"{games}/1/frames",
        )
    with site_of(arena) as site, open_page(browser) as page:
        page.route(
            f"{site}/embedded", lambda route: route.fulfill(body=html, content_type="text/html")
        )
        page.clock.install()
        page.goto(f"{site}/embedded")
        starter = page.locator(".near .plate bdi")
        expect(starter).to_have_text("house:careful")
        page.locator(".embed").evaluate(
            "(table, url) => table.addEventListener('ended', () => (table.dataset.frames = url))",
            f"{games}/2/frames",
        )
        page.clock.run_for("30:00")
        expect(starter).to_have_text("house:greedy")
