import os
import sys
import time
from contextlib import suppress
from typing import Any
from zlib import crc32

import click

from raurau_platform.cli.playing import BotCommand, sandbox_option
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import name_key
from raurau_platform.workbench.bots import bot_name, check_params, read_entrants
from raurau_platform.workbench.client import ArenaClient, Unreachable, signed_in
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import ProgressBar, notice, one_line, say, say_log
from raurau_sandbox import Bundle, BundleError, Clock, UploadLimits
from raurau_sandbox.uploads.params import has_values, split_params

_PATIENCE = 60  # seconds for which an arena may be away, as it is during a restart


@click.command(cls=BotCommand)
@click.argument("bot")
@click.option("--name", help="The bot's public name. Use it again to add a version.")
@click.option(
    "--tournament", metavar="ID", type=click.IntRange(1), help="Enter it in this tournament too."
)
@click.option("--code", default="", help="The tournament's join code, if you need one.")
@click.option("--wait/--no-wait", default=True, show_default=True, help="Wait for the check.")
@sandbox_option
def submit(
    bot: str, name: str | None, tournament: int | None, code: str, wait: bool, kind: str
) -> None:
    """Upload BOT, a .py or .wasm file, a folder or a .zip, and wait for its check.

    Without --name, a file or folder with the name of one of your bots becomes its next version.
    Otherwise you are asked for a name. In a script, a name such as bot-123 is made up.

    Parameters, as in shark:jack=2, are checked on this machine, and uploaded with the bot.

    If you are on a tournament's class list, the upload enters you without --tournament.

    The exit code is 1 if the bot fails the arena's check, or that of a tournament that it enters.
    With --tournament, it is 0 only if the bot will play in that tournament.
    """
    with signed_in() as arena:
        account = arena.get("/me")
        limits = UploadLimits(**account["upload_limits"])
        own_names = [str(each["name"]) for each in account["bots"]]
    bundle = _read(bot, limits, kind, tournament)
    name = _public_name(bot_name(bot), own_names) if name is None else name
    path = f"/tournaments/{tournament}/upload" if tournament else "/bots"
    fields = {"name": name, "code": code} if tournament else {"name": name}
    with signed_in() as arena:
        with ProgressBar(f"Uploading {name}"):
            reply = arena.post(path, data=fields, files={"file": ("bot.zip", bundle.pack())})
        version, receipt = reply["version"], reply["receipt"]
        label = one_line(f"{name} v{version['number']}")
        notice(f"Uploaded {label} to {arena.origin}. `raurau status` shows how it is doing.")
        _say_receipt(receipt)
        if any(each["id"] == tournament for each in receipt["missed"]):
            raise Refused(f"{label} is stored, but is not entered.")
        if wait:
            _say_verdicts(arena, _await_check(arena, version), label, receipt, tournament)


def _read(bot: str, limits: UploadLimits, kind: str, tournament: int | None) -> Bundle:
    """Read the bot. If it is refused here, the arena is told, so that a teacher sees the try."""
    try:
        (entrant,) = read_entrants([bot], limits)
        if has_values(entrant.bundle):
            with choose_sandbox(kind) as sandbox:
                check_params(sandbox, [entrant], Clock())
    except BundleError as error:
        if os.path.lexists(split_params(bot)[0]):  # a mistyped path is no try
            _report_refusal(one_line(error), tournament)
        raise
    return entrant.bundle


def _report_refusal(reason: str, tournament: int | None) -> None:
    body = {"reason": reason, **({"tournament_id": tournament} if tournament else {})}
    with suppress(Refused), signed_in() as arena:  # the file's own fault is the one to show
        for each in arena.post("/refused-uploads", json=body)["tournaments"]:
            notice(one_line(f"The organiser of {each['name']} can see that you tried."), "yellow")


def _say_verdicts(
    arena: ArenaClient,
    version: dict[str, Any],
    label: str,
    receipt: dict[str, Any],
    tournament: int | None,
) -> None:
    """Give the ladders' and tournaments' verdicts. With `tournament`, only that one decides."""
    is_rejected = version["status"] not in ("active", "retired")
    own = one_line(f"{label} is {version['status']}. {version['message']}")
    failures = [(own, version["log"])] if is_rejected and not tournament else []
    if not failures:
        say(f"On the ladders, {own}" if is_rejected else own, "yellow" if is_rejected else "green")
    for each in receipt["tournaments"]:
        hand_ins = arena.get(f"/tournaments/{int(each['id'])}/entry")["hand_ins"]
        hand_in = next(one for one in hand_ins if one["version_id"] == version["id"])
        if hand_in["passed"]:
            say(one_line(f"{label} has passed the check for {each['name']}."), "green")
            continue
        failure = one_line(f"{label} will not play in {each['name']}. {hand_in['failure']}")
        if tournament in (None, each["id"]):
            failures.append((failure, hand_in["log"]))
        else:
            say(failure, "yellow")
    if failures:
        say_log(failures[0][1])
        raise Refused(" ".join(failure for failure, _ in failures))
    say(f"Its page is {arena.origin}/bots/{int(version['bot_id'])}")


def _public_name(file_name: str, own_names: list[str]) -> str:
    """Choose a bot's name. The file's is often its author's own, so that is never the default."""
    # The same file gets the same name again, and so adds versions. Three digits give nothing away.
    neutral = f"bot-{crc32(name_key(file_name).encode()) % 1000:03}"
    for name in (file_name, neutral):
        if name_key(name) in map(name_key, own_names):
            return name
    if not _has_terminal():
        notice(f"Everyone will see the name {neutral}. Choose another with --name, or on its page.")
        return neutral
    notice("Everyone sees a bot's name, so leave your real name out.")
    if own_names:
        notice(
            one_line(
                f"To add a version to one of your bots, give its name: {', '.join(own_names)}."
            )
        )
    return str(click.prompt("Public name", default=neutral, err=True))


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
