"""The similarity report, as plain data for tournaments/similarity_parts.html."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from raurau import Rules
from raurau_platform.workbench.similarity.choices import Choices, alike_choices, is_too_short
from raurau_platform.workbench.similarity.code import alike_code, fingerprints_of, same_files
from raurau_platform.workbench.similarity.references import reference_bots
from raurau_sandbox import Bundle


def similarity_report(
    bots: Iterable[tuple[str, Bundle]], choices: Mapping[str, Choices], rules: Rules
) -> dict[str, Any]:
    """`bots` is read once, so that one bundle at a time is in memory.

    `choices` are those of the reference bots, and of the bots that were asked.
    """
    prints = {name: fingerprints_of(bundle) for name, bundle in bots}
    references = {name: choices[name] for name in reference_bots() if name in choices}
    own = {name: choices[name] for name in prints if not is_too_short(choices.get(name, []))}
    copies, pairs = alike_choices(own, references, rules)
    return {
        "bots": len(prints),
        "code": list(map(asdict, alike_code(prints))),
        "files": same_files(prints),
        "plays_as": list(map(asdict, copies)),
        "choices": list(map(asdict, pairs)),
        "not_compared": [name for name in prints if name not in own],
    }
