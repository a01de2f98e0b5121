import sys
import time
from typing import Any

import click

from raurau_platform.cli.playing import PlayingCommand, sandbox_option
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import name_key
from raurau_platform.workbench.bots import bot_name, check_params, read_entrants
from raurau_platform.workbench.client import ArenaClient, Unreachable, signed_in
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import ProgressBar, notice, one_line, say, say_log
from raurau_sandbox import Clock, UploadLimits
from raurau_sandbox.uploads.params import has_values

_PATIENCE = 60  # seconds for which an arena may be away, as it is during a restart


@click.command(cls=PlayingCommand)
@click.argument("bot")
@click.option("--name", help="The bot's public name, if not that of its file or folder.")
@click.option("--wait/--no-wait", default=True, show_default=True, help="Wait for the check.")
@sandbox_option
def submit(bot: str, name: str | None, wait: bool, kind: str) -> None:
    """Upload BOT, a .py or .wasm file, a folder or a .zip, and wait for its check.

    In a terminal it asks for a new bot's name. The same name again adds a version. The exit code
    is 1 if the bot is rejected. Parameters, as in shark:jack=2, are first tried in a sandbox
    here, and then go with it.
    """
    with signed_in() as arena:
        account = arena.get("/me")
        limits = UploadLimits(**account["upload_limits"])
        own_names = [str(each["name"]) for each in account["bots"]]
    (entrant,) = read_entrants([bot], limits)
    if has_values(entrant.bundle):
        with choose_sandbox(kind) as sandbox:
            check_params(sandbox, [entrant], Clock())
    name = _public_name(bot_name(bot), own_names) if name is None else name
    with signed_in() as arena:
        with ProgressBar(f"Uploading {name}"):
            upload = {"file": ("bot.zip", entrant.bundle.pack())}
            reply = arena.post("/bots", data={"name": name}, files=upload)
        version = reply["version"]
        label = one_line(f"{name} v{version['number']}")
        notice(f"Uploaded {label} to {arena.origin}. `raurau status` shows how it is doing.")
        if receipt := reply.get("receipt"):  # an older arena gives none
            _say_receipt(receipt)
        if not wait:
            return
        version = _await_check(arena, version)
        if version["status"] not in ("active", "retired"):
            say_log(version["log"])
            raise Refused(f"{label} is {version['status']}. {version['message']}")
        say(one_line(f"{label} is {version['status']}. {version['message']}"), "green")
        say(f"Its page is {arena.origin}/bots/{int(version['bot_id'])}")


def _public_name(proposed: str, own_names: list[str]) -> str:
    """A file is often called after its author, so that is not published without a word."""
    if name_key(proposed) in map(name_key, own_names):
        return proposed
    if not _has_terminal():
        notice(f"Everyone will see the name {proposed}. You can rename the bot on its page.")
        return proposed
    notice("Everyone sees a bot's name, so leave your real name out.")
    if own_names:
        notice(one_line(f"To add a version, give one of: {', '.join(own_names)}."))
    return str(click.prompt("Public name", default=proposed, err=True))


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _say_receipt(receipt: dict[str, Any]) -> None:
    notice(one_line(f"It arrived at {receipt['received_at']}, with SHA-256 {receipt['sha256']}."))
    for tournament in receipt["tournaments"]:
        notice(one_line(tournament["message"]), "green")
    for tournament in receipt["missed"]:
        notice(one_line(tournament["message"]), "yellow")


def _await_check(arena: ArenaClient, version: dict[str, Any]) -> dict[str, Any]:
    heard, pause, problem = time.monotonic(), 0.2, None
    with ProgressBar("Waiting for the check (Ctrl-C leaves it running)") as progress:
        while version["status"] == "checking":
            time.sleep(pause := min(1.2 * pause, 3))
            try:
                version = arena.get(f"/versions/{int(version['id'])}")
                if pause > 1 and not problem and (problem := arena.get("/status")["problem"]):
                    progress.interrupt(f"The arena is holding uploads: {one_line(problem)}")
                heard = time.monotonic()
            except Unreachable:
                if time.monotonic() - heard > _PATIENCE:
                    raise
            progress.advance(0)
    return version
