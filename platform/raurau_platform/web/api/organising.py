"""The organiser's routes."""

from dataclasses import replace
from datetime import UTC
from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import AwareDateTime, Boolean, Float, Integer, Nested, String
from apiflask.validators import OneOf, Range
from flask import Response

import raurau
import raurau_sandbox
from raurau_platform.brackets.formats import MAX_ENTRIES, TITLES, Format
from raurau_platform.brackets.languages import LANGUAGES
from raurau_platform.brackets.planning import Plan, propose
from raurau_platform.core.errors import Refused
from raurau_platform.queue.slots import match_slots
from raurau_platform.services.tournaments import apply_action
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import exports, organising
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.api.common import Clock, Rules, id_field, route
from raurau_platform.web.api.tournaments import TOURNAMENT, TournamentOut, send_zip
from raurau_platform.web.context import db, member, transaction
from raurau_platform.web.handling.arrival import wait_for_start
from raurau_platform.web.handling.downloads import very_heavy

blueprint = APIBlueprint("api_organising", __name__, tag="Organising")


def _time(**options: Any) -> AwareDateTime:
    return AwareDateTime(default_timezone=UTC, **options)


class FormatIn(Schema):
    format = String(load_default=Format.kind, validate=OneOf(list(TITLES)))
    deals = Integer(load_default=Format.deals, strict=True)
    rounds = Integer(load_default=Format.rounds, strict=True)
    extra_matches = Integer(load_default=Format.extra_matches, strict=True)


class PlanIn(FormatIn):
    entries = Integer(required=True, strict=True, validate=Range(2, MAX_ENTRIES))
    clock = Nested(Clock)
    within_seconds = Float(
        validate=Range(0),
        metadata={"description": "With it, the deals are chosen to fit."},
    )


class PlanOut(Schema):
    deals = Integer(attribute="format.deals")
    clock = Nested(Clock)
    matches = Integer()
    slots = Integer()
    seconds = Float(metadata={"description": "If every bot uses all its time."})
    elo_gap = Float(metadata={"description": "The least that the standings will call real."})


class TournamentIn(FormatIn):
    name = String(required=True)
    rules = Nested(Rules)
    clock = Nested(Clock)
    deadline = _time(required=True)
    starts_at = _time(required=True)
    join_code = String()
    house_bots = Boolean()
    house_master = Boolean()
    languages = String(validate=OneOf(list(LANGUAGES)))


class ActIn(Schema):
    kind = String(required=True, validate=OneOf(organising.ACTION_KINDS))
    note = String(metadata={"description": "Public. A disqualification needs one."})
    entry_id = id_field(strict=True)
    match_id = id_field(strict=True)
    deadline = _time(metadata={"description": "For `extend`, the student's own. None ends it."})
    starts_at = _time()
    student_id = id_field(strict=True)
    account = String(metadata={"description": "For `extend`, in place of `student_id`."})
    name = String(metadata={"description": "For `correct`, as is `details`."})
    details = String()


@route(blueprint, "POST /tournaments", 403, token=True)
@blueprint.input(TournamentIn)
@blueprint.output(TournamentOut, 201)
def create(json_data: dict[str, Any]) -> Any:
    """Create a tournament"""
    format, rules, clock = _pop_terms(json_data)
    with transaction() as session:
        return organising.create_tournament(
            session, member(), format=format, rules=rules, clock=clock, **json_data
        )


@route(blueprint, "POST /tournaments/plan", 403, token=True)
@blueprint.input(PlanIn)
@blueprint.output(PlanOut)
def plan(json_data: dict[str, Any]) -> Any:
    """How long a tournament can take, or what fits into a time. Nothing is stored"""
    organising.require_organiser(member())
    (format, _, clock), slots = _pop_terms(json_data), match_slots(db())
    if "within_seconds" in json_data:
        return propose(format, clock, json_data["entries"], slots, json_data["within_seconds"])
    return Plan(format, clock, json_data["entries"], slots)


@route(blueprint, f"POST {TOURNAMENT}/acts", 403, 409, token=True)
@blueprint.input(ActIn)
@blueprint.output(TournamentOut)
def act(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """Act on the tournament, on an entry, on a failed match or on a student"""
    with transaction() as session:
        tournament = apply_action(
            session, tournament_id, member(), organising.OrganiserAction(**json_data)
        )
    if json_data["kind"] == "start":
        wait_for_start(tournament)
    return tournament


@route(blueprint, f"GET {TOURNAMENT}/entries", 403, 409, token=True, file="application/zip")
@very_heavy
def frozen_entries(tournament_id: int) -> Response:
    """The code of all entries, once the deadline has passed"""
    return send_zip(exports.write_entries, own_tournament(tournament_id), "entries")


def _pop_terms(sent: dict[str, Any]) -> tuple[Format, raurau.Rules, raurau_sandbox.Clock]:
    """Remove the format, the rules and the clock from a request's data, and return them."""
    try:
        format = Format(*map(sent.pop, ("format", "deals", "rounds", "extra_matches")))
        rules = raurau.Rules(**sent.pop("rules", {}))
        return format, rules, replace(raurau_sandbox.Clock(), **sent.pop("clock", {}))
    except ValueError as error:
        raise Refused(f"This cannot be played: {error}.") from None


def own_tournament(tournament_id: int) -> Tournament:
    return organising.require_can_manage(fetch(db(), Tournament, tournament_id), member())
