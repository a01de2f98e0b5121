"""A room full of authors in the editor, against a real arena whose ladders fill every slot.

    python benchmarks/load/editor_room.py [--compose] [--authors 30] [--seconds 180]

The yardstick is what `raurau play` takes for 20 games in the same kind of sandbox, on the idle
machine. Then one author runs alone. Then each runs every 30 s, and saves and checks the syntax as
the page does, while one more keeps running an endless loop. Halfway, an upload, a small
tournament and a challenge are added. A run is timed from its request to the poll that finds it
finished.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from random import Random
from secrets import token_hex

import numpy as np
from crowd import ROOT, STATUSES, Browser, judge, multipart, on_sqlite, under_compose

BOT = ROOT / "examples" / "first_bot.py"
ENDLESS = (
    "from raurau import Bot\nclass Stuck(Bot):\n    def choose(self, view):\n        while 1: 0"
)
GAMES = 20
REPEATS = 5
SECONDS_BETWEEN_RUNS = 30
SECONDS_BETWEEN_LOOPS = 1.1  # just within the limit of 60 runs a minute
# Each pause in the typing saves the draft and checks its syntax.
PAUSES_BETWEEN_RUNS = 4
# As js/editor/results.js asks.
FIRST_POLL, SLOWEST_POLL, SLOWING, PAUSE_PER_RUN_AHEAD = 0.2, 1.0, 1.15, 0.25
# The ladders need bots that are not yet rated.
LADDER_BOTS = 12
PATIENCE_SECONDS = 30
A_HOUSE_BOT = 2
rng = Random(1)


class Author:
    def __init__(self, arena, token):
        self.browser = Browser(arena.address, Authorization=f"Bearer {token}")
        self.typist = Browser(arena.address, Accept="application/json")

    async def api(self, path, **body):
        data = json.dumps(body).encode() if body else None
        reply = await self.browser.ask(f"/api/v1{path}", data, Content_Type="application/json")
        assert reply.status < 400, reply.body
        return json.loads(reply.body)

    async def run(self, code):
        """The seconds that a run took, and its result."""
        start, pause = time.monotonic(), FIRST_POLL
        run = await self.api("/runs", files={"bot.py": code}, opponent="house:greedy", games=GAMES)
        while run["status"] in ("queued", "running"):
            await asyncio.sleep(max(pause, PAUSE_PER_RUN_AHEAD * (run["ahead"] or 0)))
            run, pause = await self.api(f"/runs/{run['id']}"), min(SLOWING * pause, SLOWEST_POLL)
        return time.monotonic() - start, run

    async def open_editor(self, name):
        page = await self.typist.ask("/sign-in")
        await self.typist.submit(page, "/sign-in", name=name, password="correct horse")
        context = json.loads((await self.typist.ask("/write/context")).body)
        self.typist.headers["X_CSRFToken"] = context["csrf"]
        self.draft = {"owner": context["user"], "key": token_hex(8), "writer": token_hex(8)}
        self.draft |= {"name": "draft", "base": 0, "revision": 0}

    async def type(self, code):
        self.draft["revision"] += 1
        body = json.dumps({**self.draft, "files": {"bot.py": code}}).encode()
        for path in ("/write/drafts", "/write/syntax"):
            await self.typist.ask(path, body, Content_Type="application/json")

    async def upload(self):
        sent = multipart(name="bot", file=("bot.py", BOT.read_bytes()))
        return json.loads((await self.browser.ask("/api/v1/bots", **sent)).body)["version"]["id"]


async def seconds_until(is_done):
    start = time.monotonic()
    while not await is_done() and time.monotonic() < start + 10 * PATIENCE_SECONDS:
        await asyncio.sleep(0.5)
    return time.monotonic() - start


async def keep_typing(author):
    while True:
        await asyncio.sleep(rng.uniform(0, 2 * SECONDS_BETWEEN_RUNS / PAUSES_BETWEEN_RUNS))
        # Shielded, so that the end leaves no reply half read.
        await asyncio.shield(author.type(f"{BOT.read_text()}# {rng.random()}\n"))


async def keep_running(author, code, every, until):
    results, due = [], time.monotonic() + rng.uniform(0, every)
    while due < until:
        await asyncio.sleep(due - time.monotonic())
        results.append(await author.run(code))
        due = max(due + every, time.monotonic())
    return results


async def other_waits(teacher, delay):
    """The seconds until an upload is checked, a tournament plays, and a challenge does too."""

    async def is_checked():
        return (await teacher.api(f"/versions/{version}"))["status"] != "checking"

    async def has_begun():
        matches = (await teacher.api("/matches"))["matches"]
        return any(each["kind"] == "tournament" and each["status"] != "queued" for each in matches)

    async def is_challenge_playing():
        return (await teacher.api(f"/matches/{challenge['id']}"))["status"] != "queued"

    await asyncio.sleep(delay)
    version = await teacher.upload()
    check = await seconds_until(is_checked)
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    terms = {"name": "Cup", "deals": 5, "house_bots": True}
    cup = await teacher.api("/tournaments", **terms, deadline=tomorrow, starts_at=tomorrow)
    await teacher.api(f"/tournaments/{cup['id']}/acts", kind="start")
    start = await seconds_until(has_begun)
    bot = (await teacher.api(f"/versions/{version}"))["bot_id"]
    challenge = await teacher.api("/challenges", bot_id=bot, opponent_id=A_HOUSE_BOT)
    return check, start, await seconds_until(is_challenge_playing)


async def measure(arena, options, yardstick):
    tokens = arena.stage("room", options.authors + 2, LADDER_BOTS)
    teacher, looper, *authors = (Author(arena, token) for token in tokens)
    code, shares = BOT.read_text(), []

    async def ladders_fill_every_slot():
        slots = (await teacher.api("/status"))["slots"]
        ready = {slot["lane"] for slot in slots if slot["sandbox"]} >= {"check", "run", "match"}
        return ready and all(slot["busy"] for slot in slots if slot["lane"] == "match")

    for number, author in enumerate(authors, start=2):
        await author.open_editor(f"author{number}")
    await seconds_until(ladders_fill_every_slot)
    alone = []
    for _ in range(REPEATS):
        await asyncio.sleep(rng.uniform(1, 2))
        shares.append(await ladders_fill_every_slot())
        alone.append((await authors[0].run(code))[0])
    slowest, alone = max(alone) / yardstick, np.median(alone) / yardstick
    print(f"A lone run: median {alone:.2f}× ({alone * yardstick:.2f} s), slowest {slowest:.2f}×.")
    print(f"Ladders filled every slot before {sum(shares)} of those {REPEATS}.")

    until = time.monotonic() + options.seconds
    typing = [asyncio.create_task(keep_typing(author)) for author in authors]
    (check, start, challenge), loops, *each = await asyncio.gather(
        other_waits(teacher, options.seconds / 2),
        keep_running(looper, ENDLESS, SECONDS_BETWEEN_LOOPS, until),
        *(keep_running(author, code, SECONDS_BETWEEN_RUNS, until) for author in authors),
    )
    for task in typing:
        task.cancel()
    runs = [result for results in each for result in results]
    median, high = np.percentile([seconds / yardstick for seconds, _ in runs], [50, 95])
    print(f"{len(runs)} runs in the room: median {median:.2f}×, 95th percentile {high:.2f}×.")
    print(f"Beside them: {len(loops)} endless loops. Replies by status: {dict(STATUSES)}.")
    print(f"An upload was checked in {check:.1f} s, and a tournament began in {start:.1f} s.")
    print(f"A challenge beside that began in {challenge:.1f} s.")
    is_whole = all(run["games"] == GAMES and not run["fault"] for _, run in runs)
    return {
        "a lone run takes at most 2×": alone <= 2,
        "95% of the room's runs take at most 5×": high <= 5,
        "every run is played, and nothing is refused": is_whole and max(STATUSES) < 400,
        "nothing else is held up": max(check, start, challenge) <= PATIENCE_SECONDS,
    }


def time_the_command(sandbox):
    command = [sys.executable, "-m", "raurau_platform", "play", BOT, "house:greedy"]
    command += ["--games", str(GAMES), "--sandbox", sandbox]
    times = []
    for _ in range(REPEATS + 1):  # the first may build an image
        start = time.monotonic()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.monotonic() - start)
    return np.median(times[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compose", action="store_true", help="Under Docker, not in the jail.")
    parser.add_argument("--authors", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=180)
    options = parser.parse_args()
    yardstick = time_the_command("docker" if options.compose else "jail")
    print(f"The yardstick: `raurau play` takes {yardstick:.2f} s for {GAMES} games.")
    with under_compose() if options.compose else on_sqlite("serve", "--sandbox", "jail") as arena:
        targets = asyncio.run(measure(arena, options, yardstick))
    judge(targets)


if __name__ == "__main__":
    main()
