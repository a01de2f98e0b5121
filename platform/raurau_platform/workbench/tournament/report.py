"""What an offline tournament leaves in its results folder."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from raurau.files import drafted, write_whole
from raurau_platform.brackets.archive import Archive, ArchivedMatch
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.sheet import GradeStatus, Sheet, Student, to_csv
from raurau_platform.viewer.export import WEB, export_site, templates
from raurau_platform.workbench.similarity.choices import choices_of
from raurau_platform.workbench.similarity.references import reference_bots
from raurau_platform.workbench.similarity.report import similarity_report
from raurau_platform.workbench.terminal import ProgressBar
from raurau_platform.workbench.tournament.hand_ins.reading import HandIn
from raurau_platform.workbench.tournament.offline import ATTEMPT, Run
from raurau_sandbox import Bundle, Sandbox, Verdict

# Games in the report's viewer, over all its matches. The replays have the rest.
_GAMES_REVIEWED = 60  # in all matches together, or the report would take long
_GAMES_SHOWN = 1000


class _Links:
    """For the macros in tournaments/parts.html."""

    def entry(self, number: int) -> None:
        return None

    def match(self, fixture: Fixture) -> str:
        return f"matches/{fixture.stem}.html"


def records(
    sheet: Sheet, failures: dict[str, Verdict], hand_ins: Mapping[str, HandIn]
) -> list[dict[str, Any]]:
    """A line for each student, and for each house bot. Those who did not play come last."""
    unused = ("owner", "version")
    played = [{k: v for k, v in record.items() if k not in unused} for record in sheet.records()]
    failed = [{"rank": None, "bot": n, "failure": v.message} for n, v in failures.items()]
    lines = []
    for record in played + failed:
        hand_in = hand_ins.get(record["bot"])
        status = GradeStatus.FAILED if "failure" in record else GradeStatus.PLAYED
        if hand_in and hand_in.is_empty:
            status = GradeStatus.ABSENT
        students = hand_in.students if hand_in else [Student()]
        lines += [record | asdict(student) | {"status": status} for student in students]
    return lines


def write_results(
    run: Run, sheet: Sheet, failures: dict[str, Verdict], hand_ins: Mapping[str, HandIn]
) -> Path:
    """Returns the report's path."""
    folder, standings, played = (
        run.folder,
        records(sheet, failures, hand_ins),
        sheet.schedule.played,
    )
    text = json.dumps({"standings": standings}, ensure_ascii=False, indent=1)
    write_whole(folder / "standings.json", text.encode(errors="replace"))
    write_whole(folder / "standings.csv", to_csv(standings))
    matches = {
        fixture: ArchivedMatch(ATTEMPT, (fixture.first, fixture.second)) for fixture in played
    }
    with drafted(folder / "archive.zip") as draft, draft.open("wb") as file:
        Archive(run.name, run.seed, run.rules, run.clock, sheet, matches).write(file, run.replay)

    games = max(_GAMES_SHOWN // len(played) // 2, 1) * 2
    reviewed = range(1, _GAMES_REVIEWED // len(played) + 1)
    with ProgressBar("Writing the report", len(played)) as progress:
        for fixture in played:
            export_site(run.replay(fixture), folder / "matches", fixture.stem, games, reviewed)
            progress.advance()
    style = "css/tournaments.css"
    write_whole(folder / "matches/assets" / style, (WEB / "static" / style).read_bytes())
    page = templates().get_template("tournaments/report.html")
    html = page.render(run=run, sheet=sheet, links=_Links(), failures=failures, hand_ins=hand_ins)
    write_whole(folder / "index.html", html.encode(errors="replace"))
    return folder / "index.html"


def write_similarity(
    run: Run, failures: dict[str, Verdict], hand_ins: Mapping[str, HandIn], sandbox: Sandbox
) -> Path:
    """It quotes code, so it has a page of its own, to which the report does not link."""
    bots = {name: each.bot for name, each in hand_ins.items() if isinstance(each.bot, Bundle)}
    asked = reference_bots() | {name: bot for name, bot in bots.items() if name not in failures}
    choices = {}
    with ProgressBar("Comparing", len(asked)) as progress:
        for name, bot in asked.items():
            choices[name] = choices_of(sandbox, bot, run.rules, run.clock, lambda: None)
            progress.advance()
    page = templates().get_template("tournaments/similarity_offline.html")
    html = page.render(
        run=run,
        report=similarity_report(bots.items(), choices, run.rules),
        names={name: each.names for name, each in hand_ins.items()},
    )
    write_whole(run.folder / "similarity.html", html.encode(errors="replace"))
    return run.folder / "similarity.html"
