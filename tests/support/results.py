"""Storing a match's result without playing it, where a test needs exact forfeits or times."""

from sqlalchemy import delete, update

from raurau_platform.matches.models import Match
from raurau_platform.queue.models import Job
from raurau_platform.services.results import Outcome, store_result

HOUSE = "house:greedy", "house:random", "house:careful"


def queue_on(arena, ladder, version, running=False):
    """The id of a match of 100 games against house bots, on `duel` or `table`."""
    opponents = HOUSE[:1] if ladder == "duel" else HOUSE
    match_id = arena.queue(version, *opponents, ladder=ladder, deals=100 // (1 + len(opponents)))
    if running:
        with arena.write() as session:
            session.execute(update(Job).filter_by(match_id=match_id).values(lease=str(match_id)))
    return match_id


def store(session, match_id, forfeits=0, cpu=(1, 1, 1, 1), slot_seconds=1):
    """The seats finish in their order. The first, which is the newest upload, has the forfeits."""
    match = session.get(Match, match_id)
    seats = len(match.participants)
    deal = " ".join(["1234"[:seats]] * seats)
    outcome = Outcome(
        places="\n".join([deal] * match.deals),
        scores=[1 - seat / (seats - 1) for seat in range(seats)],
        forfeits=[forfeits] + [0] * (seats - 1),
        tallies=[{"seconds": seconds} for seconds in cpu[:seats]],
        replay=b"",
        reports=[b""] * seats,
        slot_seconds=slot_seconds,
    )
    session.execute(delete(Job).filter_by(match_id=match_id))
    store_result(session, match, outcome)


def finish(arena, match_id, **result):
    with arena.write() as session:
        store(session, match_id, **result)


def forfeit_thrice(arena, ladder, version):
    for _ in range(3):
        finish(arena, queue_on(arena, ladder, version), forfeits=100)
