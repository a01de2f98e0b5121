from typing import Any

import click

from raurau_platform.cli.authoring import AuthorCommand
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import name_key
from raurau_platform.workbench.client import ArenaClient, signed_in
from raurau_platform.workbench.reporting import log_lines
from raurau_platform.workbench.terminal import notice, one_line, say


@click.command(cls=AuthorCommand)
@click.argument("name", required=False)
@click.option(
    "--match",
    "match_id",
    type=click.IntRange(min=1),
    metavar="ID",
    help="Show this match, not the latest.",
)
@click.option(
    "--game", type=click.IntRange(min=1), metavar="N", help="Show only this game of the match."
)
def logs(name: str | None, match_id: int | None, game: int | None) -> None:
    """Show what your bot NAME printed in its latest match, with its tracebacks.

    Without NAME, it is the bot that you uploaded last. If its newest version was rejected or has
    not played yet, this shows the log of its check.
    """
    with signed_in() as arena:
        if match_id:
            _say_match(arena, arena.get(f"/matches/{match_id}"), game)
            return
        bot = _find_bot(arena.get("/me")["bots"], name)
        versions = bot["versions"]
        newest = next((v for v in versions[:1] if v["status"] != "retired"), None)
        for match in arena.get("/matches", bot_id=bot["id"], status="finished")["matches"]:
            if not newest or newest["id"] in (player["version_id"] for player in match["players"]):
                _say_match(arena, match, game)
                return
        version = arena.get(f"/versions/{int(versions[0]['id'])}")
        notice(one_line(f"{bot['name']} v{version['number']} is {version['status']}."))
        notice(one_line(version["message"]))
        say(version["log"].rstrip() or "It printed nothing in its check.")


def _find_bot(bots: list[dict[str, Any]], name: str | None) -> dict[str, Any]:
    if not bots:
        raise Refused("You have no bot yet. Upload one with: raurau submit BOT")
    if found := [bot for bot in bots if not name or name_key(bot["name"]) == name_key(name)]:
        return max(found, key=lambda bot: bot["versions"][0]["id"])
    raise Refused(f"You have no bot {name}, only {', '.join(bot['name'] for bot in bots)}.")


def _say_match(arena: ArenaClient, match: dict[str, Any], game: int | None) -> None:
    if game and game > match["games"] > 0:
        raise Refused(f"That match has only {match['games']} games.")
    names = [one_line(player["bot"]) for player in match["players"]]
    lines = [
        line
        for player, remarks in arena.remarks(int(match["id"])).items()
        for line in log_lines(names[player], (row for row in remarks if game in (None, row[0])))
    ]
    notice(f"{' against '.join(names)}: {arena.origin}/matches/{int(match['id'])}")
    for line in lines:
        say(line)
    if not lines:
        notice("Your bot printed nothing.")
