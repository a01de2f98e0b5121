"""One hand-in for each student, from a folder or from the zip that a platform gave."""

import re
import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from raurau_platform.brackets.sheet import Student
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.terminal import one_line
from raurau_platform.workbench.tournament.hand_ins.assembling import (
    NO_FILE,
    VERSION,
    TwoBots,
    assemble,
    code_of,
    is_needed,
    read_or_explain,
)
from raurau_platform.workbench.tournament.hand_ins.files import (
    contents,
    is_code,
    is_zip,
    may_hold_a_bot,
    unpack,
)
from raurau_platform.workbench.tournament.hand_ins.platforms import Piece, find_pieces
from raurau_sandbox import Bundle, BundleError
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


def read_hand_ins(source: Path, leave_out: Path) -> HandIns:
    if not (source.is_dir() or (source.is_file() and is_zip(source))):
        raise Refused(f"{source} is not a folder, nor a zip of hand-ins.")
    with TemporaryDirectory(prefix="raurau-") as name:
        scratch = Path(name)
        top = source.resolve() if source.is_dir() else _unpacked(source, scratch)
        listed = [path for path in contents(top) if path != leave_out.resolve()]
        paths = _class_in(listed, scratch) or listed
        groups, ignored = _group(paths)
        names = _file_names(groups, listed) or _student_names(groups)
        return HandIns(_assemble_all(names, groups), [one_line(path.name) for path in ignored])


def _unpacked(path: Path, scratch: Path) -> Path:
    unpack(path, folder := Path(mkdtemp(dir=scratch)))
    return folder


def _class_in(paths: list[Path], scratch: Path, depth: int = _DEEPEST) -> list[Path]:
    """The hand-ins, if these paths only wrap them."""
    inner = [path for path in paths if path.is_dir() or is_code(path) or is_zip(path)]
    if teams := _submitted_in_teams(inner):
        return contents(teams)
    if len(inner) != 1 or not depth or find_pieces(inner):
        return []
    wrapper = inner[0]
    if is_zip(wrapper) and zipfile.is_zipfile(wrapper):
        wrapper = _unpacked(wrapper, scratch)
    inside = contents(wrapper)
    if deeper := _class_in(inside, scratch, depth - 1):
        return deeper
    if any(path.name in MAIN_FILES for path in inside):
        return []
    bots = (path for path in inside if isinstance(_assembled_alone(path), Bundle))
    is_export = find_pieces(inside) or any(map(_is_an_export, inside))
    return inside if is_export or len(list(islice(bots, 2))) == 2 else []


def _assembled_alone(path: Path) -> Bundle | BundleError | None:
    with suppress(TwoBots):
        return assemble([Piece(path, "", ())]).bot
    return None


def _submitted_in_teams(paths: list[Path]) -> Path | None:
    """Teams has "Submitted files" beside "Working files". Only the first holds versions."""
    found = [
        path
        for path in paths
        if len({p.parts[-3] for p in path.glob("*/*/Vers*") if VERSION.fullmatch(p.name)}) > 1
    ]
    return found[0] if len(found) == 1 and len(paths) <= 2 else None


def _group(paths: list[Path]) -> tuple[list[list[Piece]], list[Path]]:
    """Each hand-in's pieces, and the paths that belong to none."""
    named = find_pieces(paths)
    others = [path for path in paths if path not in named]
    for folder in [path for path in others if _is_an_export(path)]:
        others.remove(folder)
        named |= find_pieces(contents(folder))
        others += [path for path in contents(folder) if path not in named]
    groups: dict[str, list[Piece]] = {}
    for piece in (piece for pieces in named.values() for piece in pieces):
        groups.setdefault(piece.key, []).append(piece)
    is_export = len(groups) > len([path for path in others if may_hold_a_bot(path)])
    ignored = [path for path in others if _is_nobodys(path, others, is_export)]
    own = [path for path in others if path not in ignored]
    _refuse_doubts(own)
    plain = [[Piece(path, path.name, (Student(_short_name(path)),))] for path in own]
    return sorted([*groups.values(), *plain], key=lambda pieces: pieces[0].path), ignored


def _is_an_export(path: Path) -> bool:
    """Such as that of one section, in a folder of its own."""
    inside = contents(path)
    named = find_pieces(inside)
    with_code = {p.key for each, pieces in named.items() for p in pieces if may_hold_a_bot(each)}
    return len(with_code) > 1 and not any(is_code(each) for each in inside if each not in named)


def _is_nobodys(path: Path, beside: list[Path], is_export: bool) -> bool:
    """Any other file is somebody's attempt at a bot, and gets a line that says what is wrong."""
    if path.is_dir() or may_hold_a_bot(path):
        return False
    goes_with_a_bot = any(_short_name(p) == _short_name(path) and may_hold_a_bot(p) for p in beside)
    return is_export or goes_with_a_bot or bool(_PAPERWORK.fullmatch(path.name))


def _refuse_doubts(paths: list[Path]) -> None:
    """These paths are each taken for one student, by their name alone."""
    cure = "Put each student's files into a folder with their name."
    names = {path.name: path for path in paths}
    for path in paths:
        original = re.sub(r" ?\(\d+\)(?=(\.\w+)?$)", "", path.name)
        if original != path.name and original in names:
            raise Refused(f"{original} and {path.name} may be one student's or two. {cure}")
        if is_zip(path) and isinstance(read_or_explain(path), BundleError) and _zips_a_class(path):
            raise Refused(f"{path.name} holds a whole class. Name it alone, or move it away.")
    code = {path: code_of([path]) for path in paths if is_code(path) and path.is_file()}
    for path in (path for path in paths if path.is_file()):
        users = [other for other in code if other != path and _needs(other, code[other], path)]
        if users and isinstance(read_or_explain(path), BundleError):
            raise Refused(f"{path.name} may be a hand-in, or a part of {users[0].name}. {cure}")


def _needs(user: Path, code: bytes, path: Path) -> bool:
    """Also under the name that it had before both files got their student's: ada_helpers.py."""
    names = {path.name}
    for joint in (" - ", "_"):
        own = [part for part in path.stem.split(joint) if part not in user.stem.split(joint)]
        names |= {joint.join(own) + path.suffix} if own else set()
    return any(is_needed(name, code) for name in names)


def _zips_a_class(path: Path) -> bool:
    with TemporaryDirectory(prefix="raurau-") as scratch, suppress(Refused):
        folder = _unpacked(path, Path(scratch))
        return any(map(_is_an_export, [folder, *contents(folder)]))
    return False


def _short_name(path: Path) -> str:
    return one_line(path.name if path.is_dir() else path.stem)


def _file_names(groups: list[list[Piece]], listed: list[Path]) -> list[str]:
    """Where each student has one file or folder, it names their bot. Else there are none."""
    tops = [{p.path if p.path in listed else p.path.parent for p in pieces} for pieces in groups]
    paths = [path for top in tops for path in top]
    if not len(groups) == len(paths) == len(set(paths) & set(listed)):
        return []
    uses = Counter(map(_short_name, listed))
    return [_short_name(p) if uses[_short_name(p)] == 1 else one_line(p.name) for p in paths]


def _student_names(groups: list[list[Piece]]) -> list[str]:
    names = [" & ".join(student.name for student in _students(pieces)) for pieces in groups]
    uses = Counter(names)
    return [
        name if uses[name] == 1 else f"{name} ({_students(p)[0].details or one_line(p[0].key)})"
        for name, p in zip(names, groups, strict=True)
    ]


def _students(pieces: list[Piece]) -> tuple[Student, ...]:
    by_login = {(s.name, s.details.partition(",")[0]): s for p in pieces for s in p.students}
    return tuple(Student(one_line(s.name), one_line(s.details)) for s in by_login.values())


def _assemble_all(names: list[str], groups: list[list[Piece]]) -> dict[str, HandIn]:
    found, doubts = {}, []
    for name, pieces in zip(names, groups, strict=True):
        while name in found:
            name += "+"
        try:
            made = assemble(pieces)
            found[name] = HandIn(_students(pieces), made.bot, made.note)
        except TwoBots as doubt:
            doubts.append(one_line(f"{name}: {doubt}."))
    if doubts:
        cure = "Keep only what should play, in the unpacked folder, and run this again."
        raise Refused("\n".join(["Some hand-ins can be read in two ways.", *doubts, cure]))
    return found
