"""Code as HTML, with Pygments' classes."""

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

# The lexers' patterns can take quadratic time on very long lines and on runs of blank ones.
_LONGEST_LINE = 400


def coloured(code: str, language: str) -> Markup:
    """What goes inside a <pre>. Raises ValueError for a language that Pygments does not know."""
    lines = [line.rstrip() for line in code.split("\n")]
    if max(map(len, lines)) > _LONGEST_LINE:
        language = "text"
    lexer = get_lexer_by_name(language, stripnl=False)
    return Markup(highlight("\n".join(lines), lexer, HtmlFormatter(nowrap=True)))
