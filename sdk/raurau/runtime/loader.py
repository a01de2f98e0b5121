"""Imports an author's files as Python would on their own machine, and explains what goes wrong."""

import importlib
import os
import random
import re
import sys
import traceback
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from raurau.bot import Bot
from raurau.params import ParamError, read_values, set_params

PACKAGES = ("raurau", "numpy", "wasmtime")
_BOT_PACKAGE = "_bot"
_IMPORT_HELP = (
    "A bot can import the standard library, raurau, NumPy and its own files. "
    "Do without this module, or put it in your zip if it is plain Python."
)


class EntryPoint(NamedTuple):
    """Where a bot starts: the class `name` in `file`, run with `folder` as working directory."""

    file: str
    name: str
    folder: str


def load_class(root: Path, entry: EntryPoint) -> type[Bot]:
    """Import a bot. This changes the working directory, `sys.path` and `sys.modules`."""
    path = root / entry.file
    os.chdir(root / entry.folder)
    top = path.parent
    while top != root and _is_package(top) and _is_package(top.parent):
        top = top.parent
    _extend_path(root, path, top)
    package = ".".join([_import_top(root, top), *path.parent.relative_to(top).parts])
    module = importlib.import_module(package)
    if path.stem != "__init__":
        name = f"{package}.{path.stem.replace('.', '_')}"
        module = sys.modules.get(name) or _execute_module(spec_from_file_location(name, path))
    found = getattr(module, entry.name, None)
    if not (isinstance(found, type) and issubclass(found, Bot)):
        raise TypeError(f"{entry.name} in {entry.file} is not a class that extends raurau.Bot")
    set_params(found, read_values(path))
    return found


def forget_modules(names: Iterable[str], root: Path) -> None:
    """Unload those of these modules that came from `root`, so that an import runs them again."""
    specs = {name: getattr(sys.modules[name], "__spec__", None) for name in names}
    places = {
        name: [spec.origin or "", *(spec.submodule_search_locations or [])]
        for name, spec in specs.items()
        if spec
    }
    for name, paths in places.items():
        if any(f"{path}{os.sep}".startswith(f"{root}{os.sep}") for path in paths):
            del sys.modules[name]


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def _is_reserved(name: str) -> bool:
    return name in sys.stdlib_module_names or name in PACKAGES


def _extend_path(root: Path, path: Path, top: Path) -> None:
    """Put each folder above the bot on `sys.path`, since its author may run it from any."""
    for folder in reversed([parent for parent in path.parents if parent.is_relative_to(root)]):
        # Neither a bot called random.py nor a package's own types.py may hide Python's.
        inside_package = folder.is_relative_to(top) and _is_package(top)
        if inside_package or _is_reserved(path.relative_to(folder).parts[0].removesuffix(".py")):
            sys.path.append(str(folder))
        else:
            sys.path.insert(0, str(folder))


def _import_top(root: Path, top: Path) -> str:
    """Import the outermost package around the bot, or make one of its folder. Return its name."""
    if not _is_package(top):
        spec: ModuleSpec | None = ModuleSpec(_BOT_PACKAGE, None)
    elif top != root and top.name.isidentifier() and not _is_reserved(top.name):
        return _execute_module(spec_from_file_location(top.name, top / "__init__.py")).__name__
    else:
        spec = spec_from_file_location(_BOT_PACKAGE, top / "__init__.py")
    assert spec
    spec.submodule_search_locations = [str(top)]
    return _execute_module(spec).__name__


def _execute_module(spec: ModuleSpec | None) -> ModuleType:
    assert spec
    module = sys.modules[spec.name] = module_from_spec(spec)
    if spec.origin and spec.loader:
        spec.loader.exec_module(module)
    return module


class _AllowedPackageFinder:
    """Finds raurau and what it needs, and nothing else that is installed beside them."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._folders) if name in PACKAGES else None


def restrict_imports() -> None:
    """Make the same modules importable in every sandbox. Python must have been run with -S."""
    folders = os.environ.pop("PYTHONPATH").split(os.pathsep)
    sys.path[:] = [folder for folder in sys.path if folder not in folders]
    sys.meta_path.insert(0, _AllowedPackageFinder(folders))
    sys.dont_write_bytecode = True
    for name in list(sys.modules):
        if name != "__main__" and not _is_reserved(name.partition(".")[0]):
            del sys.modules[name]


def seed_generators(seed: int) -> None:
    """Seed Python's and NumPy's global generators, given the seed of `Bot.rng`."""
    random.seed(seed + 1)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed % 2**32)


def own_traceback(error: BaseException, root: Path) -> str:
    """Format a traceback with only the frames in the author's files, by their relative paths."""
    prefix = f"{root}{os.sep}"
    summary = traceback.TracebackException.from_exception(error)
    chain = [summary]
    for link in chain:
        link.stack[:] = [frame for frame in link.stack if frame.filename.startswith(prefix)]
        chain += filter(None, [link.__cause__, link.__context__, *(link.exceptions or [])])
    return "".join(summary.format()).replace(prefix, "")


def error_summary(error: BaseException, root: Path) -> str:
    """Describe an error in one line: what, where and, for a missing module, what to do."""
    if isinstance(error, ParamError):
        return str(error)
    text = own_traceback(error, root)
    what = next(
        " ".join(line.split())
        for line in traceback.format_exception_only(error)
        if not line.startswith(" ")  # a syntax error starts with its place
    )
    places = re.findall(r'^  File "(.+)", line (\d+)', text, re.MULTILINE)
    where = " ({}, line {})".format(*places[-1]) if places else ""
    cure = f". {_IMPORT_HELP}" if isinstance(error, ModuleNotFoundError) else ""
    return f"{what.replace(f'{root}{os.sep}', '')[:300]}{where}{cure}"
