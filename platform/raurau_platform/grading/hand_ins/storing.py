"""Keeps a class's bots on disk, so that only those in play take memory."""

import os
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import mkstemp

from raurau_sandbox import Bundle


def stored(bot: Bundle, folder: Path) -> Bundle:
    """The same bot, whose files are read from `folder` each time that they are used."""
    return Bundle(_StoredFiles(bot.files, folder), bot.entry)


class _StoredFiles(Mapping[str, bytes]):
    def __init__(self, files: Mapping[str, bytes], folder: Path) -> None:
        descriptor, path = mkstemp(dir=folder)
        self._path, self._places = Path(path), dict[str, tuple[int, int]]()
        with os.fdopen(descriptor, "wb") as file:
            for name, data in files.items():
                self._places[name] = file.tell(), file.write(zlib.compress(data, level=1))

    def __getitem__(self, name: str) -> bytes:
        start, size = self._places[name]
        with self._path.open("rb") as file:
            file.seek(start)
            return zlib.decompress(file.read(size))

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
