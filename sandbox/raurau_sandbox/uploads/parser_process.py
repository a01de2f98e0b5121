"""The program that parses an upload's Python files for `source.py`. It runs none of their code.

It has a process of its own, because crafted source can make Python's parser crash, or use time
and memory without bound. Each line of its input is a request in JSON: a limit in CPU seconds, and
a list of texts. It prints a line of JSON for each text: the fields of an `Outline`. It imports only
the standard library, so that it starts quickly.
"""

import ast
import gc
import json
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_MEMORY_BYTES = 512 << 20


def outline(text: str) -> dict[str, Any]:
    try:
        module = ast.parse(text)
    except SyntaxError as error:
        return {
            "error": f"has a syntax error in line {error.lineno}: {error.msg[:200]}",
            "syntax_error": [error.lineno or 1, error.offset or 1, error.msg[:200]],
        }
    except (MemoryError, RecursionError, ValueError):
        return {"error": "is too large or too deeply nested to parse"}
    imports: list[str] = []
    aliases: dict[str, str] = {}
    for node in _statements(module):
        if isinstance(node, ast.Import):
            imports += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports.append("" if node.level else node.module or "")
            aliases |= {each.asname: each.name for each in node.names if each.asname}
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
    return {
        "classes": {c.name: [n for b in c.bases for n in _names(b, aliases)] for c in classes},
        "with_choose": [c.name for c in classes if _defines_choose(c)],
        "imports": [name.partition(".")[0] for name in imports],
        **_bot_line(module, aliases),
    }


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield every statement, however nested. `ast.walk` would visit each number of a table too."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for statement in getattr(node, block, ()):
            yield statement
            yield from _statements(statement)


def _names(node: ast.AST, aliases: dict[str, str]) -> list[str]:
    """The names in an expression, with `raurau.Bot` as `Bot` and import aliases resolved."""
    if isinstance(node, ast.Name):
        return [aliases.get(node.id, node.id)]
    if isinstance(node, ast.Attribute):
        return [node.attr]
    return [name for child in ast.iter_child_nodes(node) for name in _names(child, aliases)]


def _defines_choose(node: ast.ClassDef) -> bool:
    return any(isinstance(each, ast.FunctionDef) and each.name == "choose" for each in node.body)


def _bot_line(module: ast.Module, aliases: dict[str, str]) -> dict[str, Any]:
    """Read the last `BOT = ...`. One that assigns a text or a number is about something else."""
    for node in reversed(module.body):
        if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
            continue
        value, targets = node.value, node.targets if isinstance(node, ast.Assign) else [node.target]
        is_bot = any(isinstance(each, ast.Name) and each.id == "BOT" for each in targets)
        if is_bot and not isinstance(value, ast.Constant | ast.JoinedStr):
            arguments = None
            if isinstance(value, ast.Call):
                arguments = len(value.args) + len(value.keywords)
                value = value.func
            is_name = isinstance(value, ast.Name | ast.Attribute)
            return {"chosen": _names(value, aliases)[0] if is_name else "", "arguments": arguments}
    return {}


def main() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    gc.disable()  # a syntax tree has no cycles, and looking for them doubles the time
    for cpu_seconds, texts in map(json.loads, sys.stdin):
        _end_after(cpu_seconds)
        for text in texts:
            print(json.dumps(outline(text)), flush=True)
        _end_after(0)


def _end_after(cpu_seconds: float) -> None:
    """Set the timer whose signal ends this process. Zero switches it off."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)


if __name__ == "__main__":
    main()
