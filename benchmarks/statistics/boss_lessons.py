"""Does following each lesson beat its boss, and does the lesson before fall short of it?

    python benchmarks/statistics/boss_lessons.py [--fights 3] [--sandbox jail] [BOSS...]

Each lesson's whole bot fights through a real arena's API and slot, on the clock and secret deals.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from raurau_platform.accounts.tokens import make_token
from raurau_platform.accounts.users import add_user
from raurau_platform.core.settings import Settings
from raurau_platform.runs.lessons import lessons
from raurau_platform.services.setup import open_arena
from raurau_platform.web.app import create_app
from raurau_platform.worker.runner import Runner


class Author:
    def __init__(self, settings, runner):
        self.database, self.runner, self.fights = open_arena(settings), runner, 0
        self.client = create_app(settings, self.database).test_client()

    def fight(self, lesson, boss):
        self.fights += 1
        with self.database.write() as session:  # a new account each time, with its whole quota
            token = make_token(session, add_user(session, f"ada{self.fights}", None), "benchmark")
        headers, start = {"Authorization": f"Bearer {token}"}, time.monotonic()
        files = self.client.get(f"/write/files/{lesson.source}").json["files"]
        body = {"files": files | {"bot.py": lesson.solution}, "data_from": lesson.source}
        body |= {"opponent": boss, "boss": True}
        run_id = self.client.post("/api/v1/runs", json=body, headers=headers).json["id"]
        while self.runner.run_one():
            pass
        run = self.client.get(f"/api/v1/runs/{run_id}", headers=headers).json
        result = "wins" if run["won"] else f"does not win {run['fault'] or run['failure']}".strip()
        figures = f"{run['score']:.1%} in {run['games']} games and {time.monotonic() - start:.0f} s"
        print(f"{lesson.title!r} against {boss}: {figures}, and {result}", flush=True)
        return run["won"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bosses", nargs="*", default=[each.boss for each in lessons()[:4]])
    parser.add_argument("--fights", type=int, default=3)
    parser.add_argument("--sandbox", default="jail")
    options, won = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data=Path(folder), sandbox=options.sandbox)
        open_arena(settings).close()
        with Runner(settings, "run") as runner:
            author = Author(settings, runner)
            for before, lesson in zip([None, *lessons()], lessons(), strict=False):
                if lesson.boss in options.bosses:
                    won += [author.fight(lesson, lesson.boss) for _ in range(options.fights)]
                    if before:
                        author.fight(before, lesson.boss)
    print(f"The lessons won {sum(map(bool, won))} of {len(won)} fights against their own bosses.")
    sys.exit(not all(won))


if __name__ == "__main__":
    main()
