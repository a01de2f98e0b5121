"""Which class in an upload is the bot, by the rules of docs/uploads.md."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from raurau import house
from raurau.runtime.cures import PYTHON
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.errors import BundleError, NoPythonBot, SeveralBots, show
from raurau_sandbox.uploads.source import Outline, decode, read_outlines

MAIN_FILES = ("bot.py", "main.py")
_TRAINING_FILE = re.compile(
    r"(?i)(^|/)(train(ing|er)?|tun(e|er|ing)|spar(ring)?|self_?play|bench(marks?)?|experiments?"
    r"|eval(uate)?)(_[^/]*)?\.py$"
)
# Names such as base.py, BaseBot and AbstractPlayer, but not Baseline or RuleBased.
_BASE_NAME = re.compile(r"(^| |_)(base(?!line)|abstract)|Base(?!d|line)|Abstract")


class BotClass(NamedTuple):
    file: str
    name: str


# Each bot class, with the names of its bases.
Bots = dict[BotClass, set[str]]


def pick_bot(outlines: dict[str, Outline], texts: dict[str, str]) -> BotClass:
    """Choose the class that plays, or raise a `BundleError` that says why none can be chosen."""
    names = _bot_class_names(outlines)
    bots = {
        BotClass(file, name): set(bases)
        for file, found in outlines.items()
        for name, bases in found.classes.items()
        if names.intersection(bases)
    }
    candidates = _named_by_author(outlines, bots, names) or _by_default_rules(outlines, bots)
    winner = candidates[0] if len(candidates) == 1 else None
    for file, found in outlines.items():
        if found.error and (not winner or _could_beat(winner, file, texts[file])):
            raise BundleError(f"{show(file)} {found.error}. {_syntax_advice(found, texts[file])}")
    if winner:
        return winner
    if not candidates:
        raise NoPythonBot(
            "No bot class was found. At the top level of a file, write `from raurau import Bot` "
            "and `class MyBot(Bot):` with a method `choose(self, view)`."
        )
    first, listed = candidates[0], (f"{bot.name} in {show(bot.file)}" for bot in candidates[:10])
    example = outlines[first.file].chosen if first.name == "BOT" else first.name
    raise SeveralBots(
        f"There are several bots: {', '.join(listed)}. Say which one plays with a line such as "
        f"`BOT = {example or 'MyBot'}` at the end of its file, and in that file only."
    )


def _could_beat(winner: BotClass, file: str, text: str) -> bool:
    """Whether a file that cannot be parsed may hold the bot that its author meant.

    Then the upload is refused, so that a syntax error never lets an old draft play instead.
    """
    preferred = _in_main_file([winner, broken := BotClass(file, "")])
    if broken in preferred and _file_rank(broken) <= _file_rank(winner):
        return True
    is_settled = winner.name == "BOT" or winner in preferred
    return "\nBOT" in f"\n{text}" or (not is_settled and "\nclass" in f"\n{text}")


def describe_bot(bundle: Bundle) -> str:
    """Name the bot for a message, as in `Shark in bot.py`."""
    file = bundle.entry.file
    return file if bundle.is_module else f"{class_name(bundle)} in {file}"


def class_name(bundle: Bundle) -> str:
    """The name of the class that plays, looking behind a line `BOT = Name`."""
    file, name, _ = bundle.entry
    if name != "BOT":
        return name
    found = read_outlines({file: decode(file, bundle.files[file])})[file]
    return found.chosen if found.chosen and found.arguments is None else name


def _syntax_advice(found: Outline, text: str) -> str:
    number = found.syntax_error[0] if found.syntax_error else 1
    line = "".join(text.split("\n")[number - 1 : number]).lstrip()
    if found.syntax_error and line.startswith(("!", "%", "pip install")):
        return "That line is a command for a notebook, not Python. Delete it: NumPy is installed."
    if found.syntax_error and line.startswith(("```", ">>>", "<<<<<<<", "=======")):
        return "That line is not Python. It may have come along with pasted or merged code."
    # The version is named because under Docker the bots may run on another one.
    return f"It was read with Python {PYTHON}. Newer syntax does not work here."


def _named_by_author(outlines: dict[str, Outline], bots: Bots, names: set[str]) -> list[BotClass]:
    """The candidates that lines `BOT = ...` name. Empty if the default rules are to decide."""
    lines = {file: found for file, found in outlines.items() if found.chosen is not None}
    plain = {file: found for file, found in lines.items() if found.chosen in names}
    if plain:
        chosen = _prefer_main_file([BotClass(file, "BOT") for file in plain])
        return [bot for file, _ in chosen for bot in _class_of_bot_line(file, plain[file], bots)]
    # A class made in a function or an `if`, or picked by an expression: only running it can tell.
    return _prefer_main_file([BotClass(file, "BOT") for file in lines]) if len(bots) != 1 else []


def _class_of_bot_line(file: str, line: Outline, bots: Bots) -> list[BotClass]:
    """Resolve one such line. `BOT = Mine()` means the class, but arguments would be lost."""
    if line.arguments is None:
        return [BotClass(file, "BOT")]
    if line.arguments:
        raise BundleError(
            f"{show(file)} sets BOT to an object with arguments, but the arena makes the object "
            f"itself. Make those values the defaults, and write `BOT = {line.chosen}`."
        )
    here = BotClass(file, line.chosen or "")
    return [here] if here in bots else [bot for bot in bots if bot.name == here.name] or [here]


def _by_default_rules(outlines: dict[str, Outline], bots: Bots) -> list[BotClass]:
    """The candidates if no line `BOT = ...` decides.

    A class that extends a playable bot from another file may be the better version, or only a
    sparring partner. So that base stays a candidate too, unless its file ranks lower.
    """
    playable = defaultdict(list)
    for bot, bases in bots.items():
        if _is_playable(bot, bases, outlines[bot.file]):
            playable[bot.name].append(bot)

    def playable_bases(bot: BotClass) -> list[BotClass]:
        own = outlines[bot.file].classes
        imported = sorted(name for name in bots[bot] if name == bot.name or name not in own)
        return [base for name in imported for base in playable[name][:10] if base != bot]

    scripts = {bot.file for bot in bots if _TRAINING_FILE.search(bot.file) and playable_bases(bot)}
    found = _prefer_main_file(_most_derived({b: bots[b] for b in bots if b.file not in scripts}))
    if len(found) == 1:
        subclass = found[0]
        found += [
            base for base in playable_bases(subclass) if _file_rank(base) <= _file_rank(subclass)
        ]
    return found


def _is_playable(bot: BotClass, bases: set[str], source: Outline) -> bool:
    """Whether a class looks like a complete bot, and not like a base for others."""
    can_play = bot.name in source.with_choose or not bases <= {"Bot", "ABC"}
    return can_play and not _BASE_NAME.search(f"{PurePosixPath(bot.file).stem} {bot.name}")


def _file_rank(bot: BotClass) -> int:
    """Rank bot.py first, then main.py, which is often a script, then all other files."""
    return (*MAIN_FILES, name := PurePosixPath(bot.file).name).index(name)


def _bot_class_names(outlines: dict[str, Outline]) -> set[str]:
    """The names of `Bot`, the house bots, and every class that descends from one of them."""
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
    """Keep the bots in a bot.py or main.py, if no other bot lies in a higher folder."""
    top = min((bot.file.count("/") for bot in bots), default=0)
    return [
        bot
        for bot in bots
        if PurePosixPath(bot.file).name in MAIN_FILES and bot.file.count("/") == top
    ]


def _prefer_main_file(bots: list[BotClass]) -> list[BotClass]:
    return _in_main_file(bots) or bots
