"""Whose a file or a folder is, by the names that learning platforms give them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from pathlib import Path

import yaml

from raurau_platform.brackets.sheet import Student
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.tournament.hand_ins.files import contents, is_code, is_zip
from raurau_sandbox.uploads.discovery import TEST_FILE

GRADESCOPE_INDEX = "submission_metadata.yml"

_MOODLE = re.compile(r"(.+?)_(\d+)_assign(submission|feedback)_([a-z]+)(?:_(.*))?")
_BLACKBOARD = re.compile(r"(.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
_BRIGHTSPACE = re.compile(r"(\d+-\d+) ?- ?(.+?) ?- ([^-]*\d{4}.*?)(?: - (.+))?")
_CANVAS = re.compile(
    r"(?:(.*?)_)??(?:(?i:(late))_)?([1-9]\d*)_(?:[1-9]\d+_(.+)|(?:text|link)\.html)"
)
_ILIAS = re.compile(r"([^_]+)_(.+)_([^_ ]+)_(\d+)")
_SAKAI = re.compile(r"(.+?) ?\(([^()]+)\)")
# In a tournament's zip of all code, each entry is one file: Ada Okafor - ada - shark (7).zip.
_FROM_AN_ARENA = re.compile(r".+ - .+ - .+ \(\d+\)\.zip")
_BRIGHTSPACE_TIMES = ["%b %d %Y", "%d %b %Y", "%B %d %Y", "%d %B %Y", "%Y %m %d"]


@dataclass(frozen=True)
class Piece:
    """A file or a folder that belongs to one hand-in."""

    path: Path
    key: str
    """The same for all pieces of that hand-in."""
    students: tuple[Student, ...]
    file: str = ""
    """What the student called this file."""
    attempt: str | None = ""
    """Later attempts sort later. It is None if the platform's date cannot be read."""
    is_work: bool = True
    """False for a text typed into the platform, a receipt or feedback."""


def find_pieces(paths: list[Path]) -> dict[Path, list[Piece]]:
    """For those paths that a platform has named.

    The one that named the most goes first, as a student's own part of a name may look like any.
    """
    found: dict[Path, list[Piece]] = {}
    for reader in sorted(_READERS, key=lambda reader: -len(list(reader(paths)))):
        rest = [path for path in paths if path not in found]
        for piece in reader(rest):
            top = piece.path if piece.path in rest else piece.path.parent
            found.setdefault(top, []).append(piece)
    return found


def _matching(pattern: re.Pattern[str], paths: list[Path]) -> list[tuple[Path, re.Match[str]]]:
    return [(path, match) for path in paths if (match := pattern.fullmatch(path.name))]


def _moodle(paths: list[Path]) -> Iterator[Piece]:
    """Ada Okafor_31_assignsubmission_file_/, or with the file's name in place of the slash."""
    for path, match in _matching(_MOODLE, paths):
        name, number, area, plugin, file = match.groups("")
        student, is_work = Student(name, number), (area, plugin) == ("submission", "file")
        yield Piece(path, f"{name} {number}", (student,), file, is_work=is_work)


def _blackboard(paths: list[Path]) -> Iterator[Piece]:
    """Bot_aokafor_attempt_2026-03-01-17-59-03_bot.py, and a receipt that has the real name."""
    matches = _matching(_BLACKBOARD, paths)
    heads = zip(*(match[1].split("_")[:-1] for _, match in matches), strict=False)
    assignment = "_".join(words[0] for words in takewhile(lambda w: len(set(w)) == 1, heads))
    if matches and not assignment:
        raise Refused(
            f"{matches[0][0].name} and {matches[-1][0].name} are of different assignments. "
            "Download one assignment's hand-ins."
        )
    names = {match[1]: _name_in_receipt(path) for path, match in matches if not match[3]}
    for path, match in matches:
        login = match[1].removeprefix(f"{assignment}_")
        student = Student(names.get(match[1]) or login, login)
        yield Piece(path, login, (student,), match[3] or "", match[2], is_work=bool(match[3]))


def _name_in_receipt(path: Path) -> str:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        if match := re.match(r"[^:]+: (.+?) \([^()]+\)$", file.readline(300).strip()):
            return match[1]
    return ""


def _brightspace(paths: list[Path]) -> Iterator[Piece]:
    """1234-567 - Ada Okafor - Mar 1, 2026 559 PM/, or with " - " and the file's name."""
    for path, match in _matching(_BRIGHTSPACE, paths):
        numbers, name, time, file = match.groups("")
        yield Piece(path, f"{name} {numbers}", (Student(name, numbers),), file, _sortable(time))


def _sortable(time: str) -> str | None:
    found = re.fullmatch(r"(.+) (\d\d?)[_:.]?(\d\d) ?([AP]M)?", " ".join(time.upper().split()))
    for pattern in _BRIGHTSPACE_TIMES if found else ():
        with suppress(ValueError):
            assert found
            day = datetime.strptime(" ".join(re.findall(r"\w+", found[1])), pattern)
            hour = int(found[2]) % 12 + 12 * (found[4] == "PM") if found[4] else int(found[2])
            return f"{day:%Y-%m-%d} {hour:02}:{found[3]}"
    return None


def _canvas(paths: list[Path]) -> Iterator[Piece]:
    """okaforada_LATE_101_5001_bot-1.py. The "-1" marks a name that was handed in before."""
    for path, match in _matching(_CANVAS, paths):
        name, late, number, file = match.groups("")
        if path.is_file():
            student = Student(name or number, f"{number}, late" if late else number)
            yield Piece(path, f"{name} {number}", (student,), file, is_work=bool(file))


def _gradescope(paths: list[Path]) -> Iterator[Piece]:
    """submission_123/, and an index that says whose each is. Several students may share one."""
    for index in (path for path in paths if path.name == GRADESCOPE_INDEX):
        try:
            listed = yaml.load(index.read_bytes(), yaml.BaseLoader)
            teams = {
                name: tuple(
                    Student(each[":name"].strip(), (each.get(":email") or "").strip())
                    for each in about[":submitters"]
                )
                for name, about in listed.items()
            }
        except (yaml.YAMLError, LookupError, TypeError, AttributeError, RecursionError):
            raise Refused(f"{index.name} is damaged. Export the submissions again.") from None
        yield from (Piece(p, p.name, teams[p.name]) for p in paths if teams.get(p.name))


def _ilias(paths: list[Path]) -> Iterator[Piece]:
    """Okafor_Ada_aokafor_123/, for teams inside Team 7/."""
    for path in filter(Path.is_dir, paths):
        is_team = re.fullmatch(r"Team[ _]\d+", path.name)
        for folder, match in _matching(_ILIAS, contents(path) if is_team else [path]):
            family, given, login, _ = match.groups()
            yield Piece(folder, path.name, (Student(f"{given} {family}", login),))


def _sakai(paths: list[Path]) -> Iterator[Piece]:
    """Okafor, Ada(aokafor)/Submission attachment(s)/, beside a folder of feedback."""
    for path, match in _matching(_SAKAI, paths):
        if (work := path / "Submission attachment(s)").is_dir():
            yield Piece(work, path.name, (Student(match[1], match[2]),))


def _google(paths: list[Path]) -> Iterator[Piece]:
    """Ada Okafor - bot.py from Classroom's copies, or bot - Ada Okafor.py from a form."""
    files = [path for path in paths if path.is_file() and " - " in path.stem]
    files = [path for path in files if not _FROM_AN_ARENA.fullmatch(path.name)]
    copies = {path: path.stem.split(" - ", 1) for path in files}
    answers = {path: path.stem.rsplit(" - ", 1)[::-1] for path in files}
    readings = [each for each in (copies, answers) if _are_people(_authors(each))]
    if len(readings) != 1 or (readings == [answers] and not _are_from_a_form(answers)):
        return
    for path, (name, file) in readings[0].items():
        if _is_a_person(name):
            yield Piece(path, name, (Student(name),), file + path.suffix)


def _authors(named: dict[Path, list[str]]) -> set[str]:
    return {name for path, (name, _) in named.items() if is_code(path) or is_zip(path)}


def _are_from_a_form(named: dict[Path, list[str]]) -> bool:
    """Whether the person comes last, unlike in "ada - Card Shark.py".

    Then the files' own names repeat, or someone has added a test or a report to their bot.
    """
    bots = [file for path, (_, file) in named.items() if is_code(path) or is_zip(path)]
    authors = _authors(named)
    return len(set(bots)) < len(bots) or any(
        TEST_FILE.search(file + path.suffix) or file not in bots
        for path, (name, file) in named.items()
        if name in authors
    )


def _are_people(names: set[str]) -> bool:
    return len(names) > 1 and all(map(_is_a_person, names))


def _is_a_person(name: str) -> bool:
    return len(name.split()) > 1 and name[0].isupper() and not re.search(r"[\d_]", name)


# Of two that name as many, the more particular comes first.
_READERS: tuple[Callable[[list[Path]], Iterator[Piece]], ...] = (
    _gradescope,
    _moodle,
    _blackboard,
    _brightspace,
    _sakai,
    _canvas,
    _ilias,
    _google,
)
