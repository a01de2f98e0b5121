"""The Elo scale and the width of an interval, for ladders, tournaments and `raurau compare`."""

import math

ELO_PER_LOG_ODDS = 400 / math.log(10)
# A 95% interval reaches this many standard errors to each side.
Z_95 = 1.959964


def expected_score(lead: float) -> float:
    """The expected score of a bot that leads its opponent by this many Elo."""
    return 1 / (1 + math.exp(-lead / ELO_PER_LOG_ODDS))


def elo_lead(share: float) -> float:
    """The lead in Elo that gives this expected score."""
    return ELO_PER_LOG_ODDS * math.log(share / (1 - share))


def clamp_share(share: float, games: int) -> float:
    """Keep a share off 0 and 1, so that its Elo is finite: a sweep gives away half a game."""
    margin = 0.5 / (games + 1)
    return min(max(share, margin), 1 - margin)
