"""What SQLite needs of a host. Without it, an arena would start and then lose work."""

import sqlite3
from pathlib import Path

import psutil

from raurau_platform.core.errors import Refused

_OLDEST_SQLITE = 3, 35  # the first with RETURNING
_NETWORK_DISKS = (
    *("nfs", "cifs", "smb", "afs", "afpfs", "webdav", "davfs", "ceph", "lustre", "gpfs", "beegfs"),
    *("fuse.sshfs", "fuse.glusterfs", "fuse.ceph", "fuse.rclone", "fuse.s3fs", "fuse.gvfs"),
)


def require_usable_sqlite(folder: Path) -> None:
    """Refuse a SQLite that is too old, and a data folder on a network disk."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise Refused(
            f"This Python has SQLite {sqlite3.sqlite_version}, and an arena needs 3.35 or later. "
            "Install a Python with a newer one, as from conda or uv, or use PostgreSQL: `make up`."
        )
    if (kind := _file_system_of(folder.resolve())).startswith(_NETWORK_DISKS):
        raise Refused(
            f"The folder {folder} is on a network disk ({kind}), where SQLite's locks do not hold "
            "and its file gets damaged. Move the folder to a local disk and name it with --data, "
            "or use PostgreSQL."
        )


def _file_system_of(path: Path) -> str:
    """Of two mounts at one place, the later counts."""
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((kinds[place] for place in (path, *path.parents) if place in kinds), "")
