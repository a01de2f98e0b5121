"""A small model of a class's contest, written from the manual. It imports nothing of the product.

Time is a count of steps. A deadline of `OPEN` has not passed yet.
"""

import math
from dataclasses import dataclass, field

OPEN = math.inf


@dataclass
class Try:
    """An upload, a choice of one version, or a withdrawal."""

    at: int
    kind: str
    """`upload`, `sent here`, `pin` or `withdrawal`."""
    source: str | None = None
    """None if the file was refused."""
    works: bool = False
    is_checked: bool = True
    is_on_record: bool = True


@dataclass(eq=False)
class Pupil:
    has_used_link: bool = False
    tries: list[Try] = field(default_factory=list)
    own_deadline: float = -1
    team: "Pupil | None" = None
    is_deleted: bool = False
    is_erased: bool = False
    is_let_in: bool = False
    is_unranked: bool = False
    fate: str | None = None
    """Once it is settled: `plays`, `failed its check`, `withdrawn` or `disqualified`."""


class ClassModel:
    def __init__(self, size):
        self.pupils = [Pupil() for _ in range(size)]
        self.now, self.deadline, self.phase = 0, OPEN, "waiting"

    def deadline_of(self, pupil):
        return max(self.deadline, pupil.own_deadline)

    def may_change(self, pupil):
        is_open = self.phase == "waiting" or (pupil.is_let_in and pupil.fate != "plays")
        return is_open and self.deadline_of(pupil) == OPEN

    def counted(self, pupil):
        """The tries that count, with the best claim last. None if the pupil has withdrawn."""
        first, spare, is_pinned = [], [], False
        for each in pupil.tries:
            if not each.is_on_record or each.at > self.deadline_of(pupil):
                continue
            if each.kind == "withdrawal":
                first, spare, is_pinned = None, [], False
            elif each.kind != "upload":
                first = [*(first or []), each]
                is_pinned = each.kind == "pin" if each.source else is_pinned
            elif first is not None:
                (spare if is_pinned else first).append(each)
        return None if first is None else spare + first

    def best(self, pupil):
        working = [each for each in self.counted(pupil) or [] if each.works and each.is_checked]
        return working[-1] if working else None

    def is_hopeful(self, pupil):
        return any(each.works or not each.is_checked for each in self.counted(pupil) or [])

    def is_unsettled(self, pupil):
        """Whether the pupil has an entry whose fate is yet to be settled."""
        has_code = any(each.source for each in self.counted(pupil) or [])
        may_join = self.phase == "waiting" or pupil.is_let_in
        return has_code and may_join and not (pupil.fate or pupil.team or pupil.is_deleted)

    def status(self, pupil):
        pupil = pupil.team or pupil
        if pupil.fate == "plays":
            return "played" if self.phase == "finished" and not pupil.is_unranked else "entered"
        if pupil.fate:
            return pupil.fate
        if self.counted(pupil) is None:
            return "withdrawn"
        if self.is_hopeful(pupil):
            return "entered" if self.is_unsettled(pupil) else "never entered"
        return "failed its check" if self.counted(pupil) else "never entered"

    def add(self, pupil, new):
        is_heard = self.phase != "finished" or self.may_change(pupil)
        if not (pupil.has_used_link and is_heard):
            new.kind, new.is_on_record = "upload", False
        if pupil.fate not in ("plays", "disqualified"):
            pupil.tries.append(new)

    def collect(self, pupil):
        """A pupil with nothing that could play gets credit for the files that were not heard of."""
        if not self.is_hopeful(pupil) and pupil.fate != "disqualified":
            for each in pupil.tries:
                if each.source and not each.is_on_record:
                    each.is_on_record = True
                    yield each

    def settle(self, pupil):
        if self.is_unsettled(pupil):
            pupil.fate = "plays" if self.best(pupil) else "failed its check"
            pupil.is_unranked = self.phase == "finished" and pupil.fate == "plays"
        pupil.is_let_in = False

    def start(self):
        assert all(self.deadline_of(pupil) != OPEN for pupil in self.pupils)
        for pupil in self.pupils:
            self.settle(pupil)
        self.phase = "running"

    def delete(self, pupil):
        is_graded = self.phase == "finished"
        if self.is_unsettled(pupil) or (pupil.fate == "plays" and not is_graded):
            pupil.fate = "withdrawn"
        if not is_graded:
            pupil.own_deadline = min(pupil.own_deadline, self.now)
        pupil.is_deleted, pupil.is_erased = True, not is_graded
