from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, Float, Integer, List, Nested, String

from raurau_platform.queue.models import Slot
from raurau_platform.services.status import arena_status
from raurau_platform.web.api.common import route
from raurau_platform.web.api.matches import MatchOut
from raurau_platform.web.context import db, visitor

blueprint = APIBlueprint("api_arena", __name__, tag="Arena")


class SlotOut(Schema):
    lane = String()
    sandbox = String(metadata={"description": "Empty while the slot has none."})
    busy = Boolean()
    description = String(metadata={"description": "Of its sandbox."})
    problem = String(metadata={"description": "Why it has no sandbox."})
    name = String(metadata={"description": "Its host and process. Empty except for admins."})

    def get_attribute(self, obj: Slot, attr: str, default: Any) -> Any:
        if attr == "name" and not ((user := visitor()) and user.is_admin):
            return ""
        return super().get_attribute(obj, attr, default)


class StatusOut(Schema):
    slots = List(Nested(SlotOut))
    queued_checks = Integer()
    queued_matches = Integer()
    running_matches = Integer()
    games_per_minute = Float()
    failures = List(Nested(MatchOut))
    problem = String(allow_none=True, metadata={"description": "Why uploads wait, if they do."})
    scheduler_running = Boolean()


@route(blueprint, "GET /status")
@blueprint.output(StatusOut)
def status() -> Any:
    """Workers, queue and recent failures"""
    return arena_status(db())
