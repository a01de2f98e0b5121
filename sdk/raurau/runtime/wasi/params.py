"""A module's parameters. It declares each before its first message, and is answered the value."""

import json
from collections import deque
from functools import cached_property
from pathlib import Path

from raurau.errors import quote
from raurau.params import Param, ParamError, check_values, read_values
from raurau.runtime.wire import Message

_MOST_PARAMS = 100
_LONGEST_NAME = 100


class ModuleParams:
    def __init__(self, file: Path) -> None:
        self._file = file
        self.declared: dict[str, Param[float]] = {}
        self._answers = deque[bytes]()
        self._is_complete = False

    @cached_property
    def _values(self) -> dict[str, object]:
        return read_values(self._file)

    def declare(self, line: Message) -> None:
        name = line["param"]
        self._check_name(name)
        try:
            self.declared[name] = param = Param(line["default"], line["low"], line["high"])
        except (TypeError, ValueError, OverflowError) as error:
            raise ParamError(f"The parameter {name} is wrong. {error}") from None
        if param.allows(value := self._values.get(name)):  # else it is refused once all are known
            param.set(value)
        self._answers.append(b'{"do":"param","value":%b}\n' % json.dumps(param.value).encode())

    def _check_name(self, name: object) -> None:
        if self._is_complete:
            raise ParamError(f"Declare the parameter {quote(name)} before the first message")
        if not (isinstance(name, str) and name.isidentifier() and len(name) <= _LONGEST_NAME):
            raise ParamError(
                f"A parameter's name has only letters, digits and _, not {quote(name)}"
            )
        if name in self.declared:
            raise ParamError(f"The parameter {name} is declared twice")
        if len(self.declared) == _MOST_PARAMS:
            raise ParamError(f"A module has at most {_MOST_PARAMS} parameters")

    def next_answer(self) -> bytes:
        """What the module is to read next. Once it reads with none waiting, all are declared."""
        if self._answers:
            return self._answers.popleft()
        if not self._is_complete:
            self._is_complete = True
            check_values(self.declared, self._values)
        return b""
