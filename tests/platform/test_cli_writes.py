"""Commands whose output cannot go where it should: a full disk, a device, a narrow encoding."""

import json
import os
import shutil
import subprocess
import tempfile

import pytest

from raurau import Replay
from raurau_platform.workbench.logins import logins_file, save_login, token_for
from support.commands import raurau, refusal, write_bot
from support.disks import device, fill, pipe
from support.processes import RAURAU
from support.systems import not_on_windows

PLAY = "play", "house:random", "house:greedy", "--games", 2
FULL = "No space left on device"

pytestmark = pytest.mark.usefixtures("desk")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_full_disk_costs_neither_the_old_replay_nor_the_scores(small_disk):
    file = small_disk / "games.json"
    file.write_text("old")
    fill(small_disk)
    result = raurau(*PLAY, "--replay", file, "--json", code=1)
    assert json.loads(result.stdout)["games"] == 2
    assert f"could not be saved to {file}: {FULL}" in result.stderr
    assert (file.read_text(), names_in(small_disk)) == ("old", ["filler", "games.json"])


def test_a_replay_goes_down_a_pipe(desk):
    with pipe(desk / "pipe") as read:
        raurau(*PLAY, "--replay", "pipe")
        assert len(Replay.loads(read.result(30)).games) == 2


@pytest.mark.parametrize("language", ["python", "c"])
def test_a_starter_is_made_whole_or_not_at_all(language, small_disk):
    command, filler = ("new", small_disk / "a/b", "--language", language), fill(small_disk, 4096)
    message = refusal(*command)
    assert str(small_disk / "a/b") in message and FULL in message
    assert names_in(small_disk) == ["filler"]
    filler.unlink()
    raurau(*command)


def test_a_full_disk_keeps_the_logins(small_disk, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(small_disk))
    save_login("https://a.example", "one")
    fill(small_disk)
    with pytest.raises(OSError, match=f"{FULL}.*logins.json"):
        save_login("https://b.example", "two")
    assert (token_for("https://a.example"), names_in(logins_file().parent)) == (
        "one",
        ["logins.json"],
    )


@pytest.mark.slow
def test_a_tournament_goes_on_however_little_room_it_gets_at_a_time(small_disk, desk):
    (desk / "class").mkdir()
    for name in ("ada", "bob"):
        write_bot(desk / "class" / f"{name}.py")
    out, filler = small_disk / "results", fill(small_disk)
    command = "tournament", "class", "--deals", 1, "--seed", "s", "--sandbox", "none", "--out"
    for more in (4096, 4096, 8192, 16384, 65536, 0):
        message = refusal(*command, out)
        assert message.startswith(f"Error: {out}/") and message.endswith(f": {FULL}.")
        assert ".part" not in message and not list(out.rglob("*.part"))
        os.truncate(filler, more and filler.stat().st_size - more)
    raurau(*command, out)
    raurau(*command, "roomy")
    assert (out / "standings.csv").read_bytes() == (desk / "roomy/standings.csv").read_bytes()
    raurau("verify", out / "archive.zip")


@pytest.mark.parametrize("source", ["class", "class.zip"])
def test_a_full_temporary_folder_is_no_students_fault(source, small_disk, desk, monkeypatch):
    (desk / "class").mkdir()
    for name in ("okaforada_31_501_bot.py", "okaforada_31_502_help.py", "bergtom_32_503_bot.py"):
        write_bot(desk / "class" / name)
    shutil.make_archive("class", "zip", "class")
    fill(small_disk)
    monkeypatch.setattr(tempfile, "tempdir", str(small_disk))
    assert refusal("tournament", source, "--sandbox", "none") == f"Error: {small_disk}: {FULL}."
    assert not (desk / "class-results").exists()


def test_a_backup_names_its_own_disk_and_is_never_cut_short(arena, small_disk, tmp_path):
    file = small_disk / "backup"
    command = "admin", "backup", file, "--data", arena.settings.data
    raurau(*command)
    old = file.read_bytes()
    arena.user("ada")
    for room in (0, len(old) - 8192):
        filler = fill(small_disk, room)
        assert refusal(*command) == f"Error: {file}: {FULL}."
        assert (file.read_bytes(), names_in(small_disk)) == (old, ["backup", "filler"])
    os.truncate(filler, filler.stat().st_size - 32768)
    raurau(*command)
    assert b"ada" in file.read_bytes() and file.stat().st_mode & 0o777 == 0o600


def test_a_backup_goes_to_a_device_or_down_a_pipe(arena, small_disk, tmp_path):
    data, null, full = arena.settings.data, device(small_disk, "null"), device(small_disk, "full")
    raurau("admin", "backup", null, "--data", data)
    assert refusal("admin", "backup", full, "--data", data) == f"Error: {full}: {FULL}."
    assert null.is_char_device() and full.is_char_device()
    with pipe(small_disk / "pipe") as read:
        raurau("admin", "backup", small_disk / "pipe", "--data", data)
        assert read.result(30).startswith(b"SQLite format 3")


@pytest.mark.slow
def test_a_backup_can_be_piped_into_a_restore(arena, tmp_path):
    arena.user("ada")
    backup = [*RAURAU, "admin", "backup", "/dev/fd/1", "--data", arena.settings.data]
    restore = [*RAURAU, "admin", "restore", "/dev/fd/0", "--data", tmp_path / "new"]
    written = subprocess.run(backup, capture_output=True, check=True)
    assert b"keep it private" in written.stderr and b"keep it private" not in written.stdout
    subprocess.run(restore, input=written.stdout, check=True)
    assert raurau("admin", "token", "ada", "--data", tmp_path / "new").stdout.strip()


@not_on_windows("raurau admin does not run on Windows")
@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "ascii"])
def test_any_name_can_be_written_in_any_encoding(encoding, arena, desk):
    def run(*arguments, code=0):
        return raurau(*arguments, code=code, charset=encoding)

    # Click takes ASCII for a locale that was never set, and writes UTF-8.
    name = "李伟".encode() if encoding == "ascii" else rb"\u674e\u4f1f"
    add = "admin", "add-user", "李伟", "--data", arena.settings.data
    added = run(*add).stdout_bytes
    assert name in added and b"/welcome/" in added
    assert name in run(*add, code=1).stderr_bytes
    assert name in run("李伟", code=2).stderr_bytes
    played = run("play", write_bot(desk / "李伟.py"), "house:random", "--games", 1, "--json")
    assert json.loads(played.stdout_bytes.decode("ascii"))["bots"][0]["name"] == "李伟"
