"""The key that one attempt at a match deals from. Archives depend on it, so it never changes."""

from raurau.seeds import derive


def attempt_key(match_key: bytes, attempt: int) -> bytes:
    return derive(match_key, "attempt", attempt)
