"""Migrations, backups and pruning, and what earlier releases stored."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from click.testing import CliRunner
from sqlalchemy import select, text

from raurau import Replay
from raurau_platform.accounts.users import authenticate
from raurau_platform.bots.models import Version
from raurau_platform.cli import main
from raurau_platform.core.errors import Gone, Refused
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import Match, Recording
from raurau_platform.matches.recordings import load_replay, load_reports, prune_recordings
from raurau_platform.services.backup import back_up, restore_backup
from raurau_platform.services.models import metadata
from raurau_platform.storage.database import Database
from raurau_platform.storage.schema import migrate
from support.arena import PASSWORD, LocalArena

# One folder for each released format. Never change these files.
RELEASED = sorted(Path(__file__).with_name("released").iterdir())


def all_rows(arena):
    with arena.read() as session:
        return {
            table.name: session.execute(select(table).order_by(*table.primary_key)).all()
            for table in metadata.sorted_tables
        }


def test_the_migrations_give_the_models_schema(either_arena):
    with either_arena.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused(arena):
    with arena.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Refused, match="newer raurau"):
        migrate(arena.database)


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_what_a_release_stored_opens_whole(either_arena, folder):
    arena = either_arena
    restore_backup(arena.settings, folder / "arena.sqlite3")
    released = Replay.load(folder / "replay.json")
    assert [len(list(game.steps())) for game in released.games] == [
        len(g.moves) for g in released.games
    ]
    with arena.read() as session:
        ada, match = authenticate(session, "ada", PASSWORD), session.get(Match, 1)
        assert load_replay(session, match) == released
        assert "hello from ada" in load_reports(session, match, ada)[0].games[0][0].log
        entries = leaderboard(session, ladder_named(session, "duel")).items
        assert {entry.version.label for entry in entries} == {"ada/first v1", "house:greedy"}
        version_id = match.participants[0].version_id
    again = arena.get(Match, arena.play(version_id, "house:greedy"))
    assert (again.status, again.participants[0].forfeits) == ("finished", 0)


@pytest.mark.slow
def test_a_backup_goes_from_sqlite_to_postgres_and_back(arena, postgres, tmp_path):
    arena.play(arena.active_version(arena.user("Zoë 🃏")), "house:greedy")
    arena.upload(arena.user("waiting"))
    rows, source = all_rows(arena), arena
    for name, url in (("grown", postgres.new_database()), ("home", "")):
        back_up(source.settings, tmp_path / "backup")
        restore_backup(Settings(data=tmp_path / name, database_url=url), tmp_path / "backup")
        source = LocalArena(tmp_path / name, database_url=url)
        with closing(source.database):
            assert all_rows(source) == rows
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0
    source.work()
    assert source.get(Version, rows["versions"][-1].id).status == "active"


def test_a_backup_is_of_one_moment_while_others_write(either_arena, tmp_path):
    either_arena.user("before")
    with either_arena.read() as session:
        session.execute(text("UPDATE users SET name = 'half done'"))
        back_up(either_arena.settings, tmp_path / "backup")
    restore_backup(Settings(data=tmp_path / "copy"), tmp_path / "backup")
    assert [user.name for user in all_rows(LocalArena(tmp_path / "copy"))["users"]] == ["before"]


def test_restore_overwrites_no_arena_and_takes_no_other_file(arena, tmp_path):
    arena.user("ada")
    backup = tmp_path / "backup"
    back_up(arena.settings, backup)
    with pytest.raises(Refused, match="Restore into an empty one"):
        restore_backup(arena.settings, backup)
    for data in (b"", b"some text" * 100, backup.read_bytes()[:20_000]):
        backup.write_bytes(data)
        with pytest.raises(Refused, match="not a backup"):
            restore_backup(replace(arena.settings, data=tmp_path / "new"), backup)


def test_admin_commands(arena, tmp_path):
    def admin(*arguments, data=arena.settings.data):
        return CliRunner().invoke(main, ["admin", *arguments, "--data", str(data)])

    added = admin("add-user", "ada").stdout
    assert "put its address in the link" in added
    link = added.split()[-1]
    assert arena.client().get(link).status_code == 200
    token = admin("token", "ada").stdout.splitlines()[-1]
    me = arena.client().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})
    assert me.json["name"] == "ada"
    assert admin("refit").exit_code == 0
    for arguments, data, cause in (
        (["add-user", "ADA"], arena.settings.data, "is taken"),
        (["token", "bob"], arena.settings.data, "no user named"),
        (["backup", str(tmp_path / "backup")], tmp_path / "absent", "There is no arena in"),
        (["token", "ada"], tmp_path / "absent", "There is no arena in"),
        (["reset-password", "ada"], tmp_path / "absent", "There is no arena in"),
        (["refit"], tmp_path / "absent", "There is no arena in"),
        (["migrate", "--database-url", "mysql://x"], tmp_path, "postgresql://"),
    ):
        result = admin(*arguments, data=data)
        assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr
    assert "Making a new arena" in admin("add-user", "ada", data=tmp_path / "absent").stderr


def test_greedy_games_are_stored_in_under_400_bytes(arena):
    source = "import raurau.house\nclass Same(raurau.house.GreedyBot): pass\n"
    version = arena.active_version(arena.user("ada"), source=source)
    match = arena.get(Match, arena.play(version, "house:greedy", deals=20))
    assert (arena.get(Recording, match.id).size + len(match.places_text)) / match.games < 400


def test_the_oldest_recordings_are_pruned_and_results_stay(either_arena):
    arena = either_arena
    version = arena.active_version(arena.user("ada"))
    kept_for_ever, oldest, newest = (arena.queue(version, "house:greedy", deals=1) for _ in "abc")
    arena.work()
    with arena.write() as session:
        session.get(Recording, kept_for_ever).prunable = False
        assert prune_recordings(session, budget=session.get(Recording, newest).size) == 1
        assert list(session.scalars(select(Recording.match_id).order_by(Recording.match_id))) == [
            kept_for_ever,
            newest,
        ]
        assert len(session.get(Match, oldest).places) == 1
        with pytest.raises(Gone, match="pruned"):
            load_replay(session, session.get(Match, oldest))


@pytest.mark.parametrize("stop", [SystemExit, KeyboardInterrupt])
def test_a_signal_in_mid_query_is_not_hidden_by_the_drivers_error(postgres, monkeypatch, stop):
    database = Database.of(Settings(database_url=postgres.new_database()))
    database.engine.connect().close()  # so that the pool pings it at its next use
    cursor = database.engine.dialect.dbapi.Cursor
    send = cursor._execute_send

    def send_and_stop(*arguments, **options):
        send(*arguments, **options)
        raise stop

    monkeypatch.setattr(cursor, "_execute_send", send_and_stop)
    with pytest.raises(stop), database.write():
        pass
    database.close()


def test_an_error_while_stopping_stays_an_error(arena):
    try:
        raise SystemExit
    except SystemExit:
        with pytest.raises(ZeroDivisionError), arena.read():
            divmod(1, 0)
