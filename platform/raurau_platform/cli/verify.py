import re
from collections import Counter
from itertools import islice
from pathlib import Path

import click

from raurau import Replay
from raurau_platform.brackets.manifest import Manifest, open_archive, read_manifest
from raurau_platform.brackets.verification import problems
from raurau_platform.cli.authoring import AuthorCommand, json_option
from raurau_platform.workbench.terminal import ProgressBar, one_line, say, say_json

_MAX_PROBLEMS = 20


@click.command(cls=AuthorCommand)
@click.argument("archive", type=click.Path(path_type=Path))
@click.option(
    "--seed-hash",
    "noted",
    metavar="HASH",
    multiple=True,
    help="The seed's hash, as you noted it before the start. Repeat it for a latecomer's seed.",
)
@json_option
def verify(archive: Path, noted: tuple[str, ...], as_json: bool) -> None:
    """Check a tournament's archive, offline and without running any bot.

    Every shuffle must come from the seed, every move must be legal, and the pairings and
    standings must follow from the results. The exit code is 1 if anything does not.
    """
    hashes = [each.strip().lower() for each in noted]
    if not all(re.fullmatch("[0-9a-f]{64}", each) for each in hashes):
        raise click.UsageError("A seed's hash has 64 digits, 0 to 9 and a to f. Copy all of it.")
    totals = Counter[str](matches=0, games=0, moves=0, forfeits=0)

    def count(replay: Replay) -> None:
        totals.update(matches=1, games=len(replay.games))
        for game in replay.games:
            totals.update(moves=len(game.moves), forfeits=len(game.forfeits))
        progress.advance()

    with open_archive(archive) as file:
        manifest = read_manifest(file)
        with ProgressBar("Verifying", len(manifest.matches)) as progress:
            found = list(islice(problems(file, manifest, hashes, count), _MAX_PROBLEMS))
    if as_json:
        say_json({"ok": not found, "problems": found, "seed_hash": manifest.seed_hash, **totals})
    elif found:
        say(f"{one_line(manifest.name)} does not verify.", "red", bold=True)
        for problem in found:
            say(one_line(problem))
        if len(found) == _MAX_PROBLEMS:
            say(f"Stopped at {_MAX_PROBLEMS} problems.")
    else:
        _say_verified(manifest, totals, hashes)
    if found:
        raise SystemExit(1)


def _say_verified(manifest: Manifest, totals: Counter[str], noted: list[str]) -> None:
    say(f"{one_line(manifest.name)} verifies.", "green", bold=True)
    say(f"Matches: {totals['matches']:,}. Games: {totals['games']:,}. Moves: {totals['moves']:,}.")
    say("Every shuffle came from the seed, every move was legal, and the standings follow.")
    repeated = sum(played.attempt > 1 for played in manifest.matches.values())
    say(
        f"Taken on trust: forfeits ({totals['forfeits']:,}), matches played again ({repeated}), "
        f"entries put out ({len(manifest.view.contest.out)}), and that these bots made the moves."
    )
    if manifest.seed_hash.strip().lower() not in noted:
        say(f"Compare the seed's hash with the one published beforehand: {manifest.seed_hash}")
    for entry, own in manifest.late_hashes.items():
        if own not in noted:
            say(f"Entry {entry} joined after the end, on a fresh seed. Compare its hash too: {own}")
