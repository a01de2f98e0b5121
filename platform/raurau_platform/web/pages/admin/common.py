"""What the admin pages share."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, flash
from sqlalchemy.orm import Session

from raurau_platform.core.errors import Forbidden
from raurau_platform.services.admin_log import record_action, with_names
from raurau_platform.web.common.context import member, transaction


def admin_blueprint(name: str) -> Blueprint:
    """Every route of it is for admins alone."""
    blueprint = Blueprint(name, __name__, url_prefix="/admin")
    blueprint.before_request(_admins_only)
    return blueprint


@contextmanager
def admin_action(text: str) -> Iterator[Session]:
    """A transaction that, if it succeeds, is recorded and then confirmed on the next page."""
    with transaction() as session:
        yield session
        confirm_action(session, text)


def confirm_action(session: Session, text: str) -> None:
    record_action(session, member(), text)
    flash(with_names(session, text), "success")


def _admins_only() -> None:
    if not member().is_admin:
        raise Forbidden("Only an admin of this arena can do that.")
