"""What every student was given, and so may share: the house bots, the starter and the examples."""

import re
from functools import cache
from pathlib import Path

from raurau import house
from raurau_platform.core.distribution import shipped_folder
from raurau_platform.workbench.scaffold import KITS, kit_files, starter_files
from raurau_sandbox import HOUSE_BOTS, Bundle, read_bot, read_upload
from raurau_sandbox.master import MASTER

STARTER = "the starter"


@cache
def reference_bots() -> dict[str, Bundle]:
    paths = sorted(filter(_is_bot, shipped_folder("examples").iterdir()))
    examples = {f"examples/{path.name}": read_bot(str(path)) for path in paths}
    return {
        **{name: read_bot(name) for name in (*HOUSE_BOTS, MASTER)},
        STARTER: read_upload("bot.py", starter_files("MyBot")["bot.py"].encode()),
        # One that thinks for as long as its clock allows is slow to ask, and never repeats itself.
        **{n: bot for n, bot in examples.items() if b"time_left" not in bot.files[bot.entry.file]},
    }


def given_sources() -> list[tuple[str, str]]:
    """Names and texts, with the code in the manual, whose tutorial many follow line by line."""
    files = [*shipped_folder("examples").rglob("*.py"), *Path(house.__file__).parent.glob("*.py")]
    manual = "\n".join(page.read_text("utf-8") for page in shipped_folder("docs").glob("*.md"))
    python = [
        *starter_files("MyBot").values(),
        *(file.read_text("utf-8") for file in files),
        *re.findall(r"(?s)```python\n(.*?)```", manual),
    ]
    kits = (file for language in KITS for file in kit_files(language).items())
    return [*(("given.py", source) for source in python), *kits]


def _is_bot(path: Path) -> bool:
    return path.name.endswith("_bot.py") or (path / "bot.py").is_file()
