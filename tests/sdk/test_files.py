import errno
import os
import subprocess
import sys

import pytest

from raurau.files import atomic_write, write_whole
from support.disks import device, fill, mounted, pipe

posix = pytest.mark.skipif(os.name != "posix", reason="modes, links and /dev/stdout are POSIX's")


def failure(path, data=b"new"):
    with pytest.raises(OSError) as caught:
        write_whole(path, data)
    assert caught.value.filename == str(path)
    return caught.value.errno


def test_a_file_is_made_and_replaced_with_no_litter(tmp_path):
    file = tmp_path / "a"
    for data in (b"a long\r\none\n", b"short"):
        write_whole(file, data)
        assert (file.read_bytes(), list(tmp_path.iterdir())) == (data, [file])
    with pytest.raises(KeyboardInterrupt), atomic_write(file) as draft:
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (b"short", [file])
    with file.open("rb"):  # which keeps Windows from replacing it
        write_whole(file, b"new")
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (b"new", [file])


def test_errors_name_the_target(tmp_path):
    assert failure(tmp_path / "no" / "a") == errno.ENOENT
    assert failure(tmp_path) == errno.EISDIR
    with pytest.raises(OSError, match="other"), atomic_write(tmp_path / "a"):
        (tmp_path / "other").read_bytes()


@posix
def test_modes_owners_and_links_stay(tmp_path):
    file, link, plain = tmp_path / ("a" * 255), tmp_path / "link", tmp_path / "plain"
    link.symlink_to(file)
    plain.touch()
    write_whole(link, b"old")
    assert file.stat().st_mode == plain.stat().st_mode
    owner = os.getuid() or 4321
    os.chown(file, owner, -1)
    file.chmod(0o640)
    write_whole(link, b"new")
    assert (link.is_symlink(), file.read_bytes()) == (True, b"new")
    assert (file.stat().st_mode & 0o777, file.stat().st_uid) == (0o640, owner)
    write_whole(link, b"secret", private=True)
    assert file.stat().st_mode & 0o777 == 0o600


@posix
def test_a_read_only_file_or_folder_is_refused_and_nothing_changes(tmp_path):
    code = """
import os, pathlib, tempfile
from raurau.files import write_whole
if not os.getuid():
    os.setuid(4321)
with tempfile.TemporaryDirectory() as folder:
    file = pathlib.Path(folder, "a")
    write_whole(file, b"a long one")
    for locked in (folder, file):
        os.chmod(locked, 0o500)
        try:
            write_whole(file, b"lost")
        except PermissionError as error:
            print(error.filename == str(file), file.read_text(), os.listdir(folder))
        os.chmod(locked, 0o700)
"""
    assert subprocess.check_output([sys.executable, "-c", code]) == b"True a long one ['a']\n" * 2


def test_a_full_disk_leaves_the_old_file(small_disk):
    file = small_disk / "a"
    write_whole(file, b"old")
    filler = fill(small_disk, leave=8192)
    assert failure(file, bytes(50_000)) == failure(small_disk / "b", bytes(50_000)) == errno.ENOSPC
    assert (file.read_bytes(), {*small_disk.iterdir()}) == (b"old", {file, filler})


def test_a_mounted_file_is_written_in_place_and_survives_a_full_disk(small_disk, tmp_path):
    (small_disk / "a").write_bytes(b"old")
    (tmp_path / "a").touch()
    with mounted(tmp_path / "a", "--bind", small_disk / "a") as file:
        filler = fill(small_disk, leave=8192)
        assert (failure(file, bytes(50_000)), file.read_bytes()) == (errno.ENOSPC, b"old")
        filler.unlink()
        write_whole(file, b"a longer one")
    assert (small_disk / "a").read_bytes() == b"a longer one"


def test_devices_and_pipes_are_written_to(small_disk):
    null, full = device(small_disk, "null"), device(small_disk, "full")
    write_whole(null, b"new")
    assert failure(full) == errno.ENOSPC
    assert null.is_char_device() and full.is_char_device()
    with pipe(small_disk / "pipe") as read:
        write_whole(small_disk / "pipe", bytes(200_000))
        assert read.result(30) == bytes(200_000)


@posix
def test_standard_output_is_added_to_even_if_it_is_a_file(tmp_path):
    code = "from raurau.files import *; write_whole('/dev/fd/1', b'two '); print('three')"
    (tmp_path / "log").write_text("one ")
    with (tmp_path / "log").open("a") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "one two three\n"
