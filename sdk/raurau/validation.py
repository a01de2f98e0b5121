"""Checks on values that came from outside as JSON. Each names the value that is wrong."""

from typing import Any

from raurau.errors import quote


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high}, not {quote(value)}")
    return value


def json_object(name: str, value: object, keys: set[str]) -> dict[str, Any]:
    """Require an object with only these keys, so that a misspelt key is not silently ignored."""
    if not isinstance(value, dict):
        raise ValueError(f"{name} must be an object, not {quote(value)}")
    for key in value:
        if key not in keys:
            raise ValueError(f"{name} has no key {quote(key)}; it has {', '.join(sorted(keys))}")
    return value


def json_list(name: str, value: object) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise ValueError(f"{name} must be a list, not {quote(value)}")
    return list(value)


def json_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be text, not {quote(value)}")
    if value != replace_surrogates(value):
        raise ValueError(f"{name} holds a lone surrogate, which is no character: {quote(value)}")
    return value


def replace_surrogates(text: str) -> str:
    """Replace lone surrogates with `?`, since they cannot be printed or stored."""
    return text.encode(errors="replace").decode()


def json_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{name} must be true or false, not {quote(value)}")
    return value
