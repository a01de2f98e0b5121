"""Pairs the students of two lists by their identifiers. A pair that is in doubt is never made."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from raurau_platform.core.names import name_key
from raurau_platform.grading.identifiers import IDENTIFIERS, NUMBERS, parts_of
from raurau_platform.grading.student import Student
from raurau_platform.grading.vocabulary import folded

# Two students can have the same shorter number by chance, each in another system.
_DIGITS_BEYOND_CHANCE = 7

# Students by any number, such as their line.
Students = Mapping[int, Student]


class Likeness(Enum):
    SAME = auto()
    DOUBTFUL = auto()
    """They share an identifier, but their names or their other numbers speak against it."""


@dataclass(frozen=True)
class Pairing:
    """`links` gives, for each student of the first list, all who are like them in the second."""

    links: dict[int, dict[int, Likeness]]

    @cached_property
    def links_back(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for one, others in self.links.items():
            for other in others:
                found[other].append(one)
        return dict(found)

    @cached_property
    def pairs(self) -> dict[int, int]:
        """Those who are certainly the same, and like nobody else."""
        return {
            one: other
            for one, others in self.links.items()
            for other, likeness in others.items()
            if likeness is Likeness.SAME and len(others) == len(self.links_back[other]) == 1
        }


class _Person:
    def __init__(self, student: Student) -> None:
        self.fields = {f: key for f in IDENTIFIERS if (key := _key(getattr(student, f)))}
        # A file may be called after a login or a number, and a list may have only addresses.
        name = _key(student.name)
        self.may_be_a_login = not self.fields and len(name) > 1 and " " not in name
        if self.may_be_a_login:
            self.fields = dict.fromkeys(IDENTIFIERS, name)
        self.values = set(self.fields.values())
        self.details = set(map(_key, parts_of(student.details)))
        self.words = [] if name in self.values else folded(student.name).split()
        self.letters = sorted(folded(student.name).replace(" ", ""))


def _key(identifier: str) -> str:
    """An identifier as it is compared: without case, or the zeros that a spreadsheet drops."""
    key = name_key(identifier)
    return key.lstrip("0") if key.isdigit() else key


def pair_by_identifiers(first: Students, second: Students) -> Pairing:
    people = {number: _Person(student) for number, student in second.items()}
    holders = defaultdict[str, set[int]](set)
    for number, person in people.items():
        for value in person.values | person.details:
            holders[value].add(number)

    def links(person: _Person) -> dict[int, Likeness]:
        numbers = {n for value in person.values | person.details for n in holders[value]}
        found = {n: each for n in sorted(numbers) if (each := _likeness(person, people[n]))}
        if not found or any(_is_same_name(person, people[n]) for n in found):
            return found
        # The identifier leads to one student, so see that the name does not lead to another.
        named = (n for n, other in people.items() if n not in found and _is_called(person, other))
        return found | dict.fromkeys(named, Likeness.DOUBTFUL)

    return Pairing({n: found for n, each in first.items() if (found := links(_Person(each)))})


def _is_called(person: _Person, other: _Person) -> bool:
    if person.may_be_a_login:  # ada.py may be Ada's, and not that of whoever has the login ada
        return not person.values.isdisjoint(other.words)
    return bool(person.words) and person.letters == other.letters


def _likeness(one: _Person, other: _Person) -> Likeness | None:
    shared = one.values & other.values
    in_details = one.values & other.details or other.values & one.details
    if (shared or in_details) and _is_same_name(one, other):
        return Likeness.SAME
    is_telling = any(not v.isdigit() or len(v) >= _DIGITS_BEYOND_CHANCE for v in shared)
    if not (is_telling or one.fields.items() & other.fields.items()):
        return None
    if not (one.words and other.words):
        return Likeness.SAME
    differ = any(
        one.fields[field] not in other.values and other.fields[field] not in one.values
        for field in NUMBERS
        if field in one.fields and field in other.fields
    )
    agree = is_telling or len(shared) > 1 or _share_a_name(one.words, other.words)
    return Likeness.SAME if agree and not differ else Likeness.DOUBTFUL


def _is_same_name(one: _Person, other: _Person) -> bool:
    """Whether the names agree: in any order, without a middle name, or run together by Canvas."""
    fewer, more = sorted((set(one.words), set(other.words)), key=len)
    return bool(one.letters) and (one.letters == other.letters or (len(fewer) > 1 and fewer < more))


def _share_a_name(one: list[str], other: list[str]) -> bool:
    fewer, more = sorted((one, other), key=len)
    is_run_together = len(fewer) == 1
    return any(word in (fewer[0] if is_run_together else fewer) for word in more if word[1:])


def pair_by_field(first: Students, second: Students, field: str) -> Pairing:
    """Pair by one column of the second list alone, for a teacher who vouches for it."""
    holders = defaultdict(list)
    for number, student in second.items():
        holders[_key(getattr(student, field))].append(number)
    people = {number: _Person(student) for number, student in first.items()}
    values = {n: {p.fields[field]} if field in p.fields else p.values for n, p in people.items()}
    return _pairing(
        {n: [each for value in own for each in holders[value]] for n, own in values.items()}
    )


def pair_by_name(first: Students, second: Students) -> Pairing:
    """Pair by the whole name, with its words in any order."""
    holders = defaultdict(list)
    for number, student in second.items():
        holders[_name_key(student)].append(number)
    return _pairing({n: holders[_name_key(each)] for n, each in first.items() if _name_key(each)})


def _name_key(student: Student) -> tuple[str, ...]:
    return tuple(sorted(folded(student.name).split()))


def _pairing(found: dict[int, list[int]]) -> Pairing:
    return Pairing(
        {n: dict.fromkeys(others, Likeness.SAME) for n, others in found.items() if others}
    )
