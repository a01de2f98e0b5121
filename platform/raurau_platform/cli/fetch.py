from pathlib import Path

import click

from raurau_platform.cli.authoring import AuthorCommand, json_option
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.workbench.client import ArenaClient
from raurau_platform.workbench.fetching import fetch_replays, filters_from_url
from raurau_platform.workbench.logins import current_arena, origin_of
from raurau_platform.workbench.terminal import command_line, say, say_json

_NUMBER = click.IntRange(1, 2**31 - 1)


@click.command(cls=AuthorCommand)
@click.argument("url", required=False)
@click.option("--bot", metavar="NAME", help="Only this bot's matches: shark, ada/shark, or its id.")
@click.option("--version", type=_NUMBER, metavar="N", help="Only those of this version of --bot.")
@click.option("--opponent", metavar="NAME", help="Only those against this bot.")
@click.option("--ladder", metavar="NAME", help="Only those on this ladder, in its current season.")
@click.option("--limit", type=_NUMBER, metavar="N", help="Only the newest N matches.")
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="replays",
    show_default=True,
    help="The folder for the files.",
)
@json_option
def fetch(
    url: str | None, limit: int | None, folder: Path, as_json: bool, **filters: object
) -> None:
    """Download replays, newest first, from your arena or the one at URL. It needs no account.

    Each match is saved as one file. Matches that are already in the folder are skipped, so run
    the same command again to resume, or to get the new ones.

    URL can also be a bot's page, or a filtered list of matches.
    """
    if not (origin := origin_of(url) if url else current_arena()):
        raise Refused("No arena is set. Give its URL, run `raurau login URL`, or set RAURAU_ARENA.")
    filters = filters_from_url(url or "") | {k: v for k, v in filters.items() if v is not None}
    with ArenaClient(origin).understood() as arena:
        counts = fetch_replays(arena, filters, folder, limit)
    if as_json:
        say_json({"arena": origin, "folder": str(folder), **counts})
    elif counts["fetched"] or counts["present"]:
        there = f", and {counts['present']:,} were there already" if counts["present"] else ""
        say(f"Fetched {counted(counts['fetched'], 'replay')} into {folder}{there}.")
        say(f"To see where their games were lost: {command_line('review', folder)}")
    else:
        say(f"{origin} has no replay of such a match.")
