"""Opens a sandbox by name."""

from raurau_sandbox.isolation.base import Sandbox, SandboxOptions
from raurau_sandbox.isolation.errors import SandboxUnavailable

KINDS = ("auto", "docker", "jail", "none")
_DEFAULT_OPTIONS = SandboxOptions()


def open_sandbox(kind: str, options: SandboxOptions = _DEFAULT_OPTIONS) -> Sandbox:
    """Open a sandbox, or raise `SandboxUnavailable`. `auto` tries Docker, then the jail."""
    match kind:
        case "auto":
            return _open_best(options)
        case "docker":
            from raurau_sandbox.isolation.docker import DockerSandbox

            return DockerSandbox(options)
        case "jail":
            from raurau_sandbox.isolation.jail import Jail

            return Jail(options)
        case "none":
            from raurau_sandbox.isolation.child import ChildSandbox

            return ChildSandbox(options)
    raise ValueError(f"the sandbox must be one of {', '.join(KINDS)}, not {kind!r}")


def _open_best(options: SandboxOptions) -> Sandbox:
    try:
        return open_sandbox("docker", options)
    except SandboxUnavailable as error:
        if options.runtime:  # a host that asks for gVisor must not silently get the jail
            raise
        no_docker = error
    try:
        jail = open_sandbox("jail", options)
    except SandboxUnavailable as no_jail:
        raise SandboxUnavailable(f"{no_docker} {no_jail}") from None
    jail.cure_for_docker = no_docker.cure
    jail.description += f" ({' '.join(no_docker.cause.split())})"
    return jail
