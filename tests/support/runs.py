"""Drafts and runs on a local arena."""

from raurau_platform.worker.runner import Runner
from support.arena import EXAMPLE

FILES = {"bot.py": EXAMPLE.read_text()}
DRAFT_KEY = "0123456789abcdef"


def play_runs(arena):
    with Runner(arena.settings, "run") as runner:
        while runner.run_one():
            pass


def start_run(client, files=FILES, **body):
    return client.post("/api/v1/runs", json={"files": files, **body})


def play_run(arena, client, files=FILES, **body):
    """What the API says of a run once it has been played."""
    started = start_run(client, files, **body)
    assert started.status_code == 201, started.text
    play_runs(arena)
    return client.get(f"/api/v1/runs/{started.json['id']}").json


def draft_body(user, **changes):
    """The first save of a draft, as the editor sends it."""
    edit = {"key": DRAFT_KEY, "writer": "a" * 16, "base": 0, "revision": 1}
    return {"owner": user.id, "name": "shark", "files": FILES, **edit, **changes}


def save_draft(client, user, **changes):
    headers = {"Accept": "application/json"}
    return client.post("/write/drafts", json=draft_body(user, **changes), headers=headers)
