"""What the heaviest requests cost the site: a large round robin, a long match, zip bombs, reviews.

OPENBLAS_NUM_THREADS=1 python benchmarks/load/heavy_requests.py [ENTRIES]
"""

import asyncio
import sys
import tempfile
import time
import zipfile
from io import BytesIO
from pathlib import Path
from statistics import median

from crowd import Browser, judge, multipart, on_sqlite
from staging import BOT, add_round_robin

from raurau_platform.accounts.users import add_user
from raurau_platform.core.settings import Settings
from raurau_platform.services.setup import open_arena
from raurau_platform.tournaments.models import AuditEntry
from raurau_platform.web.app import create_app

PAGES = ("", "/table", "/matches", "/matches?entry=2", "/projector")
MOST_TO_ARCHIVE = 40
LONG_DEALS = 1000
BOMBS = 10
REVIEWS = 50


def cpu_ms(client, path):
    start = time.process_time()
    with client.get(path) as reply:
        assert reply.status_code == 200, path
        for _ in reply.response:
            pass
    return 1000 * (time.process_time() - start)


def round_robin(entries, deals):
    """The CPU time of a game's page, and of the standings."""
    with tempfile.TemporaryDirectory() as folder:
        database = open_arena(settings := Settings(data=Path(folder)))
        with database.write() as session:
            add_round_robin(session, add_user(session, "t", None, "organiser"), entries, deals)
        client = create_app(settings, database).test_client()

        def change():
            with database.write() as session:
                session.add(AuditEntry(tournament_id=1, kind="correct"))  # an act never lags

        print(f"A round robin of {entries}, with matches of {deals} deals. CPU time in ms:")
        print(f"  a process's first page: {cpu_ms(client, '/tournaments/1'):.0f}")
        again = {}
        for tail in PAGES:
            path = f"/tournaments/1{tail}"
            new = median(change() or cpu_ms(client, path) for _ in range(3))
            again[tail] = median(cpu_ms(client, path) for _ in range(21))
            print(f"  {path}: {new:.0f} for a new state, then {again[tail]:.1f}")
        game = median(cpu_ms(client, f"/matches/1/games/{2 * deals}") for _ in range(11))
        print(f"  a match's last game: {game:.0f}")
        if entries <= MOST_TO_ARCHIVE:
            first, second = (cpu_ms(client, "/api/v1/tournaments/1/archive") for _ in range(2))
            print(f"  the archive: {first:.0f}, then {second:.0f}")
        return game, max(again.values())


async def bombs(arena, token, count=BOMBS):
    """The site's peak memory while so many uploads each unpack to 99 MB."""
    data = BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", BOT)
        archive.writestr("weights.bin", bytes(99 * 2**20))
    form = multipart(name="bomb", file=("bot.zip", data.getvalue()))
    authors = [Browser(arena.address, Authorization=f"Bearer {token}") for _ in range(count)]
    uploads = asyncio.gather(*(author.ask("/api/v1/bots", **form) for author in authors))
    peak = before = arena.site_mb()
    while not uploads.done():
        peak = max(peak, arena.site_mb())
        await asyncio.sleep(0.01)
    assert {reply.status for reply in uploads.result()} == {201}
    print(f"{count} uploads of 99 MB unpacked take the site from {before:.0f} to {peak:.0f} MB.")
    return peak


async def review(arena, number):
    """Ask for a game's review as its page does, until it is there."""
    visitor = Browser(arena.address, Accept="application/json")
    while (reply := await visitor.ask(f"/matches/1/games/{number}/review")).status == 202:
        pass
    assert reply.status == 200, reply.body


async def median_seconds(arena, is_enough):
    """How long a page, a download and a cached review take, asked for in turn."""
    visitor = Browser(arena.address)
    paths = ("/matches/1", "/api/v1/matches/1/replay", "/matches/1/games/1/review")
    rounds = []
    while not (rounds and is_enough(len(rounds))):
        replies = [await visitor.ask(path) for path in paths]
        assert {reply.status for reply in replies} == {200}
        rounds.append([reply.seconds for reply in replies])
        await asyncio.sleep(0.02)
    return [median(column) for column in zip(*rounds, strict=True)]


async def reviews(arena):
    """By how much other requests slow, at worst, while a crowd waits for reviews."""
    await review(arena, 1)
    idle = await median_seconds(arena, lambda rounds: rounds == 20)
    start = time.monotonic()
    crowd = asyncio.gather(*(review(arena, 2 + n) for n in range(REVIEWS)))
    busy = await median_seconds(arena, lambda rounds: crowd.done())
    await crowd
    print(f"{REVIEWS} visitors who each ask for another game's review", end=" ")
    print(f"all have it after {time.monotonic() - start:.1f} s. Meanwhile, in the median:")
    names = ("a page", "a download", "a cached review")
    for name, before, during in zip(names, idle, busy, strict=True):
        print(f"  {name} takes {1000 * during:.0f} ms, {during / before:.2f}× its idle time")
    return max(during / before for before, during in zip(idle, busy, strict=True))


def main(entries=256):
    small_game, small_page = round_robin(MOST_TO_ARCHIVE, 50)
    long_game, _ = round_robin(2, LONG_DEALS)
    _, large_page = round_robin(int(entries), 50)
    with on_sqlite("web") as arena:
        token, _ = arena.stage("past", 2)
        peak = asyncio.run(bombs(arena, token))
        slowing = asyncio.run(reviews(arena))
    judge(
        {
            "a page of the large round robin is within 2× the small one's": large_page
            < 2 * small_page,
            "a game of 2,000 is within 2× a game of 100": long_game < 2 * small_game,
            "the site stays under 500 MB": peak < 500,
            "waiting reviews slow other requests by less than 2×": slowing < 2,
        }
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
