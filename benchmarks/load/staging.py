"""What the benchmarks of load put in an arena beforehand. It runs in a container too:

python benchmarks/load/staging.py past ENTRIES   # prints an organiser's token and its id
python benchmarks/load/staging.py pause          # pauses the ladders
python benchmarks/load/staging.py room USERS BOTS  # prints their tokens; the first is an organiser
"""

import os
import sys
from datetime import timedelta
from functools import cache
from pathlib import Path
from random import Random

from sqlalchemy import insert

from raurau import Rules
from raurau_platform.accounts.tokens import make_token
from raurau_platform.accounts.users import add_user, hash_password
from raurau_platform.bots.uploads import add_version, pack_upload
from raurau_platform.brackets.formats import Format
from raurau_platform.brackets.schedule import Contest, schedule_of
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.manage import all_ladders, pause_ladder
from raurau_platform.matches.models import Match, Participant, Recording
from raurau_platform.queue.models import Job
from raurau_platform.services.results import Outcome
from raurau_platform.services.setup import open_arena
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import Entry, FixtureMatch
from raurau_platform.tournaments.organising import create_tournament
from raurau_sandbox import (
    Clock,
    Entrant,
    MatchSpec,
    UploadLimits,
    open_sandbox,
    play_match,
    read_bot,
)

BOT = b"from raurau.house import GreedyBot\n\nclass Student(GreedyBot):\n    pass\n"


@cache
def recorded(players=2, deals=50):
    """The outcome of one real match between greedy bots."""
    entrants = (Entrant("greedy", read_bot("house:greedy")),) * players
    spec = MatchSpec(Rules(players=players), entrants, deals, b"benchmark", Clock())
    return Outcome.of(play_match(open_sandbox("none"), spec), 1)


def add_authors(session, count, status):
    """A version for each of so many new users, let in without its check."""
    packed, versions = pack_upload("bot.py", BOT, UploadLimits()), []
    for number in range(count):
        user = add_user(session, f"earlier{number}", None)
        version = add_version(session, user, "bot", packed)
        version.status, version.passed_check = status, True
        session.query(Job).filter_by(version_id=version.id).delete()
        versions.append(version)
    return versions


def add_round_robin(session, organiser, entries, deals=50):
    """A finished one. Its scores are random, and every match has the same recorded replay."""
    format, soon = Format("round-robin", deals), now() + timedelta(hours=1)
    past = create_tournament(session, organiser, "Last term", format, Rules(), Clock(), soon, soon)
    versions = dict(enumerate(add_authors(session, entries, "retired"), start=1))
    for number, version in versions.items():
        owner_id = version.bot.owner_id
        past.entries.append(
            Entry(user_id=owner_id, bot=version.bot, version=version, number=number)
        )
    past.status, past.ended_at = "finished", now()
    terms = {"rules_data": past.rules_data, "clock_data": past.clock_data, "deals": deals}
    rng, replay = Random(1), recorded(2, deals).replay
    for pairings in schedule_of(Contest(format, entries)).rounds:
        games = ("12 12", "12 21", "21 12", "21 21")
        matches = [
            {"kind": "tournament", "status": "finished", "key": b"0" * 16, "attempt": 1, **terms}
            | {"places_text": "\n".join(rng.choices(games, k=deals))}
            for _ in pairings
        ]
        ids = session.scalars(insert(Match).returning(Match.id), matches).all()
        seats, fixtures = [], []
        for id, pairing in zip(ids, pairings, strict=True):
            fixtures.append({"tournament_id": past.id, "match_id": id, "position": 0})
            fixtures[-1] |= pairing.due._asdict()
            for position, version in enumerate(map(versions.get, pairing.sides)):
                seats.append({"match_id": id, "position": position, "score": 0.5})
                seats[-1] |= {"version_id": version.id, "bot_id": version.bot_id}
        kept = {"prunable": False, "size": len(replay), "data": replay}
        session.execute(insert(FixtureMatch), fixtures)
        session.execute(insert(Participant), seats)
        session.execute(insert(Recording), [{"match_id": id, **kept} for id in ids])
    return past


def add_room(session, users, bots, password_hash):
    """Users who can sign in, and so many bots that the ladders stay busy."""
    add_authors(session, bots, "active")
    for number in range(users):
        role = "author" if number else "organiser"
        user = add_user(session, f"author{number}", password_hash, role)
        print(make_token(session, user, "benchmark"))


def main(task, count=0, bots=0):
    data, url = Path(os.getenv("RAURAU_DATA", "data")), os.getenv("RAURAU_DATABASE_URL", "")
    if task == "past":
        recorded(2, 50)  # before the transaction, which must not idle
    with open_arena(Settings(data=data, database_url=url)).write() as session:
        if task == "past":
            teacher = add_user(session, "teacher", None, "organiser")
            past = add_round_robin(session, teacher, int(count))
            print(make_token(session, teacher, "benchmark"), past.id)
        elif task == "room":
            add_room(session, int(count), int(bots), hash_password("correct horse"))
        else:
            for ladder in all_ladders(session):
                pause_ladder(session, ladder, True)


if __name__ == "__main__":
    main(*sys.argv[1:])
