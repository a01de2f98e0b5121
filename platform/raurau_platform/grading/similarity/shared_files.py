"""Finds the whole files that several bots hold."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from hashlib import sha256

from raurau_platform.grading.similarity.fingerprints import BotFiles, Source
from raurau_platform.grading.similarity.references import example_bots, reference_bots
from raurau_sandbox import HOUSE_BOTS

# Who holds a file, each as the bot and its name for the file.
Holders = list[tuple[str, str]]


def shared_sources(bots: Mapping[str, BotFiles]) -> dict[Source, Holders]:
    """Source files that several bots hold beside their main one, as they would a library."""
    holders = defaultdict[Source, dict[str, str]](dict)
    for name, bot in bots.items():
        for file, source in bot.sources.items():
            if file != bot.main:
                holders[source][name] = file
    return {source: list(found.items()) for source, found in holders.items() if len(found) > 1}


def shared_data_files(bots: Mapping[str, BotFiles]) -> list[Holders]:
    """Data files that several bots hold, or that are a house bot's. An example's are left out."""
    holders = defaultdict[str, Holders](list)
    for name, bot in bots.items():
        for digest, file in bot.data.items():
            holders[digest].append((name, file))
    for digest, (name, file) in _given_files().items():
        if group := holders.pop(digest, None):
            holders[digest] = [(name, file), *group] if name in HOUSE_BOTS else []
    return [group for group in holders.values() if len(group) > 1]


@cache
def _given_files() -> dict[str, tuple[str, str]]:
    return {
        sha256(data).hexdigest(): (name, file)
        for name, bot in (reference_bots() | example_bots()).items()
        for file, data in bot.files.items()
    }
