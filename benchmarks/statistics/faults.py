"""Made-up matches between bots of known strength, some of which forfeit and are benched."""

from collections.abc import Sequence

import numpy as np

from raurau_platform.ladders.matchmaker import GAMES_PER_MATCH
from raurau_platform.stats.elo import ELO_PER_LOG_ODDS
from raurau_platform.stats.rating import ANCHOR_ELO
from raurau_sandbox.referee.benching import MAX_FAULTS

# The share of deals that the cards alone decide. Rotating the seats cuts the variance by as much.
DEAL_LUCK = 0.14


def _at_random(form: np.ndarray, entrant: int, rng: np.random.Generator) -> np.ndarray:
    return rng.random(len(form)) < 0.03


def _in_long_games(form: np.ndarray, entrant: int, rng: np.random.Generator) -> np.ndarray:
    """A game is long if even its winner plays badly, so weak opponents bring the fault out."""
    return form.max(axis=1) - np.log(form.shape[1]) < -1.2


def _in_whole_matches(form: np.ndarray, entrant: int, rng: np.random.Generator) -> np.ndarray:
    return np.full(len(form), rng.random() < 0.3)


def _when_behind(form: np.ndarray, entrant: int, rng: np.random.Generator) -> np.ndarray:
    """In one in five of the games in which it would come last."""
    return (form.argmin(axis=1) == entrant) & (rng.random(len(form)) < 0.2)


# Each gives the games in which an entrant has a fault, from how well all play in each game.
FAULTS = {
    "at random": _at_random,
    "in long games": _in_long_games,
    "in whole matches": _in_whole_matches,
    "when behind": _when_behind,
}


def play(
    elos: Sequence[float],
    rng: np.random.Generator,
    faults: Sequence[str | None] = (),
    deal_bias: float = 0,
) -> tuple[np.ndarray, list[int]]:
    """The places of one match, by deal, game and entrant, and each entrant's forfeits.

    Players rank by strength plus Gumbel noise, which gives each pair exactly its Elo odds. In a
    lucky deal the noise stays with the seat in every rotation. In a biased one it stays with the
    entrant, as when a deal suits one bot's style.
    """
    players = len(elos)
    noise = rng.gumbel(size=(GAMES_PER_MATCH // players, players, players))
    kind = rng.random(len(noise))
    lucky, biased = kind < DEAL_LUCK, kind > 1 - deal_bias
    seats = np.add.outer(range(players), range(players)) % players
    noise[lucky] = noise[lucky, 0][:, seats]
    noise[biased] = noise[biased, :1]
    form = ((np.array(elos) - ANCHOR_ELO) / ELO_PER_LOG_ODDS + noise).reshape(-1, players)

    forfeited = np.zeros(form.shape, dtype=bool)
    if any(faults):
        for entrant, fault in enumerate(faults):
            forfeited[:, entrant] = FAULTS[fault](form, entrant, rng) if fault else False
        forfeited = _with_benching(forfeited, rng)
    form[forfeited] = -np.inf
    places = 1 + (form[:, None, :] > form[:, :, None]).sum(axis=2)
    return places.reshape(noise.shape), forfeited.sum(axis=0).tolist()


def _with_benching(faults: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Apply the referee's rules. A game, and a match, end when only one bot is left in it."""
    players = faults.shape[1]
    everyone = np.flatnonzero(faults.all(axis=1))
    faults[everyone, rng.integers(players, size=len(everyone))] = False
    benched = faults.cumsum(axis=0) - faults >= MAX_FAULTS
    walkovers = np.flatnonzero(benched.sum(axis=1) >= players - 1)
    if len(walkovers):
        faults[walkovers[0] :], benched[walkovers[0] :] = False, benched[walkovers[0]]
    return faults | benched
