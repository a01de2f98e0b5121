"""Checks that files with no platform's name on them are each one student's whole hand-in."""

import re
from collections import defaultdict
from pathlib import Path

from raurau_platform.core.errors import Refused
from raurau_platform.grading.hand_ins.assembling import read_bot_or_error
from raurau_platform.grading.hand_ins.files import is_code
from raurau_platform.grading.hand_ins.needs import needs_of
from raurau_sandbox import BundleError

OR_NAME_THE_PLATFORM = (
    "If the files are grouped wrongly, say where they come from with --platform, "
    "which is none if each is one student's."
)
_CURE = f"Put each student's files into a folder with their name. {OR_NAME_THE_PLATFORM}"
_JOINTS = (" - ", "_")


def require_separate(paths: list[Path]) -> None:
    names = {path.name for path in paths}
    for path in paths:
        original = re.sub(r" ?\(\d+\)(?=(\.\w+)?$)", "", path.name)
        if original != path.name and original in names:
            raise Refused(f"{original} and {path.name} may be one student's or two. {_CURE}")
    files = [path for path in paths if path.is_file()]
    users = _users_by_need(files)
    for path in files:
        user = next((each for each in _users_of(path, users) if each != path), None)
        if user and isinstance(read_bot_or_error(path), BundleError):
            raise Refused(f"{path.name} may be a hand-in, or a part of {user.name}. {_CURE}")


def _users_by_need(files: list[Path]) -> dict[str, list[Path]]:
    """The files of code that import or open each name."""
    users = defaultdict(list)
    for path in filter(is_code, files):
        needs = needs_of([path])
        for name in needs.quoted | {f"{module}.py" for module in needs.modules}:
            users[name].append(path)
    return users


def _users_of(path: Path, users: dict[str, list[Path]]) -> list[Path]:
    """The files that need this one, also without a name that is put before or after both.

    So ada_bot.py is a user of ada_helpers.py if it imports `helpers`.
    """
    found = list(users.get(path.name, []))
    for joint in _JOINTS:
        parts = path.stem.split(joint)
        for cut in range(1, len(parts)):
            for own, owner in ((parts[cut:], parts[:cut]), (parts[:cut], parts[cut:])):
                candidates = users.get(joint.join(own) + path.suffix, [])
                found += [user for user in candidates if set(owner) <= set(user.stem.split(joint))]
    return found
