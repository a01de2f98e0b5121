"""What the second release stored: seasons, exceptions, modules, parameters and authors' folders.

The samples are in released/format-2. Never change them.
"""

import json
import re
from pathlib import Path

import pytest

from raurau_platform.matches.models import Match
from raurau_platform.services.backup import restore_backup
from support.arena import site_of
from support.commands import raurau
from support.released import admin_of, holds, tables_with_other_rows
from support.site import text_of

SAMPLES = Path(__file__).with_name("released") / "format-2"


def test_the_arena_keeps_every_row_and_gives_the_same_answers(restored, kept):
    assert not tables_with_other_rows(restored, "arena.sqlite3")
    client = admin_of(restored)
    for path, then in json.loads((kept / "answers.json").read_bytes()).items():
        assert holds(client.get(f"/api/v1/{path}").json, then), path
    assert "plays as house:greedy" in text_of(client.get("/tournaments/1/similarity"))
    for page in ("/", "/tournaments/1"):
        assert "#turning-points" in client.get(page).text, page


@pytest.mark.slow
def test_its_module_and_its_parameters_play_on_and_its_archive_is_made_again(restored, tmp_path):
    client, versions = admin_of(restored), {"with parameters": 6, "module": 7}
    match = restored.get(Match, restored.play(*versions.values(), deals=1))
    assert (match.status, [seat.forfeits for seat in match.participants]) == ("finished", [0, 0])
    assert "with jack 2.0" in client.get(f"/api/v1/matches/{match.id}/logs").text
    with client.get("/api/v1/tournaments/1/archive") as archive:
        (tmp_path / "again.zip").write_bytes(archive.data)
    assert json.loads(raurau("verify", tmp_path / "again.zip", "--json").stdout)["matches"] == 6


def test_an_archive_with_counts_by_deal_and_a_latecomer_verifies():
    verified = raurau("verify", SAMPLES / "tournament.zip", "--json")
    assert json.loads(verified.stdout)["matches"] == 6


@pytest.mark.slow
def test_a_results_folder_resumes_with_its_seed_and_its_standings(kept):
    replay = kept / "results/replays/1-1-2-0.json"
    written = replay.stat().st_mtime_ns
    run = raurau("tournament", "class", "--out", "results", "--deals", 2, "--cores", 1, "--json")
    then = json.loads((SAMPLES / "results/standings.json").read_bytes())
    assert holds(json.loads(run.stdout), then) and replay.stat().st_mtime_ns == written


@pytest.mark.slow
def test_a_tuning_goes_on_where_it_stopped(kept):
    run = raurau("tune", "shark", "--games", 200, "--seed", 1, "--json")
    assert "Going on after 1 of 1 round" in run.stderr
    answer = json.loads(run.stdout)
    assert (answer["start"], answer["found"]) == ({"jack": 2.0}, {"jack": 1.9})


@pytest.mark.slow
def test_fetched_replays_are_known_again(arena, kept):
    restore_backup(arena.settings, SAMPLES / "arena.sqlite3")
    (file,) = (kept / "replays").iterdir()
    with site_of(arena) as url:
        file.rename(file.with_name(re.sub(r"-\d+-", f"-{url.rpartition(':')[2]}-", file.name)))
        counts = json.loads(raurau("fetch", url, "--bot", 6, "--ladder", "duel", "--json").stdout)
    assert (counts["fetched"], counts["present"]) == (0, 1)
