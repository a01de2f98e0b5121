"""What the admin pages share."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, flash

from raurau_platform.services.admin_log import with_names
from raurau_platform.services.administration import Admin, require_admin
from raurau_platform.web.context import member, transaction


def admin_blueprint(name: str) -> Blueprint:
    """Every route of it is for admins alone."""
    blueprint = Blueprint(name, __name__, url_prefix="/admin")
    blueprint.before_request(lambda: require_admin(member()))
    return blueprint


@contextmanager
def admin_action() -> Iterator[Admin]:
    """A transaction whose act, if it succeeds, is confirmed on the next page."""
    with transaction() as session:
        yield (admin := Admin(session, member()))
        flash(with_names(session, admin.recorded), "success")
