"""Counts in words, for pages and terminals alike."""

from datetime import timedelta
from math import ceil


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def in_words(wait: timedelta) -> str:
    """A wait as text, rounded up so that whoever waits that long has waited enough."""
    seconds = max(ceil(wait.total_seconds()), 1)
    if seconds < 60:
        return counted(seconds, "second")
    hours, minutes = divmod(ceil(seconds / 60), 60)
    parts = (hours, "hour"), (minutes, "minute")
    return " and ".join(counted(count, unit) for count, unit in parts if count)
