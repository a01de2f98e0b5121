"""Which class in an upload is the bot, by the rules of docs/uploads.md."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from raurau import house
from raurau_sandbox.uploads.archive import show
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.errors import BundleError, NoPythonBot
from raurau_sandbox.uploads.source import Outline, check_syntax, decode, outline

MAIN_FILES = ("bot.py", "main.py")
_TRAINING_FILE = re.compile(
    r"(?i)(^|/)(train(ing|er)?|tun(e|er|ing)|spar(ring)?|self_?play|bench(marks?)?|experiments?"
    r"|eval(uate)?)(_[^/]*)?\.py$"
)
_BASE = re.compile(r"(^| |_)(base(?!line)|abstract)|Base(?!d|line)|Abstract")


class BotClass(NamedTuple):
    file: str
    name: str


# Each bot class, with the names of its bases.
Bots = dict[BotClass, set[str]]


def pick_bot(outlines: dict[str, Outline], texts: dict[str, str]) -> BotClass:
    names = _bot_class_names(outlines)
    bots = {
        BotClass(file, name): bases
        for file, found in outlines.items()
        for name, bases in found.classes.items()
        if bases & names
    }
    candidates = _named_by_author(outlines, bots, names) or _likeliest(outlines, bots)
    if len(candidates) == 1:
        return candidates[0]
    check_syntax(texts)  # an error may be why no bot stands out, and is the better message
    if not candidates:
        raise NoPythonBot(
            "No bot class was found. At the top level of a file, write `from raurau import Bot` "
            "and `class MyBot(Bot):` with a method `choose(self, view)`."
        )
    first, listed = candidates[0], (f"{bot.name} in {show(bot.file)}" for bot in candidates[:10])
    example = outlines[first.file].chosen if first.name == "BOT" else first.name
    raise BundleError(
        f"There are several bots: {', '.join(listed)}. Say which one plays with a line such as "
        f"`BOT = {example or 'MyBot'}` at the end of its file, and in that file only."
    )


def describe_bot(bundle: Bundle) -> str:
    file = bundle.entry.file
    return file if bundle.is_module else f"{class_name(bundle)} in {file}"


def class_name(bundle: Bundle) -> str:
    """That of the class that plays, also where a line `BOT = ...` stands for it."""
    file, name, _ = bundle.entry
    if name != "BOT":
        return name
    found = outline(decode(file, bundle.files[file]))
    return found.chosen if found.chosen and not found.call else name


def _named_by_author(outlines: dict[str, Outline], bots: Bots, names: set[str]) -> list[BotClass]:
    """What the lines `BOT = ...` say."""
    lines = {file: found for file, found in outlines.items() if found.chosen is not None}
    plain = {file: found for file, found in lines.items() if found.chosen in names}
    if plain:
        chosen = _prefer_main_file([BotClass(file, "BOT") for file in plain])
        return [bot for file, _ in chosen for bot in _class_in_line(file, plain[file], bots)]
    # A class made in a function or an `if`, or picked by an expression: only running it can tell.
    return _prefer_main_file([BotClass(file, "BOT") for file in lines]) if len(bots) != 1 else []


def _class_in_line(file: str, line: Outline, bots: Bots) -> list[BotClass]:
    """`BOT = Mine()` means the class too. With arguments it cannot: they would be lost."""
    if not line.call:
        return [BotClass(file, "BOT")]
    if line.call.replace(" ", "") != "()":
        raise BundleError(
            f"{show(file)} sets BOT to an object with arguments, but the arena makes the object "
            f"itself. Make those values the defaults, and write `BOT = {line.chosen}`."
        )
    here = BotClass(file, line.chosen or "")
    return [here] if here in bots else [bot for bot in bots if bot.name == here.name] or [here]


def _likeliest(outlines: dict[str, Outline], bots: Bots) -> list[BotClass]:
    """A class that extends another file's finished bot may be its heir, or a sparring partner."""
    finished = defaultdict(list)
    for bot, bases in bots.items():
        if _is_finished(bot, bases, outlines[bot.file]):
            finished[bot.name].append(bot)

    def finished_bases(bot: BotClass) -> list[BotClass]:
        own = outlines[bot.file].classes
        imported = sorted(name for name in bots[bot] if name == bot.name or name not in own)
        return [base for name in imported for base in finished[name][:10] if base != bot]

    scripts = {bot.file for bot in bots if _TRAINING_FILE.search(bot.file) and finished_bases(bot)}
    found = _prefer_main_file(_most_derived({b: bots[b] for b in bots if b.file not in scripts}))
    if len(found) == 1:
        heir = found[0]
        found += [base for base in finished_bases(heir) if _rank(base) <= _rank(heir)]
    return found


def _is_finished(bot: BotClass, bases: set[str], source: Outline) -> bool:
    can_play = bot.name in source.choosers or not bases <= {"Bot", "ABC", "metaclass", "ABCMeta"}
    return can_play and not _BASE.search(f"{PurePosixPath(bot.file).stem} {bot.name}")


def _rank(bot: BotClass) -> int:
    """bot.py comes before main.py, which is often a script, and both before all other files."""
    return (*MAIN_FILES, name := PurePosixPath(bot.file).name).index(name)


def _bot_class_names(outlines: dict[str, Outline]) -> set[str]:
    children = defaultdict(list)
    for found in outlines.values():
        for name, bases in found.classes.items():
            for base in bases:
                children[base].append(name)
    names = ["Bot", *(bot.__name__ for bot in house.BOTS.values())]
    for name in names:
        names += children.pop(name, [])
    return set(names)


def _most_derived(bots: Bots) -> list[BotClass]:
    """Leave out base classes, private classes, and experiments away from the main file."""
    folders = {PurePosixPath(bot.file).parent for bot in _in_main_file(list(bots))}
    near = [bot for bot in bots if not folders or PurePosixPath(bot.file).parent in folders]
    public = [bot for bot in near if not bot.name.startswith("_")] or near
    # `class Bot(raurau.Bot)` is not its own base.
    bases = {base for bot in public for base in bots[bot] if base != bot.name}
    return [bot for bot in public if bot.name not in bases]


def _in_main_file(bots: list[BotClass]) -> list[BotClass]:
    """Those in the bot.py or main.py that is nearest the top, unless others lie above it."""
    top = min((bot.file.count("/") for bot in bots), default=0)
    return [
        bot
        for bot in bots
        if PurePosixPath(bot.file).name in MAIN_FILES and bot.file.count("/") == top
    ]


def _prefer_main_file(bots: list[BotClass]) -> list[BotClass]:
    return _in_main_file(bots) or bots
