"""Leave a Compose arena under load, and watch whether anything grows.

    python benchmarks/load/soak.py [MINUTES]

Run it beside an arena that `make up` has just started, on its machine. Forty users sign up and
upload a bot each, some of them bad, and then pages are fetched at a steady pace.
"""

import os
import re
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import docker
import psutil
import requests

ROOT = Path(__file__).parents[2]
URL = f"http://127.0.0.1:{os.environ.get('RAURAU_PORT', 8000)}"
PROJECT = os.environ.get("COMPOSE_PROJECT_NAME", ROOT.name)
SERVICES = ("web", "scheduler", "worker", "postgres", "redis")
SECONDS_PER_PAGE = 0.3
SECONDS_PER_ROW = 60
GOOD_BOTS = 30

# These behave for the six games of the check, and misbehave afterwards.
BAD_BOT = """
import os, threading, time
from raurau.house import GreedyBot

class Bad(GreedyBot):
    games = 0

    def on_game_start(self, view):
        self.games += 1
        if self.games > 8:
            {}
"""
MISDEEDS = (
    "1 / 0",
    "while True: pass",
    "time.sleep(3600)",
    "hoard = [bytearray(10**7) for _ in range(1000)]",
    "print('x' * 10**6)",
    "os._exit(3)",
    "while True: threading.Thread(target=time.sleep, args=(99,)).start()",
    "self.choose = lambda view: 'pass'",
)


def sources():
    bad = [BAD_BOT.format(misdeed) for misdeed in MISDEEDS]
    bad += ["def broken(:", "import raurau\nclass Lazy(raurau.Bot): pass"]
    good = [(ROOT / "examples" / f"{name}_bot.py").read_text() for name in ("first", "rule")]
    return good * (GOOD_BOTS // 2) + bad


def submit(browser, path, fields, **files):
    token = re.search(r'name="csrf_token"[^>]*value="([^"]+)"', browser.get(URL + path).text)[1]
    return browser.post(URL + path, data={"csrf_token": token, **fields}, files=files).status_code


def enter_bots(statuses):
    browsers = []
    for number, source in enumerate(sources()):
        browser = requests.Session()
        account = {"name": f"student {number}", "password": os.urandom(8).hex()}
        statuses[submit(browser, "/sign-up", account)] += 1
        statuses[submit(browser, "/upload", {"name": "bot"}, file=("bot.py", source))] += 1
        browsers.append(browser)
    return browsers


def some_path(rng, newest_match):
    match, bot = rng.randint(1, newest_match), rng.randint(1, 40)
    fixed = ["/", "/ladders/duel", "/ladders/table", "/matches", "/status", "/me", "/docs/rules"]
    of_bot = [f"/bots/{bot}", f"/versions/{bot}", f"/api/v1/versions/{bot}"]
    of_match = [f"/matches/{match}{rest}" for rest in ("", "/games/1", "/games/9/frames")]
    return rng.choice([*fixed, *of_bot, *of_match, f"/api/v1/matches/{match}/replay"])


def containers(engine, service):
    labels = [f"com.docker.compose.project={PROJECT}", f"com.docker.compose.service={service}"]
    return engine.containers.list(filters={"label": labels}, ignore_removed=True)


def usage(engine, service):
    """Megabytes, with shared pages counted once, and open descriptors."""
    memory = descriptors = 0
    for container in containers(engine, service):
        first = psutil.Process(container.attrs["State"]["Pid"])
        for process in (first, *first.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory += process.memory_full_info().pss
                descriptors += process.num_fds()
    return f"{memory >> 20}/{descriptors}"


def report(engine, minute, matches):
    [postgres], [redis] = containers(engine, "postgres"), containers(engine, "redis")
    query = "SELECT count(*) FROM pg_stat_activity WHERE datname = 'raurau'"
    connections = postgres.exec_run(["psql", "-U", "raurau", "-Atc", query]).output
    clients = redis.exec_run("redis-cli client list").output.splitlines()
    bots = [c for c in engine.api.containers(all=True) if c["Image"].startswith("raurau-bot")]
    used = [usage(engine, service) for service in SERVICES]
    print_row(minute, matches, *used, len(bots), int(connections), len(clients))


def print_row(*cells):
    print(" ".join(f"{cell:>10}" for cell in cells), flush=True)


def main(minutes="20"):
    engine, rng, statuses = docker.from_env(), Random(1), Counter()
    browsers = enter_bots(statuses)
    print("Each service: MB/descriptors")
    print_row("minute", "matches", *SERVICES, "bots", "to pg", "to redis")
    for minute in range(1, int(minutes) + 1):
        newest = requests.get(f"{URL}/api/v1/matches").json()["matches"][0]["id"]
        end = time.monotonic() + SECONDS_PER_ROW
        while time.monotonic() < end:
            statuses[rng.choice(browsers).get(URL + some_path(rng, newest)).status_code] += 1
            time.sleep(SECONDS_PER_PAGE)
        report(engine, minute, newest)
    mine = (browser.get(f"{URL}/api/v1/me").json()["bots"] for browser in browsers)
    print("Versions:", dict(Counter(bot["versions"][0]["status"] for bots in mine for bot in bots)))
    print("HTTP statuses:", dict(sorted(statuses.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
