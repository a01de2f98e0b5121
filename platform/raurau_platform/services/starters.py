"""What a draft can start from, and what it can be run against.

A source is `starter`, `example:NAME`, `version:ID` or `draft:KEY`.
"""

import re
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau.errors import quote
from raurau_platform.accounts.models import User
from raurau_platform.bots.code import load_bundle
from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.naming import bot_named
from raurau_platform.core.distribution import shipped_folder
from raurau_platform.core.errors import NotFound, Refused
from raurau_platform.drafts.files import BotFiles
from raurau_platform.drafts.saving import files_of, own_draft
from raurau_platform.workbench.scaffold import starter_files
from raurau_sandbox import HOUSE_BOTS, UploadLimits
from raurau_sandbox.uploads.archive import read_folder

_LISTED_VERSIONS = 100


class Starter(NamedTuple):
    name: str
    files: BotFiles


def load_starter(session: Session, user: User | None, source: str) -> Starter:
    kind, _, name = source.partition(":")
    if source == "starter":
        return Starter("my bot", BotFiles({"bot.py": starter_files("MyBot")["bot.py"]}))
    if kind == "example" and (path := examples().get(name)):
        return Starter(name.replace("_", " "), load_example(path))
    if kind == "version" and user:
        version = _own_version(session, user, name)
        bundle = load_bundle(session, version)
        if bundle.is_module:
            raise Refused("This version is a compiled module. The editor is for Python.")
        return Starter(version.bot.name, BotFiles.split(bundle.files))
    if kind == "draft" and user:
        draft = own_draft(session, user, name)
        return Starter(draft.name, files_of(draft))
    raise NotFound(f"There is nothing called {quote(source)} to start from.")


def data_files(session: Session, user: User | None, source: str) -> dict[str, bytes]:
    """A source's files that cannot be edited. An empty source has none."""
    return dict(load_starter(session, user, source).files.data) if source else {}


def examples() -> dict[str, Path]:
    """The shipped examples by name. Each is a file, or a folder with a bot.py."""
    folder = shipped_folder("examples")
    paths = [*folder.glob("*_bot.py"), *(path.parent for path in folder.glob("*/bot.py"))]
    return {path.stem: path for path in sorted(paths)}


def load_example(path: Path) -> BotFiles:
    """An example's files as a draft has them. A single file becomes bot.py."""
    files = read_folder(path, UploadLimits()) if path.is_dir() else {"bot.py": path.read_bytes()}
    return BotFiles.split(files)


def versions_with_code(session: Session, user: User) -> list[Version]:
    """The author's latest versions whose code is still there, newest first."""
    query = select(Version).join(Bot).where(Bot.owner_id == user.id, Version.size > 0)
    return list(session.scalars(query.order_by(Version.id.desc()).limit(_LISTED_VERSIONS)))


def find_opponent(session: Session, user: User, text: str) -> Version:
    """A house bot by its name, one's own bot by its name, or one's own `version:ID`."""
    if text.startswith("version:"):
        return _own_version(session, user, text.removeprefix("version:"))
    bot = bot_named(session, None if text in HOUSE_BOTS else user.id, text)
    if bot and bot.is_house:
        return bot.versions[0]
    if bot and (version := bot.active_version or bot.versions[0]).size:
        return version
    raise Refused(
        f"A run cannot play against {quote(text)}. Name a house bot, such as house:greedy, "
        "one of your own bots, or one of their versions as version:ID."
    )


def _own_version(session: Session, user: User, id: str) -> Version:
    version = session.get(Version, int(id)) if re.fullmatch(r"[0-9]{1,9}", id) else None
    if version is None or version.bot.owner_id != user.id or not version.size:
        raise NotFound("You have no such version, or its code was deleted.")
    return version
