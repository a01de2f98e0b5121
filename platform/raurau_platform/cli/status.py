from typing import Any

import click

from raurau_platform.cli.authoring import AuthorCommand, json_option
from raurau_platform.workbench.client import ArenaClient, signed_in
from raurau_platform.workbench.terminal import one_line, say, say_json, say_table


@click.command(cls=AuthorCommand)
@json_option
def status(as_json: bool) -> None:
    """Show your bots in the arena: each one's newest version and its active one, with ratings."""
    with signed_in() as arena:
        me = arena.get("/me")
        versions = [version for bot in me["bots"] for version in _versions_of(arena, bot)]
        if as_json:
            say_json({"arena": arena.origin, "name": me["name"], "versions": versions})
            return
        say(one_line(f"{me['name']} at {arena.origin}") + "\n")
        if not versions:
            say("You have no bot yet. Upload one with: raurau submit BOT")
            return
        head = ("bot", "status", "ladder", "rank", "Elo", "95% interval", "games", "")
        say_table(head, [row for version in versions for row in _rows(version)], left={0, 1, 2, 7})
        for version in versions:
            if version["status"] not in ("active", "retired"):
                say("\n" + one_line(f"{_label(version)}: {version['message']}"))
            for quarantine in version["quarantines"]:
                say("\n" + one_line(_explain(version, quarantine)))


def _versions_of(arena: ArenaClient, bot: dict[str, Any]) -> list[dict[str, Any]]:
    shown = [v for n, v in enumerate(bot["versions"]) if n == 0 or v["status"] == "active"]
    known = {"bot": bot["name"], "ladders_left": bot["ladders_left"]}
    return [{**known, **arena.get(f"/versions/{int(v['id'])}")} for v in shown]


def _label(version: dict[str, Any]) -> str:
    return f"{version['bot']} v{version['number']}"


def _explain(version: dict[str, Any], quarantine: dict[str, Any]) -> str:
    text = f"{_label(version)} is quarantined on {quarantine['ladder']}. {quarantine['reason']}"
    log = (
        f" See why with: raurau logs --match {quarantine['match_id']}"
        if quarantine["match_id"]
        else ""
    )
    return text + log


def _rows(version: dict[str, Any]) -> list[tuple[object, ...]]:
    start = (_label(version), version["status"])
    out = dict.fromkeys(version["ladders_left"], "off this ladder")
    out |= {quarantine["ladder"]: "quarantined" for quarantine in version["quarantines"]}
    rows: list[tuple[object, ...]] = [
        (
            *start,
            rating["ladder"],
            rating["rank"] or "",
            f"{rating['elo']:.0f}",
            f"{rating['low']:.0f} to {rating['high']:.0f}",
            f"{rating['games']:,}",
            out.pop(rating["ladder"], "provisional" if rating["provisional"] else ""),
        )
        for rating in version["ratings"]
        if rating["games"]
    ]
    rows += [(*start, ladder, "", "", "", "", why) for ladder, why in out.items()]
    remark = "waits for its first match" if version["status"] == "active" else ""
    return rows or [(*start, "", "", "", "", "", remark)]
