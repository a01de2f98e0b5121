"""The SDK's public names with their signatures and docstrings, for completion and hover help."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise
from textwrap import dedent
from typing import Any

Entry = dict[str, Any]
"""`kind`, `detail`, `doc` and `type`: the annotation of what it holds or returns. A class also has
`bases` and `members`."""

_MODULES = ("raurau", "raurau.sim", "raurau.house")


@cache
def sdk_index() -> dict[str, Entry]:
    """Each public module, with its names as `members`."""
    index = {}
    for module in map(import_module, _MODULES):
        members = {name: _entry(name, getattr(module, name)) for name in module.__all__}
        summary = (module.__doc__ or "").partition("\n")[0]
        index[module.__name__] = _new("module", module.__name__, summary, members=members)
    for name in _MODULES[1:]:
        index["raurau"]["members"][name.partition(".")[2]] = index[name]
    return index


def _new(kind: str, detail: str, doc: str | None, type: str = "", **more: object) -> Entry:
    return {"kind": kind, "detail": detail, "doc": doc or "", "type": type, **more}


def _entry(name: str, value: Any) -> Entry:
    if inspect.isclass(value):
        return _class(value)
    if callable(value):
        return _function(_source(inspect.unwrap(value)))
    return _new("constant", f"{name} = {value!r}"[:120], "")


def _source(value: Any) -> Any:
    return ast.parse(dedent(inspect.getsource(value))).body[0]


def _class(cls: type) -> Entry:
    family = [each for each in reversed(cls.__mro__) if each.__module__.startswith("raurau.")]
    members = {name: entry for each in family for name, entry in _members(_source(each))}
    init = members.get("__init__")
    fields = ", ".join(getattr(cls, "__match_args__", ()))
    arguments = init["detail"].partition("(")[2].rpartition(")")[0] if init else fields
    return _new(
        "class",
        f"class {cls.__name__}({arguments})",
        ast.get_docstring(_source(cls)),
        cls.__name__,
        bases=[each.__name__ for each in family[:-1]],
        members={name: entry for name, entry in members.items() if not name.startswith("_")},
    )


def _members(cls: ast.ClassDef) -> Iterator[tuple[str, Entry]]:
    for node, following in pairwise([*cls.body, ast.Pass()]):
        if isinstance(node, ast.FunctionDef):
            yield node.name, _function(node)
        elif isinstance(node, ast.AnnAssign):
            name, type = ast.unparse(node.target), ast.unparse(node.annotation)
            doc = ast.get_docstring(ast.Module([following], []))  # the text under a field
            yield name, _new("field", f"{name}: {type}", doc, type)


def _function(node: ast.FunctionDef) -> Entry:
    returns, doc = ast.unparse(node.returns) if node.returns else "", ast.get_docstring(node)
    if any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
        return _new("field", f"{node.name}: {returns}", doc, returns)
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix(", ")
    return _new("function", f"def {node.name}({arguments}) -> {returns}", doc, returns)
