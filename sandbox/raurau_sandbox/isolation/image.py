"""The Docker image for bots.

Its tag is a hash of the SDK, the base image and our wasmtime's version, so a change to any of them
gives a new image.
"""

import hashlib
import io
import tarfile
import threading
import time
from functools import cached_property
from importlib import metadata

import docker
from docker.errors import APIError, BuildError, ImageNotFound

from raurau_sandbox.isolation.base import INSIDE
from raurau_sandbox.isolation.child import package_folder
from raurau_sandbox.isolation.errors import Outage

# How many times to check, 0.1 s apart, whether another worker's build has made the tag.
_TAG_POLLS = 10


class BotImage:
    def __init__(self, client: docker.DockerClient, base_image: str) -> None:
        self._client, self._base_image = client, base_image
        self._context = _build_context()
        self._building = threading.Lock()
        self._arguments = {"BASE_IMAGE": base_image, "WASMTIME": _wasmtime_requirement()}

    @cached_property
    def tag(self) -> str:
        try:
            base = self._client.images.get(self._base_image)
        except ImageNotFound:
            base = self._client.images.pull(self._base_image)
        sources = f"{base.id} {self._arguments}".encode() + self._context
        return f"raurau-bot:{hashlib.sha256(sources).hexdigest()[:16]}"

    def ensure(self) -> None:
        """Build the image if it is missing. Several workers may do so at once."""
        with self._building:
            if self._exists():
                return
            try:
                self._build()
            except (Outage, APIError):
                # In containerd's store, of two builds that tag at once one can fail.
                if not self._wait_for_tag():
                    raise

    def _exists(self) -> bool:
        try:
            self._client.images.get(self.tag)
        except ImageNotFound:
            return False
        return True

    def _wait_for_tag(self) -> bool:
        for _ in range(_TAG_POLLS):
            if self._exists():
                return True
            time.sleep(0.1)
        return False

    def _build(self) -> None:
        try:
            self._client.images.build(
                fileobj=io.BytesIO(self._context),
                custom_context=True,
                tag=self.tag,
                buildargs=self._arguments,
                rm=True,
                forcerm=True,
                timeout=900,
            )
        except BuildError as error:
            raise Outage(
                f"the bot image could not be built from {self._base_image}: {error.msg.strip()}"
            ) from error


def _wasmtime_requirement() -> str:
    """At least our own version, so that upgrading it for a security fix reaches the bots too."""
    installed = (f"wasmtime>={each.version}" for each in metadata.distributions(name="wasmtime"))
    return next(installed, "wasmtime")


def _build_context() -> bytes:
    sdk = package_folder("raurau")
    files = {path.relative_to(sdk.parent).as_posix(): path for path in sdk.rglob("*")}
    files |= {name: INSIDE / name for name in ("Dockerfile", "contained.py")}
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        for name, path in sorted(files.items()):
            if path.is_file() and "__pycache__" not in name:
                data = path.read_bytes()
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return context.getvalue()
