"""The package works away from its checkout, whichever way it was installed. No network is used."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
import requests

from raurau_platform.core.distribution import build_wheel, wheel_name
from support.arena import ROOT
from support.processes import serving
from support.services import missing

pytestmark = pytest.mark.slow

# Where each folder of the checkout ends up.
FOLDERS = {
    "sdk/raurau": "raurau",
    "sandbox/raurau_sandbox": "raurau_sandbox",
    "platform/raurau_platform": "raurau_platform",
    "docs": "raurau_platform/shipped/docs",
    "examples": "raurau_platform/shipped/examples",
}
PACKAGES = ("raurau", "raurau_sandbox", "raurau_platform")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check")

pytestmark = pytest.mark.usefixtures("desk")


def run(*command, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_in(folder, prefix):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {f"{prefix}/{p.relative_to(folder)}": p.read_bytes() for p in paths if p.is_file()}


def files_of_checkout(root):
    folders = (files_in(root / folder, prefix) for folder, prefix in FOLDERS.items())
    return {name: data for files in folders for name, data in files.items()}


class Installation:
    """A new virtual environment. It borrows our dependencies, but not our editable install."""

    def __init__(self, folder, requirement):
        venv.create(folder, symlinks=True)
        self.python, self.raurau = folder / "bin/python", folder / "bin/raurau"
        (self.packages,) = folder.glob("lib/*/site-packages")
        # The .pth files in a folder that is added in this way are not read.
        (self.packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        options = (*OFFLINE, "--ignore-installed", "--no-compile")
        run(self.python, "-m", "pip", "install", *options, requirement)

    def assert_holds(self, expected):
        found = [files_in(self.packages / package, package) for package in PACKAGES]
        assert {name: data for files in found for name, data in files.items()} == expected
        script = "import sys; print(*sys.path, sep='\\n')"
        search_path = set(map(Path, run(self.python, "-c", script).splitlines()))
        assert not search_path & {(ROOT / folder).parent for folder in FOLDERS}
        assert re.search(r"version \d", run(self.raurau, "--version"))


@pytest.fixture
def source(tmp_path):
    """A copy of the checkout, which may itself have changes that are not committed."""
    copy = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, copy)
    return copy


@pytest.mark.slow
def test_a_git_url_installs_every_file(source, tmp_path):
    if not shutil.which("git"):
        missing("git is not installed")
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *arguments, cwd=source)
    installed = Installation(tmp_path / "venv", f"git+{source.as_uri()}")
    installed.assert_holds(files_of_checkout(source))


@pytest.mark.slow
def test_the_wheel_that_a_checkout_serves_installs_every_file(tmp_path):
    (tmp_path / wheel_name()).write_bytes(build_wheel.__wrapped__())
    expected = files_of_checkout(ROOT)
    Installation(tmp_path / "venv", tmp_path / wheel_name()).assert_holds(expected)


@pytest.mark.slow
def test_a_built_wheel_plays_and_hosts_and_passes_itself_on(source, tmp_path):
    """The other ways install the very same files, so they work if this one does."""
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=source)
    expected = files_of_checkout(source)
    installed = Installation(tmp_path / "venv", source / "dist" / wheel_name())
    installed.assert_holds(expected)
    assert "raurau_sandbox/isolation/inside/Dockerfile" in expected
    shutil.rmtree(source)

    run(installed.raurau, "new", "mine")
    match = ("mine", "house:expert", "--games", "2", "--cores", "1", "--sandbox", "auto", "--json")
    played = json.loads(run(installed.raurau, "play", *match))
    assert [bot["forfeits"] for bot in played["bots"]] == [0, 0]

    with serving(tmp_path / "data", command=[installed.raurau]) as server:

        def get(path):
            answer = requests.get(server.url + path, timeout=60)
            assert answer.ok, path
            return answer

        assert get(re.search(r'href="(/static/[^"]+\.css[^"]*)"', get("/").text)[1]).content
        assert "raurau new shark" in re.sub("<.*?>", "", get("/docs/tutorial").text)
        assert get("/api/v1/bots/1").json()["name"].startswith("house:")
        served = zipfile.ZipFile(io.BytesIO(get(f"/sdk/{wheel_name()}").content))
    names = [name for name in served.namelist() if ".dist-info/" not in name]
    assert {name: served.read(name) for name in names} == expected
