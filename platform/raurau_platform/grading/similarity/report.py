"""The similarity report, as plain data for tournaments/similarity_parts.html."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from typing import Any

from raurau import Rules
from raurau_platform.grading.similarity.choices import Choices, alike_choices, has_too_few_answers
from raurau_platform.grading.similarity.code import alike_code, copies_of_examples, is_given
from raurau_platform.grading.similarity.fingerprints import BotFiles, BotReader, Code, Source
from raurau_platform.grading.similarity.references import reference_bots
from raurau_platform.grading.similarity.shared_files import (
    Holders,
    shared_data_files,
    shared_sources,
)
from raurau_sandbox import Bundle


def similarity_report(
    bots: Iterable[tuple[str, Bundle | None]],
    choices: Mapping[str, Choices],
    rules: Rules,
    on_file: Callable[[], object] = lambda: None,
) -> dict[str, Any]:
    """Compare the bots' code, files and choices, and list what could not be compared.

    `bots` is read once, so only one bundle is in memory at a time. It has None for a hand-in that
    cannot be read. `choices` holds the answers of the reference bots, and of those that were asked.
    """
    reader = BotReader(on_file)
    everyone = {name: bundle and reader.read(bundle) for name, bundle in bots}
    read = {name: files for name, files in everyone.items() if files}
    shared = shared_sources(read)
    code = {name: _code_without(shared, files) for name, files in read.items()}
    set_apart = {s: holders for s, holders in shared.items() if not is_given(Code([("", s)]))}
    found = alike_code(code, _by_title(set_apart))
    examples = copies_of_examples(code)

    references = {name: choices[name] for name in reference_bots() if name in choices}
    own = {name: choices[name] for name in read if not has_too_few_answers(choices.get(name, []))}
    copies, pairs, more_pairs = alike_choices(own, references, rules)
    return {
        "bots": len(read),
        "code": list(map(asdict, found.pairs)),
        "examples": list(map(asdict, examples)),
        "shared_code": _by_holders(set_apart.values()),
        "files": shared_data_files(read),
        "plays_as": list(map(asdict, copies)),
        "choices": list(map(asdict, pairs)),
        "not_compared": [name for name in read if name not in own],
        "left_out": {
            "unreadable": [name for name in everyone if name not in read],
            "no_source": [name for name, files in read.items() if not files.main],
            "too_large": [(name, files.unread) for name, files in read.items() if files.unread],
            "template": found.mostly_template,
            "code_pairs": found.pairs_not_examined,
            "choice_pairs": more_pairs,
        },
    }


def _code_without(shared: Mapping[Source, Holders], bot: BotFiles) -> Code:
    return Code([(n, s) for n, s in bot.sources.items() if n == bot.main or s not in shared])


def _by_title(files: Mapping[Source, Holders]) -> dict[str, Code]:
    """Each shared file as code to compare with, since a third bot may have a disguised copy."""
    found: dict[str, Code] = {}
    for source, ((_, name), *_) in files.items():
        title = f"the shared file {name}"
        while title in found:
            title += "+"
        found[title] = Code([(name, source)])
    return found


def _by_holders(files: Iterable[Holders]) -> list[dict[str, list[str]]]:
    """One line for each group of bots with the files that they share, the smallest group first."""
    names = defaultdict[tuple[str, ...], list[str]](list)
    for holders in files:
        names[tuple(bot for bot, _ in holders)].append(holders[0][1])
    return [{"bots": list(bots), "files": sorted(names[bots])} for bots in sorted(names, key=len)]
