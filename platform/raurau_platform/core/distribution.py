"""The running package as a wheel. It is on no index, so an arena serves its own."""

import csv
import io
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib import metadata, resources
from pathlib import Path

VERSION_HEADER = "Raurau-Version"
"""Every answer of an arena names its release in this header."""

_NAME = "raurau"
_PACKAGES = ("raurau", "raurau_sandbox", "raurau_platform")
_SHIPPED = ("docs", "examples")
_TAG = "py3-none-any"
_WHEEL = f"Wheel-Version: 1.0\nGenerator: {_NAME}\nRoot-Is-Purelib: true\nTag: {_TAG}\n"


@cache
def installed_version() -> str:
    return metadata.version(_NAME)


def wheel_name(version: str | None = None) -> str:
    """The file name of this release's wheel, or of another's."""
    return f"{_NAME}-{version or installed_version()}-{_TAG}.whl"


def shipped_folder(name: str) -> Path:
    """Where `docs` or `examples` is: inside an installed package, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "shipped" / name
    return installed if installed.is_dir() else package.parents[1] / name


@cache
def build_wheel() -> bytes:
    """Pack the running package. The same files give the same bytes, in every web process."""
    installed = metadata.distribution(_NAME)
    info = f"{_NAME}-{installed.version}.dist-info"
    files = dict(sorted(_package_files()))
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")

    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _package_files() -> Iterator[tuple[str, bytes]]:
    folders = {name: Path(str(resources.files(name))) for name in _PACKAGES}
    folders |= {f"raurau_platform/shipped/{name}": shipped_folder(name) for name in _SHIPPED}
    for prefix, folder in folders.items():
        for path in folder.rglob("*"):
            inner = path.relative_to(folder)
            if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in inner.parts):
                yield f"{prefix}/{inner.as_posix()}", path.read_bytes()


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    for name, data in files.items():
        digest = urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(data)])
    rows.writerow([own_name, "", ""])
    return record.getvalue().encode()
