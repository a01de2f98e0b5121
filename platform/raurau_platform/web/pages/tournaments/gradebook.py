"""The organiser's page that puts a tournament's points into a learning platform's gradebook."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, FloatField, SelectChoice, SelectField, TextAreaField
from wtforms.validators import Optional
from wtforms.widgets import NumberInput

from raurau_platform.core.errors import Refused
from raurau_platform.grading.gradebook.book import Gradebook
from raurau_platform.grading.gradebook.filling import ANY, MATCH_BY, Filling
from raurau_platform.grading.gradebook.points import Line, Scheme
from raurau_platform.grading.tables.opening import NeedsChoice
from raurau_platform.tournaments.advancing import latecomer_notice
from raurau_platform.tournaments.grades import final_grades
from raurau_platform.web.context import db
from raurau_platform.web.handling.downloads import download, heavy
from raurau_platform.web.pages.tournaments.common import own_tournament, page_context
from raurau_platform.web.pages.tournaments.table_files import TableFileForm

blueprint = Blueprint(
    "tournaments_gradebook", __name__, url_prefix="/tournaments/<int:tournament_id>/gradebook"
)


def _points_field(label: str, hint: str = "") -> FloatField:
    return FloatField(label, [Optional()], description=hint, widget=NumberInput("any", min=0))


class GradebookForm(TableFileForm):
    column = SelectField("Column to fill", choices=[], validate_choice=False)
    points = _points_field("Maximum points", "Leave it empty to use the gradebook's own maximum.")
    yardsticks = TextAreaField(
        "Yardsticks",
        description="Optional. Say what certain results are worth, one a line: house:greedy = 6, "
        "best = 10 or 50% = 5. Otherwise, points are in proportion to the score.",
    )
    benefit_of_doubt = BooleanField(
        "Give the benefit of the doubt",
        description="Each student gets the points of the best rank that luck does not rule out.",
    )
    no_bot = _points_field("No working bot")
    disqualified = _points_field("Disqualified")
    step = SelectField(
        "Round to",
        choices=[SelectChoice(step) for step in ("0.01", "0.1", "0.25", "0.5", "1")],
        default="0.01",
    )
    match_by = SelectField(
        "Match students by", choices=[SelectChoice(*each) for each in MATCH_BY.items()], default=ANY
    )

    def offer_columns(self, book: Gradebook) -> None:
        headings = book.grade_columns.values()
        self.column.choices = [SelectChoice("", "Choose one"), *map(SelectChoice, headings)]

    def filling(self, book: Gradebook, lines: list[Line]) -> Filling:
        points = self.points.data
        if points is None and not (points := book.maximum_of(book.find_column(self.column.data))):
            raise Refused("Give the maximum points. The gradebook does not state them.")
        scheme = Scheme(
            points,
            [line for line in (self.yardsticks.data or "").splitlines() if line.strip()],
            self.benefit_of_doubt.data,
            self.no_bot.data,
            self.disqualified.data,
            float(self.step.data),
        )
        return Filling(book, self.column.data, lines, scheme, self.match_by.data)


@heavy
@blueprint.route("", methods=["GET", "POST"])
def gradebook(tournament_id: int) -> ResponseReturnValue:
    """Take the file, preview its points, and give it back if the preview is of these settings."""
    tournament, form = own_tournament(tournament_id), GradebookForm()
    lines: list[Line] = list(final_grades(db(), tournament))
    book = filling = None
    wanted, previewed = request.form.get("download"), request.form.get("previewed")
    with form.refusals():
        try:
            book = Gradebook(*form.reading) if request.method == "POST" else None
        except NeedsChoice as doubt:
            return form.choice_page(tournament, doubt)
        if book:
            form.offer_columns(book)
        if book and form.column.data and form.validate():
            filling = form.filling(book, lines)
            if wanted and previewed == filling.digest:
                return download(*filling.file(form.file_name.data or "", as_csv=wanted == "csv"))
    return form.page(
        "tournaments/gradebook.html",
        **page_context(tournament),
        book=book,
        filling=filling,
        has_changed=wanted and filling and previewed != filling.digest,
        awaits_latecomer=bool(latecomer_notice(db(), tournament)),
    )
