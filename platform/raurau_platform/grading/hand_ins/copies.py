"""What a student called a file, before a platform or a browser renamed it."""

import re
from pathlib import PurePosixPath

from raurau_platform.grading.hand_ins.needs import Needs

# What is added to a name that has been used before. Canvas goes over to a UUID after seven
# repeats, and puts either before all of an ending such as .v2.txt.
_COPY_MARK = re.compile(
    r"(?:-(\d{1,2})|-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}| ?\((\d{1,2})\))"
    r"(?=(\.[A-Za-z]\w*)*\.\w+$|$)"
)


def original_name(name: str, needs: Needs) -> str:
    """The name without any "-1" or "(1)" that the code does not expect."""
    while name not in needs and (mark := _last_mark(name)):
        stripped = name[: mark.start()] + name[mark.end() :]
        is_in_a_series = mark[1] and needs.completes(name[: mark.start(1)])
        if is_in_a_series or not (PurePosixPath(name).suffix or stripped in needs):
            break
        name = stripped
    return name


def copy_number(name: str) -> int:
    """The 2 of "bot (2).py", or 0."""
    mark = _last_mark(name)
    return int(mark[2] or 0) if mark else 0


def _last_mark(name: str) -> re.Match[str] | None:
    return [None, *_COPY_MARK.finditer(name)][-1]
