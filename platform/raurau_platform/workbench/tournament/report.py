"""What an offline tournament leaves in its results folder."""

import json
import shutil
from pathlib import Path
from typing import Any

from raurau_platform.brackets.archive import Archive, ArchivedMatch
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.sheet import Sheet, to_csv
from raurau_platform.viewer.export import WEB, export_site, templates
from raurau_platform.workbench.terminal import ProgressBar
from raurau_platform.workbench.tournament.offline import ATTEMPT, Run, write_whole
from raurau_sandbox import Verdict

# Games in the report's viewer, over all its matches. The replays have the rest.
_GAMES_SHOWN = 1000


class _Links:
    """For the macros in tournaments/parts.html."""

    mine = None

    def entry(self, number: int) -> None:
        return None

    def match(self, fixture: Fixture) -> str:
        return f"matches/{fixture.stem}.html"


def records(sheet: Sheet, failures: dict[str, Verdict]) -> list[dict[str, Any]]:
    """The standings, and a line for each bot that did not play."""
    unused = ("owner", "version")
    played = [{k: v for k, v in record.items() if k not in unused} for record in sheet.records()]
    return played + [{"rank": None, "bot": n, "failure": v.message} for n, v in failures.items()]


def write_results(run: Run, sheet: Sheet, failures: dict[str, Verdict]) -> Path:
    """Returns the report's path."""
    folder, standings, played = run.folder, records(sheet, failures), sheet.schedule.played
    text = json.dumps({"standings": standings}, ensure_ascii=False, indent=1)
    write_whole(folder / "standings.json", text.encode(errors="replace"))
    write_whole(folder / "standings.csv", to_csv(standings))
    matches = {
        fixture: ArchivedMatch(ATTEMPT, (fixture.first, fixture.second)) for fixture in played
    }
    with (folder / "archive.zip").open("wb") as file:
        Archive(run.name, run.seed, run.rules, run.clock, sheet, matches).write(file, run.replay)

    games = max(_GAMES_SHOWN // len(played) // 2, 1) * 2
    with ProgressBar("Writing the report", len(played)) as progress:
        for fixture in played:
            export_site(run.replay(fixture), folder / "matches", fixture.stem, games)
            progress.advance()
    shutil.copyfile(
        WEB / "static/css/tournaments.css", folder / "matches/assets/css/tournaments.css"
    )
    page = templates().get_template("tournaments/report.html")
    html = page.render(run=run, sheet=sheet, links=_Links(), failures=failures)
    write_whole(folder / "index.html", html.encode(errors="replace"))
    return folder / "index.html"
