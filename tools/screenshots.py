"""Make the README's pictures from a real arena, in which the examples play for a few minutes.

    python tools/screenshots.py [--games 1500]

It needs Chromium, the development dependencies and Pillow, and writes to docs/images/.
"""

import argparse
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import requests
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from raurau_sandbox import read_bot

ROOT = Path(__file__).parents[1]
RAURAU = [sys.executable, "-m", "raurau_platform"]
WINDOW = {"width": 1280, "height": 815}
WIDE_WINDOW = {"width": 1500, "height": 815}


def example(name: str) -> tuple[str, bytes]:
    return "bot.zip", read_bot(str(ROOT / "examples" / name)).pack()


def without(rule: str) -> tuple[str, bytes]:
    """The rule-based example, less one of its rules."""
    source = (ROOT / "examples" / "rule_bot.py").read_text()
    return "bot.py", source.replace(f"{rule}, ", "", 1).encode()


def uploads() -> list[list[tuple[str, str, tuple[str, bytes]]]]:
    """Author, bot and file. The second round replaces some versions, which gives them a trend."""
    return [
        [
            ("tutorial", "first", example("first_bot.py")),
            ("tutorial", "rules", without("take_for_a_meld")),
            ("examples", "counting", example("rule_bot.py")),
            ("examples", "neural", example("neural_bot")),
            ("variants", "no-takes", without("take_for_a_meld")),
            ("variants", "late-lay-offs", without("lay_off")),
        ],
        [
            ("examples", "counting", example("counting_bot.py")),
            ("tutorial", "rules", example("rule_bot.py")),
        ],
    ]


@contextmanager
def serving(data: Path) -> Iterator[str]:
    # Only the project's own examples play here, and they are quicker with no sandbox.
    command = [*RAURAU, "serve", "--data", str(data), "--port", "0", "--sandbox", "none"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if " is at " in line).split()[-1]
        finally:
            server.terminate()


def add_author(data: Path, name: str) -> dict[str, str]:
    """The header that signs this author's requests."""
    for command in ("add-user", "token"):
        output = subprocess.check_output([*RAURAU, "admin", command, name, "--data", str(data)])
    return {"Authorization": f"Bearer {output.split()[-1].decode()}"}


def fill(api: str, data: Path, games: int) -> None:
    first, second = uploads()
    authors = {name: add_author(data, name) for name in {name for name, _, _ in first}}
    for batch, enough in ((first, games // 3), (second, games)):
        for author, bot, file in batch:
            form = {"data": {"name": bot}, "files": {"file": file}}
            sent = requests.post(f"{api}/bots", headers=authors[author], timeout=60, **form)
            sent.raise_for_status()
            waiting = f"{api}/versions/{sent.json()['version']['id']}"
        while duels_played(waiting) < enough:
            time.sleep(2)


def duels_played(url: str) -> int:
    version = requests.get(url, timeout=60).json()
    if version["status"] not in ("checking", "active"):
        sys.exit(f"The version at {url} is {version['status']}.")
    return sum(rating["games"] for rating in version["ratings"] if rating["ladder"] == "duel")


def save(page: Page, name: str, **options: Any) -> None:
    """With a palette, the file is much smaller."""
    path = ROOT / "docs" / "images" / name
    path.parent.mkdir(exist_ok=True)
    picture = Image.open(BytesIO(page.screenshot(**options))).convert("RGB")
    picture.quantize(256, kmeans=2).save(path, optimize=True)
    print(f"Wrote {path.relative_to(ROOT)}, {path.stat().st_size // 1000} kB.")


def photograph_editor(page: Page, url: str) -> None:
    """A new author has run the rule-based example, and is a few moves into a game."""
    page.set_viewport_size(WIDE_WINDOW)
    page.goto(f"{url}/sign-up?next=/write?from=example:rule_bot")
    page.locator("#name").fill("newcomer")
    page.locator("#password").fill(secrets.token_urlsafe())
    page.locator("#password").press("Enter")
    page.locator("#run:enabled").wait_for()
    page.get_by_label("Opponent").select_option("house:greedy")
    page.locator("select[name=games]").select_option("400")
    page.locator("#run").click()
    page.locator("#outcome .score").wait_for(timeout=120_000)
    page.locator("#progress").wait_for(state="hidden", timeout=120_000)
    page.locator("#replay li:has(.remark) button").nth(5).click()
    page.evaluate("document.querySelector('main > .notice')?.remove()")  # the welcome
    save(page, "editor.png")


def photograph(url: str) -> None:
    duels = requests.get(f"{url}/api/v1/matches?ladder=duel&status=finished", timeout=60)
    game = f"{url}/matches/{duels.json()['matches'][0]['id']}/games/1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=WINDOW, reduced_motion="reduce")
        page.goto(f"{url}/ladders/duel")
        save(page, "leaderboard.png")
        page.goto(game)
        page.locator(".review li:has(.mistake) button").first.click()
        page.evaluate("scrollTo(0, 0)")
        chart = page.locator(".plot").bounding_box()
        clip = WINDOW | {"x": 0, "y": 0, "height": chart["y"] + chart["height"] + 12}
        save(page, "viewer.png", clip=clip, full_page=True)
        photograph_editor(page, url)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--games", type=int, default=1500, help="duels for the last upload")
    games = parser.parse_args().games
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as url:
        fill(f"{url}/api/v1", Path(folder), games)
        photograph(url)


if __name__ == "__main__":
    main()
