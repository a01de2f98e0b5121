from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from raurau_platform.brackets import formats
from raurau_platform.brackets.formats import Format, seed_hash
from raurau_platform.brackets.languages import ANY, LANGUAGES, why_barred
from raurau_platform.brackets.view import TournamentView
from raurau_platform.cli.playing import (
    BotCommand,
    Command,
    match_options,
    read_terms,
)
from raurau_platform.core.plurals import counted
from raurau_platform.grading import folder_tournament
from raurau_platform.grading.hand_ins.platforms import PLATFORMS
from raurau_platform.grading.hand_ins.reading import HandIn, HandIns, open_hand_ins
from raurau_platform.grading.results_folder import (
    FAILURES_FILE,
    PUBLIC,
    read_grades,
    write_results,
    write_similarity,
)
from raurau_platform.workbench.sandboxes import choose_sandbox
from raurau_platform.workbench.terminal import notice, one_line, say, say_json, say_table
from raurau_sandbox import Bundle, BundleError, house_entrants, read_bot
from raurau_sandbox.checks.selftest import require_selftest
from raurau_sandbox.uploads.bot_class import class_name
from raurau_sandbox.uploads.languages import language_of_bundle

_FILES_NAMED = 5
_GAPS = {"real": "real", "luck": "within luck", "": ""}


def _number_option(name: str, low: int, high: int, help: str) -> Callable[[Command], Command]:
    flag, default = f"--{name.replace('_', '-')}", getattr(Format, name)
    limits = click.IntRange(low, high)
    return click.option(
        flag, type=limits, metavar="N", default=default, show_default=True, help=help
    )


@click.command(cls=BotCommand)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder for the results. The default is DIR-results.",
)
@click.option(
    "--platform",
    type=click.Choice(list(PLATFORMS), case_sensitive=False),
    help="The learning platform that the hand-ins come from. Needed only if files end up with the "
    "wrong student. With none, each file or folder is one student's.",
)
@click.option(
    "--format", type=click.Choice(list(formats.TITLES)), default=Format.kind, show_default=True
)
@_number_option("deals", 1, formats.MAX_DEALS, "Deals a match. Each is played from both seats.")
@_number_option(
    "rounds", 0, formats.MAX_ROUNDS, "Swiss rounds. 0 picks a number that suits the field."
)
@_number_option(
    "extra_matches",
    0,
    formats.MAX_EXTRA_MATCHES,
    "In a knockout, how many more matches a tied pair may play.",
)
@click.option("--house-bots", is_flag=True, help="Let the four simple house bots play too.")
@click.option("--house-master", is_flag=True, help="Let house:master play too.")
@click.option(
    "--languages",
    type=click.Choice(list(LANGUAGES)),
    default=ANY,
    show_default=True,
    help="Which bots may play. with-source takes a WebAssembly bot only if its source is included. "
    "python takes only Python.",
)
@click.option("--similarity", is_flag=True, help="Report which bots are alike, in code and play.")
@match_options
def tournament(
    folder: Path, out: Path | None, kind: str, cores: int, as_json: bool, **options: Any
) -> None:
    """Run a tournament over a folder of bots, with no server.

    DIR is the zip or folder of hand-ins from your learning platform. It can also be a folder with
    one .py, .wasm, .zip or folder for each student.

    \b
      raurau tournament submissions.zip --deals 100 --house-bots --similarity

    Bots that fail their check are reported and left out. If you interrupt it, run the same command
    again to resume. Afterwards, `raurau gradebook` turns the results into points.
    """
    name = folder.resolve().stem if folder.is_file() else folder.resolve().name
    out = out or folder.resolve().parent / f"{name}-results"
    terms, seed = read_terms(2, options), options["seed"] or ""
    format = Format(*(options[key] for key in ("format", "deals", "rounds", "extra_matches")))
    reading = open_hand_ins(folder, leave_out=out, platform=options["platform"])
    found = click.get_current_context().with_resource(reading)
    _say_who_was_found(found)
    hand_ins = found.by_name
    bots = {
        name: _unless_barred(hand_in.bot, options["languages"])
        for name, hand_in in hand_ins.items()
    }
    for house_bot in house_entrants(options["house_bots"], options["house_master"]):
        bots[house_bot] = read_bot(house_bot)
    with choose_sandbox(kind, own_bots=False) as sandbox:
        if kind == "none":
            notice("Sandbox none: the bots run unconfined, with your rights.", "yellow")
        else:
            require_selftest(sandbox)
        run = folder_tournament.Run(
            one_line(name), out, format, terms.rules, terms.clock, seed, bots
        )
        run = folder_tournament.begin(run)
        notice(f"The seed's hash is {seed_hash(run.seed)}.")
        failures = {n: v for n, v in folder_tournament.check_bots(run, sandbox).items() if not v.ok}
        view = folder_tournament.play(run, [n for n in bots if n not in failures], sandbox, cores)
        report = write_results(run, view, failures, hand_ins)
        pages = {"report": report, "public": out / PUBLIC}
        if options["similarity"]:
            pages["similarity"] = write_similarity(run, failures, hand_ins, sandbox)
    if as_json:
        paths = {key: str(path) for key, path in pages.items()}
        say_json({"standings": read_grades(out), **paths})
        return
    _say_standings(view, hand_ins)
    if failures:
        say(f"Left out: {', '.join(failures)}. {out / FAILURES_FILE} says why.", "yellow")
        say("To let a corrected bot play, replace its hand-in and start again with another --out.")
    say(f"The report is {report.resolve().as_uri()}")
    say(f"It names your students. To share the results without names, use {pages['public']}.")
    if "similarity" in pages:
        say(f"The similarity report is {pages['similarity'].resolve().as_uri()}")
    else:
        notice("To see which bots are alike, run this again with --similarity.")


def _unless_barred(bot: Bundle | BundleError, languages: str) -> Bundle | BundleError:
    """The bot, or an error in its place if the tournament does not allow its language."""
    barred = isinstance(bot, Bundle) and why_barred(languages, language_of_bundle(bot))
    return BundleError(f"It cannot play: {barred}") if barred else bot


def _say_who_was_found(found: HandIns) -> None:
    rows = []
    for hand_in in found.by_name.values():
        bot, plays, files = hand_in.bot, "none: see below", ""
        if isinstance(bot, Bundle):
            names = sorted(bot.files, key=lambda name: name != bot.entry.file)
            more = len(names) - _FILES_NAMED
            plays = language_of_bundle(bot) if bot.is_module else class_name(bot)
            files = ", ".join(names[:_FILES_NAMED]) + f" and {more} more" * (more > 0)
        files += f" ({hand_in.note})" * bool(hand_in.note)
        rows += [(each.name, each.details, plays, files) for each in hand_in.students]
    notice(f"Found {counted(len(rows), 'student')}:")
    say_table(("Student", "", "Bot", "Files"), rows, left=range(4), err=True)
    if found.ignored:
        notice(
            f"Ignored, since they are no student's hand-in: {', '.join(found.ignored)}.", "yellow"
        )


def _say_standings(view: TournamentView, hand_ins: Mapping[str, HandIn]) -> None:
    def label(name: str) -> str:
        students = hand_ins[name].names if name in hand_ins else name
        return name if students in name else f"{name} ({students})"

    rows = (
        (
            row.rank,
            label(view.names[row.entry].bot),
            f"{row.points:g}",
            f"{row.score:.1%}",
            _GAPS[row.gap],
        )
        for row in view.rows
    )
    say_table(("Rank", "Bot", "Points", "Games won", "Gap to next"), rows, left=(1, 4))
    say(view.tie_breaks)
