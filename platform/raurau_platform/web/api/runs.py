"""The API of runs: private, unrated games of files that need not be a version."""

from dataclasses import asdict
from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, Dict, Float, Integer, List, Nested, Raw, String
from apiflask.validators import Length, OneOf, Range
from marshmallow import ValidationError

from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import MatchTerms
from raurau_platform.runs import queueing
from raurau_platform.runs.games import change_of, games_of, points_of
from raurau_platform.runs.measuring import measured_review
from raurau_platform.runs.models import RUN_STATUSES, Run
from raurau_platform.services.starters import data_files, find_opponent
from raurau_platform.services.status import why_runs_wait
from raurau_platform.stats.scores import Score
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.api.common import TermsOut, id_field, route
from raurau_platform.web.context import db, member, transaction
from raurau_platform.web.security import rate_limits as limits

blueprint = APIBlueprint("api_runs", __name__, tag="Runs")

_LONGEST_SEED = 100


def _check_seed(seed: object) -> None:
    if type(seed) not in (int, str) or len(str(seed)) > _LONGEST_SEED:
        raise ValidationError(f"Give a whole number, or up to {_LONGEST_SEED} characters.")


class RunIn(Schema):
    files = Dict(
        keys=String(), values=String(), required=True, metadata={"description": "Names to text."}
    )
    opponent = String(
        load_default="house:greedy",
        validate=Length(max=200),
        metadata={
            "description": "A house bot, the name of a bot of yours, or `version:ID` of yours."
        },
    )
    games = Integer(
        strict=True,
        load_default=20,
        validate=Range(1, queueing.MAX_GAMES),
        metadata={"description": "It is rounded up to whole deals."},
    )
    seed = Raw(
        load_default=None,
        validate=_check_seed,
        metadata={"description": "A whole number or a text. The same seed gives the same deals."},
    )
    ladder = String(
        load_default="duel", metadata={"description": "Whose rules and clock to play by."}
    )
    tournament_id = id_field(load_default=None, metadata={"description": "In place of `ladder`."})
    data_from = String(
        load_default="",
        validate=Length(max=200),
        metadata={"description": "`version:ID` or `example:NAME`, whose data files are added."},
    )
    boss = Boolean(
        load_default=False,
        metadata={
            "description": "Fight a house bot on secret deals, until the lead is real or not."
        },
    )
    measure = Boolean(
        load_default=False,
        metadata={
            "description": "Measure what mending each bad habit gains. It stops after a minute."
        },
    )


class FaultOut(Schema):
    cause = String()
    file = String(allow_none=True)
    line = Integer(allow_none=True)
    message = String()
    cure = String()
    traceback = String()
    game = Integer(allow_none=True)
    move = Integer(allow_none=True, metadata={"description": "From 1, as in the viewer."})


class ChangeOut(Schema):
    verdict = String(validate=OneOf(("same", "better", "worse", "may be luck")))
    games = Integer()
    changed_games = Integer()
    gain = Float()
    low = Float()
    high = Float()


class RunGameOut(Schema):
    number = Integer()
    score = Float()
    differs_at = Integer(
        allow_none=True, metadata={"description": "The first move that has changed."}
    )


class RunOut(TermsOut):
    id = Integer()
    status = String(validate=OneOf(RUN_STATUSES))
    failure = String(metadata={"description": "Why it failed, or why it cannot start just now."})
    ahead = Integer(allow_none=True, metadata={"description": "How many runs wait before it."})
    opponent = String()
    seed = String(allow_none=True)
    is_clock_cut = Boolean()
    games = Integer(metadata={"description": "Played so far. The first fault ends a run."})
    score = Float(allow_none=True)
    low = Float(allow_none=True, metadata={"description": "With `high`, the score's 95% interval."})
    high = Float(allow_none=True)
    fault = Nested(FaultOut, allow_none=True)
    boss = Boolean()
    won = Boolean(
        allow_none=True, metadata={"description": "Whether a finished boss fight was won."}
    )
    change = Nested(
        ChangeOut, allow_none=True, metadata={"description": "Since the run on these deals."}
    )
    measure = Boolean()
    review = Raw(
        allow_none=True, metadata={"description": "What was measured, once the run is over."}
    )
    results = List(Nested(RunGameOut), metadata={"description": "Empty until the run is over."})


@route(blueprint, "POST /runs", 400, 403, 404, 409, 410, 429, token=True)
@limits.runs
@blueprint.input(RunIn, arg_name="body")
@blueprint.output(RunOut, 201)
def start_run(body: dict[str, Any]) -> dict[str, Any]:
    """Play files in the arena's sandbox, privately and unrated. You have one run at a time."""
    user, texts, source = member(), body["files"], body["data_from"]
    source = source if data_files(db(), user, source) else ""
    with transaction() as session:
        opponent = find_opponent(session, user, body["opponent"])
        if body["boss"]:
            run = queueing.start_boss_fight(session, user, texts, source, opponent)
        else:
            seed = None if body["seed"] is None else str(body["seed"])
            terms, games = _terms(body), body["games"]
            run = queueing.start_run(
                session, user, texts, source, opponent, terms, games, seed, body["measure"]
            )
    return _report(run)


@route(blueprint, "GET /runs/<int:run_id>", 404, token=True)
@blueprint.output(RunOut)
def get_run(run_id: int) -> dict[str, Any]:
    """One of your runs. A bot's own fault leaves it `finished`."""
    return _report(queueing.own_run(db(), member(), run_id))


@route(blueprint, "POST /runs/<int:run_id>/stop", 404, token=True)
@blueprint.output(RunOut)
def stop_run(run_id: int) -> dict[str, Any]:
    """Stop a run, which leaves it `failed`, with the games that it has stored."""
    user = member()
    with transaction() as session:
        run = queueing.own_run(session, user, run_id)
        queueing.stop_run(session, run)
    return _report(run)


def _terms(body: dict[str, Any]) -> MatchTerms:
    if body["tournament_id"]:
        return fetch(db(), Tournament, body["tournament_id"])
    return ladder_named(db(), body["ladder"])


def _report(run: Run) -> dict[str, Any]:
    session = db()
    games = games_of(session, run.id) if run.deals_played else []
    score = Score.of(points_of(run, games), run.rules.players) if games else None
    low, high = score.interval() if score else (None, None)
    change = None if run.is_active else change_of(session, run, games)
    is_queued, is_decided = run.status == "queued", run.is_boss_fight and run.status == "finished"
    plain = "id", "status", "seed", "is_clock_cut", "fault", "rules", "clock", "deals"
    return {name: getattr(run, name) for name in plain} | {
        "failure": (why_runs_wait(session) or "") if is_queued else run.failure,
        "ahead": queueing.runs_ahead(session, run) if is_queued else None,
        "opponent": run.opponent.label,
        "games": len(games),
        "score": score and score.mean,
        "low": low,
        "high": high,
        "boss": run.is_boss_fight,
        "won": queueing.has_won(session, run) if is_decided else None,
        "change": change and asdict(change),
        "measure": run.coaching is not None,
        "review": None if run.is_active else measured_review(run),
        "results": [] if run.is_active else games,
    }
