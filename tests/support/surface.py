"""What outside programs can rely on, as lines of text.

Run as a program, it adds the new lines to the pinned ones, and takes none away:

    PYTHONPATH=tests .venv/bin/python -m support.surface
"""

import inspect
import re
import tempfile
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import click

import raurau_platform
from raurau_platform.cli import main
from support.arena import LocalArena

PINNED_FILE = Path(__file__).parents[1] / "platform" / "public-surface.txt"

# `None` stands for the module's `__all__`.
MODULES = {
    "raurau": None,
    "raurau.house": None,
    "raurau.rl": None,
    "raurau.sim": None,
    "raurau.seeds": ["derive", "make_key"],
    "raurau_sandbox": None,
}
# Classes that have no public name, by the call that returns one.
RETURNED = {
    "raurau.rl.env()": "raurau.rl.table:TableEnv",
    "raurau.rl.gym_env()": "raurau.rl.seat:SeatEnv",
    "raurau.sim.Batch.step()": "raurau.sim.batch:StepResult",
}


def python_names():
    for module_name, names in MODULES.items():
        module = import_module(module_name)
        for name in names or module.__all__:
            yield from _described(f"{module_name}.{name}", getattr(module, name))
    for call, where in RETURNED.items():
        yield from (f"name {call}.{name}" for name in _own_members(resolve_name(where)))


def _described(path, thing):
    yield f"name {path}"
    if inspect.isclass(thing):
        for name in sorted(_own_members(thing)):
            yield from _described(f"{path}.{name}", _method(thing, name))
    if inspect.isfunction(thing) or (inspect.isclass(thing) and not issubclass(thing, Exception)):
        yield from _parameters(path, thing)


def _own_members(cls):
    ours = (base for base in cls.__mro__ if base.__module__.startswith("raurau"))
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return {name for name in names if not name.startswith("_")}


def _method(cls, name):
    member = getattr(cls, name, None)
    member = getattr(member, "__func__", member)
    return member if inspect.isfunction(member) else None


def _parameters(path, thing):
    """A parameter gives a line for each way to pass it, so a wider signature only adds lines."""
    parameters = inspect.signature(thing).parameters.values()
    for position, each in enumerate(parameters):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"parameter {path} {each.kind.description}"
            continue
        if each.kind != each.KEYWORD_ONLY:
            yield f"parameter {path} {each.name} at {position}"
        if each.kind != each.POSITIONAL_ONLY:
            yield f"parameter {path} {each.name}="
        if each.default is each.empty:
            yield f"required {path} {each.name}"


def commands(command=main, path="raurau"):
    yield f"command {path}"
    for parameter in command.params:
        if parameter.required:
            yield f"required {path.replace(' ', '.')} {parameter.name}"
        is_option = isinstance(parameter, click.Option)
        for flag in (*parameter.opts, *parameter.secondary_opts):
            yield f"option {path} {flag}" if is_option else f"argument {path} {flag}"
        for choice in getattr(parameter.type, "choices", ()):
            yield f"choice {path} {parameter.opts[0]} {choice}"
        if parameter.envvar:
            yield f"variable {parameter.envvar} in {path}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def variables():
    """Those that the code reads itself, and not through an option."""
    for file in Path(raurau_platform.__file__).parent.rglob("*.py"):
        for name in re.findall(r'"(RAURAU_[A-Z_]+)"', file.read_text("utf-8")):
            yield f"variable {name}"


def routes(app):
    for rule in app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield f"route {method} {re.sub(r'<[^>]+>', '*', rule.rule)}"


def api_fields(app):
    spec = app.test_client().get("/api/v1/openapi.json").json
    for name, schema in spec["components"]["schemas"].items():
        yield from (f"field {name}.{field}" for field in schema.get("properties", ()))
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            for parameter in operation.get("parameters", ()):
                yield f"query {method.upper()} {path} {parameter['name']}"


def surface(app):
    return {*python_names(), *commands(), *variables(), *routes(app), *api_fields(app)}


def pinned():
    return set(PINNED_FILE.read_text("utf-8").splitlines())


def newly_required(current):
    """Parameters that a pinned name or command did not need before. No caller passes them."""
    before = pinned()
    owners = {
        line.partition(" ")[2].replace(" ", ".")
        for line in before
        if line.startswith(("name ", "command "))
    }
    added = (line for line in current - before if line.startswith("required "))
    return {line for line in added if line.split()[1] in owners}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        found = surface(LocalArena(Path(folder, "data")).app)
    new = found - pinned() - newly_required(found)
    PINNED_FILE.write_bytes("".join(f"{line}\n" for line in sorted(pinned() | new)).encode())
    print(*sorted(new), f"{len(new)} lines were added.", sep="\n")
