"""The organiser's forms."""

from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from wtforms import (
    BooleanField,
    DateTimeLocalField,
    FormField,
    HiddenField,
    IntegerField,
    RadioField,
    SelectChoice,
    SelectField,
    StringField,
    TextAreaField,
)
from wtforms.validators import InputRequired, NumberRange, Optional

from raurau_platform.brackets import formats
from raurau_platform.brackets.formats import Format
from raurau_platform.brackets.languages import ANY, LANGUAGES
from raurau_platform.core.errors import Refused
from raurau_platform.grading.class_lists.reading import LONGEST_NAME
from raurau_platform.grading.class_lists.rows import text_of_file
from raurau_platform.tournaments.organising import NAME_LENGTH
from raurau_platform.web.pages.tournaments.table_files import TableFileForm, table_file_field
from raurau_platform.web.rendering.forms import ClockFields, Form, RulesFields, whole_number

_KINDS = [SelectChoice(*kind) for kind in formats.TITLES.items()]
_TIME_FORMATS = ["%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"]


class ZonedForm(Form):
    """A form whose times are in `zone`. tournament-times.js sets that to the reader's zone."""

    zone = HiddenField(default="UTC")

    def moment(self, field: DateTimeLocalField) -> datetime:
        """A field's time in UTC. One that a clock change skips or repeats is refused."""
        if field.data is None:
            raise Refused(f"Fill in “{field.label.text}”.")
        zone = self._zone()
        try:
            one, other = (field.data.replace(tzinfo=zone, fold=n).astimezone(UTC) for n in (0, 1))
        except OverflowError:
            raise Refused(f"“{field.label.text}” is outside the calendar.") from None
        if one != other:
            what = "does not exist" if one > other else "comes twice"
            raise Refused(
                f"“{field.label.text}”: {field.data:%H:%M} {what} on {field.data:%d %b %Y} in "
                f"{zone}, where the clocks change that night. Choose an earlier or a later hour."
            )
        return one

    def _zone(self) -> tzinfo:
        with suppress(LookupError, ValueError, OSError):
            return ZoneInfo(self.zone.data or "")
        self.zone.data = "UTC"
        raise Refused("The arena does not know your time zone. Give the times in UTC.")


class TimesForm(ZonedForm):
    deadline = DateTimeLocalField("Entry deadline", [InputRequired()], format=_TIME_FORMATS)
    starts_at = DateTimeLocalField(
        "Start",
        [InputRequired()],
        format=_TIME_FORMATS,
        description="When the matches begin. A gap after the deadline leaves time for exceptions.",
    )


class TournamentForm(TimesForm):
    name = StringField("Name", [InputRequired()], render_kw={"maxlength": NAME_LENGTH})
    kind = RadioField("Format", choices=_KINDS, default=Format.kind)
    rounds = whole_number(
        "Swiss rounds",
        0,
        formats.MAX_ROUNDS,
        default=Format.rounds,
        description="0 picks a number that suits the entries.",
    )
    extra_matches = whole_number(
        "Extra matches after a knockout tie",
        0,
        formats.MAX_EXTRA_MATCHES,
        default=Format.extra_matches,
        description="If all of them are tied too, the higher seed goes through.",
    )
    join_code = StringField(
        "Join code",
        description="Optional. With a code, only those who know it or are on your class list may "
        "enter. With no code and no class list, anyone with an account may.",
    )
    house_bots = BooleanField("The four simple house bots play too")
    house_master = BooleanField("house:master plays too")
    languages = SelectField(
        "Languages",
        choices=[SelectChoice(*choice) for choice in LANGUAGES.items()],
        default=ANY,
        description="Bots in languages other than Python are uploaded as WebAssembly. You can ask "
        "for their source too, but the arena cannot check that it is what was compiled.",
    )
    deals = whole_number(
        "Deals a match",
        1,
        formats.MAX_DEALS,
        default=Format.deals,
        description="Each deal is played twice, with the seats swapped.",
    )
    rules = FormField(RulesFields, "Rules")
    clock = FormField(ClockFields, "Clock")
    expected = whole_number("Entries expected", 2, formats.MAX_ENTRIES, default=24)
    finish_by = DateTimeLocalField("Finish by", [Optional()], format=_TIME_FORMATS)

    def ignore_unused_fields(self, is_plan: bool) -> None:
        """Ignore errors in the fields that do not apply, since the page may hide them."""
        unused = [] if is_plan else [self.expected, self.finish_by]
        unused += [self.rounds] * (self.kind.data != formats.SWISS)
        unused += [self.extra_matches] * (self.kind.data != formats.KNOCKOUT)
        for field in unused:
            if not field.validate(self):
                field.process(None)
                field.raw_data = []
            field.validators = [Optional()]
        if is_plan:
            self.name.validators = []

    def to_format(self) -> Format:
        numbers = self.deals.data, self.rounds.data, self.extra_matches.data
        return Format(self.kind.data, *(number or 0 for number in numbers))


class ClassListForm(TableFileForm):
    students = TextAreaField(
        "Add or update students",
        description="One student a line, or rows copied from a spreadsheet.",
    )
    first_line = IntegerField("First student on line", [Optional(), NumberRange(1, 100_000)])
    file = table_file_field("Or choose a file")

    def text(self) -> str:
        """The list as text. A file's text goes into the text area, so it can be sent again."""
        if self.contents:
            self.students.data = text_of_file(*self.reading)
            self.students.raw_data = [self.students.data]
        return self.students.data or ""


class StudentForm(Form):
    name = StringField("Name", [InputRequired()], render_kw={"maxlength": LONGEST_NAME})
    details = StringField(
        "Details",
        description="Their IDs, login and email address, separated by commas. These are used to "
        "find them in your gradebook.",
    )


class OwnDeadlineForm(ZonedForm):
    deadline = DateTimeLocalField("Their own deadline", [InputRequired()], format=_TIME_FORMATS)
