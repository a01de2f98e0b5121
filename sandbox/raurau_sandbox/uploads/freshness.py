"""Refuses a module whose source has changed since it was built.

`raurau build` stamps a module with its sources' hashes, which survive any copying. A module from
another compiler has no stamp, so the files' times decide.
"""

import json
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256

from raurau_sandbox.uploads.errors import StaleModule, show
from raurau_sandbox.uploads.languages import HEADER_SUFFIXES, sources_among
from raurau_sandbox.uploads.wasm_file import custom_section, with_custom_section

# When each file of an upload last changed, in seconds, as far as that is known.
Times = Mapping[str, float]

_STAMP = "raurau.sources"
_LONGEST_STAMP = 1_000_000
# Zips keep times in steps of 2 s, and copying a folder takes a moment.
_SECONDS_OF_GRACE = 2
# Compilers write such files after the module.
_MADE_BY_TOOLS = (".js", ".ts", ".d", ".wat")


def stamped(module: bytes, files: Mapping[str, bytes]) -> bytes:
    """The module with the hashes of the sources among `files`, which lie in its folder."""
    hashes = {name: _hash(files[name]) for name in _sources(files)}
    return with_custom_section(module, _STAMP, json.dumps(hashes).encode())


def require_fresh(module: str, files: Mapping[str, bytes], times: Times) -> None:
    changed = []
    if stamp := _stamp_of(files[module]):
        home = posixpath.dirname(module)
        hashes = {posixpath.join(home, name): digest for name, digest in stamp.items()}
        changed = [n for n in _sources(files) if n in hashes and hashes[n] != _hash(files[n])]
    elif module in times:
        built = times[module] + _SECONDS_OF_GRACE
        changed = [name for name in _sources(files) if times.get(name, 0) > built]
    if changed:
        raise StaleModule(
            f"{show(module)} is older than its source {show(changed[0])}, so it lacks the last "
            "changes. Compile it again, as `raurau build` does."
        )


def _sources(files: Mapping[str, bytes]) -> list[str]:
    headers = sorted(name for name in files if name.endswith(HEADER_SUFFIXES))
    return [name for name in sources_among(files) if not name.endswith(_MADE_BY_TOOLS)] + headers


def _hash(source: bytes) -> str:
    """Without white space, since Git and editors change line ends."""
    return sha256(source.translate(None, b" \t\r\n")).hexdigest()[:16]


def _stamp_of(module: bytes) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        stamp = json.loads(custom_section(module, _STAMP)[:_LONGEST_STAMP])
        if isinstance(stamp, dict):
            return stamp
    return {}
