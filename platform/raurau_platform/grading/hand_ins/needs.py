"""Which files a student's code imports or opens, read from its text. No code is run or parsed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from raurau_platform.grading.hand_ins.files import files_in, is_code, is_zip
from raurau_sandbox import BundleError, UploadLimits
from raurau_sandbox.uploads.archive import is_litter
from raurau_sandbox.uploads.zips import member_path, open_zip, start_of_member

_BYTES_READ = 100_000
_LONGEST_LINE = 300
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from +\.?(\w+)|(?:from +\. +)?import +([\w., ]+))")
_INSIDE_QUOTES = re.compile(r"""(?<=["'/])[^"'/\n]+(?=["'/])""")


@dataclass(frozen=True)
class Needs:
    """`name in needs` says whether the code imports or opens a file or folder of that name."""

    modules: frozenset[str]
    quoted: frozenset[str]

    def __contains__(self, name: str) -> bool:
        path = PurePosixPath(name)
        return name in self.quoted or (path.stem if is_code(path) else name) in self.modules

    def completes(self, start: str) -> bool:
        """Whether the code makes names that start so, as f"layer-{n}.npy" does."""
        return not self.quoted.isdisjoint([start]) or any(
            text.startswith((f"{start}{{", f"{start}%")) for text in self.quoted
        )


def needs_of(paths: Iterable[Path]) -> Needs:
    return needs_in(source for path in paths for _, source in sources_in(path))


def needs_in(sources: Iterable[bytes]) -> Needs:
    modules, quoted = set[str](), set[str]()
    for source in sources:
        lines = source[:_BYTES_READ].decode("utf-8-sig", errors="replace").splitlines()
        text = "\n".join(line[:_LONGEST_LINE] for line in lines)
        for single, listed in _IMPORT.findall(text):
            modules.update(re.findall(r"(?:^|,) *(\w+)", single or listed))
        quoted.update(_INSIDE_QUOTES.findall(text))
    return Needs(frozenset(modules), frozenset(quoted))


def sources_in(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name and the start of each file of code in a file, a folder or a zip."""
    for file in files_in(path):
        if not file.is_file() or file.is_symlink():
            continue
        if is_zip(file):
            yield from _zipped_sources(file)
        elif is_code(file):
            with file.open("rb") as source:
                yield file.name, source.read(_BYTES_READ)


def _zipped_sources(path: Path) -> Iterator[tuple[str, bytes]]:
    with suppress(BundleError), path.open("rb") as file, open_zip(file) as archive:
        names = {member: member_path(member) for member in archive.infolist()}
        wanted = [m for m, n in names.items() if is_code(n) and not any(map(is_litter, n.parts))]
        for member in wanted[: UploadLimits.files]:
            yield str(names[member]), start_of_member(archive, member, _BYTES_READ)
