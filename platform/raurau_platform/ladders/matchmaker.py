"""Choose who plays a ladder's next match. docs/ratings.md gives the reasons."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from raurau_platform.stats.placement import PLACING_SPAN
from raurau_platform.stats.rating import MAX_ERROR, is_provisional

# What a match that is still queued or running is taken to add to a version's games.
GAMES_PER_MATCH = 100
# The shares of matches that hold the scale together: against house bots, and at any distance.
HOUSE_SHARE = 0.05
DISTANT_SHARE = 0.05
# An opponent this many Elo away is chosen half as often as an equal one.
NEIGHBOURHOOD = 100.0
# How much likelier an opponent is if it needs games itself, so that the match counts twice.
AWAKE_WEIGHT = 10.0
# The weight of an opponent that is not on the scale, for a lead that is hardly known itself.
STRANGER_WEIGHT = 0.01
# A user's bots still serve as opponents up to this multiple of the fair share.
SHARE_TOLERANCE = 1.05
# The weight of an opponent that should play only for want of others.
LAST_RESORT = 1e-3


@dataclass(frozen=True, slots=True, eq=False)  # hashed by identity, thousands of times a match
class Candidate:
    """An active version. `owner` is None for a house bot, `pending` counts its queued and running
    matches, and `field_error` is infinite before its first fit. Until it is `placed`, `met` has
    the ids of the opponents that it has met or is about to.
    """

    id: int
    owner: int | None
    elo: float
    field_error: float
    games: int
    pending: int
    resting: bool
    placed: bool = True
    met: frozenset[int] = frozenset()
    forfeit_rate: float = 0
    is_anchor: bool = False

    @property
    def is_on_the_scale(self) -> bool:
        """Whether a chain of opponents links it to the anchor."""
        return self.is_anchor or self.field_error < MAX_ERROR

    @property
    def awaits_first_match(self) -> bool:
        return self.owner is not None and not self.games and not self.pending

    def with_match(self, lineup: Collection[int]) -> "Candidate":
        """The same, once this match of its own is queued."""
        return replace(self, pending=self.pending + 1, met=self.met.union(lineup) - {self.id})


def choose_lineup(
    candidates: Sequence[Candidate], players: int, usage: Mapping[int, float], rng: random.Random
) -> tuple[int, ...] | None:
    """The version ids of the next match, led by the version that it is played for.

    `usage` holds the slot seconds that each user's bots have lately taken, in any seat.
    The result is None if every version rests, or if there are too few to fill the seats.
    """
    awake = [candidate for candidate in candidates if not candidate.resting]
    if not awake:
        return None
    share = _mean_usage(awake, usage)
    lead = _choose_lead(awake, usage, share, rng)

    share = max(share, _mean_usage(candidates, usage))
    weights = {
        candidate: weight * _overuse_penalty(_usage_of(candidate, usage), share)
        for candidate, weight in _opponent_weights(lead, candidates, rng).items()
    }
    return _fill_seats(lead, weights, players, rng)


def _choose_lead(
    awake: Sequence[Candidate], usage: Mapping[int, float], share: float, rng: random.Random
) -> Candidate:
    if newcomers := [candidate for candidate in awake if candidate.awaits_first_match]:
        return min(newcomers, key=lambda c: (_usage_of(c, usage), c.id))
    return min(
        (candidate for candidate in awake if _usage_of(candidate, usage) <= share),
        key=lambda c: (c.games + c.pending * GAMES_PER_MATCH, -c.field_error, rng.random()),
    )


def _usage_of(candidate: Candidate, usage: Mapping[int, float]) -> float:
    return 0 if candidate.owner is None else usage.get(candidate.owner, 0)


def _mean_usage(candidates: Collection[Candidate], usage: Mapping[int, float]) -> float:
    """The mean over the candidates' owners, which at least one of them does not exceed."""
    seconds = {c.owner: _usage_of(c, usage) for c in candidates if c.owner is not None}.values()
    # The mean of equal numbers can round to just below them.
    return max(fmean(seconds), min(seconds)) if seconds else 0


def _overuse_penalty(seconds: float, share: float) -> float:
    """Keeps a slow bot from taking, as an opponent, the slots that it is denied as the lead."""
    return LAST_RESORT if seconds > SHARE_TOLERANCE * share else 1


def _opponent_weights(
    lead: Candidate, candidates: Sequence[Candidate], rng: random.Random
) -> dict[Candidate, float]:
    if not lead.placed:
        return _placing_weights(lead, candidates)
    kind = rng.random()
    if kind < HOUSE_SHARE:
        return {c: 1 if c.owner is None else LAST_RESORT**2 for c in candidates}
    if kind < HOUSE_SHARE + DISTANT_SHARE:
        return dict.fromkeys(candidates, 1)
    return {candidate: _match_value(lead, candidate) for candidate in candidates}


def _placing_weights(lead: Candidate, candidates: Sequence[Candidate]) -> dict[Candidate, float]:
    """Prefer opponents that differ in strength from those that it has met."""
    met = [candidate.elo for candidate in candidates if candidate.id in lead.met]
    return {
        c: _match_value(lead, c)
        * (LAST_RESORT if any(abs(c.elo - elo) < PLACING_SPAN / 2 for elo in met) else 1)
        for c in candidates
    }


def _match_value(lead: Candidate, opponent: Candidate) -> float:
    """How much a match between the two is worth, in no particular unit."""
    reach = NEIGHBOURHOOD + min(lead.field_error, 2 * NEIGHBOURHOOD)
    closeness = 1 / (1 + ((lead.elo - opponent.elo) / reach) ** 4)
    if is_provisional(lead.field_error) and not opponent.is_on_the_scale:
        closeness *= STRANGER_WEIGHT
    # A game that the opponent forfeits says nothing about the lead.
    reliability = max((1 - opponent.forfeit_rate) ** 2, LAST_RESORT)
    return closeness * reliability * (1 if opponent.resting else AWAKE_WEIGHT)


def _fill_seats(
    lead: Candidate, weights: dict[Candidate, float], players: int, rng: random.Random
) -> tuple[int, ...] | None:
    lineup = [lead]
    while len(lineup) < players:
        latest = lineup[-1]
        if latest.owner is None:
            weights[latest] *= LAST_RESORT
        else:
            weights = {c: weight for c, weight in weights.items() if c.owner != latest.owner}
        # The second seat never repeats the first, so that there is something to rate.
        choices = [c for c in weights if len(lineup) > 1 or c is not lead]
        if len(lineup) == 1 and not lead.is_on_the_scale:
            choices = [c for c in choices if c.is_on_the_scale] or choices
        if not choices:
            return None
        lineup += rng.choices(choices, [weights[c] for c in choices])
    return tuple(candidate.id for candidate in lineup)
