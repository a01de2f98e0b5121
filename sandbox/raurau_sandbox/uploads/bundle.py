"""A bot's files, checked and ready to play."""

from __future__ import annotations

import io
import json
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path

from raurau import Bot
from raurau.runtime.loader import EntryPoint, forget_modules, load_class

MB = 1024 * 1024
# The entry point of a WASI program, where a Python bot has its class.
MODULE_START = "_start"
_IMPORTS_SIM = re.compile(rb"raurau(?:\.| import (?:\([\w\s,]{0,500}|[\w ,]{0,200})\b)sim\b")


@dataclass(frozen=True)
class UploadLimits:
    """The most bytes that may be sent, the most that they may unpack to, and the most files."""

    sent: int = 20 * MB
    unpacked: int = 100 * MB
    files: int = 2000


@dataclass(frozen=True)
class Bundle:
    """Files by their path, and which class in them is the bot. Get one from `read_upload`."""

    files: Mapping[str, bytes] = field(repr=False)
    entry: EntryPoint

    def pack(self) -> bytes:
        """Write the bundle as an ordinary zip. The same bundle always gives the same bytes."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            # Stored, so that a later release need not find the same class by the same rules.
            archive.comment = json.dumps(self.entry._asdict()).encode()
            for name in sorted(self.files):
                member = zipfile.ZipInfo(name)
                member.create_system, member.external_attr = 3, 0o100644 << 16
                archive.writestr(member, self.files[name], zipfile.ZIP_DEFLATED)
        return packed.getvalue()

    @staticmethod
    def unpack(data: bytes) -> Bundle:
        """Read what `pack` wrote. It checks nothing: a stranger's zip goes to `read_upload`."""
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
            return Bundle(files, EntryPoint(**json.loads(archive.comment)))

    @property
    def is_module(self) -> bool:
        """Whether the bot is a WebAssembly module, and not a Python class."""
        return not self.entry.file.endswith(".py")

    @cached_property
    def uses_numpy(self) -> bool:
        sources = (data for name, data in self.files.items() if name.endswith(".py"))
        return not self.is_module and any(b"numpy" in data for data in sources)

    @cached_property
    def uses_sim(self) -> bool:
        sources = (data for name, data in self.files.items() if name.endswith(".py"))
        return any(b"sim" in data and _IMPORTS_SIM.search(data) for data in sources)

    @contextmanager
    def imported(self) -> Iterator[tuple[type[Bot], Path]]:
        """Run the bot's code in this process, with no sandbox: only for one's own bots.

        Gives the class, and the folder that holds its files until the block ends.
        """
        if self.is_module:
            raise ValueError("a WebAssembly bot has no class: play it in a sandbox")
        with self.unpacked() as root:
            yield load_class(root, self.entry), root

    @contextmanager
    def unpacked(self) -> Iterator[Path]:
        """Give a temporary folder with the files, for `load_class`.

        When the block ends, the modules imported from it are forgotten.
        """
        path_before, modules_before = sys.path.copy(), set(sys.modules)
        with tempfile.TemporaryDirectory(prefix="raurau-") as folder, chdir(folder):
            root = Path.cwd()
            for name, data in self.files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
            if self.uses_numpy:
                import_module("numpy.random")
            try:
                yield root
            finally:
                forget_modules(set(sys.modules) - modules_before, root)
                sys.path[:] = path_before
