"""Adding, finding and pausing ladders."""

import re

from sqlalchemy.orm import Session

from raurau import Rules
from raurau_platform.core.errors import Conflict, NotFound, Refused
from raurau_platform.ladders.matchmaker import GAMES_PER_MATCH
from raurau_platform.ladders.models import Ladder
from raurau_platform.ladders.participation import extend_quarantines
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import drop_queued_ladder_matches
from raurau_platform.storage.database import lock
from raurau_sandbox import Clock

SHARE_RANGE = 1, 100
USUAL_SHARE = 20


def all_ladders(session: Session) -> list[Ladder]:
    """The open season of each ladder."""
    return list(session.scalars(Ladder.open_seasons()))


def ladder_named(session: Session, name: str) -> Ladder:
    """The open season of the ladder with this name."""
    ladder = session.scalar(Ladder.open_seasons().where(Ladder.key == name))
    if ladder is None:
        names = ", ".join(ladder.name for ladder in all_ladders(session))
        raise NotFound(f"There is no such ladder. The ladders are: {names}.")
    return ladder


def add_ladder(session: Session, name: str, rules: Rules, clock: Clock, share: int) -> Ladder:
    """Add a ladder. Its rules never change, since its results must all be of one game."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,29}", name):
        raise Refused("A ladder's name is up to 30 lower-case letters, digits and hyphens.")
    lock(session, "ladders")
    others = all_ladders(session)
    if any(ladder.name == name for ladder in others):
        raise Conflict(f"There is a ladder named {name} already.")
    ladder = Ladder(key=name, position=others[-1].position + 1 if others else 1)
    tune_ladder(ladder, share, clock, rules)
    session.add(ladder)
    extend_quarantines(session, ladder)
    session.flush()
    return ladder


def tune_ladder(ladder: Ladder, share: int, clock: Clock, rules: Rules | None = None) -> None:
    least, most = SHARE_RANGE
    if not least <= share <= most:
        raise Refused(f"A ladder's share of worker time is from {least} to {most}.")
    rules = rules or ladder.rules
    ladder.share = share
    ladder.set_terms(rules, clock, deals=GAMES_PER_MATCH // rules.players)


def pause_ladder(session: Session, ladder: Ladder, paused: bool) -> None:
    ladder.paused = paused
    if paused:
        drop_queued_ladder_matches(session, Match.ladder_id == ladder.id)
