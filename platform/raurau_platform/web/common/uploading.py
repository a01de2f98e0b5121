"""Taking an upload and giving its receipt, for the two forms and the API alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256

from flask import flash
from sqlalchemy.orm import Session
from werkzeug.datastructures import FileStorage

from raurau_platform.bots.models import Version
from raurau_platform.bots.uploads import add_version, pack_upload
from raurau_platform.core.errors import Refused
from raurau_platform.tournaments.invitations import note_upload
from raurau_platform.tournaments.receipts import Counting, countings, moment_text
from raurau_platform.web.common.arrival import arrived_at
from raurau_platform.web.common.context import db, member, settings, transaction
from raurau_platform.web.common.machine import in_turn


@dataclass(frozen=True)
class Receipt:
    """`sha256` is that of the code as it is stored and downloaded, `file_sha256` as it was sent."""

    version: Version
    sha256: str
    file_sha256: str
    countings: list[Counting]

    def flash(self) -> None:
        when = moment_text(self.version.created_at)
        flash(f"Your upload arrived on {when}. The file's SHA-256 is {self.file_sha256}.")
        for counting in self.countings:
            flash(counting.message, "error" if counting.obstacle else "success")


def take_upload(
    file: FileStorage, bot_name: str, then: Callable[[Session, Version], object] | None = None
) -> Receipt:
    """`then` is done in the same transaction, so its refusal undoes the upload."""
    user, stamp = member(), arrived_at()
    db().rollback()  # PostgreSQL ends a transaction that idles through a long wait
    # However small the file, it may unpack to the limit.
    with _noting_refusal(), in_turn("unpacking"):
        data = file.read()
        packed = pack_upload(file.filename or "", data, settings().upload_limits)
    hashes = sha256(packed).hexdigest(), sha256(data).hexdigest()
    del data
    with transaction() as session:
        version = add_version(session, user, bot_name, packed, stamp)
        note_upload(session, user, stamp, None)
        if then:
            then(session, version)
        return Receipt(version, *hashes, countings(session, version))


@contextmanager
def _noting_refusal() -> Iterator[None]:
    try:
        yield
    except Refused as error:
        with transaction() as session:
            note_upload(session, member(), arrived_at(), str(error))
        raise
