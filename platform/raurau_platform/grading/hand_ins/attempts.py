"""Sorts a student's files into attempts, and picks the files that make the last one."""

import filecmp
import re
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from raurau_platform.core.errors import Refused
from raurau_platform.grading.hand_ins.copies import copy_number, original_name
from raurau_platform.grading.hand_ins.files import (
    contents,
    files_in,
    is_code,
    is_unreadable_work,
    is_zip,
    zip_may_hold_work,
)
from raurau_platform.grading.hand_ins.needs import Needs, needs_of, sources_in
from raurau_platform.grading.hand_ins.platforms import Piece
from raurau_sandbox.uploads.discovery import TEST_FILE

# What Teams calls each time that a student hands in.
TEAMS_VERSION = re.compile(r"Vers\w+ (\d{1,4})")

# A hand-in's files on disk, by the name that each gets in the bot.
Files = dict[str, Path]


class AmbiguousHandIn(Refused):
    """One hand-in that could be played in two ways."""


@dataclass(frozen=True)
class Merged:
    files: Files
    last_bot: Files
    """The last attempt that has a bot of its own, readable or not."""
    updates: Files
    """What came after that attempt."""
    note: str


def merge_attempts(work: list[Piece]) -> Merged:
    """The last attempt with a bot, the earlier files that it needs, and all later ones."""
    attempts = _attempts(work)
    files: Files = {}
    last_bot = last_used = 0
    for number, attempt in enumerate(attempts):
        needs = needs_of(files.values())
        if any(_is_a_new_bot(name, path, needs) for name, path in attempt.items()):
            files, last_bot, last_used = _needed_by(attempt, files), number, number
        elif any(name in needs for name in attempt):
            last_used = number
        files |= attempt
    note = f"the last of {len(attempts)} attempts" if len(attempts) > 1 else ""
    if last_used < len(attempts) - 1:
        note = f"attempt {last_used + 1} of {len(attempts)}, as no later one has a bot"
    updates = {name: path for later in attempts[last_bot + 1 :] for name, path in later.items()}
    return Merged(files, attempts[last_bot], updates, note)


def teams_versions(piece: Piece) -> list[Piece]:
    """Split a Teams folder, Ada Okafor/ASSIGNMENT/Version 1/, into a piece for each version."""
    folders = [piece.path, *filter(Path.is_dir, contents(piece.path))]
    found = [folder for folder in folders if _holds_versions(folder)]
    if not found or any(path.is_file() for path in contents(piece.path)):
        return [piece]
    found = [folder for folder in found if any(sources_in(folder))] or found[:1]
    if len(found) > 1:
        raise AmbiguousHandIn(
            f"there is code for two assignments, {found[0].name} and {found[1].name}"
        )
    return [
        replace(piece, path=path, attempt=path.name.split()[1].zfill(4))
        for path in contents(found[0])
    ]


def _holds_versions(folder: Path) -> bool:
    inner = contents(folder)
    return bool(inner) and all(
        path.is_dir() and TEAMS_VERSION.fullmatch(path.name) for path in inner
    )


def _attempts(work: list[Piece]) -> list[Files]:
    """Group the pieces into attempts, oldest first."""
    dates = {piece.path.name.removesuffix(piece.file) for piece in work}
    if len(dates) > 1 and any(piece.attempt is None for piece in work):
        raise AmbiguousHandIn("there are several attempts, whose dates cannot be read")
    in_order = sorted(work, key=lambda piece: piece.attempt or "")
    needs = needs_of(piece.path for piece in work)
    return [_files_by_name(list(same), needs) for _, same in groupby(in_order, lambda p: p.attempt)]


def _files_by_name(pieces: list[Piece], needs: Needs) -> Files:
    """One attempt's files, by the names that the student gave them."""
    files: Files = {}
    uploaded = {piece.file for piece in pieces}
    for piece in sorted(pieces, key=lambda piece: -copy_number(piece.file)):
        inside = {path.name: path for path in contents(piece.path)}
        is_wrapper = piece.path.is_dir() and not piece.is_numbered
        for given, path in (inside if is_wrapper else {piece.file: piece.path}).items():
            name = original_name(given, needs).lstrip(".") or path.name
            # ILIAS puts "Late Submission - " in front, perhaps in a language that is unknown here.
            rest = name.partition(" - ")[2]
            if piece.is_numbered and name not in needs and (rest in needs or rest in uploaded):
                name = rest
            other = files.setdefault(name, path)
            is_replaced = piece.is_numbered and other.parent == path.parent
            if is_replaced and copy_number(other.name) > copy_number(given):
                continue
            if is_code(path) or is_zip(path) or name in needs:
                require_same(name, other, path)
    return files


def require_same(name: str, one: Path, other: Path) -> None:
    if one != other and not filecmp.cmp(one, other, shallow=False):
        raise AmbiguousHandIn(f"{one.name} and {other.name} are two versions of {name}")


def _is_a_new_bot(name: str, path: Path, earlier: Needs) -> bool:
    """Whether this is meant to replace the bot so far. It need not be readable for that."""
    if name in earlier or TEST_FILE.search(name + "/" * path.is_dir()):
        return False
    return any(
        is_code(file) or is_unreadable_work(file) or (is_zip(file) and zip_may_hold_work(file))
        for file in files_in(path)
    )


def _needed_by(attempt: Files, earlier: Files) -> Files:
    """The earlier files that an attempt needs, and those that they need in turn."""
    kept: Files = {}
    more = attempt
    while more:
        needs = needs_of(more.values())
        more = {n: p for n, p in earlier.items() if n in needs and n not in kept | attempt}
        kept |= more
    return kept
