"""The one reader of bots, for the site, the API and the command line."""

import re
from pathlib import Path, PureWindowsPath

from raurau import house
from raurau.loader import EntryPoint
from raurau_sandbox.master import MASTER, master_files
from raurau_sandbox.uploads.archive import megabytes, read_folder, read_zip, show
from raurau_sandbox.uploads.bundle import Bundle, UploadLimits
from raurau_sandbox.uploads.discovery import make_bundle
from raurau_sandbox.uploads.errors import BundleError
from raurau_sandbox.uploads.modules import BUILD_IT, MAIN_MODULE, module_bundle
from raurau_sandbox.uploads.params import parse_values, split_params, with_values
from raurau_sandbox.uploads.wasm_file import MAGIC, check_module

HOUSE_BOTS = tuple(f"house:{name}" for name in house.BOTS)
_DEFAULT_LIMITS = UploadLimits()
_MAKE_A_ZIP = "Only zip archives can be read. Make a .zip of the bot's folder."
_CURES = {
    ".ipynb": "It is a notebook. Copy the bot's class into a .py file, or export it as a script.",
    ".pyc": "It is compiled Python. Upload the .py file that it was made from.",
    ".cwasm": "It is machine code, which an arena never loads. Upload the .wasm that it came from.",
    **dict.fromkeys([".c", ".cpp", ".rs", ".wat"], BUILD_IT),
    **dict.fromkeys([".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz"], _MAKE_A_ZIP),
}
# What such files start with, for when they have been renamed.
_SIGNATURES = {
    ".ipynb": rb'\s*\{\s*"(cells|nbformat|metadata)"',
    ".pyc": rb"(?s).[\r\x0e]\r\n[\0-\3]\0\0\0",
    ".rar": rb"Rar!\x1a",
    ".7z": rb"7z\xbc\xaf",
    ".gz": rb"\x1f\x8b",
}


def read_upload(filename: str, data: bytes, limits: UploadLimits = _DEFAULT_LIMITS) -> Bundle:
    """Check a .py, .wasm or .zip file, or raise `BundleError`. It runs none of the bot's code."""
    path = PureWindowsPath(filename)  # splits at either kind of slash
    suffix = path.suffix.lower()
    _check_size(len(data), limits)
    if not data:
        raise BundleError(f"{show(path.name)} is empty. Save the bot, and try again.")
    real = next((kind for kind, start in _SIGNATURES.items() if re.match(start, data)), suffix)
    if real in _CURES:
        raise BundleError(f"{show(path.name)} cannot be played. {_CURES[real]}")
    if suffix == ".zip" or data.startswith(b"PK\x03\x04"):
        files = read_zip(data, limits)
        if not files:
            raise BundleError(f"{show(path.name)} is an empty zip. Put the bot's files in it.")
        return make_bundle(files)
    if suffix == ".wasm" or data.startswith(MAGIC):
        check_module(path.name, data)
        return module_bundle({MAIN_MODULE: data})
    if suffix != ".py":
        raise BundleError(
            f"{show(path.name)} is neither a .py file nor a .zip, nor a .wasm. "
            "If it is Python, give it a name that ends in .py."
        )
    stem = re.sub(r"[^\w ()+,.-]", "_", path.stem)[:50].lstrip(".")
    return make_bundle({f"{stem or 'bot'}.py": data})


def read_bot(spec: str, limits: UploadLimits = _DEFAULT_LIMITS) -> Bundle:
    """Read a .py or .wasm file, a folder, a .zip or `house:NAME`, or raise `BundleError`.

    Values for its parameters may follow, as in `shark:jack=2`. They are checked when it loads.
    """
    source, text = split_params(spec)
    bundle = _read_source(source, limits)
    return bundle if text is None else with_values(bundle, parse_values(text))


def _read_source(spec: str, limits: UploadLimits) -> Bundle:
    if spec.startswith("house:"):
        return _house_bundle(spec.removeprefix("house:"))
    path = Path(spec)
    try:
        if path.is_dir():
            bundle = make_bundle(read_folder(path, limits), path.resolve().name)
            if sum(map(len, bundle.files.values())) > limits.sent // 2:
                _check_size(len(bundle.pack()), limits)
            return bundle
        with path.open("rb") as file:
            return read_upload(path.name, file.read(limits.sent + 1), limits)
    except OSError as error:
        raise BundleError(
            f"{show(error.filename or spec)} cannot be read: {error.strerror}. "
            "A bot is a .py or .wasm file, a folder, a .zip or a house bot such as house:greedy."
        ) from None


def _check_size(size: int, limits: UploadLimits) -> None:
    if size > limits.sent:
        raise BundleError(
            f"The upload is larger than {megabytes(limits.sent)}, which is the limit. "
            "Leave out what the bot does not need."
        )


def _house_bundle(name: str) -> Bundle:
    if f"house:{name}" == MASTER:
        return Bundle(master_files(), EntryPoint("bot.py", "MasterBot", "."))
    if name not in house.BOTS:
        known = ", ".join([*HOUSE_BOTS, MASTER])
        raise BundleError(f"There is no house bot {show(name)}. There are {known}.")
    class_name = house.BOTS[name].__name__
    source = f"from raurau.house import {class_name}\n\nBOT = {class_name}\n"
    return Bundle({"bot.py": source.encode()}, EntryPoint("bot.py", "BOT", "."))
