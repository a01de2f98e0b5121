"""From an upload's files to a bundle: its sources, its wrapper folders and its working folder."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from raurau.loader import EntryPoint
from raurau_sandbox.uploads.archive import megabytes, show
from raurau_sandbox.uploads.bot_class import pick_bot
from raurau_sandbox.uploads.bundle import MB, Bundle
from raurau_sandbox.uploads.errors import BundleError, NoPythonBot
from raurau_sandbox.uploads.languages import sources_among
from raurau_sandbox.uploads.modules import BUILD_IT, module_bundle, modules_among
from raurau_sandbox.uploads.source import Outline, check_syntax, decode, outline

_MOST_SOURCE = 10 * MB
_MOST_STATEMENTS = 20_000
TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|[^/]*_test\.py$|conftest\.py$)")


def make_bundle(files: Mapping[str, bytes], folder_name: str = "") -> Bundle:
    """Find the bot, and take off the folders that only wrap it.

    `folder_name` is what the files' own folder was called, in case they import it by that name.
    """
    has_python = any(name.endswith(".py") and b"raurau" in data for name, data in files.items())
    if modules_among(files):
        with suppress(NoPythonBot):  # a Python bot may bring modules of its own
            if has_python:
                return _python_bundle(files, folder_name)
        return module_bundle(files)
    if not any(name.endswith(".py") for name in files) and (sources := sources_among(files)):
        raise BundleError(f"There is {show(sources[0])}, but no .wasm or .py file. {BUILD_IT}")
    return _python_bundle(files, folder_name)


def _python_bundle(files: Mapping[str, bytes], folder_name: str) -> Bundle:
    texts = _read_sources(files)
    outlines = _outline_all(texts)
    bot = pick_bot(outlines, texts)
    check_syntax({bot.file: texts[bot.file]})
    imports = set().union(*(found.imports for found in outlines.values()))
    renamed = _unwrapped(list(files), folder_name, imports)
    files = {renamed[name]: data for name, data in files.items()}
    file = renamed[bot.file]
    return Bundle(files, EntryPoint(file, bot.name, _working_folder(file, files)))


def _read_sources(files: Mapping[str, bytes]) -> dict[str, str]:
    sources = sorted(name for name in files if name.endswith(".py"))
    if not sources:
        some = ", ".join(map(show, sorted(files)[:5]))
        raise BundleError(
            f"There is no .py file here{f', only {some}' if some else ''}. "
            "Upload the bot's source: one .py file, or a zip of its folder."
        )
    if sum(len(files[name]) for name in sources) > _MOST_SOURCE:
        raise BundleError(
            f"The .py files come to more than {megabytes(_MOST_SOURCE)}. "
            "Move large tables into data files, such as .npy or .json."
        )
    # A wrapper folder may well be called "test", so only what lies below it counts.
    below = _unwrapped(list(files), "", set())
    wanted = [name for name in sources if not TEST_FILE.search(below[name])] or sources
    return {name: decode(name, files[name]) for name in wanted}


def _outline_all(texts: dict[str, str]) -> dict[str, Outline]:
    outlines, statements = {}, 0
    for file, text in texts.items():
        found = outlines[file] = outline(text)
        statements += found.statements
        if statements > _MOST_STATEMENTS:
            raise BundleError(
                f"There are over {_MOST_STATEMENTS:,} classes and imports. "
                "Leave out the libraries that the bot does not need."
            )
    return outlines


def _unwrapped(names: list[str], folder_name: str, imports: set[str]) -> dict[str, str]:
    """Each file's new name. A wrapper stays if the code imports it as a package."""
    is_package = folder_name in imports and not any(
        name == f"{folder_name}.py" or name.startswith(f"{folder_name}/") for name in names
    )
    if is_package and folder_name not in ("", "raurau", "numpy"):
        return {name: f"{folder_name}/{name}" for name in names}
    wrapper, slash, _ = names[0].partition("/")
    if not slash or not all(name.startswith(f"{wrapper}/") for name in names):
        return {name: name for name in names}
    inner = _unwrapped([name.partition("/")[2] for name in names], wrapper, imports)
    return {name: inner[name.partition("/")[2]] for name in names}


def _working_folder(bot_file: str, files: Mapping[str, bytes]) -> str:
    """The bot's own folder, unless the paths in its code fit a folder above it better."""
    code = b"\n".join(data[:100_000] for name, data in files.items() if name.endswith(".py"))
    quoted = re.findall(rb"""["'](?:\./)?([\w./ -]{1,200}+)["']""", code[:MB])
    paths = {path.decode().rstrip("/") for path in quoted}
    known = {*files, *(name.rpartition("/")[0] for name in files)}

    def fit(folder: PurePosixPath) -> int:
        prefix = f"{folder}/" if folder.parts else ""
        return sum(prefix + path in known for path in paths if path)

    return str(max(PurePosixPath(bot_file).parents, key=fit))
