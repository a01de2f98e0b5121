"""A tournament's similarity report, for its organiser."""

from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import DateTime, Float, Integer, List, Nested, String
from apiflask.validators import OneOf

from raurau_platform.core.errors import NotFound
from raurau_platform.tournaments.entries import lock_tournament
from raurau_platform.tournaments.models import Similarity
from raurau_platform.tournaments.similarity import queue_report
from raurau_platform.web.api.common import route
from raurau_platform.web.api.organising import own_tournament
from raurau_platform.web.api.tournaments import TOURNAMENT
from raurau_platform.web.context import db, transaction

blueprint = APIBlueprint("api_similarity", __name__, tag="Organising")


class Alike(Schema):
    entry_ids = List(Integer())
    reference = String(
        allow_none=True, metadata={"description": "The house bot or example that is alike too."}
    )


class AlikeCodeOut(Alike):
    shares = List(Float(), metadata={"description": "How much of each one's code the other has."})


class SameFileOut(Alike):
    files = List(
        String(), metadata={"description": "Its name in each entry, or the shared sources."}
    )


class AlikeChoicesOut(Alike):
    same = Integer()
    compared = Integer()


class LeftOut(Schema):
    unreadable = List(Integer(), metadata={"description": "Entries whose code is gone."})
    no_source = List(Integer(), metadata={"description": "Modules without their source."})
    too_large = List(Integer(), metadata={"description": "Entries with source that was not read."})
    template = List(Integer(), metadata={"description": "Mostly code that half the class has."})
    code_pairs = Integer(metadata={"description": "How many pairs were not examined."})
    choice_pairs = Integer(metadata={"description": "How many pairs are not listed."})


class SimilarityOut(Schema):
    status = String(validate=OneOf(["running", "finished", "failed"]))
    percent_done = Integer()
    failure = String()
    created_at = DateTime()
    code = List(Nested(AlikeCodeOut))
    examples = List(Nested(AlikeCodeOut), metadata={"description": "Mostly their `reference`."})
    shared_code = List(Nested(SameFileOut), metadata={"description": "Set apart from `code`."})
    files = List(Nested(SameFileOut))
    choices = List(Nested(AlikeChoicesOut))
    not_compared = List(Integer(), metadata={"description": "Entries that made too few choices."})
    left_out = Nested(LeftOut, allow_none=True)


@route(blueprint, f"POST {TOURNAMENT}/similarity", 403, 409, token=True)
@blueprint.output(SimilarityOut, 202)
def compare(tournament_id: int) -> Any:
    """Have the frozen entries compared. This replaces the last report"""
    own_tournament(tournament_id)
    with transaction() as session:
        queue_report(session, lock_tournament(session, tournament_id))
        return _as_data(session.get_one(Similarity, tournament_id))


@route(blueprint, f"GET {TOURNAMENT}/similarity", 403, token=True)
@blueprint.output(SimilarityOut)
def report(tournament_id: int) -> Any:
    """Which entries are alike, in code, data files or choices"""
    if found := db().get(Similarity, own_tournament(tournament_id).id):
        return _as_data(found)
    raise NotFound("Its entries have not been compared. A POST to this address starts that.")


def _as_data(row: Similarity) -> dict[str, Any]:
    def who(bots: list[str]) -> dict[str, Any]:
        entry_ids = [int(bot) for bot in bots if bot in row.versions]
        reference = next((bot for bot in bots if bot not in row.versions), None)
        return {"entry_ids": entry_ids, "reference": reference}

    def pairs(*kinds: str) -> list[dict[str, Any]]:
        return [pair | who(pair["bots"]) for kind in kinds for pair in row.report.get(kind, [])]

    files = [
        who([bot for bot, _ in group]) | {"files": [f for bot, f in group if bot in row.versions]}
        for group in row.report.get("files", [])
    ]
    left_out = row.report.get("left_out")
    return {
        **{name: getattr(row, name) for name in ("percent_done", "failure", "created_at")},
        "status": "failed" if row.failure else "finished" if row.report else "running",
        "code": pairs("code"),
        "examples": pairs("examples"),
        "shared_code": pairs("shared_code"),
        "left_out": left_out and left_out | {"too_large": [b for b, _ in left_out["too_large"]]},
        "files": files,
        "choices": pairs("choices", "plays_as"),
        "not_compared": row.report.get("not_compared", []),
    }
