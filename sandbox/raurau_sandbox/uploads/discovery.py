"""From an upload's files to a bundle: its sources, its wrapper folders and its working folder."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from raurau.runtime.loader import EntryPoint
from raurau_sandbox.uploads.archive import megabytes
from raurau_sandbox.uploads.bot_class import MAIN_FILES, pick_bot
from raurau_sandbox.uploads.bundle import MB, Bundle
from raurau_sandbox.uploads.errors import BundleError, NoPythonBot, show
from raurau_sandbox.uploads.freshness import Times
from raurau_sandbox.uploads.languages import how_to_compile, sources_among
from raurau_sandbox.uploads.modules import MAIN_MODULE, main_modules, module_bundle
from raurau_sandbox.uploads.source import decode, read_outlines

_MOST_SOURCE = 10 * MB
TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|[^/]*_test\.py$|conftest\.py$)")
_LOADS_A_MODULE = re.compile(rb"""\.wasm["']""")


def make_bundle(
    files: Mapping[str, bytes], folder_name: str = "", times: Times | None = None
) -> Bundle:
    """Find the bot, and take off the folders that only wrap it.

    `folder_name` is what the files' own folder was called, in case they import it by that name.
    """
    if modules := main_modules(files):
        return _python_beside(modules, files, folder_name) or module_bundle(files, times)
    if not any(name.endswith(".py") for name in files) and (sources := sources_among(files)):
        advice = how_to_compile(sources[0])
        raise BundleError(f"There is {show(sources[0])}, but no .wasm or .py file. {advice}")
    return _python_bundle(files, folder_name)[0]


def _python_beside(
    modules: list[str], files: Mapping[str, bytes], folder_name: str
) -> Bundle | None:
    """The Python bot in an upload that also has modules, unless it is only a leftover."""
    module = min(modules, key=_prominence)
    below = _unwrapped(list(files), "", set())
    sources = {n: d for n, d in files.items() if n.endswith(".py") and b"raurau" in d}
    rivals = {
        name
        for name, data in sources.items()
        if not TEST_FILE.search(below[name])
        if _prominence(name) <= _prominence(module) or _LOADS_A_MODULE.search(data)
    }
    if rivals:
        with suppress(NoPythonBot):
            bundle, file = _python_bundle(files, folder_name)
            if file in rivals or _prominence(file) <= _prominence(module):
                return bundle
    return None


def _prominence(file: str) -> tuple[int, bool]:
    """Sorts the topmost file first, and among those bot.py, main.py and bot.wasm."""
    return file.count("/"), PurePosixPath(file).name not in (*MAIN_FILES, MAIN_MODULE)


def _python_bundle(files: Mapping[str, bytes], folder_name: str) -> tuple[Bundle, str]:
    """The bundle, and which of `files` holds the bot."""
    texts = _read_sources(files)
    outlines = read_outlines(texts)
    bot = pick_bot(outlines, texts)
    imports = {name for found in outlines.values() for name in found.imports}
    renamed = _unwrapped(list(files), folder_name, imports)
    files = {renamed[name]: data for name, data in files.items()}
    file = renamed[bot.file]
    return Bundle(files, EntryPoint(file, bot.name, _working_folder(file, files))), bot.file


def _read_sources(files: Mapping[str, bytes]) -> dict[str, str]:
    """Decode the .py files that could hold the bot. Tests count only if there is nothing else."""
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


def _unwrapped(names: list[str], folder_name: str, imports: set[str]) -> dict[str, str]:
    """Map each path to the same without its wrapper folders. One that the code imports stays."""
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
    """Choose the bot's working directory.

    It is the folder of the bot's file, unless more of the paths quoted in the code exist when read
    from a folder above it.
    """
    code = b"\n".join(data[:100_000] for name, data in files.items() if name.endswith(".py"))
    quoted = re.findall(rb"""["'](?:\./)?([\w./ -]{1,200}+)["']""", code[:MB])
    paths = {path.decode().rstrip("/") for path in quoted}
    known = {*files, *(name.rpartition("/")[0] for name in files)}

    def fit(folder: PurePosixPath) -> int:
        prefix = f"{folder}/" if folder.parts else ""
        return sum(prefix + path in known for path in paths if path)

    return str(max(PurePosixPath(bot_file).parents, key=fit))
