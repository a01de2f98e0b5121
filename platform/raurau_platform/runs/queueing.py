"""Starting, continuing, stopping and pruning runs. Each author gets a fair share of the slots."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from secrets import randbelow

from sqlalchemy import delete, func, select, tuple_
from sqlalchemy.orm import Session

from raurau import Rules
from raurau.seeds import make_key
from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Version
from raurau_platform.core.errors import Conflict, Forbidden, NotFound, Refused
from raurau_platform.drafts.files import check_texts
from raurau_platform.matches.models import MatchTerms
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue import usage
from raurau_platform.queue.models import Job
from raurau_platform.review.reviewer import require_reviewable
from raurau_platform.runs import bosses
from raurau_platform.runs.games import games_of, points_of
from raurau_platform.runs.measuring import plan_next_part
from raurau_platform.runs.models import Run, Victory
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import lock
from raurau_sandbox import Clock

MAX_GAMES = 1000
KEPT_RUNS = 10
KEPT_FOR = timedelta(days=7)
# A slot cannot leave a game half played, so this bounds how long an endless loop can hold one.
LONGEST_CLOCK = {"per_game": 5.0, "per_decision": 0.1, "start": 10.0}

# An author goes back a step in the queue for each so many seconds used in the last minutes.
_SHARE_SECONDS, _SHARE_MINUTES = 15, 2


def start_run(
    session: Session,
    owner: User,
    texts: Mapping[str, str],
    source: str,
    opponent: Version,
    terms: MatchTerms,
    games: int,
    seed: str | None,
    measures: bool = False,
) -> Run:
    """Queue a run. It is compared with the author's latest one on the same deals."""
    run = _new_run(session, owner, texts, source, opponent)
    if measures:
        require_reviewable()
        run.coaching = {}
    run.seed = str(randbelow(10**6)) if seed is None else seed
    run.key = make_key(run.seed)
    cut = {name: min(getattr(terms.clock, name), most) for name, most in LONGEST_CLOCK.items()}
    run.set_terms(terms.rules, replace(terms.clock, **cut), math.ceil(games / terms.rules.players))
    run.is_clock_cut = run.clock != terms.clock
    alike = (
        earlier.id
        for earlier in runs_of(session, owner)
        if (earlier.key, earlier.opponent_id, earlier.rules) == (run.key, opponent.id, run.rules)
        and earlier.status == "finished"
        and not earlier.fault
    )
    run.previous_id = next(alike, None)
    return _add(session, owner, run)


def start_boss_fight(
    session: Session, owner: User, texts: Mapping[str, str], source: str, boss: Version
) -> Run:
    """Queue a duel on secret deals, by the usual rules and clock whatever the ladders have."""
    if not boss.bot.is_house:
        raise Refused(f"The bosses are {', '.join(bosses.BOSSES)}.")
    run = _new_run(session, owner, texts, source, boss)
    run.seed, run.key = None, make_key()
    run.set_terms(Rules(2), Clock(), bosses.MAX_DEALS)
    return _add(session, owner, run)


def runs_of(session: Session, owner: User) -> list[Run]:
    """Newest first."""
    return list(session.scalars(select(Run).filter_by(owner_id=owner.id).order_by(Run.id.desc())))


def own_run(session: Session, owner: User, run_id: int) -> Run:
    run = session.get(Run, run_id)
    if run is None or run.owner_id != owner.id:
        raise NotFound(f"You have no run {run_id}. Only your latest {KEPT_RUNS} are kept.")
    return run


def stop_run(session: Session, run: Run) -> None:
    """Its games so far are kept. A slot that is playing it drops it after the current game."""
    # Before the run is read again: a slot locks its job first, and may be storing a part.
    session.execute(delete(Job).filter_by(run_id=run.id))
    session.refresh(run, with_for_update={"of": Run})
    if run.is_active:
        run.status, run.failure = "failed", "You stopped this run."


def runs_ahead(session: Session, run: Run) -> int | None:
    """How many runs wait before this one, or None if it is not waiting."""
    waiting = Job.lane == "run", Job.lease.is_(None)
    job = session.scalar(select(Job).where(*waiting, Job.run_id == run.id))
    if job is None:
        return None
    ahead = tuple_(Job.priority, Job.id) < (job.priority, job.id)
    return session.scalar(select(func.count()).where(*waiting, ahead))


def has_won(session: Session, run: Run) -> bool | None:
    """How a boss fight stands, as `judge_fight` says. A fault loses it."""
    if run.fault:
        return False
    return bosses.judge_fight(points_of(run, games_of(session, run.id)))


def after_part(session: Session, run: Run, seconds: float) -> None:
    """Charge a part that has been stored, and then end the run or queue its next part."""
    run.seconds += seconds
    usage.add(session, {_meter(run.owner_id): seconds})
    plan_next_part(run)
    won = has_won(session, run) if run.is_boss_fight else None
    if won:
        bosses.record_victory(session, run.owner_id, run.opponent.bot.name)
    if run.fault or won is not None or run.deals_played >= run.deals:
        run.status = "finished"
    elif refusal := why_no_run(session, run.owner_id):
        run.status, run.failure = "failed", refusal
    elif run.is_active:
        _queue_part(session, run)


def why_no_run(session: Session, user_id: int) -> str | None:
    """The cause, if the host's limit leaves this author no run just now."""
    minutes = the_arena(session).run_minutes_per_hour
    if not minutes:
        return "Runs are switched off on this arena. You can still edit, download and submit."
    if usage.total(session, _meter(user_id), 60) >= 60 * minutes:
        return f"Your runs have used their {minutes} min for this hour. Try again in a while."
    return None


def remove_old_runs(session: Session) -> None:
    session.execute(delete(Run).where(Run.created_at < now() - KEPT_FOR))


def erase_runs(session: Session, owner: User) -> None:
    """Delete an author's runs, and their place on the path."""
    own = select(Run.id).filter_by(owner_id=owner.id)
    session.execute(delete(Job).where(Job.run_id.in_(own)))  # first, as a slot locks them
    session.execute(delete(Run).filter_by(owner_id=owner.id))
    session.execute(delete(Victory).filter_by(user_id=owner.id))


def _new_run(
    session: Session, owner: User, texts: Mapping[str, str], source: str, opponent: Version
) -> Run:
    check_texts(texts)
    if refusal := why_no_run(session, owner.id):
        raise Forbidden(refusal)
    lock(session, f"runs of {owner.id}")
    if active := next((run for run in runs_of(session, owner) if run.is_active), None):
        raise Conflict(f"Your run {active.id} is not over. Wait for it, or stop it.")
    return Run(owner_id=owner.id, texts=dict(texts), source=source, opponent_id=opponent.id)


def _add(session: Session, owner: User, run: Run) -> Run:
    for old in runs_of(session, owner)[KEPT_RUNS - 1 :]:
        if old.id != run.previous_id:
            session.delete(old)
    session.add(run)
    session.flush()
    _queue_part(session, run)
    return run


def _queue_part(session: Session, run: Run) -> None:
    priority = int(usage.total(session, _meter(run.owner_id), _SHARE_MINUTES) // _SHARE_SECONDS)
    session.add(Job(kind="run", lane="run", run_id=run.id, priority=priority))


def _meter(user_id: int) -> str:
    return f"{usage.RUNS}{user_id}"
