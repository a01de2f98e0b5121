"""The bot image. Its tag is a hash of all that goes into it, so it cannot lag the SDK."""

import hashlib
import io
import tarfile
import threading
import time

import docker
from docker.errors import APIError, BuildError, ImageNotFound

from raurau_sandbox.isolation.base import INSIDE
from raurau_sandbox.isolation.child import package_folder
from raurau_sandbox.isolation.errors import Outage

# How often to look, a tenth of a second apart, for the tag of a build that ran beside ours.
_LOOKS = 10


class BotImage:
    def __init__(self, client: docker.DockerClient, base_image: str) -> None:
        self._client, self._base_image = client, base_image
        self._context = _build_context()
        self._building = threading.Lock()
        digest = hashlib.sha256(base_image.encode() + self._context).hexdigest()
        self.tag = f"raurau-bot:{digest[:16]}"

    def ensure(self) -> None:
        """Build it unless it is there. Workers that do so at once all end up with the same."""
        with self._building:
            if self._is_there():
                return
            try:
                self._build()
            except (Outage, APIError):
                # In containerd's store, of two builds that tag at once one can fail.
                if not self._appears():
                    raise

    def _is_there(self) -> bool:
        try:
            self._client.images.get(self.tag)
        except ImageNotFound:
            return False
        return True

    def _appears(self) -> bool:
        for _ in range(_LOOKS):
            if self._is_there():
                return True
            time.sleep(0.1)
        return False

    def _build(self) -> None:
        try:
            self._client.images.build(
                fileobj=io.BytesIO(self._context),
                custom_context=True,
                tag=self.tag,
                buildargs={"BASE_IMAGE": self._base_image},
                rm=True,
                forcerm=True,
                timeout=900,
            )
        except BuildError as error:
            raise Outage(
                f"the bot image could not be built from {self._base_image}: {error.msg.strip()}"
            ) from error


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
