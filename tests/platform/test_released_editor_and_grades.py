"""What release 2.0 stores: drafts, runs, hand-ins, students' IDs, and archives of version 3.

The samples are in released/format-3. Never change them.
"""

import io
import json
from pathlib import Path

import pytest

from support.commands import raurau
from support.released import admin_of, holds, tables_with_other_rows
from support.runs import play_run

SAMPLES = Path(__file__).with_name("released") / "format-3"
DRAFT = "draft:sampledraft1"


def test_the_arena_keeps_every_row_and_gives_the_same_answers_and_grades(restored, kept):
    assert not tables_with_other_rows(restored, "arena.sqlite3")
    client = admin_of(restored)
    for path, then in json.loads((kept / "answers.json").read_bytes()).items():
        assert holds(client.get(path).json, then), path
    assert r"b'\\x00\\x01\\xff'" in client.get("/write/runs/1/games/1").text
    export = io.BytesIO((kept / "grades.csv").read_bytes()), "grades.csv"
    form = {"file": export, "column": "Bot", "points": 10, "no_bot": 0}
    filled = client.post("/api/v1/tournaments/1/gradebook", data=form)
    assert filled.data == (kept / "grades-from-the-site.csv").read_bytes()


@pytest.mark.slow
def test_a_draft_runs_with_its_data_and_is_compared_with_a_stored_run(restored):
    client = admin_of(restored)
    files = client.get(f"/write/files/{DRAFT}").json["files"]
    run = play_run(restored, client, files, data_from=DRAFT, games=4, seed=1)
    first = client.get("/api/v1/runs/1").json
    assert (run["fault"], run["score"], run["change"]["games"]) == (None, first["score"], 4)
    assert client.get("/write/runs/5/review").json["html"]


def test_an_archive_with_forfeits_and_the_second_master_verifies():
    verified = raurau("verify", SAMPLES / "tournament.zip", "--json")
    assert json.loads(verified.stdout)["matches"] == 3


def test_a_results_folder_fills_the_same_gradebook(kept):
    (kept / "grades-filled.csv").unlink()
    raurau("gradebook", "results", "grades.csv", "--column", "Bot", "--points", 10, "--no-bot", 0)
    assert Path("grades-filled.csv").read_bytes() == (SAMPLES / "grades-filled.csv").read_bytes()


@pytest.mark.slow
def test_a_results_folder_with_students_ids_resumes(kept):
    replay = kept / "results/replays/1-1-2-0.json"
    written = replay.stat().st_mtime_ns
    run = raurau("tournament", "class", "--out", "results", "--deals", 4, "--cores", 1, "--json")
    then = json.loads((SAMPLES / "results/standings.json").read_bytes())
    assert holds(json.loads(run.stdout), then) and replay.stat().st_mtime_ns == written
