"""Opens a sandbox by name."""

from raurau_sandbox.isolation.base import Sandbox, SandboxOptions
from raurau_sandbox.isolation.errors import SandboxUnavailable

KINDS = ("auto", "docker", "jail", "none")
_DEFAULT_OPTIONS = SandboxOptions()


def open_sandbox(kind: str, options: SandboxOptions = _DEFAULT_OPTIONS) -> Sandbox:
    """Raises `SandboxUnavailable` with the cause and the cure. `auto` never gives `none`."""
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
        if options.runtime:  # who asks for gVisor must not get something weaker unawares
            raise
        no_docker = str(error)
    try:
        jail = open_sandbox("jail", options)
    except SandboxUnavailable as no_jail:
        raise SandboxUnavailable(f"{no_docker} {no_jail}") from None
    cause, _, jail.cure_for_docker = no_docker.rpartition(". ")
    jail.description += f" ({' '.join(cause.split())})"
    return jail
