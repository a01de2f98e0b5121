"""What the SDK raises. Both are `ValueError`s, so one `except` covers any bad input."""

import reprlib


class NotationError(ValueError):
    """Text that is no card, move or event."""


class IllegalMove(ValueError):
    """A move that can be read, but not made in this position. The message says why."""


def quote(value: object) -> str:
    """A bad value for an error message: short, and with control characters escaped."""
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to write a number of thousands of digits
        return "a huge number"
