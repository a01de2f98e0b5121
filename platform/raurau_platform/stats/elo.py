"""The Elo scale and the width of an interval, for ladders, tournaments and `raurau compare`."""

import math

ELO_PER_LOG_ODDS = 400 / math.log(10)
# A 95% interval reaches this many standard errors to each side.
Z_95 = 1.959964


def share_won(lead: float) -> float:
    """The share of their games that a bot wins from one this many Elo below it."""
    return 1 / (1 + math.exp(-lead / ELO_PER_LOG_ODDS))


def lead_of(share: float) -> float:
    """The reverse of `share_won`."""
    return ELO_PER_LOG_ODDS * math.log(share / (1 - share))
