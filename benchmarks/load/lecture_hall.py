"""A class at its deadline, against a real arena, all from one address.

    python benchmarks/load/lecture_hall.py [--compose] [--students 300] [--viewers 30 3000]

The students sign up, upload in the last 30 seconds, and keep the tournament's page open through
the checks and the start. Ten download last term's archive. All that time, `--editors` other authors
type and run in the editor, as in editor_room.py. Then each further crowd of `--viewers` watches,
and last the same page is timed with the tournament and the ladders paused.
"""

import argparse
import asyncio
import json
import resource
import time
import zipfile
from datetime import UTC, datetime, timedelta
from io import BytesIO
from random import Random

import numpy as np
from crowd import ROOT, STATUSES, Browser, judge, on_sqlite, under_compose
from editor_room import GAMES, Author, keep_typing

BOT = (ROOT / "examples" / "first_bot.py").read_bytes()
CONNECTIONS_OF_A_BROWSER = 5
PAST_ENTRIES = 40
SIGN_UP_SECONDS = 10
RUSH_SECONDS = 30
SECONDS_BETWEEN_RUNS = 30
IDLE_PAGES = 150
rng = Random(1)


class Hall:
    def __init__(self, arena, options):
        self.arena, self.options, self.peak_mb = arena, options, 0
        token, self.past = arena.stage("past", PAST_ENTRIES)
        self.teacher = Browser(arena.address, Authorization=f"Bearer {token}")
        self.students = [Browser(arena.address) for _ in range(options.students)]
        _, *tokens = arena.stage("room", options.editors + 1, 0)
        self.editors, self.runs = [Author(arena, token) for token in tokens], []

    async def api(self, path, **body):
        data = json.dumps(body).encode() if body else None
        reply = await self.teacher.ask(f"/api/v1{path}", data, Content_Type="application/json")
        return json.loads(reply.body)

    async def watch_memory(self):
        while True:
            self.peak_mb = max(self.peak_mb, self.arena.site_mb())
            await asyncio.sleep(0.1)

    async def sign_up(self, number, student):
        await asyncio.sleep(rng.uniform(0, SIGN_UP_SECONDS))
        page, name = await student.ask("/sign-up"), f"student{number}"
        reply = await student.submit(page, "/sign-up", name=name, password="correct horse")
        return reply.status == 303

    async def edit(self, number, author):
        await author.open_editor(f"author{number}")
        typing = asyncio.create_task(keep_typing(author))
        try:
            await asyncio.sleep(rng.uniform(0, SECONDS_BETWEEN_RUNS))
            while True:
                self.runs.append(await author.run(BOT.decode()))
                await asyncio.sleep(SECONDS_BETWEEN_RUNS - self.runs[-1][0])
        finally:
            typing.cancel()

    async def upload(self, student, page, deadline):
        """Twice as many come in the last seconds as on average. The last is 0.2 s early."""
        early = 0.2 + (RUSH_SECONDS - 0.2) * (1 - rng.random() ** 0.5)
        await asyncio.sleep(deadline - early - time.time())
        own = BOT + f"# {rng.random()}\n".encode()
        reply = await student.submit(page, f"{self.page}/upload", file=("bot.py", own))
        told = await student.ask(self.page)
        return b"arrived in time for" in told.body, reply.seconds

    async def keep_open(self, browser, times):
        """As the page's script does, at the pace that the page asks for."""
        tag, pause = "", 3 + len(self.students) // 12
        await asyncio.sleep(rng.uniform(0, pause))
        await browser.connect(CONNECTIONS_OF_A_BROWSER)
        while True:
            # Shielded, so that the end of a phase leaves no reply half read.
            reply = await asyncio.shield(browser.ask(self.page, If_None_Match=tag))
            times.append(reply.seconds)
            tag = reply.headers.get("etag", "")
            await asyncio.sleep(pause)

    async def watch(self, what, viewers, until):
        """The 95th percentile of a page, in seconds."""
        browsers = self.students[:viewers]
        browsers += [Browser(self.arena.address) for _ in range(viewers - len(browsers))]
        times, cpu = [], self.arena.site_cpu_seconds()
        tasks = [asyncio.create_task(self.keep_open(browser, times)) for browser in browsers]
        await until
        stop(tasks)
        cpu = self.arena.site_cpu_seconds() - cpu
        while any(task.get_coro().__name__ == "ask" for task in asyncio.all_tasks()):
            await asyncio.sleep(0.1)
        for browser in browsers:
            browser.close()
        return report(f"{viewers} viewers, {what}", times, cpu)

    async def checks(self, deadline):
        while (await self.api("/tournaments"))["tournaments"][0]["state"] != "running":
            await asyncio.sleep(1)
        print(f"The checks ended and it began {time.time() - deadline:.0f} s after the deadline.")

    async def downloads(self):
        async def download():
            browser = Browser(self.arena.address)
            reply = await browser.ask(f"/api/v1/tournaments/{self.past}/archive")
            browser.close()
            return reply

        waiting = asyncio.create_task(asyncio.sleep(self.options.seconds))
        await asyncio.sleep(5)
        replies = await asyncio.gather(*(download() for _ in range(10)))
        await waiting
        (body,) = {reply.body for reply in replies}
        matches = len(zipfile.ZipFile(BytesIO(body)).namelist()) - 1
        slowest = max(reply.seconds for reply in replies)
        print(f"Ten archives of {matches} matches and {len(body) / 2**20:.0f} MB: {slowest:.1f} s.")

    async def idle(self):
        await self.api(f"{self.page}/acts", kind="pause")
        await asyncio.to_thread(self.arena.stage, "pause")
        await asyncio.sleep(8)  # for the matches that were running
        times, cpu = [], self.arena.site_cpu_seconds()
        for _ in range(IDLE_PAGES):
            times.append((await self.students[0].ask(self.page)).seconds)
            await asyncio.sleep(0.05)
        return report("the idle arena", times, self.arena.site_cpu_seconds() - cpu)

    async def up_to_the_deadline(self):
        start, tomorrow = time.time(), (datetime.now(UTC) + timedelta(days=1)).isoformat()
        terms = {"name": "Finals", "format": self.options.format, "deals": 50}
        created = await self.api("/tournaments", **terms, deadline=tomorrow, starts_at=tomorrow)
        self.page = f"/tournaments/{created['id']}"
        signed = await asyncio.gather(*(self.sign_up(*each) for each in enumerate(self.students)))
        print(f"{sum(signed)} of {len(signed)} signed up, in {time.time() - start:.0f} s.")
        pages = [await student.ask(self.page) for student in self.students]
        when = datetime.fromtimestamp(deadline := time.time() + RUSH_SECONDS + 1, UTC).isoformat()
        await self.api(f"{self.page}/acts", kind="reschedule", deadline=when, starts_at=when)
        each = zip(self.students, pages, strict=True)
        uploads = await asyncio.gather(*(self.upload(*pair, deadline) for pair in each))
        in_time, slowest = sum(told for told, _ in uploads), max(took for _, took in uploads)
        print(f"{in_time} uploads have a receipt that counts. The slowest took {slowest:.1f} s.")
        return deadline, in_time

    async def run(self):
        memory, count = asyncio.create_task(self.watch_memory()), len(self.students)
        editing = [asyncio.create_task(self.edit(*each)) for each in enumerate(self.editors, 1)]
        deadline, in_time = await self.up_to_the_deadline()
        checking = await self.watch("during the checks", count, self.checks(deadline))
        running = await self.watch("with ten downloads", count, self.downloads())
        stop(editing)
        class_mb = self.peak_mb
        if self.runs:
            median, high = np.percentile([seconds for seconds, _ in self.runs], [50, 95])
            print(f"{len(self.runs)} runs: median {median:.1f} s, 95th percentile {high:.1f} s.")
        for viewers in self.options.viewers:
            await self.watch("while it runs", viewers, asyncio.sleep(self.options.seconds))
        entries = (await self.api(self.page))["entries"]
        playing, idle = sum(bool(entry["number"]) for entry in entries), await self.idle()
        memory.cancel()
        print(f"{playing} entries play. Replies by status: {dict(STATUSES)}.")
        print(f"The site's peak is {class_mb:.0f} MB, and {self.peak_mb:.0f} MB with all viewers.")
        ratios = f"{checking / idle:.1f}× in the checks and {running / idle:.1f}× while it runs"
        print(f"Against the idle arena, the class's 95th percentile is {ratios}.")
        return {
            "nobody is refused or late": in_time == playing == count and max(STATUSES) < 400,
            "every run is played": all(run["games"] == GAMES for _, run in self.runs),
            "the site stays under 500 MB": class_mb < 500,
            "a page is within 5× of idle": max(checking, running) <= 5 * idle,
        }


def stop(tasks):
    """Cancel endless tasks, and raise the error of any that has ended."""
    for task in tasks:
        if task.done():
            task.result()
        task.cancel()


def report(what, times, cpu):
    median, high = np.percentile(times or [0], [50, 95])
    figures = f"median {1000 * median:.0f} ms, 95th percentile {1000 * high:.0f} ms"
    print(f"{what}: {len(times)} pages, {figures}, CPU {1000 * cpu / max(len(times), 1):.1f} ms")
    return high


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compose", action="store_true")
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--editors", type=int, default=30)
    parser.add_argument("--viewers", type=int, nargs="*", default=[])
    parser.add_argument("--seconds", type=int, default=30, help="for which each crowd watches")
    parser.add_argument("--format", default="swiss")
    options = parser.parse_args()
    with under_compose() if options.compose else on_sqlite("serve", "--sandbox", "jail") as arena:
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
        targets = asyncio.run(Hall(arena, options).run())
    judge(targets)


if __name__ == "__main__":
    main()
