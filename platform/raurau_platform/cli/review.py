import os
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any

import click

from raurau import Rules
from raurau.files import require_writable, write_whole
from raurau_platform.cli.playing import (
    BotCommand,
    match_options,
    options_to_repeat,
    read_terms,
)
from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.review.examples import pytest_file
from raurau_platform.review.findings import Finding, Review
from raurau_platform.review.judgements import require_reviewable
from raurau_platform.review.kinds import Kind
from raurau_platform.workbench.browsing import open_in_browser
from raurau_platform.workbench.matches import play_locally
from raurau_platform.workbench.move_links import PlacedMove, move_links
from raurau_platform.workbench.reporting import explain_faults
from raurau_platform.workbench.reviewing import (
    GamesToReview,
    names_replays,
    recorded_games,
    review_games,
)
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import notice, say, say_json

_KINDS_WITH_EXAMPLES = 5

# The address of the position before a move, by its game and its number.
_Links = dict[PlacedMove, str]


@click.command(cls=BotCommand)
@click.argument("sources", nargs=-1, required=True, metavar="BOT|FILE|URL...")
@click.option(
    "--games",
    type=click.IntRange(1, 100_000),
    default=200,
    show_default=True,
    metavar="N",
    help="How many games to play, or the most to read.",
)
@click.option(
    "--against",
    multiple=True,
    default=["house:expert"],
    show_default=True,
    metavar="BOT",
    help="Whom a BOT plays. Give it once for each other seat.",
)
@click.option("--player", metavar="NAME|N", help="Whose moves in a replay, if not every author's.")
@click.option("--tests", type=Path, metavar="FILE", help="Save the positions as pytest cases.")
@click.option("--web", is_flag=True, help="Open the costliest position in your browser.")
@match_options
def review(
    sources: tuple[str, ...],
    games: int,
    against: tuple[str, ...],
    player: str | None,
    tests: Path | None,
    web: bool,
    as_json: bool,
    **values: Any,
) -> None:
    """Show where a bot loses its winning chances, costliest kind of mistake first.

    A BOT first plays some games. Or name replays: files, a folder of them, or the page of a game,
    a match or a bot in an arena. house:master judges each move by what that seat could know.
    """
    if tests and tests.is_file():
        raise Refused(f"{tests} is there already. Delete it, or choose another name.")
    if tests:
        require_writable(tests)
    recorded = list(map(names_replays, sources))
    if all(recorded):
        found = chain.from_iterable(recorded_games(source, player) for source in sources)
        reviews, replays = review_games(found, games)
    elif len(sources) == 1:
        reviews, replays = review_games([_play([*sources, *against], games, values)], games)
    else:
        raise click.UsageError("Name one bot, or only replays. Opponents go after --against.")

    reviews = {name: _with_fewer_examples(each) for name, each in reviews.items()}
    shown = [example for each in reviews.values() for f in each.findings for example in f.examples]
    links = move_links(((place, example.move) for place, example in shown), replays)
    if as_json:
        say_json({"bots": [_as_data(name, each, links, replays) for name, each in reviews.items()]})
    else:
        for name, each in reviews.items():
            _say_review(name, each, links)
    if tests:
        bot = "." if all(recorded) else _bot_path_for_tests(tests, sources[0])
        write_whole(tests, pytest_file([example for _, example in shown], bot).encode())
        notice(f"{counted(len(shown), 'test')} saved in {tests}.")
    elif shown and not as_json:
        say("To save these positions as pytest cases, add --tests test_review.py")
    if web and shown:
        place, example = shown[0]
        open_in_browser(links[place, example.move])


def _play(bots: list[str], games: int, values: dict[str, Any]) -> GamesToReview:
    terms = read_terms(len(bots), values)
    require_reviewable(terms.rules)
    spec = terms.spec(bots, games)
    with choose_sandbox(values["kind"]) as sandbox:
        [result] = play_locally(sandbox, [spec], games, values["cores"])
    if explain_faults(result, bots, options_to_repeat(terms, values["kind"])):
        notice("\nA forfeit loses the whole game, and the review does not count it.\n", "yellow")
    others = ", ".join(player.name for player in result.replay.players[1:])
    notice(f"Played {counted(games, 'game')} against {others}, with seed {terms.seed}.")
    return GamesToReview(result.replay, range(1, games + 1), [0])


def _with_fewer_examples(review: Review) -> Review:
    findings = [
        finding if rank < _KINDS_WITH_EXAMPLES else replace(finding, examples=finding.examples[:1])
        for rank, finding in enumerate(review.findings)
    ]
    return replace(review, findings=findings)


def _bot_path_for_tests(tests: Path, bot: str) -> str:
    if bot.startswith("house:"):
        return bot
    try:
        return Path(os.path.relpath(bot, tests.parent)).as_posix()
    except ValueError:  # on another drive
        return Path(bot).resolve().as_posix()


def _as_data(name: str, review: Review, links: _Links, replays: list[GamesToReview]) -> Any:
    def examples(finding: Finding) -> list[dict[str, Any]]:
        return [
            asdict(example)
            | {"replay": replays[place.replay].origin or None, "game": place.game}
            | {"viewer": links[place, example.move]}
            for place, example in finding.examples
        ]

    findings = [vars(finding) | {"examples": examples(finding)} for finding in review.findings]
    return {"name": name, **vars(review), "findings": findings}


def _say_review(name: str, review: Review, links: _Links) -> None:
    say(f"{name} loses {review.loss_per_game} points of winning chance a game", bold=True)
    say(f"in {counted(review.games, 'game')}, or {review.loss_per_decision:.2f} a decision.\n")
    for rank, finding in enumerate(review.findings, start=1):
        cost = f"{finding.loss_per_game} points of winning chance a game"
        say(f"{rank:2}. {finding.words}: {cost} ({counted(finding.count, 'time')})", bold=True)
        if rank <= _KINDS_WITH_EXAMPLES:
            say(f"    {finding.advice}")
        for place, example in finding.examples:
            say(f"    {-example.loss:5}  {example.played}; better: {example.better}")
            say(f"           {links[place, example.move]}", "cyan")
        say()
    if review.waiting:
        say(f"Besides, it {Kind.DOES_NOT_WAIT.words(Rules())}: {review.waiting} points a game.")
        say(f"{Kind.DOES_NOT_WAIT.advice}\n")
