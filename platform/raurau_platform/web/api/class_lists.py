"""A tournament's class list, for its organiser."""

from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, DateTime, Integer, List, Nested, String
from apiflask.validators import Length, Range
from flask import Response, url_for

from raurau_platform.brackets.sheet import to_csv
from raurau_platform.tournaments.class_lists.reading import read_class_list
from raurau_platform.tournaments.entries import locked
from raurau_platform.tournaments.invitations import (
    LISTED,
    NAMESAKE,
    class_list,
    compare_with_list,
    invite,
)
from raurau_platform.web.api.common import id_field, route
from raurau_platform.web.api.organising import own_tournament
from raurau_platform.web.api.tournaments import ONE
from raurau_platform.web.common.context import absolute_url, db, transaction
from raurau_platform.web.common.downloads import download

blueprint = APIBlueprint("api_class_lists", __name__, tag="Organising")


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


class PreviewedStudent(Schema):
    line = Integer()
    name = String()
    details = String()
    listed = Boolean(metadata={"description": "On the list already, so not to be added."})
    namesake = Boolean(metadata={"description": "Another student of this name is on the list."})


class ClassListPreview(Schema):
    students = List(Nested(PreviewedStudent))
    skipped = List(Nested(SkippedOut))
    name_columns = List(Integer())


@route(blueprint, f"GET {ONE}/class-list", 403, token=True)
@blueprint.output(ClassList)
def students(tournament_id: int) -> Any:
    """The class list, with each student's link and whether they have entered"""
    return _class_list(tournament_id)


@route(blueprint, f"GET {ONE}/class-list.csv", 403, token=True, file="text/csv")
def students_csv(tournament_id: int) -> Response:
    """The class list as CSV, for a spreadsheet or a mail merge"""
    return download(to_csv(_students(tournament_id)), f"class-list-{tournament_id}.csv", "text/csv")


@route(blueprint, f"POST {ONE}/class-list", 403, 409, token=True)
@blueprint.input(ClassListIn)
@blueprint.output(AddedStudents)
def add_students(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """Add students. Those who are on the list already keep their link

    A list that can be read two ways is refused until `name_columns` or `first_line` settles it.
    """
    own_tournament(tournament_id)
    found = read_class_list(**json_data)
    with transaction() as session:
        _, skipped = invite(session, locked(session, tournament_id), found)
    return {**_class_list(tournament_id), "skipped": skipped}


@route(blueprint, f"POST {ONE}/class-list/preview", 403, token=True)
@blueprint.input(ClassListIn)
@blueprint.output(ClassListPreview)
def preview(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """How a list would be read. Nobody is added"""
    tournament, found = own_tournament(tournament_id), read_class_list(**json_data)
    marks = compare_with_list(db(), tournament, found)
    students = [
        {"line": n, **vars(each), "listed": marks[n] == LISTED, "namesake": marks[n] == NAMESAKE}
        for n, each in found.students.items()
    ]
    return {**vars(found), "students": students}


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
        for each in class_list(db(), own_tournament(tournament_id), removed)
    ]
