"""Adding and removing a draft's data files, such as weights."""

from collections.abc import Mapping

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.core.errors import Conflict, Refused
from raurau_platform.drafts.files import zip_of
from raurau_platform.drafts.saving import lock_drafts, own_draft
from raurau_sandbox import MB, UploadLimits


def pack_data(files: Mapping[str, bytes], limits: UploadLimits) -> bytes:
    """Zip data files, unless they are more than an upload may hold. It can take seconds."""
    if len(files) > limits.files:
        raise Refused(f"A bot can have at most {limits.files} files.")
    if sum(map(len, files.values())) > limits.unpacked:
        raise Refused(f"A bot's files can have at most {limits.unpacked // MB} MB in all.")
    packed = zip_of(files)
    if len(packed) > limits.sent:
        raise Refused(f"A bot's files can have at most {limits.sent // MB} MB, once zipped.")
    return packed


def replace_data(session: Session, owner: User, key: str, old: bytes, new: bytes) -> None:
    """Store the zip `new`, which was made from `old` outside this transaction."""
    lock_drafts(session, owner)
    draft = own_draft(session, owner, key)
    if draft.data != old:
        raise Conflict("This draft's data files were changed in another tab just now. Try again.")
    draft.data, draft.size = new, draft.size + len(new) - len(old)
