"""Puts a house bot's new version into the running tournaments that began with an older one."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from raurau_platform.bots.models import Version
from raurau_platform.brackets.formats import ROUND_ROBIN
from raurau_platform.brackets.substitution import matches_resting_on, may_play_again
from raurau_platform.tournaments.advancing import drop_unfinished
from raurau_platform.tournaments.entries import lock_tournament
from raurau_platform.tournaments.models import AuditEntry, Entry, FixtureMatch, Tournament
from raurau_platform.tournaments.queries import TournamentProgress, progress_of


def upgrade_house_entries(session: Session, version: Version) -> None:
    """An entry that has played its last match keeps its version and its results."""
    query = select(Entry).join(Tournament).order_by(Tournament.id)
    query = query.where(Entry.bot_id == version.bot_id, Tournament.status == "running")
    for entry in session.scalars(query).all():
        tournament = lock_tournament(session, entry.tournament_id)
        progress = progress_of(session, tournament)
        if entry.number and may_play_again(progress.view.schedule, entry.number):
            _take_back_matches(session, tournament, progress, entry.number)
            entry.version = version
            note = f"Version {version.number} plays all of its matches, also those already played."
            tournament.audit_log.append(AuditEntry(kind="upgrade", entry=entry, note=note))


def _take_back_matches(
    session: Session, tournament: Tournament, progress: TournamentProgress, number: int
) -> None:
    """The finished ones keep their pages and replays, but leave the tournament."""
    fixtures = matches_resting_on(progress.view.schedule, number)
    ids = [progress.matches[each].match_id for each in fixtures if each in progress.matches]
    drop_unfinished(session, tournament, FixtureMatch.match_id.in_(ids))
    session.execute(delete(FixtureMatch).where(FixtureMatch.match_id.in_(ids)))
    if fixtures and tournament.kind != ROUND_ROBIN:
        # Whoever is out must not be paired again in the rounds that are repeated.
        first_round = min(each.round for each in fixtures)
        for entry in tournament.entries:
            entry.out_in_round = entry.out_in_round and min(entry.out_in_round, first_round)
