"""A class list as teachers paste it: a name a line, or rows from a spreadsheet."""

import csv
import re
from collections import Counter

from raurau_platform.brackets.sheet import Student
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import clean_name, name_key

MAX_STUDENTS = 500
_LONGEST = 120
_HEADING = re.compile(
    r"(student|pupil|full|first|last|given|family)?[ _-]?names?|students?|pupils?|(sur|fore)name"
    r"|e-?mail( address)?|(vor|nach|familien)name|schüler(in)?|(pré)?nom|nombre|apellidos?"
)
_LIST_MARK = re.compile(r"^(\d+[.)]|[-*•])\s+")
# A cell with one of these is a number, a class or an address rather than part of a name.
_DETAIL = re.compile(r"[\d@]")


def read_class_list(text: str) -> tuple[list[Student], list[str]]:
    """The students, and the names on lines that repeat an earlier one."""
    lines = text.removeprefix("\ufeff").splitlines()
    numbered = [(n, line) for n, line in enumerate(lines, start=1) if line.strip(' \t;,"\xa0')]
    if len(numbered) > MAX_STUDENTS + 1:
        raise Refused(f"A class list has at most {MAX_STUDENTS} students.")
    separator = next((mark for mark in "\t;" if mark in text), ",")
    rows = [(number, _cells(line, separator, number)) for number, line in numbered]
    if rows and any(_HEADING.fullmatch(cell.casefold()) for cell in rows[0][1]):
        del rows[0]
    if not rows:
        raise Refused("The class list is empty. Paste one student a line.")
    students, repeats, seen = [], [], Counter[tuple[str, str]]()
    for number, cells in rows:
        student = _student(cells, ", " if separator == "," else " ", number)
        seen[identity(student)] += 1
        if seen[identity(student)] == 1:
            students.append(student)
        else:
            repeats.append(student.name)
    return students, repeats


def identity(student: Student) -> tuple[str, str]:
    """Two students of one name are told apart by their details."""
    return name_key(student.name), name_key(student.details)


def _cells(line: str, separator: str, number: int) -> list[str]:
    if len(line) > 20 * _LONGEST:
        raise Refused(f"Line {number} is too long. Paste only the columns with names.")
    cells = next(csv.reader([_LIST_MARK.sub("", line)], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]


def _student(cells: list[str], joint: str, number: int) -> Student:
    names = [cell for cell in cells if not _DETAIL.search(cell)] or cells[:1]
    details = ", ".join(cell for cell in cells if cell not in names)
    return Student(
        clean_name(joint.join(names), f"The name on line {number}", _LONGEST),
        details and clean_name(details, f"The rest of line {number}", 2 * _LONGEST),
    )
