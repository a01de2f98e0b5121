import shlex
from pathlib import Path
from typing import Any

import click

from raurau.files import write_whole
from raurau_platform.cli.authoring import AuthorCommand, json_option
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.grading.gradebook.book import Gradebook
from raurau_platform.grading.gradebook.filling import ANY, MATCH_BY, Cause, Filling
from raurau_platform.grading.gradebook.points import Scheme
from raurau_platform.grading.results_folder import read_grades
from raurau_platform.grading.tables.opening import MAX_BYTES, NeedsChoice
from raurau_platform.workbench.terminal import notice, one_line, say, say_json, say_table

_LONGEST_BAR = 40


@click.command(cls=AuthorCommand)
@click.argument("results", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@click.option(
    "--column",
    required=True,
    metavar="TITLE",
    help="The column to fill, by its heading or by the assignment's title.",
)
@click.option("--points", required=True, type=float, metavar="N", help="The maximum points.")
@click.option(
    "--yardstick",
    "yardsticks",
    multiple=True,
    metavar="BOT=N",
    help="The points for a result, such as house:greedy=6, best=10 or 50%=5. Can be repeated.",
)
@click.option(
    "--benefit-of-doubt",
    is_flag=True,
    help="Give each student the points of the best rank that luck does not rule out.",
)
@click.option(
    "--no-bot", type=float, metavar="N", help="The points for a student with no working bot."
)
@click.option(
    "--step",
    type=float,
    metavar="N",
    default=Scheme.step,
    show_default=True,
    help="Round the points to a multiple of this.",
)
@click.option(
    "--match-by",
    type=click.Choice(list(MATCH_BY)),
    default=ANY,
    show_default=True,
    help="How students are found in FILE. any tries every ID, login and email address. name also "
    "tries their whole name. The others use only that column.",
)
@click.option("--encoding", default="", metavar="NAME", help="FILE's encoding, if it is not UTF-8.")
@click.option("--sheet", default="", metavar="NAME", help="The sheet to use, if FILE has several.")
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV, even if FILE is .xlsx.")
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    help="The file to write. By default, grades.csv gives grades-filled.csv.",
)
@json_option
def gradebook(results: Path, file: Path, out: Path | None, as_json: bool, **options: Any) -> None:
    """Put a tournament's points into your learning platform's gradebook.

    RESULTS is the folder that `raurau tournament` wrote, and FILE is the gradebook as your platform
    exports it. This writes a copy of FILE with one column filled:

    \b
      raurau gradebook class-results grades.csv --column Bot --points 10

    By default, a student who won 62% of their games gets 62% of the points. A student's cell is
    left unchanged if they cannot be matched, or if they have no working bot.
    """
    chosen = ("points", "yardsticks", "benefit_of_doubt", "no_bot", "step")
    scheme, lines = Scheme(**{name: options[name] for name in chosen}), read_grades(results)
    book = _open(file, options["encoding"], options["sheet"])
    filling = Filling(book, options["column"], lines, scheme, options["match_by"])
    if not as_json and filling.matched:
        _say_points(filling)
    _say_what_is_left(filling)
    filled = filling.file(file.name, _wants_csv(book, out, options["as_csv"]))
    out = out or file.with_name(filled.name)
    write_whole(out, filled.data)
    if as_json:
        say_json({**filling.summary(), "file": str(out)})
    else:
        students = counted(len(filling.points), "student")
        say(one_line(f"{out} has points for {students} in “{filling.heading}”."), "green")


def _open(file: Path, encoding: str, sheet: str) -> Gradebook:
    with file.open("rb") as opened:
        data = opened.read(MAX_BYTES + 1)
    try:
        return Gradebook(data, encoding, sheet)
    except NeedsChoice as doubt:
        rows = [
            (f"--{doubt.field} {shlex.quote(o.value)}", o.label, o.sample) for o in doubt.options
        ]
        say_table(("With", "", "It reads"), rows, left=range(3), err=True)
        raise Refused(f"{doubt.cause} Choose one of the above.") from None


def _wants_csv(book: Gradebook, out: Path | None, has_csv_flag: bool) -> bool:
    """Whether to write CSV. A file must not get a name that promises the other format."""
    suffix = out.suffix.lower() if out else None
    as_csv = has_csv_flag or suffix == ".csv" or not book.is_xlsx
    if out and (suffix == ".xlsx") == as_csv:
        wanted = ".csv" if as_csv else ".xlsx"
        raise Refused(f"Give --out a name that ends in {wanted}, which is the copy's format.")
    return as_csv


def _say_points(filling: Filling) -> None:
    scale = filling.scale
    rows = (
        (
            each.student.name,
            each.student.details,
            each.line["status"] if each.result is None else f"{each.result:.1%}",
            "" if each.points is None else f"{each.points:g}",
            each.before,
        )
        for each in filling.matched
    )
    say_table(("Student", "", scale.measure.capitalize(), "Points", "Was"), rows, left=(0, 1))
    say()
    tallest = max(_LONGEST_BAR, *(bar.students for bar in filling.histogram))
    bars = (
        (
            f"{bar.low:g} to {bar.high:g}",
            bar.students,
            "#" * -(-bar.students * _LONGEST_BAR // tallest),
        )
        for bar in filling.histogram
    )
    say_table(("Points", "Students", ""), bars, left=(2,))
    say(one_line(scale.description))


def _say_what_is_left(filling: Filling) -> None:
    for each in filling.unmatched:
        notice(one_line(each), "yellow")
    if any(each.cause is Cause.NAME_ONLY for each in filling.unmatched):
        notice("To match students by their names too, add --match-by name.")
    if without := [each.student.name for each in filling.matched if each.points is None]:
        cure = "To give them points, add --no-bot 0 or another number."
        notice(
            one_line(f"No working bot, so left as they are: {'; '.join(without)}. {cure}"), "yellow"
        )
    if maximum := filling.other_maximum:
        notice(f"The gradebook says that this column is out of {maximum:g} points.", "yellow")
