"""The manual, docs/*.md and examples/README.md, as HTML for the site."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from flask import get_template_attribute
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments.util import ClassNotFound

from raurau_platform.core.distribution import shipped_folder
from raurau_platform.core.errors import NotFound
from raurau_platform.web.rendering.highlighting import coloured

# The order of the contents. A page that is not named here goes in the last part.
_PARTS = {
    "Write a bot": (
        "tutorial",
        "editor",
        "examples",
        "rules",
        "sdk",
        "simulator",
        "workbench",
        "review",
        "master",
        "uploads",
        "any-language",
        "ratings",
        "watching-and-playing",
        "glossary",
    ),
    "Run an arena": ("hosting", "contests", "gradebook", "hand-ins", "tournaments", "sandboxes"),
    "Reference": ("api", "replays", "wire", "benchmarks", "architecture", "design"),
}
_CARD = re.compile(r"(10|[2-9AJQK])[CDHS]")


class Heading(NamedTuple):
    anchor: str
    text: str


@dataclass(frozen=True)
class Document:
    title: str
    summary: str
    sections: list[Heading]
    html: Markup


def contents() -> dict[str, dict[str, Document]]:
    """The pages by part and name."""
    unplaced = set(_page_files())
    parts = {part: [name for name in names if name in unplaced] for part, names in _PARTS.items()}
    parts["Reference"] += sorted(unplaced.difference(*_PARTS.values()))
    return {part: {name: document(name) for name in names} for part, names in parts.items()}


def document(name: str) -> Document:
    return render(_markdown(name))


def split_document(name: str) -> tuple[Markup, dict[str, Markup]]:
    """A page's introduction, and each of its sections by heading."""
    introduction, *sections = map(render, re.split(r"(?m)^(?=## )", _markdown(name)))
    return introduction.html, {each.sections[0].text: each.html for each in sections}


@lru_cache(maxsize=64)
def render(markdown: str) -> Document:
    parser = MarkdownIt("js-default", {"highlight": _highlight})
    tokens = parser.parse(markdown)
    headings = list(_anchor_headings(tokens))
    for token in tokens:
        _adapt(token)
    return Document(
        title=next((heading.text for tag, heading in headings if tag == "h1"), ""),
        summary=_first_sentence(tokens),
        sections=[heading for tag, heading in headings if tag == "h2"],
        html=Markup(parser.renderer.render(tokens, parser.options, {})),
    )


def _page_files() -> dict[str, Path]:
    pages = {path.stem: path for path in shipped_folder("docs").glob("*.md")}
    return pages | {"examples": shipped_folder("examples") / "README.md"}


def _markdown(name: str) -> str:
    if not (path := _page_files().get(name)):
        raise NotFound("The docs have no such page.")
    return path.read_text(encoding="utf-8")


def _plain(inline: Token) -> str:
    return "".join(" " if t.type == "softbreak" else t.content for t in inline.children or [])


def _first_sentence(tokens: Sequence[Token]) -> str:
    paragraphs = (_plain(tokens[n + 1]) for n, t in enumerate(tokens) if t.type == "paragraph_open")
    return re.split(r"(?<=\.) ", next(paragraphs, ""))[0].rstrip(":")


def _anchor_headings(tokens: Sequence[Token]) -> Iterator[tuple[str, Heading]]:
    """Give headings the ids that GitHub does, so that a link works in both places."""
    seen = Counter[str]()
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            text = _plain(tokens[number + 1])
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            anchor = token.attrs["id"] = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            yield token.tag, Heading(anchor, text)


def _adapt(token: Token) -> None:
    """Turn what suits a repository into what suits the site."""
    if token.type == "fence" and token.info.strip() == "cards":
        token.type, token.content = "html_block", _draw_cards(token.content)
    elif token.type == "link_open":
        token.attrs["href"] = _site_link(str(token.attrs["href"]))
    elif style := token.attrs.pop("style", None):  # a column's alignment, which the CSP forbids
        token.attrs["class"] = str(style).removeprefix("text-align:")
    for child in token.children or []:
        _adapt(child)


def _site_link(href: str) -> str:
    """Pages are at /docs/NAME and examples at /examples/, so other relative links still hold."""
    if href.startswith("../README.md"):
        return "../"
    href = href.replace("../examples/README.md", "examples.md").removeprefix("../docs/")
    return re.sub(r"^([\w-]+)\.md(?=#|$)", r"\1", href)


def _highlight(code: str, language: str, attributes: str) -> str:
    if language == "console":  # Pygments would take the % of a score for a prompt
        return re.sub(r"(?m)^(?!\$ ).+", r'<span class="go">\g<0></span>', str(escape(code)))
    try:
        return str(coloured(code, language or "text"))
    except ClassNotFound:
        return str(escape(code))


def _draw_cards(text: str) -> str:
    """Each line is a row of examples, set apart by two or more spaces."""
    draw = get_template_attribute("parts/ui.html", "cards")

    def example(words: str) -> Markup:
        runs = groupby(words.split(), key=lambda word: bool(_CARD.fullmatch(word)))
        parts = (draw(" ".join(run)) if is_card else " ".join(run) for is_card, run in runs)
        return Markup("<span>%s</span>") % Markup(" ").join(parts)

    rows = ("".join(map(example, re.split(r" {2,}", line))) for line in text.splitlines())
    return f'<figure class="pictured">{"".join(f"<div>{row}</div>" for row in rows)}</figure>'
