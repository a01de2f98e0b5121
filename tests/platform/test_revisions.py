"""A tournament's revision rises with whatever it shows, on both databases."""

import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Barrier

import pytest
from sqlalchemy import delete, event, select, update

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.matches.models import Match, Recording
from raurau_platform.services.backup import restore_backup
from raurau_platform.services.models import metadata
from raurau_platform.services.moderation import delete_account
from raurau_platform.tournaments.advancing import drop_unfinished
from raurau_platform.tournaments.models import Entry, FixtureMatch, Tournament
from raurau_platform.tournaments.records import record_of
from raurau_platform.tournaments.revisions import watched_as
from raurau_platform.worker.claims import claim
from support.arena import CRASHING_BOT
from support.contests import Cup


def revision(cup):
    return cup.arena.get(Tournament, cup.id).revision


def test_every_kind_of_change_raises_it_and_no_other_tournaments(either_arena):
    arena = either_arena
    cup, bystander = Cup(arena), Cup(arena, arena.user("colleague", "organiser"))
    ada, _, li, pat = cup.fill("ada", "tom", "li", "pat")
    untouched = revision(bystander)

    @contextmanager
    def rises():
        before = revision(cup)
        yield
        assert revision(cup) > before

    with rises():
        arena.client(pat).delete(f"{cup.api}/entry")
    with rises():
        cup.client.post(f"{cup.api}/class-list", json={"text": "Ada Okafor"})
    with rises():
        arena.active_version(ada)
    with rises(), arena.write() as session:
        session.scalar(select(Bot).filter_by(owner_id=ada.id)).name = "shark"
    with rises(), arena.write() as session:
        session.execute(update(User).filter_by(id=cup.organiser.id).values(name="professor"))
    with rises():
        cup.act("start")
    with rises():
        cup.play(1)
    with rises(), arena.write() as session:
        claim(session, "match", 60)
    with rises(), arena.write() as session:
        session.execute(delete(Recording).where(Recording.match_id > 0))
    with rises(), arena.write() as session:
        drop_unfinished(session, session.get(Tournament, cup.id))
    with rises(), arena.write() as session:
        delete_account(session, session.get(User, li.id))
    assert revision(bystander) == untouched


def test_what_a_finished_tournament_does_not_show_leaves_it_alone(town):
    cup = Cup(town)
    cup.enter(town.owner, town.active)
    cup.enter(town.other, town.rival)
    cup.act("start")
    cup.play()
    before = revision(cup)
    town.upload(town.other, "magpie", CRASHING_BOT)
    town.play(town.active, "house:greedy", deals=1)
    with pytest.raises(ZeroDivisionError), town.write() as session:
        session.get(Bot, town.bot).name = "rolled back"
        session.flush()
        raise ZeroDivisionError
    assert revision(cup) == before


def test_every_table_that_a_tournament_shows_is_watched(town):
    cup, tables = Cup(town), set()

    def note(connection, cursor, statement, *_):
        tables.update(re.findall(r"(?:FROM|JOIN) (\w+)", statement))

    def read(*tails):
        event.listen(town.database.engine, "before_cursor_execute", note)
        for address in (start + tail for start in (cup.page, cup.api) for tail in tails):
            cup.client.get(address).close()
        event.remove(town.database.engine, "before_cursor_execute", note)

    cup.enter(town.owner, town.active)
    cup.enter(town.other, town.rival)
    read("", "/projector")
    cup.act("start")
    cup.play()
    read("", "/table", "/matches", "/projector", "/pairings", "/standings.csv")
    read("/archive", "/entries")
    unwatched = {n for n in tables & set(metadata.tables) if not watched_as(metadata.tables[n])}
    # Code goes only with a change to its version, and participants only with one to their match.
    covered = {"code", "participants", "revision_shards"}
    of_the_request = {"arena", "sessions", "tokens"}
    assert {"recordings", "acts"} <= tables and unwatched <= covered | of_the_request


def test_writers_that_touch_two_tournaments_in_any_order_all_commit(either_arena):
    arena, writers = either_arena, 8
    first = Cup(arena, house_bots=True, house_master=False)
    cups = [first, Cup(arena, first.organiser, house_bots=True)]
    for cup in cups:
        cup.act("start")
    with arena.read() as session:
        own = select(FixtureMatch.match_id).order_by(FixtureMatch.match_id)
        matches = [session.scalars(own.filter_by(tournament_id=cup.id)).all() for cup in cups]
        house = session.scalars(select(Entry.version_id).filter_by(tournament_id=first.id)).all()
    together, before = Barrier(writers), list(map(revision, cups))

    def write(number):
        together.wait()
        for turn in range(5):
            with arena.write() as session:
                if number >= 4:
                    session.get(Version, house[number - 4]).message = str(turn)
                    continue
                for ids in matches[:: 1 if number % 2 else -1]:
                    session.get(Match, ids[number]).attempt += 1
                    session.flush()

    with ThreadPoolExecutor(writers) as pool:
        list(pool.map(write, range(writers)))
    assert all(revision(cup) > old for cup, old in zip(cups, before, strict=True))


@pytest.mark.parametrize(
    ("note", "obstacle", "status"),
    [
        ("No upload has passed its check.", "nothing_passed", "failed its check"),
        ("It cannot play: this tournament takes only bots in Python.", "language", "withdrawn"),
    ],
)
def test_a_released_withdrawal_keeps_its_status(either_arena, tmp_path, note, obstacle, status):
    sample = Path(__file__).with_name("released") / "format-2" / "arena.sqlite3"
    backup = Path(shutil.copyfile(sample, tmp_path / "backup"))
    with closing(sqlite3.connect(backup)) as stored, stored:
        changed = "UPDATE acts SET note = ? WHERE kind = 'withdraw' RETURNING entry_id"
        ((entry_id,),) = stored.execute(changed, [note]).fetchall()
    restore_backup(either_arena.settings, backup)
    with either_arena.read() as session:
        entry = session.get(Entry, entry_id)
        assert entry.out_cause == obstacle
        assert record_of(session, entry.tournament, entry.user_id).status.grade == status
