"""The sandbox for a command on one's own machine."""

from raurau_platform.workbench.terminal import ProgressBar, notice
from raurau_sandbox import Sandbox, SandboxUnavailable, open_sandbox


def choose_sandbox(kind: str, *, own_bots: bool = True) -> Sandbox:
    """Open a sandbox, and say which one `auto` took. Only one's own bots fall back to `none`."""
    why_slow = " (Docker first builds an image, once)" if kind in ("auto", "docker") else ""
    try:
        with ProgressBar(f"Starting the sandbox{why_slow}"):
            sandbox = open_sandbox(kind)
    except SandboxUnavailable as error:
        if kind != "auto" or not own_bots:
            raise
        notice(
            "Sandbox none: neither Docker nor the jail works here, so bots run unconfined, with "
            f"your rights. Play only bots that you trust. ({error})",
            "yellow",
        )
        return open_sandbox("none")
    if kind == "auto":
        notice(f"Sandbox {sandbox.description}")
    sandbox.sweep()
    return sandbox
