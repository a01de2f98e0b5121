"""Tells which student a file or folder belongs to, by the name that a learning platform gave it."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from pathlib import Path

import yaml

from raurau_platform.core.errors import Refused
from raurau_platform.grading.hand_ins.copies import copy_number
from raurau_platform.grading.hand_ins.files import contents, is_code, is_zip
from raurau_platform.grading.student import Student
from raurau_sandbox.uploads.discovery import TEST_FILE

GRADESCOPE_INDEX = "submission_metadata.yml"

_MOODLE = re.compile(r"(.+?)_(\d+)_assign(submission|feedback)_([a-z]+)(?:_(.*))?")
_BLACKBOARD = re.compile(r"(.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
_BRIGHTSPACE = re.compile(r"(\d+-\d+) ?- ?(.+?) ?- ([^-]*\d{4}.*?)(?: - (.+))?")
_CANVAS = re.compile(
    r"(?:(.*?)_)??(?:(?i:(late))_)?([1-9]\d*)_(?:[1-9]\d+_(.+)|(?:text|link)\.html)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?:(?i:(late))_)?(anon_[A-Za-z\d]{5})_(?:[1-9]\d*_(.+)|(?:text|link)\.html)"
)
_ILIAS = re.compile(r"([^_]+)_(.+)_([^_ ]+)_(\d+)")
_ILIAS_TEAM = re.compile(r"(?i)(team|[eé]quip[eoa]|squadra|zesp[oó][lł]|t[yý]m|csapat)[ _]\d+")
_ILIAS_LATE = re.compile(
    r"(?i)[^-]*(\blate\b|versp(ä|ae|a)tet|retard|\btard[iíy]|atras|retras|ritardo|\blaat\b|p[oó][zź]n"
    r"|pozdn|k[eé]s(ei|ett))[^-]* - (?=.)"
)
_SAKAI = re.compile(r"(.+?) ?\(([^()]+)\)(?:_([^_]+)(?:_(.+))?)?")
# Parts of the names of Sakai's two folders, in its languages.
_SAKAI_FEEDBACK = re.compile(
    r"(?i)feedback|comm?ent|r[eé]tro|r.ckmeld|terkoppling|bildirim|iruzkin|反馈|フィードバック"
)
_SAKAI_WORK = re.compile(
    r"(?i)s(ub|ou)mi|envi|entreg|trames|remis|abgabe|einreich|inl.mn|g.nder|bidal|提出|提交"
)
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
    is_numbered: bool = False
    """Whether the platform keeps earlier uploads, and calls the later one "bot (2).py"."""

    def top_among(self, listed: Container[Path]) -> Path:
        """The one of these paths that it is, or lies in. Failing that, its own folder."""
        return next((p for p in (self.path, *self.path.parents) if p in listed), self.path.parent)


def find_pieces(paths: list[Path], platform: str | None = None) -> dict[Path, list[Piece]]:
    """Find the pieces of each path that has this platform's kind of name, or any platform's.

    The platform that recognises the most paths goes first, since a student's own part of a name may
    look like any platform's.
    """
    readers = [PLATFORMS[platform]] if platform else _RECOGNISED
    found: dict[Path, list[Piece]] = {}
    listed = set(paths)
    for reader in sorted(readers, key=lambda reader: -len(list(reader(paths)))):
        for piece in reader([path for path in paths if path not in found]):
            found.setdefault(piece.top_among(listed), []).append(piece)
    return found


def _matching(pattern: re.Pattern[str], paths: list[Path]) -> list[tuple[Path, re.Match[str]]]:
    return [(path, match) for path in paths if (match := pattern.fullmatch(path.name))]


def _moodle(paths: list[Path]) -> Iterator[Piece]:
    """Ada Okafor_31_assignsubmission_file_/, or with the file's name in place of the slash."""
    for path, match in _matching(_MOODLE, paths):
        name, number, area, plugin, file = match.groups("")
        student = Student(name, number, platform_id=number)
        is_work = (area, plugin) == ("submission", "file")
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
        student = Student(names.get(match[1]) or login, login, login=login)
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
        student = Student(name, numbers, platform_id=numbers.partition("-")[0])
        yield Piece(path, f"{name} {numbers}", (student,), file, _sortable_time(time))


def _sortable_time(time: str) -> str | None:
    """Rewrite a Brightspace time so that it sorts. None if it cannot be read."""
    found = re.fullmatch(r"(.+) (\d\d?)[_:.]?(\d\d) ?([AP]M)?", " ".join(time.upper().split()))
    if not found:
        return None
    for pattern in _BRIGHTSPACE_TIMES:
        with suppress(ValueError):
            day = datetime.strptime(" ".join(re.findall(r"\w+", found[1])), pattern)
            hour = int(found[2]) % 12 + 12 * (found[4] == "PM") if found[4] else int(found[2])
            return f"{day:%Y-%m-%d} {hour:02}:{found[3]}"
    return None


def _canvas(paths: list[Path]) -> Iterator[Piece]:
    """okaforada_LATE_101_5001_bot-1.py. The "-1" marks a name that was handed in before.

    Graded anonymously, it is LATE_anon_aB3xQ_5001_bot.py.
    """
    for path in filter(Path.is_file, paths):
        if match := _CANVAS_ANONYMOUS.fullmatch(path.name):
            late, name, file = match.groups("")
            yield Piece(path, name, (Student(name, late.lower()),), file, is_work=bool(file))
        elif match := _CANVAS.fullmatch(path.name):
            name, late, number, file = match.groups("")
            student = Student(
                name or number, f"{number}, late" if late else number, platform_id=number
            )
            yield Piece(path, f"{name} {number}", (student,), file, is_work=bool(file))


def _gradescope(paths: list[Path]) -> Iterator[Piece]:
    """submission_123/, and an index that says whose each is. Several students may share one."""
    for index in (path for path in paths if path.name == GRADESCOPE_INDEX):
        try:
            listed = yaml.load(index.read_bytes(), yaml.BaseLoader)
            teams = {
                name: tuple(map(_submitter, about[":submitters"])) for name, about in listed.items()
            }
        except (yaml.YAMLError, LookupError, TypeError, AttributeError, RecursionError):
            raise Refused(f"{index.name} is damaged. Export the submissions again.") from None
        yield from (Piece(p, p.name, teams[p.name]) for p in paths if teams.get(p.name))


def _submitter(about: dict[str, str]) -> Student:
    email, number = ((about.get(key) or "").strip() for key in (":email", ":sid"))
    return Student(about[":name"].strip(), email, student_number=number, email=email)


def _ilias(paths: list[Path]) -> Iterator[Piece]:
    """Okafor_Ada_aokafor_123/, for teams inside Team 7/. It holds every upload, also late ones."""
    for path in filter(Path.is_dir, paths):
        is_team = _ILIAS_TEAM.fullmatch(path.name)
        for folder, match in _matching(_ILIAS, contents(path) if is_team else [path]):
            family, given, login, _ = match.groups()
            names = {file: _ILIAS_LATE.sub("", file.name, count=1) for file in contents(folder)}
            late = [file for file, name in names.items() if name != file.name]
            students = (
                Student(f"{given} {family}", f"{login}, late" if late else login, login=login),
            )
            if not any(" - " in file.name or copy_number(file.name) for file in names):
                yield Piece(folder, path.name, students)
                continue
            for file, name in names.items():
                attempt = "late" if file in late else ""
                yield Piece(file, path.name, students, name, attempt, is_numbered=True)


def _sakai(paths: list[Path], is_named: bool = False) -> Iterator[Piece]:
    """Okafor, Ada(aokafor)/Submission attachment(s)/, beside a folder of the teacher's feedback.

    Both are named in the teacher's language. Without folders, "_" takes the place of each slash.
    """
    matches = _matching(_SAKAI, paths)
    inside = {path: contents(path) for path, _ in matches}
    areas = {each.name for found in inside.values() for each in found if each.is_dir()}
    areas |= {match[3] for _, match in matches if match[4]}
    has_receipts = any((path / "timestamp.txt").is_file() for path in inside)
    work = _sakai_work_area(areas, is_certain=is_named or has_receipts)
    for path, match in matches if work else ():
        key, students = f"{match[1]}({match[2]})", (Student(match[1], match[2], login=match[2]),)
        if match[3]:
            yield Piece(path, key, students, match[4] or "", is_work=match[3] == work)
        elif (path / work).is_dir():
            yield Piece(path / work, key, students)
        elif path.is_dir() and not any(map(is_code, inside[path])):
            yield Piece(path, key, students, is_work=False)


def _sakai_work_area(areas: set[str], is_certain: bool) -> str:
    """Which of these folders holds the students' own files. Empty if they are not Sakai's."""
    others = sorted(name for name in areas if not _SAKAI_FEEDBACK.search(name))
    known = [name for name in others if _SAKAI_WORK.search(name)]
    # A student's own folder would be called just "submission" or "feedback".
    is_certain |= any(" " in name or not name.isascii() for name in [*known, *areas - set(others)])
    if len(known) == 1 and is_certain:
        return known[0]
    if areas and not others and is_certain:
        raise Refused("This export from Sakai has only feedback. Download the attachments too.")
    if len(others) > 1 and is_certain:
        raise Refused(
            f"Either “{others[0]}” or “{others[1]}” may hold your own feedback. "
            "Download the hand-ins from Sakai again, without the feedback attachments."
        )
    return others[0] if others and is_certain else ""


def _google(paths: list[Path]) -> Iterator[Piece]:
    """Classroom's copies or a form's answers, if the names show which it is."""
    copies, answers = _split(paths, name_first=True), _split(paths, name_first=False)
    readings = [each for each in (copies, answers) if _are_people(_authors(each))]
    if len(readings) == 1 and (readings != [answers] or _are_from_a_form(answers)):
        yield from (piece for piece in _google_pieces(readings[0]) if _is_a_person(piece.key))


def _split(paths: list[Path], name_first: bool) -> dict[Path, list[str]]:
    """The student and the file's stem, from "Ada Okafor - bot.py" or "bot - Ada Okafor.py"."""
    files = [path for path in paths if path.is_file() and " - " in path.stem]
    return {
        path: path.stem.split(" - ", 1) if name_first else path.stem.rsplit(" - ", 1)[::-1]
        for path in files
        if not _FROM_AN_ARENA.fullmatch(path.name)
    }


def _google_pieces(named: dict[Path, list[str]]) -> Iterator[Piece]:
    for path, (name, file) in named.items():
        yield Piece(path, name, (Student(name),), file + path.suffix)


def _authors(named: dict[Path, list[str]]) -> set[str]:
    return {name for path, (name, _) in named.items() if is_code(path) or is_zip(path)}


def _are_from_a_form(named: dict[Path, list[str]]) -> bool:
    """Whether the person comes last, unlike in "ada - Card Shark.py".

    Then the files' own names repeat, or someone has added a test or a report to their bot.
    """
    bots = Counter(file for path, (_, file) in named.items() if is_code(path) or is_zip(path))
    authors = _authors(named)
    return len(bots) < bots.total() or any(
        TEST_FILE.search(file + path.suffix) or file not in bots
        for path, (name, file) in named.items()
        if name in authors
    )


def _are_people(names: set[str]) -> bool:
    return len(names) > 1 and all(map(_is_a_person, names))


def _is_a_person(name: str) -> bool:
    return len(name.split()) > 1 and name[0].isupper() and not re.search(r"[\d_]", name)


Reader = Callable[[list[Path]], Iterable[Piece]]

# If two recognise equally many paths, the earlier wins. So the stricter patterns come first.
_RECOGNISED: list[Reader] = [
    _gradescope,
    _moodle,
    _blackboard,
    _brightspace,
    _sakai,
    _canvas,
    _ilias,
    _google,
]
# With these two, each file or folder is one student's, and is called as they are.
PLAIN, TEAMS = "none", "teams"
# The platforms that a teacher can name.
PLATFORMS: dict[str, Reader] = {
    "blackboard": _blackboard,
    "brightspace": _brightspace,
    "canvas": _canvas,
    "google-classroom": lambda paths: _google_pieces(_split(paths, name_first=True)),
    "google-forms": lambda paths: _google_pieces(_split(paths, name_first=False)),
    "gradescope": _gradescope,
    "ilias": _ilias,
    "moodle": _moodle,
    "sakai": lambda paths: _sakai(paths, is_named=True),
    TEAMS: lambda paths: (),
    PLAIN: lambda paths: (),
}
