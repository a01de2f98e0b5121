"""Connects to Docker or Podman, and explains what to do when that fails."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import docker
import urllib3
from docker.errors import DockerException

from raurau_sandbox.isolation.errors import Outage, SandboxUnavailable


@contextmanager
def as_outage() -> Iterator[None]:
    """Turn any error of the engine into an `Outage`."""
    try:
        yield
    except (DockerException, OSError, urllib3.exceptions.HTTPError) as error:
        raise Outage(f"the Docker engine failed: {error}") from error


def connect() -> docker.DockerClient:
    try:
        return docker.from_env(timeout=30, max_pool_size=32)
    except DockerException as error:
        if _is_permission_error(error):
            raise SandboxUnavailable(
                "This user may not use Docker's socket",
                "Add the user to the socket's group; or, "
                "in a container on a host with SELinux, give that container the security option "
                "label=disable.",
            ) from error
        raise SandboxUnavailable(
            "No Docker engine answers",
            "Start Docker, or Podman's service, and name its socket in "
            "DOCKER_HOST if that is not the usual one.",
        ) from error


def _is_permission_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, PermissionError):
        error = error.__context__
    return error is not None


def is_podman(client: docker.DockerClient) -> bool:
    return any(part["Name"] == "Podman Engine" for part in client.version().get("Components", ()))


def require_podman_runtime(client: docker.DockerClient, wanted: str) -> None:
    """Refuse a runtime that is not Podman's default, since Podman would silently ignore it."""
    if (runtime := client.info()["DefaultRuntime"]) != wanted:
        client.close()
        raise SandboxUnavailable(
            f"Podman runs every container with {runtime}, and would ignore {wanted}",
            f'Set runtime = "{wanted}" in its containers.conf.',
        )


def cure(info: Mapping[str, Any], base_image: str) -> str:
    """Advice for an engine that answers but cannot run a bot. `info` is its `docker info`."""
    if info.get("DockerRootDir", "").startswith("/var/snap/"):
        return (
            "Snap's Docker cannot start a container that has no-new-privileges, and bots never "
            "run without that: remove the snap, and install docker.io or docker-ce with apt."
        )
    if "name=rootless" in (info.get("SecurityOptions") or ()):
        also = "systemd delegates the cpu, memory and pids controllers of cgroup v2 to its user"
    else:
        also = "it has the runtime, if one is set"
    return (
        f"See that the engine can pull {base_image} and install NumPy and wasmtime, "
        f"and that {also}."
    )
