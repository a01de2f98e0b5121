"""The lesson that goes with each boss. They are the Markdown files in lessons/."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from raurau_platform.runs.bosses import BOSSES

_SOLUTION = "Show a whole bot"


@dataclass(frozen=True)
class Lesson:
    boss: str
    title: str
    text: str
    hints: list[tuple[str, str]]
    """A heading and a text each."""
    source: str
    """What the lesson starts from, and so where that bot's other files come from."""

    @property
    def solution(self) -> str:
        """The whole bot.py in the last hint, or nothing."""
        heading, text = self.hints[-1]
        code = re.search(r"(?s)```python\n(.*?)```", text)
        return code[1] if code and heading == _SOLUTION else ""


@cache
def lessons() -> list[Lesson]:
    return [_read(boss) for boss in BOSSES]


def _read(boss: str) -> Lesson:
    path = Path(__file__).with_name("lessons") / f"{boss.removeprefix('house:')}.md"
    markdown = path.read_text("utf-8")
    title, _, body = markdown.removeprefix("# ").partition("\n")
    text, *parts = re.split(r"(?m)^## (.+)$", body)
    link = re.search(r"\(/write\?from=([\w:]+)\)", text)
    hints = list(zip(parts[::2], parts[1::2], strict=True))
    return Lesson(boss, title, text, hints, link[1] if link else "starter")
