"""What each line of a newer class list means for the students who are on the list already."""

from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from enum import StrEnum

from raurau_platform.core.names import name_key
from raurau_platform.grading.class_lists.reading import LONGEST_DETAILS, name_words
from raurau_platform.grading.identifiers import IDENTIFIERS, mentions, parts_of
from raurau_platform.grading.matching import Likeness, Students, pair_by_identifiers
from raurau_platform.grading.student import Student


class Change(StrEnum):
    NEW = "new"
    LISTED = "listed"
    UPDATED = "updated"
    NAMESAKE = "namesake"
    """New, but another student has the same name."""
    SHARES_ID = "shares_id"
    """New, but a student with another name has one of its identifiers."""
    AMBIGUOUS = "ambiguous"
    """It matches two listed students, or another line matches the same one."""


@dataclass(frozen=True)
class LineChange:
    change: Change
    student: Student
    """As they would be stored."""
    listed: int | None = None
    """The key of the listed student whom this line is, or is like."""
    before: Student | None = None


def compare_lists(newer: Students, listed: Students) -> dict[int, LineChange]:
    """The change for each line of the newer list."""
    pairs = _unchanged(newer, listed)
    taken = set(pairs.values())
    pairing = pair_by_identifiers(
        {line: each for line, each in newer.items() if line not in pairs},
        {key: each for key, each in listed.items() if key not in taken},
    )
    pairs |= pairing.pairs
    namesakes = set(map(_name_key, listed.values()))

    def change_of(line: int, student: Student) -> LineChange:
        if line in pairs:
            before = listed[pairs[line]]
            after = _updated(before, student)
            change = Change.LISTED if after == before else Change.UPDATED
            return LineChange(change, after, pairs[line], before)
        if links := pairing.links.get(line):
            change = Change.AMBIGUOUS if Likeness.SAME in links.values() else Change.SHARES_ID
            return LineChange(change, student, min(links), listed[min(links)])
        return LineChange(
            Change.NAMESAKE if _name_key(student) in namesakes else Change.NEW, student
        )

    return {line: change_of(line, student) for line, student in newer.items()}


def _unchanged(newer: Students, listed: Students) -> dict[int, int]:
    """The lines that say nothing but what the list says of one student, each with that student."""
    free, pairs = defaultdict(list), dict[int, int]()
    for key, student in listed.items():
        free[_name_key(student)].append(key)
    for line, student in newer.items():
        keys, details = free[_name_key(student)], _details(student)
        equal = [
            key
            for key in keys
            if _details(listed[key]) == details
            if details or name_words(listed[key].name) == name_words(student.name)
        ]
        fuller = [key for key in keys if details and details < _details(listed[key])]
        if equal or len(fuller) == 1:
            keys.remove(pairs.setdefault(line, (equal or fuller)[0]))
    return pairs


def _updated(before: Student, newer: Student) -> Student:
    """The newer line counts. What it leaves out is kept, and so is the way a name is written."""
    known = {getattr(newer, field) for field in IDENTIFIERS}
    moved = {field: "" for field in IDENTIFIERS if getattr(before, field) in known}
    changes = {field: value for field, value in asdict(newer).items() if value}
    if _name_key(newer) == _name_key(before) or newer.name in known:
        del changes["name"]
    after = replace(before, **moved | changes)
    if _details(newer) <= _details(before):
        return replace(after, details=before.details)
    fields = (getattr(after, field) for field in (*IDENTIFIERS, "group"))
    kept = [value for value in fields if value and not mentions(newer.details, value)]
    return replace(after, details=", ".join([newer.details, *kept])[:LONGEST_DETAILS])


def _name_key(student: Student) -> tuple[str, ...]:
    return tuple(sorted(name_words(student.name)))


def _details(student: Student) -> set[str]:
    return set(map(name_key, parts_of(student.details)))
