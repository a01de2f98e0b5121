import os
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any

import click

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
from raurau_platform.review.findings import Review
from raurau_platform.review.reviewer import require_reviewable
from raurau_platform.workbench.browsing import new_pages_folder, open_in_browser
from raurau_platform.workbench.move_links import PlacedMove, move_links
from raurau_platform.workbench.replays import check_replay_path, save_replay
from raurau_platform.workbench.reporting import explain_faults
from raurau_platform.workbench.review_report import say_review
from raurau_platform.workbench.reviewing import (
    GamesToReview,
    names_replays,
    recorded_games,
    review_games,
)
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import notice, say, say_json
from raurau_sandbox.referee.spec import trusting

_FINDINGS_WITH_EXAMPLES = 3


@click.command(cls=BotCommand)
@click.argument("sources", nargs=-1, required=True, metavar="BOT|FILE|URL...")
@click.option(
    "--games",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="How many games to play, or the most to read. By default, about a minute's worth.",
)
@click.option(
    "--against",
    multiple=True,
    default=["house:expert"],
    show_default=True,
    metavar="BOT",
    help="BOT's opponent. Repeat the option for a larger table.",
)
@click.option(
    "--replay", "file", type=Path, metavar="FILE", help="Save the games that a BOT plays."
)
@click.option(
    "--player", metavar="NAME|N", help="In a replay, review only this player, by name or number."
)
@click.option("--tests", type=Path, metavar="FILE", help="Save the example moves as pytest cases.")
@click.option("--web", is_flag=True, help="Open the first example in your browser.")
@match_options
def review(
    sources: tuple[str, ...],
    games: int | None,
    against: tuple[str, ...],
    file: Path | None,
    player: str | None,
    tests: Path | None,
    web: bool,
    as_json: bool,
    **values: Any,
) -> None:
    """Find a bot's bad habits, and measure what it gains by mending each.

    A BOT plays some games, and then the same deals again with each habit mended. Or name replays:
    files, a folder of them, or the page of a game, a match or a bot in an arena. From replays the
    costs are only estimated.
    """
    require_reviewable()
    plays = _check_arguments(sources, file, player, tests)
    if plays:
        reviews, replays = _review_a_bot([*sources, *against], games, values)
    else:
        found = chain.from_iterable(recorded_games(source, player) for source in sources)
        reviews, replays = review_games(found, games)
    save_error = file and save_replay(replays[0].replay, file)
    if file and not save_error:
        notice(f"The games are saved in {file}.")
        replays = [replace(replays[0], origin=str(file))]

    reviews = {name: _with_fewer_examples(each) for name, each in reviews.items()}
    shown = [example for each in reviews.values() for f in each.findings for example in f.examples]
    moves = [(place, example.move, example.advised) for place, example in shown]
    links = move_links(moves, replays)
    if as_json:
        say_json({"bots": [_as_data(name, each, links, replays) for name, each in reviews.items()]})
    else:
        for name, each in reviews.items():
            say_review(name, each, links)
            _offer_code(each)
    if tests:
        bot = _bot_path_for_tests(tests, sources[0]) if plays else "."
        write_whole(tests, pytest_file([example for _, example in shown], bot).encode())
        notice(f"{counted(len(shown), 'test')} saved in {tests}.")
    elif shown and not as_json:
        say("To save these positions as pytest cases, add --tests test_review.py")
    if web and moves:
        open_in_browser(links[moves[0]])
    if save_error:
        raise Refused(save_error)


def _check_arguments(
    sources: tuple[str, ...], file: Path | None, player: str | None, tests: Path | None
) -> bool:
    """Refuse now what would fail after the games. Return whether a bot is to be played."""
    plays = not all(map(names_replays, sources))
    if plays and len(sources) > 1:
        raise click.UsageError("Name one bot, or only replays. Opponents go after --against.")
    if plays and player:
        raise click.UsageError("--player chooses a seat in a replay, and this is a bot.")
    if file and not plays:
        raise click.UsageError("--replay saves the games of a bot, and these are replays already.")
    if tests and tests.is_file():
        raise Refused(f"{tests} is there already. Delete it, or choose another name.")
    if tests:
        require_writable(tests)
    if file:
        check_replay_path(file)
    return plays


def _review_a_bot(
    bots: list[str], games: int | None, values: dict[str, Any]
) -> tuple[dict[str, Review], list[GamesToReview]]:
    from raurau_platform.workbench.coaching import coach  # it loads wasmtime

    terms = read_terms(len(bots), values)
    spec = terms.spec(bots, 1)
    bot, *others = spec.entrants
    spec = replace(spec, entrants=[bot, *map(trusting, others)])
    with choose_sandbox(values["kind"]) as sandbox:
        coached = coach(sandbox, spec, games, values["cores"])
    if coached.with_fault:
        explain_faults(coached.with_fault, bots, options_to_repeat(terms, values["kind"]))
        notice("\nA forfeit loses the whole game, and the review does not count it.\n", "yellow")
    played, names = len(coached.replay.games), ", ".join(other.name for other in others)
    notice(f"Played {counted(played, 'game')} against {names}, with seed {terms.seed}.")
    return {bot.name: coached.review}, [GamesToReview(coached.replay, range(1, played + 1), [0])]


def _with_fewer_examples(review: Review) -> Review:
    findings = [
        each if rank < _FINDINGS_WITH_EXAMPLES else replace(each, examples=each.examples[:1])
        for rank, each in enumerate(review.findings)
    ]
    return replace(review, findings=findings)


def _offer_code(review: Review) -> None:
    if review.code:
        file = new_pages_folder() / "advice.py"
        write_whole(file, review.code.encode())
        which = "that gained" if review.is_measured else "above"
        say(f"The advice {which} is Python code too. Copy it from {file}")


def _bot_path_for_tests(tests: Path, bot: str) -> str:
    if bot.startswith("house:"):
        return bot
    try:
        return Path(os.path.relpath(bot, tests.parent)).as_posix()
    except ValueError:  # on another drive
        return Path(bot).resolve().as_posix()


def _as_data(
    name: str, review: Review, links: dict[PlacedMove, str], replays: list[GamesToReview]
) -> dict[str, Any]:
    data = {"name": name, **asdict(review)}
    for finding, shown in zip(review.findings, data["findings"], strict=True):
        shown["examples"] = [
            asdict(example)
            | {"replay": replays[place.replay].origin or None, "game": place.game}
            | {"viewer": links[place, example.move, example.advised]}
            for place, example in finding.examples
        ]
    return data
