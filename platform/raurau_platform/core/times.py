"""Times in messages. Pages show them in the reader's own zone; see the filter `local_times`."""

from datetime import UTC, datetime


def format_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%d %b %Y, %H:%M:%S} UTC"
