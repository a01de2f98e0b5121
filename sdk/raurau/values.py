"""What moves and events have in common."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True)
class Value:
    """The base of moves and events: immutable dataclasses that are equal if their texts are.

    `@dataclass(frozen=True)` would compile six methods for each class at every start of a sandbox.
    Here only `__init__` is compiled.
    """

    _fields: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        dataclass(repr=False, eq=False)(cls)
        cls._fields = tuple(field.name for field in fields(cls))  # type: ignore[arg-type]

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self) or name not in self._fields:
            raise AttributeError(f"{self!r} cannot be changed")
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{self!r} cannot be changed")

    def _keyword(self) -> str:
        return type(self).__name__

    @cached_property
    def _text(self) -> str:
        words: list[object] = [self._keyword()]
        for value in (getattr(self, name) for name in self._fields):
            words += value if isinstance(value, tuple | list) else [value]
        return " ".join([str(word) for word in words if word is not None])

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({values})"

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, Value) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._text)
