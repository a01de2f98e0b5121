"""A student's status in a tournament, worked out from the record of what they handed in.

`status_of` is the only place that decides it. It reads neither the database nor the time. Manage,
the student's own panel, receipts, the start, the grades and the zip of code all go by its answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from raurau_platform.bots.models import Bot, Version
from raurau_platform.core.times import format_utc
from raurau_platform.grading.grades import GradeStatus
from raurau_platform.tournaments.models import Entry, HandIn, HandInKind, OutCause

OUT_NOTES = {
    OutCause.AUTHOR_DELETED: "Its author deleted their account.",
    OutCause.SUSPENDED: "An admin suspended it or its author.",
    OutCause.NOTHING_PASSED: "No upload has passed its check.",
}


@dataclass(frozen=True)
class Record:
    """All that the status of one account, or of a house bot, depends on."""

    hand_ins: Sequence[HandIn]
    """In the order of their arrival."""
    deadline: datetime
    stage: str
    """The tournament's `status`."""
    entry: Entry | None

    @cached_property
    def status(self) -> "Status":
        return status_of(self)


@dataclass(frozen=True)
class Offer:
    """The hand-ins that count. Each list has the newest first."""

    preferred: list[HandIn]
    reserves: list[HandIn]
    """Uploads beside a chosen bot or version. One plays only if nothing preferred can."""
    choice: HandIn | None
    """The bot or version that the author chose, unless they have sent an upload here since."""
    withdrawal: HandIn | None
    """The author's withdrawal, unless they have entered again."""

    @property
    def ranked(self) -> list[HandIn]:
        return self.preferred + self.reserves

    @property
    def bot(self) -> Bot | None:
        """The bot that is entered, if any."""
        return next((each.version.bot for each in self.ranked if each.version), None)

    @property
    def contenders(self) -> list[HandIn]:
        """Those that wait for their check, down to the one that plays if they all fail."""
        alive = [each for each in self.ranked if each.passed is not False]
        last = next((n for n, each in enumerate(alive) if each.passed), len(alive))
        return alive[: last + 1]

    @property
    def failed_try(self) -> HandIn | None:
        """The author's last try, if it failed."""
        failed = self.preferred[:1] if self.contenders else self.ranked
        failed = [each for each in failed if each.passed is False]
        return max(failed, key=lambda each: each.arrived_at, default=None)


@dataclass(frozen=True)
class Status:
    grade: GradeStatus
    reason: str
    """Why it does not play. Empty if it does, or if nothing at all was handed in."""
    version: Version | None
    """What plays, as things stand."""
    code: Version | None
    """What the organiser gets: that version, or else the last one that failed."""
    awaits_check: bool
    """Whether a hand-in may yet replace `version`."""
    offer: Offer


def status_of(record: Record) -> Status:
    offer, entry = _offer(record), record.entry
    is_frozen = entry is not None and entry.is_frozen
    version = next((each.version for each in offer.contenders if each.passed), None)
    if entry and entry.number:
        version = entry.version
    uploads = sorted(offer.ranked, key=lambda each: each.arrived_at, reverse=True)
    code = version or next((each.version for each in uploads if each.version), None)
    awaits_check = not is_frozen and any(each.passed is None for each in offer.contenders)
    return Status(*_grade(record, offer, version), version, code, awaits_check, offer)


def obstacle(bot: Bot) -> OutCause | None:
    """What keeps a bot from playing, however good its code is."""
    if bot.owner and bot.owner.deleted:
        return OutCause.AUTHOR_DELETED
    return OutCause.SUSPENDED if bot.is_suspended else None


def _offer(record: Record) -> Offer:
    preferred: list[HandIn] = []
    reserves: list[HandIn] = []
    choice = withdrawal = None
    for each in record.hand_ins:
        if each.arrived_at > record.deadline:
            break
        if each.kind == HandInKind.WITHDRAWAL:
            preferred, reserves, choice, withdrawal = [], [], None, each
        elif each.kind != HandInKind.UPLOAD:
            withdrawal = None
            preferred.append(each)
            if each.version:
                choice = None if each.kind == HandInKind.ENTRY_UPLOAD else each
        elif not withdrawal:
            (preferred if _replaces(each, choice) else reserves).append(each)
    return Offer(preferred[::-1], reserves[::-1], choice, withdrawal)


def _replaces(upload: HandIn, choice: HandIn | None) -> bool:
    """Whether an upload that names no tournament goes before what its author has chosen."""
    if not (choice and choice.version and upload.version):
        return True
    return choice.kind == HandInKind.CHOSEN_BOT and upload.version.bot is choice.version.bot


def _grade(record: Record, offer: Offer, version: Version | None) -> tuple[GradeStatus, str]:
    entry = record.entry
    if entry is None or entry.out_cause == OutCause.NOTHING_PASSED:
        return _without_a_bot_in_play(record, offer)
    if entry.out_cause == OutCause.DISQUALIFIED:
        return GradeStatus.DISQUALIFIED, entry.out_note
    if entry.out_in_round is not None:
        return GradeStatus.WITHDRAWN, entry.out_note
    if entry.number and record.stage == "finished":
        return GradeStatus.ENTERED if entry.provisional else GradeStatus.PLAYED, ""
    if cause := obstacle(version.bot if version else entry.bot):
        return GradeStatus.WITHDRAWN, OUT_NOTES[cause]
    if entry.number or offer.contenders:
        return GradeStatus.ENTERED, ""
    return _without_a_bot_in_play(record, offer)


def _without_a_bot_in_play(record: Record, offer: Offer) -> tuple[GradeStatus, str]:
    if offer.withdrawal:
        when = format_utc(offer.withdrawal.arrived_at)
        return GradeStatus.WITHDRAWN, f"Its author withdrew it on {when}."
    if offer.contenders:  # the field was full, or its author was in a team at the start
        return GradeStatus.ABSENT, "A bot was handed in, but has no place in the field."
    if offer.failed_try:
        return GradeStatus.FAILED, offer.failed_try.failure
    if late := next((each for each in record.hand_ins if each.arrived_at > record.deadline), None):
        when = format_utc(late.arrived_at)
        return GradeStatus.ABSENT, f"The first upload arrived after the deadline, on {when}."
    return GradeStatus.ABSENT, ""
