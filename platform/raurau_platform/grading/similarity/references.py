"""What every student was given, and so may share: the house bots, the starters and the examples."""

import re
import zipfile
from functools import cache
from pathlib import Path

from raurau import house
from raurau_platform.core.distribution import shipped_folder
from raurau_platform.workbench.scaffold import KITS, kit_files, starter_files
from raurau_sandbox import HOUSE_BOTS, Bundle, read_bot, read_upload

STARTER = "the starter"
_PLATFORM = Path(__file__).parents[2]
# Students keep the kit or the example that they began with. So whoever rewrites a released one
# adds its old text to this zip, as RELEASE/kits/... or RELEASE/examples/....
_EARLIER = Path(__file__).with_name("given-in-earlier-releases.zip")

# Files of code, each as its name and its text.
Texts = list[tuple[str, str]]


@cache
def example_bots() -> dict[str, Bundle]:
    paths = sorted(filter(_is_bot, shipped_folder("examples").iterdir()))
    return {f"examples/{path.name}": read_bot(str(path)) for path in paths}


@cache
def reference_bots() -> dict[str, Bundle]:
    """The bots whose choices a student's are compared with."""
    return {
        **{name: read_bot(name) for name in HOUSE_BOTS},
        STARTER: read_upload("bot.py", starter_files("MyBot")["bot.py"].encode()),
        # Examples that watch the clock are left out: they are slow to ask, and not repeatable.
        **{n: b for n, b in example_bots().items() if b"time_left" not in b.files[b.entry.file]},
    }


def given_bots() -> list[tuple[str, Texts]]:
    """The code of each whole bot that students were given, with its main file first."""
    simple = {name: Path(house.__file__).with_name(f"{name}.py") for name in house.BOTS}
    return [
        (STARTER, [("bot.py", starter_files("MyBot")["bot.py"])]),
        *((f"{STARTER} in {kit}", list(kit_files(kit).items())[:1]) for kit in KITS),
        *((name, _texts(bot)) for name, bot in example_bots().items()),
        *((name, [(name, text)]) for name, text in _earlier("examples")),
        *((f"house:{n}", [(path.name, path.read_text("utf-8"))]) for n, path in simple.items()),
    ]


def library_sources() -> Texts:
    """The kits, which a bot in another language holds beside its own code."""
    return [*(file for kit in KITS for file in kit_files(kit).items()), *_earlier("kits")]


def given_sources() -> Texts:
    """All code that students were given, also in the manual, the lessons and a review's advice."""
    files = [*shipped_folder("examples").rglob("*.py"), *Path(house.__file__).parent.glob("*.py")]
    files.append(_PLATFORM / "review/mends.py")
    pages = [*shipped_folder("docs").glob("*.md"), *_PLATFORM.glob("runs/lessons/*.md")]
    manual = "\n".join(page.read_text("utf-8") for page in pages)
    python = [
        *starter_files("MyBot").values(),
        *(file.read_text("utf-8") for file in files),
        *re.findall(r"(?s)```python\n(.*?)```", manual),
    ]
    return [*(("given.py", text) for text in python), *library_sources(), *_earlier("examples")]


def _texts(bot: Bundle) -> Texts:
    names = sorted((n for n in bot.files if n.endswith(".py")), key=lambda n: n != bot.entry.file)
    return [(name, bot.files[name].decode()) for name in names]


def _earlier(folder: str) -> Texts:
    with zipfile.ZipFile(_EARLIER) as archive:
        found = [(name.partition("/")[2], archive.read(name)) for name in archive.namelist()]
    return [(name, data.decode()) for name, data in found if name.startswith(folder)]


def _is_bot(path: Path) -> bool:
    return path.name.endswith("_bot.py") or (path / "bot.py").is_file()
