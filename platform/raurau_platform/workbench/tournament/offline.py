"""A tournament with no server. All that it knows is in its results folder, so it can resume."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from raurau import Replay, Rules
from raurau.files import DRAFTS, write_whole
from raurau.seeds import derive, keyed_shuffle, make_key
from raurau_platform.brackets.archive import replay_path
from raurau_platform.brackets.formats import MAX_ENTRIES, Fixture, Format, new_seed
from raurau_platform.brackets.results import VERSION, DealCounts, counts_of_replay
from raurau_platform.brackets.schedule import Contest, schedule_of
from raurau_platform.brackets.sheet import Name, Sheet
from raurau_platform.core.attempts import attempt_key
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.pool import playing
from raurau_platform.workbench.terminal import ProgressBar, one_line
from raurau_sandbox import (
    Bundle,
    BundleError,
    Clock,
    Entrant,
    MatchSpec,
    Sandbox,
    Verdict,
    check_bundle,
    merge_blocks,
    plan_blocks,
)

# Nothing is shown of a match that was cut off, so it starts again with the same cards.
ATTEMPT = 1
_STATE = "run.json"
_UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Run:
    name: str
    folder: Path
    format: Format
    rules: Rules
    clock: Clock
    seed: str
    """Empty for a new one, or for that of the run to resume."""
    bots: Mapping[str, Bundle | BundleError]
    version: int = VERSION

    def replay(self, fixture: Fixture) -> Replay:
        return Replay.load(self.folder / replay_path(fixture))


def begin(run: Run) -> Run:
    """Start a results folder, or make sure that the one there is of this very tournament."""
    if len(run.bots) > MAX_ENTRIES:
        raise Refused(f"A tournament has at most {MAX_ENTRIES} bots, not {len(run.bots)}.")
    path = run.folder / _STATE
    if path.exists():
        stored = _read_state(path)
        run = replace(run, seed=run.seed or stored["seed"], version=stored["version"])
        if any((run.folder / "replays").glob("*.json")):
            _require_the_same(run, stored)
            return run
    elif run.folder.exists() and not all(map(_is_from_a_failed_start, run.folder.iterdir())):
        raise Refused(f"{run.folder} holds other files. Name an empty folder with --out.")
    run = replace(run, seed=run.seed or new_seed())
    (run.folder / "replays").mkdir(parents=True, exist_ok=True)
    if not path.exists() or _read_state(path) | {"checks": {}} != _state(run):
        write_whole(path, json.dumps(_state(run), indent=1).encode())
    return run


def check_bots(run: Run, sandbox: Sandbox) -> dict[str, Verdict]:
    """Verdicts are kept, or a bot at the edge of its clock could change a resumed field."""
    state, verdicts = _read_state(run.folder / _STATE), {}
    with ProgressBar("Checking", len(run.bots)) as progress:
        for name, bot in run.bots.items():
            if name not in state["checks"]:
                state["checks"][name] = asdict(_check(bot, sandbox, run.clock))
                write_whole(run.folder / _STATE, json.dumps(state, indent=1).encode())
            verdict = verdicts[name] = Verdict(**state["checks"][name])
            if not verdict.ok:
                progress.interrupt(one_line(f"{name} is left out. {verdict.message}"))
            progress.advance()
    return verdicts


def play(run: Run, passed: list[str], sandbox: Sandbox, cores: int) -> Sheet:
    """There is no ladder to seed from, so the seeding is drawn by lot."""
    if len(passed) < 2:
        raise Refused(f"A tournament needs two bots that pass their check, and has {len(passed)}.")
    order = keyed_shuffle(derive(make_key(run.seed), "seeding"), 0, sorted(passed))
    names = dict(enumerate(order, start=1))
    by_deal: dict[Fixture, DealCounts] = {}

    def contest() -> Contest:
        return Contest.of(run.format, len(names), by_deal, run.version)

    with ProgressBar("Playing", run.format.match_count(len(names))) as progress:
        while due := schedule_of(contest()).due:
            for fixture, replay in _replays(run, names, due, sandbox, cores):
                by_deal[fixture] = counts_of_replay(replay, 0)
                progress.advance(not fixture.extra)
    return Sheet(contest(), {number: Name(name) for number, name in names.items()})


def _is_from_a_failed_start(path: Path) -> bool:
    """`.run.json.part` is what earlier releases left."""
    is_draft = path.match(DRAFTS) or path.name == f".{_STATE}.part"
    return is_draft or (path.name == "replays" and path.is_dir() and not any(path.iterdir()))


def _replays(
    run: Run, names: dict[int, str], due: list[Fixture], sandbox: Sandbox, cores: int
) -> Iterator[tuple[Fixture, Replay]]:
    """Those that an earlier run left, and then the others as they are played."""
    specs = {}
    for fixture in due:
        with suppress(FileNotFoundError, ValueError):
            yield fixture, run.replay(fixture)
            continue
        specs[fixture] = _spec(run, names, fixture)
    tasks = [(spec, block) for spec in specs.values() for block in plan_blocks(spec)]
    with playing(sandbox, tasks, max(min(cores, len(tasks)), 1), lambda: None) as blocks:
        for fixture, spec in specs.items():
            replay = merge_blocks(spec, [next(blocks) for _ in plan_blocks(spec)]).replay
            replay.save(run.folder / replay_path(fixture))
            yield fixture, replay


def _spec(run: Run, names: dict[int, str], fixture: Fixture) -> MatchSpec:
    pair = {name: run.bots[name] for name in (names[fixture.first], names[fixture.second])}
    entrants = [Entrant(name, bot) for name, bot in pair.items() if isinstance(bot, Bundle)]
    key = attempt_key(fixture.key(run.seed), ATTEMPT)
    return MatchSpec(run.rules, entrants, run.format.deals, key, run.clock)


def _check(bot: Bundle | BundleError, sandbox: Sandbox, clock: Clock) -> Verdict:
    if isinstance(bot, BundleError):
        return Verdict(False, one_line(bot), "")
    return check_bundle(sandbox, bot, clock)


def _state(run: Run) -> dict[str, Any]:
    def fingerprint(bot: Bundle | BundleError) -> str:
        return sha256(bot.pack()).hexdigest() if isinstance(bot, Bundle) else _UNREADABLE

    terms = {name: asdict(getattr(run, name)) for name in ("format", "rules", "clock")}
    bots = {name: fingerprint(bot) for name, bot in run.bots.items()}
    return {"version": run.version, "seed": run.seed, **terms, "bots": bots, "checks": {}}


def _read_state(path: Path) -> dict[str, Any]:
    with suppress(ValueError):
        match state := json.loads(path.read_bytes()):
            case {"seed": str(), "bots": dict(), "checks": dict()}:
                state.setdefault("version", 1)  # which did not name itself
                if state["version"] not in range(1, VERSION + 1):
                    raise Refused(f"{path} was written by a newer raurau. Upgrade this one.")
                return dict(state)
    raise Refused(f"{path} is damaged. Name another folder with --out to start afresh.")


def _require_the_same(run: Run, stored: dict[str, Any]) -> None:
    state = _state(run)
    terms = {"seed": "seed", "format": "format or length", "rules": "rules", "clock": "clock"}
    changed = [words for key, words in terms.items() if state[key] != stored.get(key)]
    # What could not be read never played, so it may come and go.
    differing = state["bots"].items() ^ stored["bots"].items()
    changed += sorted({name for name, digest in differing if digest != _UNREADABLE})
    if changed:
        raise Refused(
            f"{run.folder} holds a tournament that differs from this one in: "
            f"{', '.join(changed)}. Name another folder with --out to start afresh."
        )
