"""One hand-in for each student, from a folder or from the zip that a platform gave."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from raurau_platform.brackets.formats import MAX_ENTRIES
from raurau_platform.core.errors import Refused
from raurau_platform.grading.hand_ins.assembling import NO_FILE, assemble, read_bot_or_error
from raurau_platform.grading.hand_ins.attempts import TEAMS_VERSION, AmbiguousHandIn
from raurau_platform.grading.hand_ins.files import (
    contents,
    is_code,
    is_zip,
    may_hold_a_bot,
    raise_if_disk_full,
    unpack,
)
from raurau_platform.grading.hand_ins.loose_files import OR_NAME_THE_PLATFORM, require_separate
from raurau_platform.grading.hand_ins.platforms import PLAIN, TEAMS, Piece, find_pieces
from raurau_platform.grading.hand_ins.storing import stored
from raurau_platform.grading.student import Student
from raurau_platform.workbench.terminal import ProgressBar, one_line
from raurau_sandbox import HOUSE_BOTS, Bundle, BundleError
from raurau_sandbox.uploads.bot_class import MAIN_FILES

_PAPERWORK = re.compile(r"(?i)index\.html?|readme(\..*)?|.*\.(csv|xlsx?|ods|ya?ml)")
_DEEPEST = 6


@dataclass(frozen=True)
class HandIn:
    students: tuple[Student, ...]
    bot: Bundle | BundleError
    note: str = ""

    @property
    def names(self) -> str:
        return " & ".join(student.name for student in self.students)

    @property
    def is_empty(self) -> bool:
        return self.bot is NO_FILE


@dataclass(frozen=True)
class HandIns:
    by_name: dict[str, HandIn]
    ignored: list[str]
    """The files that are nobody's."""


@contextmanager
def open_hand_ins(source: Path, leave_out: Path, platform: str | None = None) -> Iterator[HandIns]:
    """Read a class's hand-ins. Their bots are kept in a temporary folder until the block ends.

    `leave_out` is the results folder, which may lie among them. `platform` is a key of
    `PLATFORMS`, or None to go by the files' names.
    """
    if not (source.is_dir() or (source.is_file() and is_zip(source))):
        raise Refused(f"{source} is not a folder, nor a zip of hand-ins.")
    with TemporaryDirectory(prefix="raurau-") as store:
        with TemporaryDirectory(prefix="raurau-") as name:
            scratch, results = Path(name), leave_out.resolve()
            top = source.resolve() if source.is_dir() else _unpacked(source, scratch)
            listed = [path for path in contents(top) if path != results]
            groups, ignored = _group(_unwrap_class(listed, scratch, platform) or listed, platform)
            names = _file_names(groups, listed) or _student_names(groups)
            by_name = _assemble_all(names, groups, Path(store))
        yield HandIns(by_name, [one_line(path.name) for path in ignored])


def _unpacked(path: Path, scratch: Path) -> Path:
    unpack(path, folder := Path(mkdtemp(dir=scratch)))
    return folder


def _unwrap_class(
    paths: list[Path], scratch: Path, platform: str | None, depth: int = _DEEPEST
) -> list[Path]:
    """Find the hand-ins inside a wrapper folder or zip. Empty if these paths are no wrapper."""
    inner = [path for path in paths if path.is_dir() or is_code(path) or is_zip(path)]
    if teams := _submitted_in_teams(inner):
        return contents(teams)
    if len(inner) != 1 or not depth or find_pieces(inner, platform):
        return []
    wrapper = inner[0]
    if is_zip(wrapper) and zipfile.is_zipfile(wrapper):
        wrapper = _unpacked(wrapper, scratch)
    inside = contents(wrapper)
    if deeper := _unwrap_class(inside, scratch, platform, depth - 1):
        return deeper
    if any(path.name in MAIN_FILES for path in inside):
        return []
    is_export = find_pieces(inside, platform) or any(_is_an_export(p, platform) for p in inside)
    bots = (path for path in inside[:MAX_ENTRIES] if isinstance(_assembled_alone(path), Bundle))
    return inside if is_export or len(list(islice(bots, 2))) == 2 else []


def _assembled_alone(path: Path) -> Bundle | BundleError | None:
    with suppress(AmbiguousHandIn):
        return assemble([Piece(path, "", ())]).bot
    return None


def _submitted_in_teams(paths: list[Path]) -> Path | None:
    """Find "Submitted files" in a Teams export, in any language: only it holds versions."""
    found = [
        path
        for path in paths[:2]
        if len({p.parts[-3] for p in path.glob("*/*/Vers*") if TEAMS_VERSION.fullmatch(p.name)}) > 1
    ]
    return found[0] if len(found) == 1 and len(paths) <= 2 else None


def _group(paths: list[Path], platform: str | None) -> tuple[list[list[Piece]], list[Path]]:
    """Each hand-in's pieces, and the paths that belong to none."""
    named, others = find_pieces(paths, platform), []
    for path in [path for path in paths if path not in named]:
        inside = contents(path) if _is_an_export(path, platform) else []
        named |= find_pieces(inside, platform)
        others += [each for each in inside or [path] if each not in named]
    if platform not in (None, PLAIN, TEAMS) and not named:
        raise Refused(f"No file here is named as {platform} names hand-ins.")
    groups: dict[str, list[Piece]] = {}
    for piece in (piece for pieces in named.values() for piece in pieces):
        groups.setdefault(piece.key, []).append(piece)
    ignored = _nobodys(others, len(groups))
    own = [path for path in others if path not in ignored]
    if (count := len(groups) + len(own)) > MAX_ENTRIES:
        raise Refused(f"A tournament has at most {MAX_ENTRIES} bots, and here are {count}.")
    if platform != PLAIN:
        require_separate(own)
        _require_no_class_among(own, platform)
    plain = [[Piece(path, path.name, (Student(_short_name(path)),))] for path in own]
    return sorted([*groups.values(), *plain], key=lambda pieces: pieces[0].path), sorted(ignored)


def _is_an_export(path: Path, platform: str | None) -> bool:
    """Whether a folder holds a platform's export for several students, such as one section."""
    inside = contents(path)
    named = find_pieces(inside, platform)
    with_code = {p.key for each, pieces in named.items() if may_hold_a_bot(each) for p in pieces}
    return len(with_code) > 1 and not any(is_code(each) for each in inside if each not in named)


def _nobodys(paths: list[Path], named_students: int) -> set[Path]:
    """The files that are nobody's hand-in. Any other is graded, if only to say what is wrong."""
    bots = set(filter(may_hold_a_bot, paths))
    owners, is_export = set(map(_short_name, bots)), named_students > len(bots)
    return {
        path
        for path in paths
        if not (path in bots or path.is_dir())
        if is_export or _short_name(path) in owners or _PAPERWORK.fullmatch(path.name)
    }


def _require_no_class_among(paths: list[Path], platform: str | None) -> None:
    for path in filter(is_zip, paths):
        if isinstance(read_bot_or_error(path), BundleError) and _holds_a_class(path, platform):
            raise Refused(f"{path.name} holds a whole class. Name it alone, or move it away.")


def _holds_a_class(path: Path, platform: str | None) -> bool:
    with TemporaryDirectory(prefix="raurau-") as scratch, suppress(Refused):
        folder = _unpacked(path, Path(scratch))
        return any(_is_an_export(each, platform) for each in [folder, *contents(folder)])
    return False


def _short_name(path: Path) -> str:
    return one_line(path.name if path.is_dir() else path.stem)


def _file_names(groups: list[list[Piece]], listed: list[Path]) -> list[str]:
    """Name each bot after its file or folder. Empty unless each student has exactly one."""
    at_the_top = set(listed)
    paths = [path for pieces in groups for path in {p.top_among(at_the_top) for p in pieces}]
    if not len(groups) == len(paths) == len(at_the_top.intersection(paths)):
        return []
    uses = Counter(map(_short_name, listed))
    return [_short_name(p) if uses[_short_name(p)] == 1 else one_line(p.name) for p in paths]


def _student_names(groups: list[list[Piece]]) -> list[str]:
    """Name each bot after its students, with details added to tell namesakes apart."""
    names = [" & ".join(student.name for student in _students(pieces)) for pieces in groups]
    uses = Counter(names)
    return [
        name if uses[name] == 1 else f"{name} ({_students(p)[0].details or one_line(p[0].key)})"
        for name, p in zip(names, groups, strict=True)
    ]


def _students(pieces: list[Piece]) -> tuple[Student, ...]:
    by_login = {(s.name, s.details.partition(",")[0]): s for p in pieces for s in p.students}
    return tuple(Student(*map(one_line, astuple(s))) for s in by_login.values())


def _assemble_all(names: list[str], groups: list[list[Piece]], store: Path) -> dict[str, HandIn]:
    found, ambiguous = dict[str, HandIn](), []
    with ProgressBar("Reading", len(groups)) as progress:
        for name, pieces in zip(names, groups, strict=True):
            while name in found or name in HOUSE_BOTS:
                name += "+"
            try:
                found[name] = _hand_in(pieces, store)
            except AmbiguousHandIn as error:
                ambiguous.append(one_line(f"{name}: {error}."))
            progress.advance()
    if ambiguous:
        cure = f"Keep only what should play, in the unpacked folder. {OR_NAME_THE_PLATFORM}"
        raise Refused("\n".join(["Some hand-ins can be read in two ways.", *ambiguous, cure]))
    return found


def _hand_in(pieces: list[Piece], store: Path) -> HandIn:
    made = assemble(pieces)
    try:
        bot = stored(made.bot, store) if isinstance(made.bot, Bundle) else made.bot
    except OSError as error:
        raise_if_disk_full(error)
        raise
    return HandIn(_students(pieces), bot, one_line(made.note))
