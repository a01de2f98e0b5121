"""Everything random in a match follows from one seed, through keyed hashes.

Python's own generator may change between releases, and its state can be worked out from its
output. These functions are fixed for good, and none can be run backwards.
"""

import os
import struct
from collections.abc import Callable, Sequence
from hashlib import shake_256
from typing import TypeVar

from raurau.cards import Card

Seed = int | str | bytes

# Given how many shuffles the game has had and the cards, it returns them in their new order.
# It keeps no state, so that a cloned game can share it.
Shuffle = Callable[[int, Sequence[Card]], list[Card]]

_Item = TypeVar("_Item")


def make_key(seed: Seed | None = None) -> bytes:
    """A 128-bit key for a seed, or a secret one without. Sixteen bytes are a key already."""
    if seed is None:
        return os.urandom(16)
    if isinstance(seed, bytes):
        return seed if len(seed) == 16 else shake_256(seed).digest(16)
    return shake_256(str(seed).encode(errors="surrogatepass")).digest(16)


def derive(key: bytes, *labels: str | int) -> bytes:
    """A key for one purpose, which tells nothing about `key` or about keys for other purposes."""
    return shake_256(key + "".join(f"/{label}" for label in labels).encode()).digest(16)


def keyed_shuffle(key: bytes, number: int, items: Sequence[_Item]) -> list[_Item]:
    """Give each item a 64-bit ticket from the hash, and sort by ticket."""
    count = len(items)
    tickets = struct.unpack(f">{count}Q", shake_256(b"%b#%d" % (key, number)).digest(8 * count))
    return [items[place] for place in sorted(range(count), key=tickets.__getitem__)]


def deal_key(match_key: bytes, deal: int) -> bytes:
    return derive(match_key, "deal", deal)


def player_key(match_key: bytes, player: int) -> bytes:
    """What a bot's own randomness comes from. It is safe to show to that bot."""
    return derive(match_key, "player", player)


def bot_seed(key: bytes, deal: int, seat: int) -> int:
    """The seed of `Bot.rng` for one game, from the bot's `player_key`."""
    return int.from_bytes(derive(key, "game", deal, seat)[:8])


def seatings(match_key: bytes, players: int) -> list[tuple[int, ...]]:
    """The player on each seat, for each rotation. Player 0 starts the first."""
    order = [0, *keyed_shuffle(derive(match_key, "table"), 0, range(1, players))]
    return [(*order[turn:], *order[:turn]) for turn in range(players)]
