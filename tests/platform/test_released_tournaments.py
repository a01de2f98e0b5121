"""Tournaments that were under way at an upgrade from the second release.

The sample is released-tournaments/format-2. Never change it.
"""

from pathlib import Path

from raurau_platform.accounts.users import user_named
from raurau_platform.services.backup import restore_backup
from raurau_platform.services.tournaments import advance_tournaments
from support.commands import raurau

SAMPLE = Path(__file__).with_name("released-tournaments") / "format-2" / "arena.sqlite3"
REOPENED, OPEN = "/api/v1/tournaments/1", "/api/v1/tournaments/2"


def test_a_reopened_one_is_finished_and_an_open_one_keeps_its_entries(
    either_arena, made_up, tmp_path
):
    arena = either_arena
    restore_backup(arena.settings, SAMPLE)
    with arena.read() as session:
        teacher = user_named(session, "teacher")
    client = arena.client(teacher)

    def grades(tournament):
        lines = client.get(f"{tournament}/standings.json").json["standings"]
        return {line["name"]: (line["status"], line.get("games")) for line in lines}

    assert client.get(REOPENED).json["state"] == "finished"
    assert (grades(REOPENED)["Ada"], grades(REOPENED)["Pat"][0]) == (("played", 4), "entered")
    assert all(entry["awaits_check"] for entry in client.get(OPEN).json["entries"])  # two decks
    arena.work()
    arena.run_duty(advance_tournaments)

    assert grades(REOPENED)["Ada"] == grades(REOPENED)["Pat"] == ("played", 6)
    with client.get(f"{REOPENED}/archive") as archive:
        (tmp_path / "archive.zip").write_bytes(archive.data)
    assert "verifies" in raurau("verify", tmp_path / "archive.zip").stdout
    # Ada's entry follows her uploads, Tom's is one version, and Li swapped to a bot that fails.
    entries = client.get(OPEN).json["entries"]
    assert [(e["version_id"], e["follows"]) for e in entries] == [(10, True), (7, False), (8, True)]
    assert grades(OPEN)["Sam"][0] == "failed its check"
