"""Where a table's students begin, and which of its columns make their names."""

import re
from collections.abc import Sequence

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import shortened
from raurau_platform.grading import vocabulary as words
from raurau_platform.grading.class_lists.rows import Row, Table
from raurau_platform.grading.vocabulary import is_detail, is_word

_HEADING_WITHIN = 20
_COLUMNS_NAMED = 8


class TwoReadings(Refused):
    """The list can be read two ways, so whoever sent it must choose."""

    def __init__(self, cause: str, rows: Sequence[Row]) -> None:
        columns = [f"{n + 1} “{shortened(c, 30)}”" for n, c in enumerate(rows[0].cells) if c]
        super().__init__(
            f"{cause} Choose the columns that make the name with `name_columns`, such as [1] or "
            "[2, 1], and the line of the first student with `first_line`. "
            f"The columns on line {rows[0].line} are {', '.join(columns[:_COLUMNS_NAMED])}."
        )
        self.cause = cause


def find_heading(rows: list[Row]) -> Row | None:
    """The heading row: of the first rows, the one with the most known headings."""
    found = [row for n, row in enumerate(rows[:_HEADING_WITHIN]) if _heads(row, rows[n + 1 :])]
    return max(found, key=lambda row: sum(map(words.is_heading, row.filled)), default=None)


def _heads(row: Row, below: list[Row]) -> bool:
    known = [column for column, cell in enumerate(row.cells) if words.is_heading(cell)]
    if len(known) == 1 and _may_be_a_student(known[0], row, below):
        return False
    if len(known) == len(row.filled):
        return any(row[column] not in words.OTHER_HEADING for column in known)
    if any("@" in cell for cell in row.cells):
        return False
    # "Student" heads a column of names, but it also fills a column of roles.
    return any(
        any(other[column] and not words.is_role(other[column]) for other in below)
        if words.is_role(row[column])
        else words.is_name_heading(row[column]) or _heads_details(column, row, below)
        for column in known
    )


def _may_be_a_student(column: int, row: Row, below: list[Row]) -> bool:
    """Whether this heading is also a name, such as Schuler, in a row like those below it."""
    if row[column] not in words.ALSO_A_NAME:
        return False
    is_a_lone_role = len(row.filled) == 1 and words.is_role(row[column])
    is_above_full_names = 2 * sum(_is_full_name(other[column]) for other in below) > len(below)
    return not (is_a_lone_role or is_above_full_names or may_be_no_student([row, *below]))


def _heads_details(column: int, row: Row, below: list[Row]) -> bool:
    return row[column] in words.IDENTIFIER and any(is_detail(other[column]) for other in below)


def is_remark(row: Row) -> bool:
    """Whether a row is a title, a caption between two groups, or a footer."""
    first, *others = row.filled
    if others:
        return first.endswith(":")
    return first in words.TITLE or bool(re.search(r":( |$)|^#|\d[./-]\d\d?[./-]\d\d", first))


def check_titles(titles: list[Row], heading: Row) -> None:
    """What stands above the heading is left out, so it must not be students."""
    doubtful = [r for r in titles if not is_remark(r) and len(r.filled) >= len(heading.filled)]
    if len(doubtful) > 1 or any("@" in row.text for row in doubtful):
        cause = f"Line {doubtful[0].line} may be a student, but the heading is on line"
        raise TwoReadings(f"{cause} {heading.line}.", doubtful)


def may_be_no_student(rows: list[Row]) -> bool:
    """Whether the first row differs from all the others as a title or a heading would."""
    first, *others = rows
    if not others:
        return False
    if len(first.filled) == 1:
        if is_detail(first.filled[0]):
            return all(any(map(is_word, row.cells)) for row in others)
        stands_apart = others[0].line > first.line + 1 or min(len(r.filled) for r in others) > 2
        is_table = len(others) > 1 and all(any(map(is_detail, row.cells)) for row in others)
        return stands_apart and is_table
    if any(_heads_scores(cell, [row[n] for row in others]) for n, cell in enumerate(first.cells)):
        return True
    return not any(map(is_detail, first.cells)) and any(
        is_word(cell) and all(is_detail(row[column]) for row in others) and not _is_login(cell)
        for column, cell in enumerate(first.cells)
        if all(len(row.cells) <= len(first.cells) for row in others)
    )


def _heads_scores(cell: str, below: list[str]) -> bool:
    """Whether a cell heads a column of marks, as "Quiz 1" does above numbers."""
    is_numbered = re.fullmatch(r"[^\W\d]{3,} \d+", cell)
    return bool(is_numbered and any(below)) and not any(map(str.isalpha, "".join(below)))


def columns_by_heading(heading: Row, rows: list[Row]) -> list[int]:
    """The columns that make the name, given name first. Empty if no heading names one."""

    def headed(kind: words.Words) -> list[int]:
        found = [n for n, cell in enumerate(heading.cells) if cell in kind]
        return [n for n in found if any(row[n] for row in rows)]

    given, family, name, full = map(headed, (words.GIVEN, words.FAMILY, words.NAME, words.FULL))
    whole = [n for n in name + full if _has_words(n, rows)] or name + full
    for twins in (given, family, [] if given and family else whole):
        if len(twins) > len({words.folded(heading[n]) for n in twins}):
            raise TwoReadings(f"Two columns are headed “{heading[twins[0]]}”.", [heading])
    if bool(given) != bool(family) and whole:
        part = (given or family)[0]
        if all(_is_part(row[part], row[whole[0]]) for row in rows):
            return whole[:1]
        given, family = given or whole[:1], family or whole[:1]
    if given and family:
        return given + headed(words.MIDDLE) + family
    if len(whole) > 1:
        first, second = (heading[n] for n in whole[:2])
        raise TwoReadings(f"Both “{first}” and “{second}” could be the name.", [heading])
    columns = whole or given or family
    if columns:
        _require_a_whole_name(columns[0], heading, rows)
    return columns


def _is_part(part: str, name: str) -> bool:
    return set(words.folded(part).split()) < set(words.folded(name).split())


def _require_a_whole_name(column: int, heading: Row, rows: list[Row]) -> None:
    if any(len(row[column].split()) > 1 or not row[column].isascii() for row in rows):
        return
    for other in _word_columns(rows):
        if other != column and not words.is_heading(heading[other]):
            cause = f"Column {other + 1} may hold the rest of the name in column {column + 1}."
            raise TwoReadings(cause, [heading])


def columns_by_content(table: Table, rows: list[Row]) -> list[int]:
    """The name's columns in a table with no heading: those with words that vary by row."""
    columns = _word_columns(rows)
    if len(columns) < 2:
        return columns
    first, *middle, last = columns
    values = {n: [row[n] for row in rows if is_word(row[n])] for n in columns}
    extra = [n for n in columns[1:] if not all(v in words.SUFFIX for v in values[n])]
    has_middle_names = len(middle) == 1 and len(values[middle[0]]) < len(values[last])
    if len(extra) > 1 and not has_middle_names:
        raise TwoReadings(f"{len(columns)} columns hold words, and no heading names them.", rows)
    whole = [n for n in (first, last) if sum(map(_is_full_name, values[n])) > 0.75 * len(rows)]
    repeats = any(len(values[n]) > 2 and len(set(values[n])) == 1 for n in (first, last))
    repeats |= bool(whole) and any(0 < 2 * len(set(v)) <= len(v) for v in values.values())
    # As typed, "García López, Ana" is one name.
    if repeats or len(whole) > table.is_typed:
        cause = f"Columns {first + 1} and {last + 1} may be one name, or two different things."
        raise TwoReadings(cause, rows)
    return columns


def _word_columns(rows: list[Row]) -> list[int]:
    """The columns whose words could be part of a name."""
    width = max(len(row.cells) for row in rows)
    cells = {n: [row[n] for row in rows if is_word(row[n])] for n in range(width)}
    found = [n for n, values in cells.items() if values]
    names = [n for n in found if not _are_attributes(cells[n], is_first=n == found[0])]
    names = _without_logins(names or found, cells)
    if len(names) == 1 and not any(map(_is_full_name, cells[names[0]])):
        return [n for n in found if n in names or _may_be_names(cells[n])]
    return names


def _without_logins(columns: list[int], cells: dict[int, list[str]]) -> list[int]:
    has_capitals = any(value != value.lower() for n in columns for value in cells[n])
    return [n for n in columns if not (has_capitals and all(map(_is_login, cells[n])))]


def _are_attributes(values: list[str], is_first: bool) -> bool:
    """Whether a column holds roles, groups or sexes. A letter that may be an initial is none."""
    if all(len(value) == 1 and value.isupper() for value in values):
        return len(values) > 1 and not is_first and set(values) <= set("MFW")
    return all(value in words.ATTRIBUTE or words.is_role(value) for value in values)


def _may_be_names(values: list[str]) -> bool:
    """Whether words that look like roles may be names, as in a list of just Tom Guest."""
    are_distinct = len(set(values)) == len(values)
    return are_distinct and all(v.istitle() and v in words.ALSO_A_NAME for v in values)


def _is_login(cell: str) -> bool:
    return bool(re.fullmatch(r"#?[a-z][a-z._-]{3,}", cell)) and not words.is_heading(cell)


def _is_full_name(cell: str) -> bool:
    """Whether a cell has several capitalised words. Particles such as "van der" do not count."""
    return sum(word[0].isupper() for word in cell.split()) > 1


def _has_words(column: int, rows: list[Row]) -> bool:
    return any(is_word(row[column]) and not words.is_role(row[column]) for row in rows)
