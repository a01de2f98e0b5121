"""The steps that can start a tournament, which is seeded by the duel ladder's ratings."""

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.ladders.leaderboard import duel_rating
from raurau_platform.tournaments import advancing, organising
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.organising import Order


def advance_tournaments(session: Session) -> None:
    advancing.advance_all(session, duel_rating)


def carry_out(session: Session, tournament_id: int, user: User, order: Order) -> Tournament:
    return organising.carry_out(session, tournament_id, user, order, duel_rating)
