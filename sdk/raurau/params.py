"""A bot's parameters: numbers that a command line sets, and that `raurau tune` searches."""

import json
import math
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Generic, TypeVar, cast

from raurau.errors import quote

# A JSON object of values, beside the bot's own file. As a file, it goes wherever the bot goes.
PARAMS_FILE = "raurau-params.json"

_Number = TypeVar("_Number", bound=float)


class ParamError(ValueError):
    """A name or a value that a bot's parameters do not allow. The message lists them."""


class Param(Generic[_Number]):
    """A class attribute of a bot that reads as its value. With three ints, it stays whole.

    class Shark(Bot):
        jack = Param(2.0, 0, 10)
    """

    def __init__(self, default: _Number, low: _Number, high: _Number) -> None:
        numbers: tuple[object, ...] = default, low, high
        if not all(isinstance(n, Real) and math.isfinite(n) for n in numbers):
            raise TypeError(f"Param takes three finite numbers, not {quote(numbers)}")
        if not low <= default <= high:
            raise ValueError(
                f"Param(default, low, high): the default {default} is not from {low} to {high}"
            )
        self.is_whole = all(isinstance(number, Integral) for number in numbers)
        self.value, self.low, self.high = map(self._typed, (default, low, high))

    def __get__(self, bot: object, owner: type | None = None) -> _Number:
        return self.value

    def __str__(self) -> str:
        return f"{self.value} ({'whole, ' if self.is_whole else ''}{self.low} to {self.high})"

    def _typed(self, number: float) -> _Number:
        return cast(_Number, int(number) if self.is_whole else float(number))

    def set(self, value: object) -> None:
        """Take a value that it allows."""
        self.value = self._typed(cast(float, value))

    def allows(self, value: object) -> bool:
        if not isinstance(value, int | float) or not self.low <= value <= self.high:
            return False
        return not self.is_whole or value == int(value)


def params_of(bot_class: type) -> dict[str, Param[float]]:
    """Collect a class's parameters, with inherited ones, in the order of their declaration."""
    members = {name: m for base in reversed(bot_class.__mro__) for name, m in vars(base).items()}
    return {name: member for name, member in members.items() if isinstance(member, Param)}


def list_params(params: Mapping[str, Param[float]]) -> str:
    if not params:
        return (
            "It has no parameters. Declare one in its class, as in `jack = Param(2.0, 0, 10)`, "
            "or in a module as its kit shows"
        )
    return "Its parameters are " + ", ".join(f"{name}={param}" for name, param in params.items())


def report_params(params: Mapping[str, Param[float]]) -> dict[str, object]:
    """The reply to the referee's request for a bot's parameters."""
    return {"params": {name: [p.value, p.low, p.high] for name, p in params.items()}}


def read_values(bot_file: Path) -> dict[str, object]:
    """The values that are set for the bot in this file."""
    if not (file := bot_file.with_name(PARAMS_FILE)).is_file():
        return {}
    try:
        values = json.loads(file.read_bytes())
    except ValueError as error:
        raise ParamError(f"{PARAMS_FILE} is not JSON: {error}") from None
    if not isinstance(values, dict):
        raise ParamError(f'{PARAMS_FILE} must hold an object, such as {{"jack": 2}}')
    return values


def check_values(params: Mapping[str, Param[float]], values: Mapping[str, object]) -> None:
    for name, value in values.items():
        if name not in params:
            raise ParamError(f"The bot has no parameter {quote(name)}. {list_params(params)}")
        if not params[name].allows(value):
            raise ParamError(f"{name} cannot be {quote(value)}. {list_params(params)}")


def set_params(bot_class: type, values: Mapping[str, object]) -> None:
    params = params_of(bot_class)
    check_values(params, values)
    if fields := values.keys() & getattr(bot_class, "__dataclass_fields__", ()):
        raise ParamError(f"The dataclass would put {min(fields)} back. Take its annotation away")
    for name, value in values.items():
        params[name].set(value)
