"""The organiser's routes."""

from dataclasses import replace
from datetime import UTC
from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import AwareDateTime, Boolean, DateTime, Integer, List, Nested, String
from apiflask.validators import Length, OneOf, Range
from flask import Response, url_for

import raurau
import raurau_sandbox
from raurau_platform.brackets.formats import TITLES, Format
from raurau_platform.brackets.languages import LANGUAGES
from raurau_platform.brackets.sheet import to_csv
from raurau_platform.core.errors import Refused
from raurau_platform.services.tournaments import carry_out
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import exports, organising
from raurau_platform.tournaments.class_lists.reading import read_class_list
from raurau_platform.tournaments.entries import locked
from raurau_platform.tournaments.invitations import class_list, invite
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.api.common import Clock, Rules, id_field, route
from raurau_platform.web.api.tournaments import ONE, TournamentOut, send_zip
from raurau_platform.web.common.arrival import see_it_start
from raurau_platform.web.common.context import absolute_url, db, member, transaction
from raurau_platform.web.common.downloads import download, very_heavy

blueprint = APIBlueprint("api_organising", __name__, tag="Organising")


def _time(**options: Any) -> AwareDateTime:
    return AwareDateTime(default_timezone=UTC, **options)


class TournamentIn(Schema):
    name = String(required=True)
    format = String(load_default=Format.kind, validate=OneOf(list(TITLES)))
    deals = Integer(load_default=Format.deals, strict=True)
    rounds = Integer(load_default=Format.rounds, strict=True)
    extra_matches = Integer(load_default=Format.extra_matches, strict=True)
    rules = Nested(Rules)
    clock = Nested(Clock)
    deadline = _time(required=True)
    starts_at = _time(required=True)
    join_code = String()
    house_bots = Boolean()
    house_master = Boolean()
    languages = String(validate=OneOf(list(LANGUAGES)))


class ActIn(Schema):
    kind = String(required=True, validate=OneOf(organising.ORDERS))
    note = String(metadata={"description": "Public. A disqualification needs one."})
    entry_id = id_field(strict=True)
    match_id = id_field(strict=True)
    deadline = _time(metadata={"description": "For `extend`, the student's own. None ends it."})
    starts_at = _time()
    student_id = id_field(strict=True)
    account = String(metadata={"description": "For `extend`, in place of `student_id`."})
    name = String(metadata={"description": "For `correct`, as is `details`."})
    details = String()


class ClassListIn(Schema):
    text = String(required=True, metadata={"description": "One student a line, or a table."})
    name_columns = List(
        Integer(strict=True, validate=Range(1, 1000)),
        validate=Length(max=10),
        metadata={"description": "The columns that make the name, in order, counted from 1."},
    )
    first_line = id_field(strict=True, metadata={"description": "That of the first student."})


class StudentOut(Schema):
    name = String()
    details = String()
    state = String()
    account = String(allow_none=True)
    link = String(allow_none=True, metadata={"description": "Null once it is used."})
    id = Integer()
    entry_id = Integer(allow_none=True)
    deadline = DateTime(allow_none=True, metadata={"description": "Their own, if they have one."})


class SkippedOut(Schema):
    line = Integer()
    text = String()
    reason = String()


class ClassList(Schema):
    students = List(Nested(StudentOut))
    removed = List(Nested(StudentOut))


class AddedStudents(ClassList):
    skipped = List(Nested(SkippedOut))


@route(blueprint, "POST /tournaments", 403, token=True)
@blueprint.input(TournamentIn)
@blueprint.output(TournamentOut, 201)
def create(json_data: dict[str, Any]) -> Any:
    """Create a tournament"""
    try:
        format = Format(*map(json_data.pop, ("format", "deals", "rounds", "extra_matches")))
        rules = raurau.Rules(**json_data.pop("rules", {}))
        clock = replace(raurau_sandbox.Clock(), **json_data.pop("clock", {}))
    except ValueError as error:
        raise Refused(f"This cannot be played: {error}.") from None
    with transaction() as session:
        return organising.create_tournament(
            session, member(), format=format, rules=rules, clock=clock, **json_data
        )


@route(blueprint, f"POST {ONE}/acts", 403, 409, token=True)
@blueprint.input(ActIn)
@blueprint.output(TournamentOut)
def act(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """Act on the tournament, on an entry, on a failed match or on a student"""
    with transaction() as session:
        tournament = carry_out(session, tournament_id, member(), organising.Order(**json_data))
    if json_data["kind"] == "start":
        see_it_start(tournament)
    return tournament


@route(blueprint, f"GET {ONE}/class-list", 403, token=True)
@blueprint.output(ClassList)
def students(tournament_id: int) -> Any:
    """The class list, with each student's link and whether they have entered"""
    return _class_list(tournament_id)


@route(blueprint, f"GET {ONE}/class-list.csv", 403, token=True, file="text/csv")
def students_csv(tournament_id: int) -> Response:
    """The same, for a spreadsheet or a mail merge"""
    return download(to_csv(_students(tournament_id)), f"class-list-{tournament_id}.csv", "text/csv")


@route(blueprint, f"POST {ONE}/class-list", 403, 409, token=True)
@blueprint.input(ClassListIn)
@blueprint.output(AddedStudents)
def add_students(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """Add students. Those who are on the list already keep their link

    A list that can be read two ways is refused until `name_columns` or `first_line` settles it.
    """
    _own(tournament_id)
    found = read_class_list(**json_data)
    with transaction() as session:
        _, skipped = invite(session, locked(session, tournament_id), found)
    return {**_class_list(tournament_id), "skipped": skipped}


@route(blueprint, f"GET {ONE}/entries", 403, 409, token=True, file="application/zip")
@very_heavy
def frozen_entries(tournament_id: int) -> Response:
    """The code of all entries, once the deadline has passed"""
    return send_zip(exports.write_entries, _own(tournament_id), "entries")


def _own(tournament_id: int) -> Tournament:
    return organising.require_running_it(fetch(db(), Tournament, tournament_id), member())


def _class_list(tournament_id: int) -> dict[str, Any]:
    return {"students": _students(tournament_id), "removed": _students(tournament_id, removed=True)}


def _students(tournament_id: int, removed: bool = False) -> list[dict[str, Any]]:
    return [
        {
            "name": each.invitation.name,
            "details": each.invitation.details,
            "state": each.state,
            "account": each.invitation.user and each.invitation.user.name,
            "link": each.secret
            and absolute_url(url_for("tournaments_entering.invitation", secret=each.secret)),
            "id": each.invitation.id,
            "entry_id": each.entry and each.entry.id,
            "deadline": each.invitation.until,
        }
        for each in class_list(db(), _own(tournament_id), removed)
    ]
