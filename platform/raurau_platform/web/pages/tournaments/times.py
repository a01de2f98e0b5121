"""Shows the times in a message as pages show all others: in the reader's own zone."""

import re
from datetime import datetime

from flask import Blueprint
from markupsafe import Markup, escape

blueprint = Blueprint("tournaments_times", __name__)

# As `format_utc` writes a time. Stored acts have some without seconds.
_TIME = re.compile(r"\b(\d\d [A-Z][a-z]{2} \d{4}, \d\d:\d\d)(:\d\d)? UTC\b")


@blueprint.app_template_filter()
def local_times(text: object) -> Markup:
    """Mark up the times in a text, for site.js to rewrite."""
    return Markup(_TIME.sub(_mark_up, escape(text)))


def _mark_up(found: re.Match[str]) -> str:
    try:
        moment = datetime.strptime(found[1] + (found[2] or ":00"), "%d %b %Y, %H:%M:%S")
    except ValueError:  # an organiser's note can hold anything
        return found[0]
    style = "seconds" if moment.second else "zone"
    return f'<time datetime="{moment.isoformat()}Z" data-local="{style}">{found[0]}</time>'
