"""A tournament's class list: one link for each student, which ties an account to their name."""

from dataclasses import dataclass
from secrets import token_urlsafe

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.brackets.sheet import Student
from raurau_platform.core.errors import Conflict, NotFound, Refused
from raurau_platform.tournaments.class_lists.reading import is_same_student, read_class_list
from raurau_platform.tournaments.class_lists.rows import MAX_STUDENTS
from raurau_platform.tournaments.entries import (
    awaits_check,
    entry_of,
    locked,
    obstacle,
)
from raurau_platform.tournaments.models import Entry, Invitation, Tournament


@dataclass(frozen=True)
class Invitee:
    invitation: Invitation
    entry: Entry | None

    @property
    def secret(self) -> str | None:
        """That of the link, until it is used."""
        return None if self.invitation.user else self.invitation.secret

    @property
    def state(self) -> str:
        if self.entry is None:
            return "not entered" if self.invitation.user else "link not used"
        if self.entry.out_in_round is not None:
            return "out"
        if obstacle(self.entry):
            return "checking" if awaits_check(self.entry) else "no working bot"
        return "entered"


def class_list(session: Session, tournament: Tournament) -> list[Invitee]:
    query = select(Invitation).filter_by(tournament_id=tournament.id).order_by(Invitation.id)
    return [Invitee(each, entry_of(tournament, each.user)) for each in session.scalars(query)]


def invite(session: Session, tournament: Tournament, text: str) -> tuple[int, list[str]]:
    """How many students were added, and the names that were left out as repeats."""
    if not tournament.takes_entries:
        raise Conflict("Entries are closed. Set a later deadline first.")
    found = read_class_list(text)
    students = list(found.students.values())
    repeats = [line.text for line in found.skipped if "repeat" in line.reason]
    invited = [each.invitation for each in class_list(session, tournament)]
    listed = [Student(each.name, each.details) for each in invited]
    new = [one for one in students if not any(is_same_student(one, other) for other in listed)]
    if len(invited) + len(new) > MAX_STUDENTS:
        raise Refused(f"A class list has at most {MAX_STUDENTS} students.")
    for student in new:
        secret = token_urlsafe(16)
        session.add(Invitation(tournament=tournament, secret=secret, **vars(student)))
    return len(new), repeats + [student.name for student in students if student not in new]


def uninvite(session: Session, tournament: Tournament, invitation_id: int) -> None:
    """The name and the link go. An account or an entry that was made with it stays."""
    invitation = session.get(Invitation, invitation_id)
    if invitation is None or invitation.tournament_id != tournament.id:
        raise NotFound("That student is not on this class list.")
    session.delete(invitation)


def find_invitation(session: Session, secret: str, user: User | None = None) -> Invitation:
    """One that can be accepted, or that this user has accepted already."""
    invitation = session.scalar(select(Invitation).filter_by(secret=secret))
    if invitation is None:
        raise NotFound("This link is not, or no longer, an invitation. Ask the organiser for one.")
    if user and invitation.user_id == user.id:
        return invitation
    if invitation.user_id:
        raise Conflict("This invitation has been used. If that was you, sign in.")
    if not invitation.tournament.takes_entries:
        raise Conflict("This tournament's entries are closed.")
    return invitation


def accept(session: Session, secret: str, user: User) -> Tournament:
    tournament = locked(session, find_invitation(session, secret, user).tournament_id)
    invitation = find_invitation(session, secret, user)
    held = select(Invitation.id).filter_by(tournament_id=tournament.id, user_id=user.id)
    if session.scalar(held) not in (None, invitation.id):
        raise Conflict("This account has accepted another student's invitation. Sign out first.")
    invitation.user_id = user.id
    return tournament


def forget_student(session: Session, user: User) -> None:
    session.execute(delete(Invitation).where(Invitation.user_id == user.id))
