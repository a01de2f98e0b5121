"""The folder that `raurau new` makes."""

import re
import unicodedata
from contextlib import ExitStack
from pathlib import Path
from string import Template

from raurau import house
from raurau.files import write_whole
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.building import CORE, KIT_HEADER

_STARTER = Path(__file__).with_name("starter")
_KITS = Path(__file__).with_name("kits")
# The languages that compile to WebAssembly, and their folders.
KITS = {"c": "c", "c++": "cpp", "rust": "rust"}


def starter_files(bot_class: str) -> dict[str, str]:
    templates = {path.stem: path.read_text("utf-8") for path in sorted(_STARTER.glob("*.txt"))}
    return {
        name: Template(text).substitute(bot_class=bot_class) for name, text in templates.items()
    }


def kit_files(language: str) -> dict[str, str]:
    """The files of a language's starter kit by path, with the bot's own file first."""
    kit = _KITS / KITS[language]
    paths = [*kit.glob("bot.*"), *sorted(kit.glob("kit/*"))]
    files = {path.relative_to(kit).as_posix(): path.read_text("utf-8") for path in paths}
    if language == "c++":  # it shares the C kit's JSON reader
        files["kit/messages.h"] = (_KITS / "c/kit/messages.h").read_text("utf-8")
    if language == "c":
        files[KIT_HEADER] = (CORE / "raurau.h").read_text("utf-8")
    return files


def make_bot_folder(folder: Path, language: str = "python") -> list[Path]:
    """Write the starter files. If any of them is there already, write none."""
    name = _class_name(folder.resolve().name)
    texts = kit_files(language) if language in KITS else starter_files(name)
    files = {folder / name: text for name, text in texts.items()}
    if folder.is_file():
        raise Refused(f"{folder} is a file. Choose another name.")
    for file in files:
        if file.exists() or file.is_symlink():
            raise Refused(f"{file} is there already, and is left as it is. Choose another name.")
    _write_all_or_none(files)
    return list(files)


def _write_all_or_none(files: dict[Path, str]) -> None:
    """Write the files, and undo that on failure, since half a starter would block the next try."""
    with ExitStack() as undo:
        for file, text in files.items():
            for folder in reversed(file.parents):
                if not folder.is_dir():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            write_whole(file, text.encode())
            undo.callback(file.unlink)
        undo.pop_all()


def _class_name(name: str) -> str:
    """A class name for a folder: `card-shark` gives `CardSharkBot`.

    The ending keeps it clear of keywords and of the SDK's names.
    """
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name))
    stem = "".join(word[0].upper() + word[1:] for word in words)
    found = re.sub("(?i)bot$", "", stem) + "Bot"
    return found if found.isidentifier() and found not in ("Bot", *house.__all__) else "MyBot"
