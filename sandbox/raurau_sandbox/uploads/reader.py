"""The one reader of bots, for the site, the API and the command line."""

import re
from pathlib import Path, PureWindowsPath

from raurau_sandbox.uploads.archive import megabytes, read_folder, read_zip
from raurau_sandbox.uploads.bundle import Bundle, UploadLimits
from raurau_sandbox.uploads.discovery import make_bundle
from raurau_sandbox.uploads.errors import BundleError, NoSuchBot, show
from raurau_sandbox.uploads.house import HOUSE_BOTS
from raurau_sandbox.uploads.languages import how_to_compile, sources_among
from raurau_sandbox.uploads.modules import MAIN_MODULE, module_bundle
from raurau_sandbox.uploads.params import parse_values, split_params, with_values
from raurau_sandbox.uploads.wasm_file import MAGIC, check_module
from raurau_sandbox.uploads.zips import member_times

_DEFAULT_LIMITS = UploadLimits()
_MAKE_A_ZIP = "Only zip archives can be read. Make a .zip of the bot's folder."
_ADVICE_BY_SUFFIX = {
    ".ipynb": "It is a notebook. Copy the bot's class into a .py file, or export it as a script.",
    ".pyc": "It is compiled Python. Upload the .py file that it was made from.",
    ".cwasm": "It is machine code, which an arena never loads. Upload the .wasm that it came from.",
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
    real_suffix = next(
        (kind for kind, start in _SIGNATURES.items() if re.match(start, data)), suffix
    )
    if real_suffix in _ADVICE_BY_SUFFIX:
        raise BundleError(f"{show(path.name)} cannot be played. {_ADVICE_BY_SUFFIX[real_suffix]}")
    if suffix == ".zip" or data.startswith(b"PK\x03\x04"):
        files = read_zip(data, limits)
        if not files:
            raise BundleError(
                f"{show(path.name)} is an empty zip, apart from any hidden files and virtual "
                "environment. Put the bot's files in it."
            )
        return make_bundle(files, times=member_times(data))
    if suffix == ".wasm" or data.startswith(MAGIC):
        check_module(path.name, data)
        return module_bundle({MAIN_MODULE: data})
    if sources_among([path.name]):
        raise BundleError(f"{show(path.name)} cannot be played. {how_to_compile(path.name)}")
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
        return _house_bundle(spec)
    path = Path(spec)
    try:
        if path.is_dir():
            files = read_folder(path, limits)
            times = {
                name: (path / name).stat().st_mtime for name in files if (path / name).exists()
            }
            bundle = make_bundle(files, path.resolve().name, times)
            if sum(map(len, bundle.files.values())) > limits.sent // 2:
                _check_size(len(bundle.pack()), limits)
            return bundle
        with path.open("rb") as file:
            return read_upload(path.name, file.read(limits.sent + 1), limits)
    except OSError as error:
        raise NoSuchBot(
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
    if name not in HOUSE_BOTS:
        unknown, known = show(name.removeprefix("house:")), ", ".join(HOUSE_BOTS)
        raise NoSuchBot(f"There is no house bot {unknown}. There are {known}.")
    return HOUSE_BOTS[name].bundle()
