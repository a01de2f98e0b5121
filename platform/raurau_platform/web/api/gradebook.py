"""Fills a learning platform's gradebook with a tournament's points, for its organiser."""

from dataclasses import fields
from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, File, Float, Integer, List, Nested, String
from apiflask.validators import Length, OneOf
from flask import Response

from raurau_platform.grading.gradebook.book import Gradebook
from raurau_platform.grading.gradebook.filling import ANY, MATCH_BY, Cause, Filling
from raurau_platform.grading.gradebook.points import MAX_YARDSTICKS, Scheme
from raurau_platform.tournaments.grades import final_grades
from raurau_platform.web.api.class_lists import StudentFields
from raurau_platform.web.api.common import route
from raurau_platform.web.api.organising import own_tournament
from raurau_platform.web.api.tournaments import TOURNAMENT
from raurau_platform.web.context import db
from raurau_platform.web.handling.downloads import download, heavy

blueprint = APIBlueprint("api_gradebook", __name__, tag="Organising")


class GradebookIn(Schema):
    file = File(required=True)  # type: ignore[no-untyped-call]
    column = String(
        required=True, metadata={"description": "Its heading, or the title inside that."}
    )
    points = Float(required=True, metadata={"description": "The most that anyone gets."})
    yardsticks = List(
        String(),
        validate=Length(max=MAX_YARDSTICKS),
        metadata={"description": "Each such as house:greedy=6, best=10 or 50%=5."},
    )
    benefit_of_doubt = Boolean()
    no_bot = Float(metadata={"description": "For no working bot. Without it, those cells stay."})
    disqualified = Float(metadata={"description": "Likewise, for the disqualified."})
    step = Float(metadata={"description": "Points are rounded to this."})
    match_by = String(load_default=ANY, validate=OneOf(list(MATCH_BY)))
    encoding = String(load_default="", metadata={"description": "For a file that is not UTF-8."})
    sheet = String(load_default="", metadata={"description": "For a workbook with several."})
    csv = Boolean(load_default=False, metadata={"description": "Give CSV for an .xlsx file."})


class GradedStudent(StudentFields):
    line = Integer()
    bot = String(allow_none=True)
    rank = Integer(allow_none=True)
    status = String()
    failure = String(allow_none=True)
    result = Float(allow_none=True, metadata={"description": "The share that the points go by."})
    points = Float(allow_none=True, metadata={"description": "Null if the cell stays as it is."})
    before = String(metadata={"description": "What the cell held."})


class UnmatchedStudent(Schema):
    who = String()
    cause = String(validate=OneOf([cause.value for cause in Cause]))
    others = List(String())
    message = String()


class HistogramBar(Schema):
    low = Float()
    high = Float()
    students = Integer()


class GradebookPreview(Schema):
    column = String()
    maximum = Float(
        allow_none=True, metadata={"description": "What the file says the column is out of."}
    )
    scheme = String()
    students = List(Nested(GradedStudent))
    unmatched = List(Nested(UnmatchedStudent))
    histogram = List(Nested(HistogramBar))


@heavy
@route(blueprint, f"POST {TOURNAMENT}/gradebook", 403, 409, token=True, file="text/csv")
@blueprint.input(GradebookIn, "files", arg_name="form")
def fill(tournament_id: int, form: dict[str, Any]) -> Response:
    """The same gradebook, with one column filled

    An .xlsx file comes back as that, and any other workbook as CSV. The header `Unmatched-Students`
    counts those who could not be matched; the preview names them.
    """
    filling = _filling(tournament_id, form)
    response = download(*filling.file(form["file"].filename, form["csv"]))
    response.headers["Unmatched-Students"] = len(filling.unmatched)
    return response


@heavy
@route(blueprint, f"POST {TOURNAMENT}/gradebook/preview", 403, 409, token=True)
@blueprint.input(GradebookIn, "files", arg_name="form")
@blueprint.output(GradebookPreview)
def preview(tournament_id: int, form: dict[str, Any]) -> Any:
    """Each student's points, and who cannot be matched"""
    return _filling(tournament_id, form).summary()


def _filling(tournament_id: int, form: dict[str, Any]) -> Filling:
    lines = final_grades(db(), own_tournament(tournament_id))
    scheme = Scheme(**{each.name: form[each.name] for each in fields(Scheme) if each.name in form})
    book = Gradebook(form["file"].read(), form["encoding"], form["sheet"])
    return Filling(book, form["column"], lines, scheme, form["match_by"])
