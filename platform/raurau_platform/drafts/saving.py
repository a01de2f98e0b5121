"""Storing drafts so that no save ever overwrites text that its writer has not seen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.core.errors import Conflict, NotFound
from raurau_platform.core.names import NAME_LENGTH, clean_name
from raurau_platform.drafts.files import BotFiles, check_texts, text_bytes, unzip
from raurau_platform.drafts.models import Draft
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import lock

MAX_DRAFTS = 100
_COPY = " (copy)"


@dataclass(frozen=True)
class Edit:
    """A draft as one browser tab has it."""

    key: str
    name: str
    texts: Mapping[str, str]
    writer: str
    base: int
    """The stored revision that the tab last saw, or 0 for a new draft."""
    revision: int


def drafts_of(session: Session, owner: User) -> list[Draft]:
    query = select(Draft).filter_by(owner_id=owner.id).order_by(Draft.updated_at.desc())
    return list(session.scalars(query))


def find_draft(session: Session, owner: User, key: str) -> Draft | None:
    return session.scalar(select(Draft).filter_by(owner_id=owner.id, key=key))


def own_draft(session: Session, owner: User, key: str) -> Draft:
    if draft := find_draft(session, owner, key):
        return draft
    raise NotFound("You have no such draft.")


def files_of(draft: Draft) -> BotFiles:
    return BotFiles(draft.texts, unzip(draft.data))


def draft_bytes(session: Session, owner: User) -> int:
    return session.scalar(select(func.sum(Draft.size)).filter_by(owner_id=owner.id)) or 0


def lock_drafts(session: Session, owner: User) -> None:
    lock(session, f"drafts of {owner.id}")


def save_draft(session: Session, owner: User, edit: Edit, data: bytes) -> Draft:
    """Store an edit. If another tab has changed the draft meanwhile, it becomes a second draft.

    It is safe to send an edit twice, or late. `data` is the zip of a new draft's data files.
    """
    check_texts(edit.texts)
    edit = replace(edit, name=clean_name(edit.name, "A draft's name"))
    lock_drafts(session, owner)
    draft = find_draft(session, owner, edit.key)
    if draft is None:
        return _add(session, owner, edit, data)
    if draft.writer == edit.writer:
        return _update(draft, edit) if edit.revision > draft.revision else draft
    if draft.revision == edit.base:
        return _update(draft, edit)
    if (draft.texts, draft.name) == (edit.texts, edit.name):
        return draft
    # The copy's key follows from the tab and the draft, so that a repeat finds the same copy.
    key = sha256(f"{edit.writer} {edit.key}".encode()).hexdigest()[:16]
    name = edit.name[: NAME_LENGTH - len(_COPY)] + _COPY
    return save_draft(session, owner, replace(edit, key=key, name=name, base=0), draft.data)


def delete_draft(session: Session, owner: User, key: str) -> None:
    lock_drafts(session, owner)
    session.delete(own_draft(session, owner, key))


def delete_drafts(session: Session, owner: User) -> None:
    session.execute(delete(Draft).filter_by(owner_id=owner.id))


def _add(session: Session, owner: User, edit: Edit, data: bytes) -> Draft:
    if len(drafts_of(session, owner)) >= MAX_DRAFTS:
        raise Conflict(f"You have {MAX_DRAFTS} drafts, which is the limit. Delete one.")
    draft = Draft(owner_id=owner.id, key=edit.key, texts={}, data=data, size=len(data), revision=0)
    session.add(_update(draft, edit))
    return draft


def _update(draft: Draft, edit: Edit) -> Draft:
    draft.size += text_bytes(edit.texts) - text_bytes(draft.texts)
    draft.name, draft.texts, draft.updated_at = edit.name, dict(edit.texts), now()
    draft.revision, draft.writer = max(edit.revision, draft.revision + 1), edit.writer
    return draft
