"""Runs a tournament with no server. Its state is in its results folder, so it can resume."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

from raurau import Replay, Rules
from raurau.files import DRAFTS, write_whole
from raurau.seeds import derive, keyed_shuffle, make_key
from raurau_platform.brackets.archive import replay_path
from raurau_platform.brackets.formats import MAX_ENTRIES, Fixture, Format, new_seed
from raurau_platform.brackets.results import VERSION, DealCounts, counts_of_replay
from raurau_platform.brackets.schedule import Contest, Schedule, schedule_of
from raurau_platform.brackets.substitution import matches_resting_on, may_play_again
from raurau_platform.brackets.view import Name, TournamentView
from raurau_platform.core.attempts import attempt_key
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.pool import block_pool
from raurau_platform.workbench.terminal import ProgressBar, notice, one_line
from raurau_sandbox import (
    HOUSE_BOTS,
    Bundle,
    BundleError,
    Clock,
    Entrant,
    MatchSpec,
    Sandbox,
    Verdict,
    check_bundle,
    play_matches,
)
from raurau_sandbox.referee.block import BlockRunner

# Nobody has seen the cards of an interrupted match, so it restarts as the same attempt.
ATTEMPT = 1
_STATE_FILE = "run.json"
_UNREADABLE = "unreadable"
_DRAWN = "lot-"
_SUPERSEDED = "superseded-replays"


@dataclass(frozen=True)
class Run:
    """A tournament's settings and bots."""

    name: str
    folder: Path
    format: Format
    rules: Rules
    clock: Clock
    seed: str
    """If empty, a resumed run keeps its stored seed, and a new run draws one."""
    bots: Mapping[str, Bundle | BundleError]
    version: int = VERSION

    def schedule(self, entries: int, by_deal: Mapping[Fixture, DealCounts]) -> Schedule:
        return schedule_of(Contest.of(self.format, entries, by_deal, self.version))

    def replay(self, fixture: Fixture) -> Replay:
        return Replay.load(self.folder / replay_path(fixture))


def begin(run: Run) -> Run:
    """Start a results folder, or check that the existing one belongs to this same tournament."""
    if len(run.bots) > MAX_ENTRIES:
        raise Refused(f"A tournament has at most {MAX_ENTRIES} bots, not {len(run.bots)}.")
    path = run.folder / _STATE_FILE
    if path.exists():
        stored = _read_state(path)
        run = replace(run, seed=run.seed or stored["seed"], version=stored["version"])
        if any((run.folder / "replays").glob("*.json")):
            _require_unchanged(run, stored)
            return run
    elif run.folder.exists() and not all(map(_is_from_a_failed_start, run.folder.iterdir())):
        raise Refused(f"{run.folder} holds other files. Name an empty folder with --out.")
    run = replace(run, seed=run.seed or _DRAWN + new_seed())
    (run.folder / "replays").mkdir(parents=True, exist_ok=True)
    state = _state(run)
    if not path.exists() or _read_state(path) | {"checks": {}} != state:
        _write_state(run, state)
    return run


def check_bots(run: Run, sandbox: Sandbox) -> dict[str, Verdict]:
    """Check every bot, once.

    Verdicts are stored. Otherwise a bot near its time limit could pass in one run and fail when the
    tournament resumes.
    """
    state, verdicts = _read_state(run.folder / _STATE_FILE), {}
    with ProgressBar("Checking", len(run.bots)) as progress:
        for name, bot in run.bots.items():
            if name not in state["checks"]:
                state["checks"][name] = asdict(_check(bot, sandbox, run))
                _write_state(run, state)
            verdict = verdicts[name] = Verdict(**state["checks"][name])
            if not verdict.ok:
                progress.interrupt(one_line(f"{name} is left out. {verdict.message}"))
            progress.advance()
    return verdicts


def play(run: Run, passed: list[str], sandbox: Sandbox, cores: int) -> TournamentView:
    """Play the matches that are still missing. With no ratings to go by, seeding is random."""
    if len(passed) < 2:
        raise Refused(f"A tournament needs two bots that pass their check, and has {len(passed)}.")
    order = keyed_shuffle(derive(make_key(run.seed), "seeding"), 0, _before_the_lot(run, passed))
    names = dict(enumerate(order, start=1))
    _upgrade_house_bots(run, names)
    by_deal: dict[Fixture, DealCounts] = {}
    with (
        ProgressBar("Playing", run.format.match_count(len(names))) as progress,
        block_pool(sandbox, cores, lambda: None) as pool,
    ):
        while due := (schedule := run.schedule(len(names), by_deal)).due:
            stored = _stored_results(run, due)
            missing = [fixture for fixture in due if fixture not in stored]
            for fixture, counts in chain(stored.items(), _play_fixtures(run, names, missing, pool)):
                by_deal[fixture] = counts
                progress.advance(not fixture.extra)
    return TournamentView(schedule.contest, {number: Name(name) for number, name in names.items()})


def _stored_results(run: Run, fixtures: list[Fixture]) -> dict[Fixture, DealCounts]:
    """The results of those that have a replay. A damaged one counts as not played."""
    found = {}
    for fixture in fixtures:
        with suppress(FileNotFoundError, ValueError):
            found[fixture] = counts_of_replay(run.replay(fixture), 0)
    return found


def _play_fixtures(
    run: Run, names: dict[int, str], fixtures: list[Fixture], pool: BlockRunner
) -> Iterator[tuple[Fixture, DealCounts]]:
    specs = [_spec(run, names, fixture) for fixture in fixtures]
    for fixture, result in zip(fixtures, play_matches(specs, pool), strict=True):
        result.replay.save(run.folder / replay_path(fixture))
        yield fixture, counts_of_replay(result.replay, 0)


def _stored_schedule(run: Run, entries: int) -> Schedule:
    """How far the tournament has come. Each round's results decide the next one's pairs."""
    by_deal: dict[Fixture, DealCounts] = {}
    while found := _stored_results(run, (schedule := run.schedule(entries, by_deal)).due):
        by_deal |= found
    return schedule


def _upgrade_house_bots(run: Run, names: dict[int, str]) -> None:
    """Set aside the results of a house bot's earlier version, if it has matches left to play."""
    state = _read_state(run.folder / _STATE_FILE)
    versions = state.setdefault("house_versions", {})
    for number, name in names.items():
        if name not in HOUSE_BOTS or versions.get(name, 1) == HOUSE_BOTS[name].version:
            continue
        schedule = _stored_schedule(run, len(names))
        if not (schedule.due and may_play_again(schedule, number)):
            continue
        (aside := run.folder / _SUPERSEDED).mkdir(exist_ok=True)
        # The last round first, so that an interruption leaves no later round behind.
        for fixture in sorted(matches_resting_on(schedule, number), reverse=True):
            if (path := run.folder / replay_path(fixture)).exists():
                path.replace(aside / path.name)
        versions[name] = HOUSE_BOTS[name].version
        _write_state(run, state)
        notice(f"{name} has a new version, which plays all of its matches again.", "yellow")


def _before_the_lot(run: Run, names: list[str]) -> list[str]:
    """The order that the seeding shuffles.

    The archive publishes the seed and the entries' numbers. From the order of the names, a
    classmate could work out whose each entry is, so a drawn seed goes by the code's hashes. Any
    other seed must go on giving the games that it always gave.
    """
    if not run.seed.startswith(_DRAWN):
        return sorted(names)
    hashes = _read_state(run.folder / _STATE_FILE)["bots"]
    return sorted(names, key=lambda name: sha256(f"{hashes[name]} {name}".encode()).digest())


def _is_from_a_failed_start(path: Path) -> bool:
    is_empty_folder = path.is_dir() and not any(path.iterdir())
    return path.match(DRAFTS) or (path.name == "replays" and is_empty_folder)


def _spec(run: Run, names: dict[int, str], fixture: Fixture) -> MatchSpec:
    pair = {name: run.bots[name] for name in (names[fixture.first], names[fixture.second])}
    entrants = [Entrant(name, bot) for name, bot in pair.items() if isinstance(bot, Bundle)]
    key = attempt_key(fixture.key(run.seed), ATTEMPT)
    return MatchSpec(run.rules, entrants, run.format.deals, key, run.clock)


def _check(bot: Bundle | BundleError, sandbox: Sandbox, run: Run) -> Verdict:
    if isinstance(bot, BundleError):
        return Verdict(False, one_line(bot), "")
    return check_bundle(sandbox, bot, run.clock, run.rules)


def _state(run: Run) -> dict[str, Any]:
    def fingerprint(bot: Bundle | BundleError) -> str:
        return sha256(bot.pack()).hexdigest() if isinstance(bot, Bundle) else _UNREADABLE

    terms = {name: asdict(getattr(run, name)) for name in ("format", "rules", "clock")}
    bots = {name: fingerprint(bot) for name, bot in run.bots.items()}
    house = {name: bot.version for name, bot in HOUSE_BOTS.items()}
    versions = {"version": run.version, "house_versions": house}
    return {**versions, "seed": run.seed, **terms, "bots": bots, "checks": {}}


def _write_state(run: Run, state: dict[str, Any]) -> None:
    write_whole(run.folder / _STATE_FILE, json.dumps(state, indent=1).encode())


def _read_state(path: Path) -> dict[str, Any]:
    with suppress(ValueError):
        match state := json.loads(path.read_bytes()):
            case {"seed": str(), "bots": dict(), "checks": dict()}:
                state.setdefault("version", 1)  # version 1 did not store its number
                if state["version"] not in range(1, VERSION + 1):
                    raise Refused(f"{path} was written by a newer raurau. Upgrade this one.")
                return dict(state)
    raise Refused(f"{path} is damaged. Name another folder with --out to start afresh.")


def _require_unchanged(run: Run, stored: dict[str, Any]) -> None:
    """Refuse to resume if the settings or the bots have changed."""
    state = _state(run)
    terms = {"seed": "seed", "format": "format or length", "rules": "rules", "clock": "clock"}
    changed = [words for key, words in terms.items() if state[key] != stored.get(key)]
    # An unreadable hand-in never played, so adding or removing one changes nothing.
    differing = state["bots"].items() ^ stored["bots"].items()
    names = {name for name, digest in differing if digest != _UNREADABLE}
    # A house bot's files change with a release. Only its version matters, which `play` looks at.
    changed += sorted(names - (HOUSE_BOTS.keys() & state["bots"].keys() & stored["bots"].keys()))
    if changed:
        raise Refused(
            f"{run.folder} holds a tournament that differs from this one in: "
            f"{', '.join(changed)}. Name another folder with --out to start afresh."
        )
