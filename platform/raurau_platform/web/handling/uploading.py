"""Taking an upload and giving its receipt, for the two forms and the API alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256

from flask import flash
from werkzeug.datastructures import FileStorage

from raurau_platform.bots.models import Version
from raurau_platform.bots.uploads import add_version, pack_upload
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import NAME_LENGTH
from raurau_platform.core.times import format_utc
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments.entries import entry_of
from raurau_platform.tournaments.hand_ins import Destination, hand_in_refusal, hand_in_upload
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.receipts import UploadEligibility, eligibilities
from raurau_platform.web.caching.folder import file_lock
from raurau_platform.web.context import db, member, settings, transaction
from raurau_platform.web.handling.arrival import arrived_at


@dataclass(frozen=True)
class Receipt:
    """Proof of an upload. `sha256` is of the code as stored, and `file_sha256` of the file sent."""

    version: Version
    sha256: str
    file_sha256: str
    eligibilities: list[UploadEligibility]

    def flash(self) -> None:
        when = format_utc(self.version.created_at)
        flash(f"Your upload arrived on {when}. The file's SHA-256 is {self.file_sha256}.")
        for eligibility in self.eligibilities:
            flash(eligibility.message, "error" if eligibility.obstacle else "success")


def take_upload(file: FileStorage, bot_name: str, to: Destination | None = None) -> Receipt:
    """Store an upload, and hand it in to its author's tournaments. `to` enters it in one more."""
    user, stamp = member(), arrived_at()
    db().rollback()  # PostgreSQL ends a transaction that idles through a long wait
    with _noting_refusal(to):
        # However small the file, it may unpack to the limit.
        with file_lock("unpacking"):
            data = file.read()
            packed = pack_upload(file.filename or "", data, settings().upload_limits)
        hashes = sha256(packed).hexdigest(), sha256(data).hexdigest()
        del data
        with transaction() as session:
            version = add_version(session, user, bot_name, packed, stamp)
            hand_in_upload(session, version, to)
            found = eligibilities(session, version, to.tournament_id if to else None)
            return Receipt(version, *hashes, found)


def take_entry(file: FileStorage, bot_name: str, to: Destination) -> Receipt:
    """Upload and enter. With no name, it becomes the next version of the bot entered, if any."""
    user = member()
    entry = entry_of(fetch(db(), Tournament, to.tournament_id), user.id)
    # Never the file's name, which is often the student's own.
    usual = entry.bot.name if entry else f"{user.name[: NAME_LENGTH - 6]}'s bot"
    return take_upload(file, bot_name.strip() or usual, to)


def note_refusal(reason: str, to: Destination | None) -> None:
    """Record that this request's upload was refused, for the grades of its sender."""
    with transaction() as session:
        hand_in_refusal(session, member(), arrived_at(), reason, to)


@contextmanager
def _noting_refusal(to: Destination | None) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        note_refusal(str(error), to)
        raise
