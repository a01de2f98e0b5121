"""A tournament's class list, for its organiser."""

from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, DateTime, Integer, List, Nested, String
from apiflask.validators import Length, OneOf, Range
from flask import Response, url_for

from raurau_platform.grading.class_lists.reading import read_class_list
from raurau_platform.grading.class_lists.updating import Change
from raurau_platform.grading.tables.writing import to_csv
from raurau_platform.tournaments.entries import lock_tournament
from raurau_platform.tournaments.invitations import (
    class_list,
    compare_with_list,
    invite,
)
from raurau_platform.web.api.common import id_field, route
from raurau_platform.web.api.organising import own_tournament
from raurau_platform.web.api.tournaments import TOURNAMENT
from raurau_platform.web.context import absolute_url, db, transaction
from raurau_platform.web.handling.downloads import download

blueprint = APIBlueprint("api_class_lists", __name__, tag="Organising")


class ClassListIn(Schema):
    text = String(required=True, metadata={"description": "One student a line, or a table."})
    name_columns = List(
        Integer(strict=True, validate=Range(1, 1000)),
        validate=Length(max=10),
        metadata={"description": "The columns that make the name, in order, counted from 1."},
    )
    first_line = id_field(strict=True, metadata={"description": "That of the first student."})


class StudentFields(Schema):
    name = String()
    details = String()
    platform_id = String(metadata={"description": "The learning platform's own number."})
    student_number = String()
    login = String()
    email = String()
    group = String()


class StudentOut(StudentFields):
    state = String()
    account = String(allow_none=True)
    link = String(allow_none=True, metadata={"description": "Null once it is used."})
    id = Integer()
    entry_id = Integer(allow_none=True)
    deadline = DateTime(allow_none=True, metadata={"description": "Their own, if they have one."})
    status = String(metadata={"description": "As in the grades."})


class SkippedOut(Schema):
    line = Integer()
    text = String()
    reason = String()


class ClassList(Schema):
    students = List(Nested(StudentOut))
    removed = List(Nested(StudentOut))


class AddedStudents(ClassList):
    added = Integer()
    updated = Integer()
    skipped = List(Nested(SkippedOut))


class PreviewedStudent(StudentFields):
    line = Integer()
    change = String(validate=OneOf([change.value for change in Change]))
    listed = Boolean(metadata={"description": "On the list already, so not to be added."})
    namesake = Boolean(metadata={"description": "Another student of this name is on the list."})


class ClassListPreview(Schema):
    students = List(Nested(PreviewedStudent))
    skipped = List(Nested(SkippedOut))
    name_columns = List(Integer())


@route(blueprint, f"GET {TOURNAMENT}/class-list", 403, token=True)
@blueprint.output(ClassList)
def students(tournament_id: int) -> Any:
    """The class list, with each student's link and whether they have entered"""
    return _class_list(tournament_id)


@route(blueprint, f"GET {TOURNAMENT}/class-list.csv", 403, token=True, file="text/csv")
def students_csv(tournament_id: int) -> Response:
    """The class list as CSV, for a spreadsheet or a mail merge"""
    return download(to_csv(_students(tournament_id)), f"class-list-{tournament_id}.csv", "text/csv")


@route(blueprint, f"POST {TOURNAMENT}/class-list", 403, 409, token=True)
@blueprint.input(ClassListIn)
@blueprint.output(AddedStudents)
def add_students(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """Add students, and update those whom an ID matches. These keep their link

    A list that can be read two ways is refused until `name_columns` or `first_line` settles it.
    """
    own_tournament(tournament_id)
    found = read_class_list(**json_data)
    with transaction() as session:
        invited = invite(session, lock_tournament(session, tournament_id), found)
    return {**_class_list(tournament_id), **invited._asdict()}


@route(blueprint, f"POST {TOURNAMENT}/class-list/preview", 403, token=True)
@blueprint.input(ClassListIn)
@blueprint.output(ClassListPreview)
def preview(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """How a list would be read. Nobody is added"""
    tournament, found = own_tournament(tournament_id), read_class_list(**json_data)
    students = [
        {"line": line, **vars(found.students[line]), "change": each.change}
        | {"listed": each.change in (Change.LISTED, Change.UPDATED)}
        | {"namesake": each.change is Change.NAMESAKE}
        for line, each in compare_with_list(db(), tournament, found.students).items()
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
            **vars(each.student),
            "status": each.status.grade,
        }
        for each in class_list(db(), own_tournament(tournament_id), removed=removed)
    ]
