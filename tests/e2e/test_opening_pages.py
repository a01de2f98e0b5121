"""What `--web` hands to the system opens the right position in a real browser."""

import json
import os
from urllib.parse import urldefrag

import pytest
from playwright.sync_api import expect

from raurau import play
from raurau.house import CarefulBot, GreedyBot
from support.arena import site_of
from support.commands import raurau

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("desk")]


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """The addresses as Windows and macOS pass them on, in the home of someone with Snap."""
    addresses, home = [], tmp_path / "Jürgen #1 100%"
    (home / "bin").mkdir(parents=True)
    (home / "bin/snap").touch(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    monkeypatch.setattr("webbrowser.open", lambda url: addresses.append(urldefrag(url).url))
    yield addresses
    assert all(address.startswith(f"{home.as_uri()}/raurau-pages/") for address in addresses)


def expect_position(page, game, move):
    expect(page.get_by_label("Game", exact=True)).to_have_value(str(game))
    expect(page.locator('[data-part="counter"]')).to_contain_text(f"{move} /")


def test_replay_opens_the_game_and_move_of_an_address(page, opened, arena):
    match = arena.play("house:careful", "house:greedy")
    with site_of(arena) as site:
        said = raurau("replay", f"{site}/matches/{match}/games/3#move-7", "--web").stdout
    assert opened == said.split()
    page.goto(opened[0])
    expect_position(page, 3, 7)


def test_each_address_of_a_review_opens_its_own_mistake(page, opened):
    play([CarefulBot(), GreedyBot()], games=4, seed=1).save("games.json")
    said = raurau("review", "games.json", "--player", 2, "--json", "--web").stdout
    (bot,) = json.loads(said)["bots"]
    examples = [example for finding in bot["findings"] for example in finding["examples"]]
    games = sorted({example["game"] for example in examples})
    assert opened == [examples[0]["viewer"]] and len(games) > 1
    for example in examples[:5]:
        page.goto(urldefrag(example["viewer"]).url)
        expect_position(page, example["game"], example["move"])
        better = example["better"].split(",")[0].partition(" on ")[0].rstrip("0123456789 ")
        expect(page.locator(".verdict")).to_contain_text(f"Better: {better}")
