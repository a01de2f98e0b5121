"""Code that is alike after renaming and reformatting, and data files that are the same.

Code is cut into tokens by Pygments, and every run of `RUN` tokens is a fingerprint. A bot is
small, so all of them are kept and none is winnowed away. No code is run or parsed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from itertools import combinations
from keyword import iskeyword
from pathlib import PurePosixPath
from typing import NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, Number, String

import raurau
from raurau_platform.workbench.similarity.references import given_sources, reference_bots
from raurau_sandbox import Bundle
from raurau_sandbox.uploads.languages import CPP_SUFFIXES

RUN = 16
_LANGUAGES = {".py": "python", ".c": "c", ".h": "c", ".rs": "rust"}
_LANGUAGES |= dict.fromkeys([*CPP_SUFFIXES, ".hpp"], "cpp")
# Of one bot. The lexers are slow, and can take quadratic time on a long line.
_MOST_BYTES = 100_000
_LONGEST_LINE = 400
_SMALLEST_DATA = 200
# A formatter adds and removes these.
_LAYOUT = set("(),;\\")
_LEAST_TOKENS, _LEAST_SHARE, _TOKENS_AT_ANY_SHARE = 50, 0.4, 400
_MOST_PAIRS, _PASSAGES, _LINES = 50, 4, 40
# From so many bots on, what most of them share is taken for the teacher's own template.
_A_CLASS = 12


class Lexeme(NamedTuple):
    text: str
    file: str
    line: int


@dataclass
class Fingerprints:
    tokens: list[Lexeme] = field(default_factory=list)
    lines: dict[str, list[str]] = field(default_factory=dict)
    runs: dict[int, int] = field(default_factory=dict)
    """Where each first begins, by its hash. An idiom that a bot repeats counts only once."""
    data: dict[str, str] = field(default_factory=dict)
    """The other files, by their hash."""

    def covered_by(self, runs: set[int]) -> set[int]:
        starts = (self.runs[run] for run in runs & self.runs.keys())
        return {start + step for start in starts for step in range(RUN)}


@dataclass(frozen=True)
class Excerpt:
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class AlikeCode:
    bots: tuple[str, str]
    shares: tuple[float, float]
    """How much of each bot's own code the other has too."""
    passages: list[tuple[Excerpt, Excerpt]]


def fingerprints_of(bundle: Bundle) -> Fingerprints:
    found, room = Fingerprints(), _MOST_BYTES
    for name in sorted(bundle.files, key=lambda name: (name != bundle.entry.file, name)):
        data = bundle.files[name]
        if PurePosixPath(name).suffix in _LANGUAGES:
            _add_source(found, name, data[: max(room, 0)].decode("utf-8-sig", errors="replace"))
            room -= len(data)
        elif len(data) >= _SMALLEST_DATA:
            found.data[sha256(data).hexdigest()] = name
    return found


def _add_source(found: Fingerprints, name: str, text: str) -> None:
    lines = found.lines[name] = [line[:_LONGEST_LINE].rstrip() for line in text.splitlines()]
    first = len(found.tokens)
    found.tokens += _tokens(name, lines)
    words = [token.text for token in found.tokens[first:]]
    for start in range(len(words) - RUN + 1):
        run = tuple(words[start : start + RUN])
        if len(set(run)) > 3:  # all tables of numbers look the same
            found.runs.setdefault(hash(run), first + start)


def _tokens(name: str, lines: list[str]) -> Iterator[Lexeme]:
    """Names, numbers and strings lose their spelling. Attributes are mostly the SDK's, and stay."""
    numbers = [number for number, line in enumerate(lines, start=1) if line]
    lexer = get_lexer_by_name(_LANGUAGES[PurePosixPath(name).suffix])
    row, last = 0, ""
    for _, kind, text in lexer.get_tokens_unprocessed("\n".join(filter(None, lines)) + "\n"):
        word, family = text.strip(), kind.split()
        if Comment in family or String.Doc in family or word in _LAYOUT:
            word = ""
        elif String in family:
            word = "" if last == '"' else '"'
        elif Number in family:
            word = "0"
        elif Name in family and not iskeyword(word) and not (last == "." and word in _attributes()):
            word = "name"
        if word:
            yield Lexeme(word, name, numbers[row])
            last = word
        row += text.count("\n")


@cache
def _attributes() -> set[str]:
    classes = [getattr(raurau, name) for name in raurau.__all__] + [list, dict, set]
    return {
        name for each in classes for name in (*dir(each), *getattr(each, "__annotations__", ()))
    }


@cache
def _given_runs() -> set[int]:
    found = Fingerprints()
    for name, source in given_sources():
        _add_source(found, name, source)
    return set(found.runs)


def alike_code(bots: Mapping[str, Fingerprints]) -> list[AlikeCode]:
    """The likest pairs first."""
    holders = defaultdict[int, list[str]](list)
    for name, bot in bots.items():
        for run in bot.runs:
            holders[run].append(name)
    most = len(bots) // 2 if len(bots) >= _A_CLASS else len(bots)
    given = _given_runs() | {run for run, names in holders.items() if len(names) > most}
    own = {
        name: bot.covered_by(set(bot.runs)) - bot.covered_by(given) for name, bot in bots.items()
    }
    pairs = Counter[tuple[str, str]]()
    for names, count in Counter(tuple(n) for run, n in holders.items() if run not in given).items():
        pairs.update(dict.fromkeys(combinations(names, 2), count))
    found = []
    for one, other in (pair for pair, count in pairs.most_common(40 * _MOST_PAIRS)):
        shared = (bots[one].runs.keys() & bots[other].runs.keys()) - given
        counts = [len(bots[name].covered_by(shared) & own[name]) for name in (one, other)]
        shares = counts[0] / (len(own[one]) or 1), counts[1] / (len(own[other]) or 1)
        enough = _LEAST_TOKENS if max(shares) >= _LEAST_SHARE else _TOKENS_AT_ANY_SHARE
        if min(counts) >= enough:
            found.append(((one, other), shares, shared))
    found.sort(key=lambda pair: -max(pair[1]))
    return [
        AlikeCode(pair, shares, _passages(bots[pair[0]], bots[pair[1]], shared))
        for pair, shares, shared in found[:_MOST_PAIRS]
    ]


def _passages(
    one: Fingerprints, other: Fingerprints, shared: set[int]
) -> list[tuple[Excerpt, Excerpt]]:
    """The longest stretches that match token for token, in the order of the first bot's code."""
    stretches, done = [], 0
    for start, run in sorted((one.runs[run], run) for run in shared):
        if start >= done:
            length = _agree(one, start, other, there := other.runs[run])
            stretches.append((length, start, there))
            done = start + length
    longest = sorted(sorted(stretches, reverse=True)[:_PASSAGES], key=lambda each: each[1])
    return [(_excerpt(one, here, n), _excerpt(other, there, n)) for n, here, there in longest]


def _agree(one: Fingerprints, here: int, other: Fingerprints, there: int) -> int:
    files, length = (one.tokens[here].file, other.tokens[there].file), 0
    while here + length < len(one.tokens) and there + length < len(other.tokens):
        mine, theirs = one.tokens[here + length], other.tokens[there + length]
        if mine.text != theirs.text or (mine.file, theirs.file) != files:
            break
        length += 1
    return length


def _excerpt(bot: Fingerprints, start: int, length: int) -> Excerpt:
    first, last = bot.tokens[start], bot.tokens[start + length - 1]
    lines = bot.lines[first.file][first.line - 1 : last.line]
    shown = lines[:_LINES] + [f"… and {len(lines) - _LINES} more lines"] * (len(lines) > _LINES)
    return Excerpt(first.file, first.line, "\n".join(shown))


def same_files(bots: Mapping[str, Fingerprints]) -> list[list[tuple[str, str]]]:
    """Each data file that several bots hold, as (bot, file). The examples' files are for all."""
    references = {name: fingerprints_of(bot).data for name, bot in reference_bots().items()}
    holders = defaultdict[str, list[tuple[str, str]]](list)
    for name, bot in bots.items():
        for digest, file in bot.data.items():
            holders[digest].append((name, file))
    for name, files in references.items():
        for digest in files.keys() & holders.keys():
            holders[digest] = [(name, files[digest]), *holders[digest]] * name.startswith("house:")
    return [group for group in holders.values() if len(group) > 1][:_MOST_PAIRS]
