"""The five bosses, when one counts as beaten, and who has beaten which."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.runs.models import Victory
from raurau_platform.stats.scores import Points
from raurau_sandbox import HOUSE_BOTS

BOSSES = tuple(HOUSE_BOTS)
"""Weakest first."""
MAX_DEALS = 1000

# A bot that is no better than the boss wins at most one fight in so many.
_ODDS_TO_WIN = 10_000
# A fight is lost once the score is below this one, at these odds.
_CLEAR_LEAD, _ODDS_TO_LOSE = 0.55, 50
_STAKES = (0.4, 0.8, 1.6)


def judge_fight(deals: Sequence[Points]) -> bool | None:
    """True if these deals beat the boss, False if the fight is lost, and None if it goes on."""
    scores = [fmean(deal) for deal in deals]
    if _has_odds([score - 0.5 for score in scores], _ODDS_TO_WIN):
        return True
    is_behind = _has_odds([_CLEAR_LEAD - score for score in scores], _ODDS_TO_LOSE)
    return False if is_behind or len(deals) >= MAX_DEALS else None


def _has_odds(gains: Sequence[float], odds: float) -> bool:
    """Whether betting on each gain in turn would have multiplied a purse by `odds`.

    If gains average zero, the chance of that is at most 1 in `odds`, however often one looks
    (Ville's inequality). So a fight can stop as soon as it is decided.
    """
    best = max(sum(math.log1p(stake * gain) for gain in gains) for stake in _STAKES)
    return best >= math.log(odds * len(_STAKES))


def record_victory(session: Session, user_id: int, boss: str) -> None:
    if session.get(Victory, (user_id, boss)) is None:
        session.add(Victory(user_id=user_id, boss=boss))


def bosses_beaten(session: Session, user_ids: Collection[int]) -> defaultdict[int, list[str]]:
    beaten = defaultdict[int, list[str]](list)
    for victory in session.scalars(select(Victory).where(Victory.user_id.in_(user_ids))):
        beaten[victory.user_id].append(victory.boss)
    return beaten
