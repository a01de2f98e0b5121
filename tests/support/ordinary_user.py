"""Runs Python as a user who is not root: `python -m support.ordinary_user ERRNO ARGUMENT...`.

Unless ERRNO is 0, `unshare` fails with it, as on a host that refuses user namespaces.
Nothing changes for any process but this one and its children.
"""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pyseccomp

USER = 61_234
_CLONE_NEWNS = 0x20000
_PROJECT = Path(__file__).resolve().parents[2]


def mount(*arguments, **options):
    subprocess.run(["mount", "--no-mtab", "--no-canonicalize", *arguments], check=True, **options)


def bring_within_reach(folders):
    """Root's Python may lie in root's home. Cover that with a folder that holds nothing else."""
    if ctypes.CDLL(None).unshare(_CLONE_NEWNS):
        sys.exit(os.EX_NOPERM)
    mount("--make-rprivate", "/")
    for folder, descriptor in [(folder, os.open(folder, os.O_PATH)) for folder in folders]:
        for parent in reversed(folder.parents):
            if parent.exists() and not parent.stat().st_mode & 0o001:
                mount("--types", "tmpfs", "--options", "mode=755", "cover", parent)
        if not folder.exists():
            folder.mkdir(parents=True)
            mount("--bind", f"/proc/self/fd/{descriptor}", folder, pass_fds=[descriptor])


if __name__ == "__main__":
    if os.getuid() == 0:
        os.umask(0o022)
        pythons = [Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve()]
        bring_within_reach([*pythons, *(_PROJECT / name for name in ("sdk", "sandbox", "tests"))])
        os.setgroups([])
        os.setgid(USER)
        os.setuid(USER)
    if refusal := int(sys.argv[1]):
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        rules.add_rule(pyseccomp.ERRNO(refusal), "unshare")
        rules.load()
    os.chdir(_PROJECT / "tests")
    os.execv(sys.executable, [sys.executable, *sys.argv[2:]])
