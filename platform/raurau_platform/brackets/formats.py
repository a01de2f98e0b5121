"""A tournament's format, and the names and keys of its matches.

Entries are numbered from 1 in the order of their seeding, so the lower number is the higher seed.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from secrets import token_hex
from typing import NamedTuple

from raurau.errors import quote
from raurau.seeds import derive, make_key
from raurau.validation import whole_number

ROUND_ROBIN, SWISS, KNOCKOUT = "round-robin", "swiss", "knockout"
TITLES = {ROUND_ROBIN: "Round robin", SWISS: "Swiss", KNOCKOUT: "Knockout"}

MAX_ENTRIES = 512
MAX_DEALS = 1000
MAX_ROUNDS = 15
MAX_EXTRA_MATCHES = 10


@dataclass(frozen=True)
class Format:
    kind: str = ROUND_ROBIN
    deals: int = 50
    rounds: int = 0
    """The number of Swiss rounds. 0 chooses it from the number of entries."""
    extra_matches: int = 2
    """How many more matches a tied knockout pair plays at most."""

    def __post_init__(self) -> None:
        if self.kind not in tuple(TITLES):
            raise ValueError(f"the format is one of {', '.join(TITLES)}, not {quote(self.kind)}")
        whole_number("deals", self.deals, 1, MAX_DEALS)
        whole_number("rounds", self.rounds, 0, MAX_ROUNDS)
        whole_number("extra_matches", self.extra_matches, 0, MAX_EXTRA_MATCHES)

    @property
    def title(self) -> str:
        return TITLES[self.kind]

    @property
    def games(self) -> int:
        """The games in one match. Each deal is played from both seats."""
        return 2 * self.deals

    def round_count(self, entries: int) -> int:
        if entries < 2:
            return 0
        halvings, all_play_all = (entries - 1).bit_length(), entries - 1 + entries % 2
        if self.kind == SWISS:
            return min(self.rounds or halvings + 2, all_play_all)
        return halvings if self.kind == KNOCKOUT else all_play_all

    def match_count(self, entries: int) -> int:
        """The number of matches, if no knockout pair ties and nobody drops out."""
        if self.kind == KNOCKOUT:
            return max(entries - 1, 0)
        return self.round_count(entries) * (entries // 2)

    def round_name(self, number: int, entries: int) -> str:
        endings = {0: "Final", 1: "Semi-finals", 2: "Quarter-finals"}
        left = self.round_count(entries) - number
        return endings[left] if self.kind == KNOCKOUT and left in endings else f"Round {number}"


class Fixture(NamedTuple):
    """One match, with `first` < `second`. `extra` counts the matches after a knockout tie."""

    round: int
    first: int
    second: int
    extra: int = 0

    def __str__(self) -> str:
        extra = f", extra match {self.extra}" if self.extra else ""
        return f"round {self.round}, entry {self.first} against entry {self.second}{extra}"

    @property
    def stem(self) -> str:
        """The name of this match's files, without a suffix."""
        return "-".join(map(str, self))

    def key(self, seed: str, late_seeds: Mapping[int, str] | None = None) -> bytes:
        """The key that this match is dealt from. It reveals neither the seed nor other keys.

        An entry that joined once `seed` was public has its own, and is `second` in its matches.
        """
        return derive(make_key((late_seeds or {}).get(self.second, seed)), "match", *self)


def new_seed() -> str:
    return token_hex(16)


def seed_hash(seed: str) -> str:
    """The hash that is published before the seed, as `printf %s SEED | sha256sum` prints it."""
    return sha256(seed.encode(errors="surrogatepass")).hexdigest()
