"""Writes an offline tournament's results folder: grades, archive, report and similarity page.

The folder is the teacher's. Only its folder `public`, and the archive, may be passed on.
"""

import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from raurau import Replay
from raurau.files import atomic_write, write_whole
from raurau_platform.brackets.archive import Archive, ArchivedMatch
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.view import Name, TournamentView
from raurau_platform.core.errors import Refused
from raurau_platform.grading.folder_tournament import ATTEMPT, Run
from raurau_platform.grading.grades import (
    Candidate,
    Forfeits,
    GradeStatus,
    forfeit_reasons,
    grade_sheet,
)
from raurau_platform.grading.hand_ins.reading import HandIn
from raurau_platform.grading.similarity.choices import choices_of
from raurau_platform.grading.similarity.references import reference_bots
from raurau_platform.grading.similarity.report import similarity_report
from raurau_platform.grading.tables.writing import to_csv
from raurau_platform.viewer.export import WEB, export_site, templates
from raurau_platform.workbench.terminal import ProgressBar
from raurau_sandbox import Bundle, Sandbox, Verdict

GRADES_FILE = "standings.json"
FAILURES_FILE = "failures.html"
PUBLIC = "public"
# How many games the report reviews and shows, over all its matches. More would take too long to
# write, and the replays hold every game.
_GAMES_REVIEWED = 60
_GAMES_SHOWN = 1000


@dataclass(frozen=True)
class _Links:
    """Where the macros in tournaments/parts.html link to, in an offline report."""

    matches: str

    def entry(self, number: int) -> None:
        return None

    def match(self, fixture: Fixture) -> str:
        return f"{self.matches}/{fixture.stem}.html"


def _grades(
    run: Run, view: TournamentView, failures: dict[str, Verdict], hand_ins: Mapping[str, HandIn]
) -> list[dict[str, Any]]:
    """The grade sheet, which covers every hand-in and every house bot."""
    numbers = {name.bot: number for number, name in view.names.items()}
    candidates, forfeits = [], _forfeits(run, view)
    for bot in [*numbers, *failures]:
        hand_in, status, failure = hand_ins.get(bot), GradeStatus.PLAYED, ""
        if bot in failures:
            status = GradeStatus.ABSENT if hand_in and hand_in.is_empty else GradeStatus.FAILED
            failure = failures[bot].message
        students, number = hand_in.students if hand_in else [], numbers.get(bot)
        names = {"bot": bot, "owner": ""}
        candidates.append(Candidate(students, status, failure, number, names, forfeits.get(bot)))
    return grade_sheet(view, candidates)


def _forfeits(run: Run, view: TournamentView) -> dict[str, Forfeits]:
    """By the name of each bot that forfeited any game."""
    matches = defaultdict[str, list[Forfeits]](list)
    for fixture in view.schedule.played:
        replay = run.replay(fixture)
        counts = Counter(game.seating[each.seat] for game in replay.games for each in game.forfeits)
        for player, games in counts.items():
            found = Forfeits(games, f"match {fixture.stem}", forfeit_reasons(replay, player))
            matches[view.names[(fixture.first, fixture.second)[player]].bot].append(found)
    return {
        bot: replace(max(own, key=lambda each: each.games), games=sum(each.games for each in own))
        for bot, own in matches.items()
    }


def read_grades(folder: Path) -> list[dict[str, Any]]:
    """The grade sheet in a results folder, or in its file of grades."""
    path = folder / GRADES_FILE if folder.is_dir() else folder
    if folder.is_dir() and not path.exists():
        raise Refused(
            f"{folder} has no grades. Name the results of a finished `raurau tournament`."
        )
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        lines = json.loads(path.read_bytes())["standings"]
        if lines and all(isinstance(line, dict) and line["status"] for line in lines):
            return list(lines)
    raise Refused(f"{path} is not a tournament's grades. Run `raurau tournament` again.")


def write_results(
    run: Run, view: TournamentView, failures: dict[str, Verdict], hand_ins: Mapping[str, HandIn]
) -> Path:
    """Write the grades, the archive and the reports. Returns the path of the teacher's report."""
    standings = _grades(run, view, failures, hand_ins)
    text = json.dumps({"standings": standings}, ensure_ascii=False, indent=1)
    write_whole(run.folder / GRADES_FILE, text.encode(errors="replace"))
    write_whole(run.folder / "standings.csv", to_csv(standings))
    public_names = {
        name.bot: f"Bot {number}" if name.bot in hand_ins else name.bot
        for number, name in view.names.items()
    }
    _write_public(run, view, public_names)
    with atomic_write(run.folder / "archive.zip") as draft:
        shutil.copyfile(run.folder / PUBLIC / "archive.zip", draft)
    _write_page(run, FAILURES_FILE, "failures_offline.html", failures=failures)
    private = {"failures": failures, "hand_ins": hand_ins, "public_names": public_names}
    return _write_page(run, "index.html", "report.html", view=view, **private)


def _write_public(run: Run, view: TournamentView, names: Mapping[str, str]) -> None:
    """Write what may be passed on. Files are called after students, so the bots get `names`."""

    def replay_of(fixture: Fixture) -> Replay:
        replay = run.replay(fixture)
        pair = view.names[fixture.first], view.names[fixture.second]
        players = (replace(p, name=n.bot) for p, n in zip(replay.players, pair, strict=True))
        return replace(replay, players=tuple(players))

    view = replace(view, names={number: Name(names[n.bot]) for number, n in view.names.items()})
    folder, played = run.folder / PUBLIC, view.schedule.played
    folder.mkdir(exist_ok=True)
    write_whole(folder / "standings.csv", to_csv(view.records()))
    matches = {f: ArchivedMatch(ATTEMPT, (f.first, f.second)) for f in played}
    with atomic_write(folder / "archive.zip") as draft, draft.open("wb") as file:
        Archive(run.name, run.seed, run.rules, run.clock, view, matches).write(file, replay_of)

    games = max(_GAMES_SHOWN // len(played) // 2, 1) * 2
    reviewed = range(1, _GAMES_REVIEWED // len(played) + 1)
    with ProgressBar("Writing the report", len(played)) as progress:
        for fixture in played:
            replay = replay_of(fixture)
            shown = range(1, min(games, len(replay.games)) + 1)
            export_site(replay, folder / "matches", fixture.stem, shown, reviewed)
            progress.advance()
    style = "css/tournaments.css"
    write_whole(folder / "matches/assets" / style, (WEB / "static" / style).read_bytes())
    _write_page(run, f"{PUBLIC}/index.html", "report.html", view=view, failures={}, hand_ins={})


def write_similarity(
    run: Run, failures: dict[str, Verdict], hand_ins: Mapping[str, HandIn], sandbox: Sandbox
) -> Path:
    """Write the similarity page. It quotes students' code, so the report does not link to it."""
    bots = {
        name: each.bot if isinstance(each.bot, Bundle) else None
        for name, each in hand_ins.items()
        if not each.is_empty
    }
    asked = reference_bots() | {
        name: bot for name, bot in bots.items() if bot and name not in failures
    }
    choices = {}
    with ProgressBar("Comparing", len(asked)) as progress:
        for name, bot in asked.items():
            choices[name] = choices_of(sandbox, bot, run.rules, run.clock, lambda: None)
            progress.advance()
    with ProgressBar("Comparing files") as progress:
        report = similarity_report(bots.items(), choices, run.rules, progress.advance)
    names = {name: each.names for name, each in hand_ins.items()}
    return _write_page(
        run, "similarity.html", "similarity_offline.html", report=report, names=names
    )


def _write_page(run: Run, file: str, template: str, **values: Any) -> Path:
    matches = "matches" if file.startswith(PUBLIC) else f"{PUBLIC}/matches"
    page = templates().get_template(f"tournaments/{template}")
    html = page.render(run=run, links=_Links(matches), assets=f"{matches}/assets", **values)
    write_whole(run.folder / file, html.encode(errors="replace"))
    return run.folder / file
