"""The form that each browser sent last, so that any web process can recognise a repeat."""

from datetime import timedelta
from typing import Any

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import Submission
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import lock

REMEMBERED_FOR = timedelta(minutes=2)


def claim_submission(session: Session, hash: str, browser: str) -> Submission | None:
    """Record that a form is being handled, or return the earlier submission that it repeats.

    After `None`, the caller handles the form and then calls `settle_submission`.
    """
    lock(session, f"submissions of {browser}")
    earlier = session.get(Submission, hash)
    if earlier and earlier.expires_at > now():
        return earlier
    session.merge(
        Submission(hash=hash, browser=browser, expires_at=now() + REMEMBERED_FOR, outcome={})
    )
    return None


def settle_submission(session: Session, hash: str, browser: str, outcome: dict[str, Any]) -> None:
    """Store how a form ended. An empty outcome means that nothing was done, so it may try again."""
    if not outcome:
        session.execute(delete(Submission).filter_by(hash=hash))
        return
    lock(session, f"submissions of {browser}")
    session.execute(
        update(Submission)
        .filter_by(hash=hash)
        .values(outcome=outcome, expires_at=now() + REMEMBERED_FOR)
    )
    # After Pause and Resume, a Pause from a second tab is meant, though it equals the first.
    others = Submission.browser == browser, Submission.hash != hash
    settled = Submission.outcome["location"].as_string().is_not(None)
    session.execute(delete(Submission).where(*others, settled))


def remove_old_submissions(session: Session) -> None:
    session.execute(delete(Submission).where(Submission.expires_at <= now()))
