"""Finds code that is alike after renaming and reformatting: between bots, and with an example."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from raurau_platform.grading.similarity.fingerprints import RUN, Code, Hashes, Mask, code_of
from raurau_platform.grading.similarity.references import (
    STARTER,
    given_bots,
    given_sources,
    library_sources,
)

MIN_TOKENS = 50
_MIN_SHARE, _TOKENS_AT_ANY_SHARE = 0.4, 400
_MAX_PAIRS_EXAMINED, _PAIRS_QUOTED = 2000, 50
_PASSAGES, _LINES = 4, 40
# With this many bots or more, code that most of them share is taken for the teacher's template.
_MIN_CLASS_SIZE = 12
# A bot is listed as an example if that makes up so much of it, or if it holds so much of that.
_MOSTLY, _NEARLY_ALL = 0.5, 0.8


@dataclass(frozen=True)
class Excerpt:
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class AlikeCode:
    bots: tuple[str, str]
    shares: tuple[float, float]
    """How much of each one's code the other has too."""
    passages: list[tuple[Excerpt, Excerpt]]


@dataclass(frozen=True)
class CodeFindings:
    pairs: list[AlikeCode]
    """The most alike first. Only the first have passages."""
    pairs_not_examined: int
    mostly_template: list[str]
    """The bots that mostly consist of code that over half the class has."""


def alike_code(bots: Mapping[str, Code], shared_files: Mapping[str, Code]) -> CodeFindings:
    """Compare the bots, without what all were given.

    `shared_files` were taken out of the bots that hold them, and are compared with the rest.
    """
    template = np.setdiff1d(_template(list(bots.values())), _given_runs())
    ignored, everyone = np.union1d(template, _given_runs()), {**bots, **shared_files}
    own = {name: _without(code, ignored) for name, code in everyone.items()}
    counts = _shared_run_counts({n: np.setdiff1d(c.runs, ignored) for n, c in everyone.items()})
    candidates = [pair for pair, _ in counts.most_common() if pair[0] in bots]
    found = []
    for pair in candidates[:_MAX_PAIRS_EXAMINED]:
        one, other = (everyone[name] for name in pair)
        shared = np.setdiff1d(np.intersect1d(one.runs, other.runs, assume_unique=True), ignored)
        matched = [everyone[name].covered_by(shared) & own[name] for name in pair]
        shares = _share(one, matched[0], own[pair[0]]), _share(other, matched[1], own[pair[1]])
        enough = MIN_TOKENS if max(shares) >= _MIN_SHARE else _TOKENS_AT_ANY_SHARE
        if min(each.sum() for each in matched) >= enough:
            found.append((pair, shares, shared))
    found.sort(key=lambda each: -max(each[1]))
    pairs = [
        AlikeCode(pair, shares, _passages(everyone[pair[0]], everyone[pair[1]], shared))
        if place < _PAIRS_QUOTED
        else AlikeCode(pair, shares, [])
        for place, (pair, shares, shared) in enumerate(found)
    ]
    mostly = [n for n, code in bots.items() if code.covered_by(template).sum() > own[n].sum()]
    return CodeFindings(pairs, max(len(candidates) - _MAX_PAIRS_EXAMINED, 0), mostly)


def copies_of_examples(bots: Mapping[str, Code]) -> list[AlikeCode]:
    """The bots that are mostly an example, a house bot or a starter, each with the nearest.

    The first file of each is its main one.
    """
    found = [
        max(copies, key=lambda copy: sum(copy.shares))
        for name, code in bots.items()
        if (copies := list(_as_examples(name, code)))
    ]
    return sorted(found, key=lambda copy: -copy.shares[0])


def _as_examples(name: str, code: Code) -> Iterator[AlikeCode]:
    counted = _without(code, _library_runs())
    for title, example in _examples():
        shared = np.intersect1d(code.runs, example.runs, assume_unique=True)
        matched = code.covered_by(shared) & counted
        if matched.sum() < MIN_TOKENS:
            continue
        # Only a bot's main file and the whole count here: it may well keep an example to spar with.
        shares = (
            _main_or_whole(code, matched, counted),
            _main_or_whole(example, example.covered_by(shared), example.covered_by(example.runs)),
        )
        is_in_main_file = matched[: len(code.files[0][1].tokens)].sum() >= MIN_TOKENS
        # Everyone is meant to keep a starter and add to it.
        is_padded = shares[1] >= _NEARLY_ALL and is_in_main_file and STARTER not in title
        if shares[0] > _MOSTLY or is_padded:
            yield AlikeCode((name, title), shares, _passages(code, example, shared)[:1])


def _main_or_whole(code: Code, matched: Mask, whole: Mask) -> float:
    main = len(code.files[0][1].tokens)
    return max(_part(matched, whole), _part(matched[:main], whole[:main]))


@cache
def _examples() -> list[tuple[str, Code]]:
    return [(title, code_of(files)) for title, files in given_bots()]


@cache
def _library_runs() -> Hashes:
    return np.setdiff1d(code_of(library_sources()).runs, _runs_of(c for _, c in _examples()))


@cache
def _given_runs() -> Hashes:
    return code_of(given_sources()).runs


def is_given(code: Code) -> bool:
    """Whether next to nothing of this code goes beyond what every student was given."""
    return bool(_without(code, _given_runs()).sum() < MIN_TOKENS)


def _runs_of(codes: Iterable[Code]) -> Hashes:
    return np.concatenate([np.zeros(0, np.int64), *(code.runs for code in codes)])


def _template(bots: list[Code]) -> Hashes:
    runs, holders = np.unique(_runs_of(bots), return_counts=True)
    return runs[holders > (len(bots) // 2 if len(bots) >= _MIN_CLASS_SIZE else len(bots))]


def _without(code: Code, ignored: Hashes) -> Mask:
    return code.covered_by(code.runs) & ~code.covered_by(ignored)


def _share(code: Code, matched: Mask, own: Mask) -> float:
    """The matched part of the code or, if that is larger, of one file with a sizeable match.

    Otherwise a bundled library would dilute a copy.
    """
    ends = np.cumsum([len(source.tokens) for _, source in code.files])
    files = zip(np.split(matched, ends), np.split(own, ends), strict=True)
    shares = [found.sum() / whole.sum() for found, whole in files if found.sum() >= MIN_TOKENS]
    return float(max([_part(matched, own), *shares]))


def _part(matched: Mask, whole: Mask) -> float:
    return float(matched.sum() / max(whole.sum(), 1))


def _shared_run_counts(runs: Mapping[str, Hashes]) -> Counter[tuple[str, str]]:
    """How many runs each pair has in common."""
    every = np.concatenate([np.zeros(0, np.int64), *runs.values()])
    distinct, counts = np.unique(every, return_counts=True)
    repeated, holders = distinct[counts > 1], defaultdict[int, list[str]](list)
    for name, own in runs.items():
        for run in np.intersect1d(own, repeated, assume_unique=True).tolist():
            holders[run].append(name)
    pairs = Counter[tuple[str, str]]()
    for names, count in Counter(map(tuple, holders.values())).items():
        pairs.update(dict.fromkeys(combinations(names, 2), count))
    # With fewer runs, they could not cover `MIN_TOKENS`.
    return Counter({pair: count for pair, count in pairs.items() if count * RUN >= MIN_TOKENS})


def _passages(one: Code, other: Code, shared: Hashes) -> list[tuple[Excerpt, Excerpt]]:
    """The longest stretches that match token for token, in the order of the first bot's code."""
    stretches, done = [], 0
    starts = zip(one.starts_of(shared).tolist(), other.starts_of(shared).tolist(), strict=True)
    for here, there in sorted(starts):
        if here >= done:
            length = _match_length(one, here, other, there)
            stretches.append((length, here, there))
            done = here + length
    longest = sorted(sorted(stretches, reverse=True)[:_PASSAGES], key=lambda each: each[1])
    return [(_excerpt(one, here, n), _excerpt(other, there, n)) for n, here, there in longest]


def _match_length(one: Code, here: int, other: Code, there: int) -> int:
    """How many tokens match, starting at these two places."""
    (_, mine, here), (_, theirs, there) = one.locate(here), other.locate(there)
    pairs = zip(mine.tokens[here:], theirs.tokens[there:], strict=False)
    room = min(len(mine.tokens) - here, len(theirs.tokens) - there)
    return next((length for length, (a, b) in enumerate(pairs) if a != b), room)


def _excerpt(code: Code, start: int, length: int) -> Excerpt:
    file, source, start = code.locate(start)
    first, last = int(source.lines[start]), int(source.lines[start + length - 1])
    lines = source.text_lines()[first - 1 : last]
    shown = lines[:_LINES] + [f"… and {len(lines) - _LINES} more lines"] * (len(lines) > _LINES)
    return Excerpt(file, first, "\n".join(shown))
