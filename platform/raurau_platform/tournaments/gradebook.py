"""The grades that may go into a learning platform's gradebook."""

from typing import Any

from sqlalchemy.orm import Session

from raurau_platform.core.errors import Conflict
from raurau_platform.tournaments.grades import grades
from raurau_platform.tournaments.models import Tournament


def final_grades(session: Session, tournament: Tournament) -> list[dict[str, Any]]:
    if tournament.status != "finished":
        raise Conflict("Only a finished tournament gives points.")
    return grades(session, tournament)
