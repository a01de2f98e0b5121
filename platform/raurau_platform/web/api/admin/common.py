"""What the admins' routes share."""

from collections.abc import Iterator
from contextlib import contextmanager

from apiflask import APIBlueprint

from raurau_platform.services.administration import Admin, require_admin
from raurau_platform.web.context import member, transaction


def admin_blueprint(name: str) -> APIBlueprint:
    """Every route of it is for admins alone."""
    blueprint = APIBlueprint(name, __name__, tag="Admin")
    blueprint.before_request(lambda: require_admin(member()))
    return blueprint


@contextmanager
def admin_action() -> Iterator[Admin]:
    with transaction() as session:
        yield Admin(session, member())
