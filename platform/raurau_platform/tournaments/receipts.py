"""What an upload means for its author's tournaments."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.bots.models import Version
from raurau_platform.brackets.languages import why_barred
from raurau_platform.tournaments.entries import deadline_for, entry_of, is_open_to, shared_entry
from raurau_platform.tournaments.models import Entry, Invitation, Tournament

# A small tournament can be over before its late uploads have come.
_STILL_NEWS = timedelta(days=1)


@dataclass(frozen=True)
class Counting:
    """`obstacle` is why the upload will not play in this tournament, or else empty."""

    tournament: Tournament
    deadline: datetime
    late: bool
    obstacle: str

    @property
    def message(self) -> str:
        if self.obstacle:
            return f"It will not play in {self.tournament.name}: {self.obstacle}"
        return f"It arrived in time for {self.tournament.name}, and plays if it passes its check."


def countings(session: Session, version: Version) -> list[Counting]:
    """One for each tournament that its author has entered or is invited to."""
    owner_id = version.bot.owner_id
    entered = select(Entry.tournament_id).where(Entry.user_id == owner_id)
    invited = select(Invitation.tournament_id).filter_by(user_id=owner_id, removed=False)
    theirs = select(Tournament).where(Tournament.id.in_(entered.union(invited)))
    recent = (Tournament.status != "finished") | (
        Tournament.ended_at > version.created_at - _STILL_NEWS
    )
    query = theirs.where(Tournament.status != "cancelled", recent).order_by(Tournament.id)
    return [_counting(session, tournament, version) for tournament in session.scalars(query)]


def _counting(session: Session, tournament: Tournament, version: Version) -> Counting:
    owner_id = version.bot.owner_id
    deadline, entry = deadline_for(tournament, owner_id), entry_of(tournament, version.bot.owner)
    late = not is_open_to(tournament, owner_id, version.created_at)
    if version.created_at > deadline:
        obstacle = f"it arrived after the deadline, which was {moment_text(deadline)}."
    elif late:
        obstacle = "the tournament has started already."
    elif barred := why_barred(tournament.languages, version.language):
        obstacle = barred
    elif entry is None and (shared := shared_entry(session, tournament, version.bot.owner)):
        obstacle = f"you share the entry of {shared.bot.owner_name}, who uploads for you all."
    elif entry is None:
        obstacle = "you have not entered. Choose this bot on the tournament's page."
    elif entry.out_in_round is not None:
        obstacle = "the organiser has disqualified your entry."
    elif entry.bot_id != version.bot_id:
        obstacle = f"your entry is the bot {entry.bot.name}. Swap it on the tournament's page."
    elif not entry.follows:
        obstacle = "you entered one particular version. Swap it on the tournament's page."
    else:
        obstacle = ""
    return Counting(tournament, deadline, late, obstacle)


def moment_text(moment: datetime) -> str:
    return f"{moment:%d %b %Y, %H:%M:%S} UTC"
