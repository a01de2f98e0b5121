"""A deadline moves if the site was down in its last minutes."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from raurau_platform.queue import web_processes
from raurau_platform.queue.models import SiteUptime
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.downtime import moved_deadline
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.server.arrivals import Arrivals
from support.contests import TOMORROW, Cup
from support.site import text_of

pytestmark = pytest.mark.usefixtures("made_up")

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("down", "back", "moved"),
    [
        (-60, -20, 0),
        (0.1, 30, 0),
        (-10, -9.9, 1),
        (-12, -8, 5),
        (-0.1, 0.1, 6),
        (-10, 20, 51),
        (-10, 3000, 3000 + 24 * 60 + 1),
    ],
)
def test_the_lost_minutes_are_given_back(down, back, moved):
    down_at, back_at = (NOON + timedelta(minutes=minutes) for minutes in (down, back))
    assert moved_deadline(NOON, down_at, back_at) == NOON + timedelta(minutes=moved)


def go_down(arena):
    with Arrivals(arena.database):
        pass


def test_the_start_waits_for_the_site_whose_return_reopens_the_entries(either_arena):
    arena, cup = either_arena, Cup(either_arena)
    later = Cup(arena, cup.organiser)
    ada, _ = cup.fill("ada", "bob")
    go_down(arena)
    cup.time_is_up()
    queued_at_the_port = arena.active_version(ada)
    cup.advance()
    assert cup.get()["state"] == "closed"
    with Arrivals(arena.database), Arrivals(arena.database):
        found = cup.get()
    assert (found["state"], [act["kind"] for act in found["acts"]]) == ("open", ["downtime"])
    assert cup.entry("ada")["version_id"] == queued_at_the_port
    page = arena.client().get(cup.page)
    assert "because the site was down" in text_of(page)
    assert page.text.count(" UTC") == page.text.count(" UTC</time>")
    assert later.get()["acts"] == []


def test_downtime_after_the_deadline_moves_only_a_students_own(arena):
    cup = Cup(arena)
    cup.fill("ada", "bob")
    cup.time_is_up()
    deadline, own = cup.get()["deadline"], now() + timedelta(minutes=1)
    cup.act("extend", account="ada", deadline=own.isoformat())
    cup.act("extend", account="bob", deadline=TOMORROW)
    go_down(arena)
    go_down(arena)
    ada, bob = (each["deadline"] for each in cup.get("/class-list")["students"])
    assert datetime.fromisoformat(ada) > own + timedelta(minutes=3)
    assert (cup.get()["deadline"], bob) == (deadline, TOMORROW)


def test_uploads_that_a_killed_site_had_taken_and_not_stored_count_as_downtime(arena):
    cup, long_ago = Cup(arena), now() - timedelta(minutes=2)
    cup.fill("ada", "bob")
    with arena.write() as session:
        tournament = session.get(Tournament, cup.id)
        tournament.deadline = tournament.starts_at = long_ago + timedelta(seconds=1)
        web_processes.note_uptime(session, long_ago + timedelta(seconds=30))
        web_processes.report(session, "killed in the rush", long_ago)
    for _ in range(arena.settings.lease_seconds + 1):
        arena.run_duty(arena.scheduler.remove_dead_web_processes)
    cup.advance()
    with Arrivals(arena.database):
        assert cup.get()["state"] == "open"


def test_a_process_that_joins_a_serving_site_moves_nothing(arena):
    cup = Cup(arena)
    cup.time_is_up()
    with arena.write() as session:
        web_processes.report(session, "sibling", now())
        session.add(SiteUptime(id=1, up_until=now() + timedelta(seconds=5)))
        session.execute(update(Tournament).values(deadline=now() + timedelta(minutes=1)))
    with Arrivals(arena.database):
        assert cup.get()["acts"] == []
