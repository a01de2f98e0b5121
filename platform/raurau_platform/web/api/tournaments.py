"""Reading tournaments and entering them. organising.py has the organiser's routes."""

import json
from collections.abc import Callable, Iterator
from typing import IO, Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, DateTime, Float, Integer, List, Nested, String
from apiflask.validators import OneOf
from flask import Response
from marshmallow import pre_dump
from sqlalchemy.orm import Session

from raurau_platform.brackets.formats import TITLES
from raurau_platform.brackets.languages import LANGUAGES
from raurau_platform.brackets.schedule import Pairing
from raurau_platform.brackets.sheet import to_csv
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import entries, exports
from raurau_platform.tournaments.grades import grades, public_standings
from raurau_platform.tournaments.models import STATES, Entry, Tournament
from raurau_platform.tournaments.organising import ACTS
from raurau_platform.tournaments.queries import list_tournaments, load_uploads, progress_of
from raurau_platform.tournaments.state import state_of
from raurau_platform.web.api.common import Paged, PageQuery, TermsOut, id_field, route
from raurau_platform.web.common import limits
from raurau_platform.web.common.arrival import arrived_at
from raurau_platform.web.common.caching import remembered
from raurau_platform.web.common.context import db, member, transaction, visitor
from raurau_platform.web.common.downloads import built_once, download, heavy, very_heavy

blueprint = APIBlueprint("api_tournaments", __name__, tag="Tournaments")

ONE = "/tournaments/<int:tournament_id>"


class TournamentBrief(Schema):
    id = Integer()
    name = String()
    organiser = String(attribute="organiser.name")
    format = String(attribute="kind", validate=OneOf(list(TITLES)))
    state = String(validate=OneOf(STATES))
    deadline = DateTime()
    starts_at = DateTime()
    ended_at = DateTime(allow_none=True)


class Tournaments(Paged):
    tournaments = List(Nested(TournamentBrief), attribute="items")


class EntryOut(Schema):
    id = Integer()
    number = Integer(allow_none=True, metadata={"description": "Its seeding, from the start on."})
    bot_id = Integer()
    bot = String()
    owner = String()
    version_id = Integer(allow_none=True, metadata={"description": "What plays, as things stand."})
    follows = Boolean(metadata={"description": "Whether a newer upload will replace it."})
    awaits_check = Boolean()
    out = Boolean()

    @pre_dump
    def gather(self, entry: Entry, **_: object) -> dict[str, Any]:
        version = entries.version_to_play(entry)
        return {
            **{name: getattr(entry, name) for name in ("id", "number", "bot_id", "follows")},
            "bot": entry.bot.name,
            "owner": entry.bot.owner_name,
            "version_id": version and version.id,
            "awaits_check": entries.awaits_check(entry),
            "out": entry.out_in_round is not None,
        }


class ActOut(Schema):
    kind = String(validate=OneOf(list(ACTS)))
    by = String(attribute="actor.name", dump_default=None, allow_none=True)
    entry_id = Integer(allow_none=True)
    note = String()
    created_at = DateTime()


class TournamentOut(TournamentBrief, TermsOut):
    rounds = Integer()
    extra_matches = Integer()
    house_bots = Boolean()
    house_master = Boolean()
    languages = String(validate=OneOf(list(LANGUAGES)))
    needs_code = Boolean(attribute="has_code")
    seed_hash = String()
    seed = String(allow_none=True, metadata={"description": "Null until the tournament ends."})
    entries = List(Nested(EntryOut))
    acts = List(Nested(ActOut), attribute="audit_log")


class PairingOut(Schema):
    round = Integer()
    first = Integer(allow_none=True, metadata={"description": "An entry's number."})
    second = Integer(allow_none=True)
    state = String(metadata={"description": "due, played, bye, walkover, seeding or struck."})
    winner = Integer(allow_none=True)
    won = List(Float(), metadata={"description": "Each side's games."})
    match_ids = List(Integer())


class Pairings(Schema):
    pairings = List(Nested(PairingOut))


class Entered(Schema):
    entry = Nested(EntryOut)


class EntryIn(Schema):
    bot_id = id_field(required=True, strict=True)
    version_id = id_field(strict=True)
    code = String()


@route(blueprint, "GET /tournaments")
@blueprint.input(PageQuery, "query")
@blueprint.output(Tournaments)
def tournaments(query_data: dict[str, int]) -> Any:
    """Tournaments: those that are on, then those to come, then the past ones"""
    return list_tournaments(db(), query_data["page"])


@route(blueprint, f"GET {ONE}")
@blueprint.output(TournamentOut)
def tournament(tournament_id: int) -> Any:
    """A tournament, with its entries and its organiser's acts"""
    found = fetch(db(), Tournament, tournament_id)

    def describe() -> str:
        load_uploads(db(), found)
        return json.dumps(TournamentOut().dump(found))

    text = remembered(("tournament", state_of(db(), found)), describe)
    return Response(text + "\n", mimetype="application/json")


@route(blueprint, f"GET {ONE}/pairings")
@blueprint.output(Pairings)
@heavy
def pairings(tournament_id: int) -> Any:
    """Every pairing so far, by round. A knockout's are in the order of its bracket"""
    found = fetch(db(), Tournament, tournament_id)

    def write(file: IO[bytes]) -> None:
        rounds = (Pairings().dump({"pairings": each})["pairings"] for each in _rounds(found))
        texts = (json.dumps(each, separators=(",", ":"))[1:-1] for each in rounds)
        file.write(b'{"pairings":[%s]}\n' % ",".join(texts).encode())

    name = f"pairings-{tournament_id}.json"
    response = built_once(name, "application/json", lambda: state_of(db(), found), write)
    del response.headers["Content-Disposition"]
    return response


def _rounds(tournament: Tournament) -> Iterator[list[dict[str, Any]]]:
    """One at a time, since a large round robin has 100,000 pairings."""
    progress = progress_of(db(), tournament)

    def described(pairing: Pairing) -> dict[str, Any]:
        booked = (progress.booked.get(f) for f in (*pairing.played, pairing.due) if f)
        fields = {name: getattr(pairing, name, None) for name in PairingOut._declared_fields}
        return fields | {"match_ids": [each.match_id for each in booked if each]}

    return (list(map(described, pairings)) for pairings in progress.sheet.schedule.rounds)


@route(blueprint, f"GET {ONE}/standings.json", file="application/json")
def standings_json(tournament_id: int) -> Response:
    """The standings. The organiser's have a line for each student, with their real name"""
    return _as_json(_standings(tournament_id), tournament_id)


@route(blueprint, f"GET {ONE}/standings.csv", file="text/csv")
def standings_csv(tournament_id: int) -> Response:
    """The standings as CSV. The organiser's have a line for each student, with their real name"""
    return download(to_csv(_standings(tournament_id)), f"standings-{tournament_id}.csv", "text/csv")


@route(blueprint, f"GET {ONE}/public-standings.json", file="application/json")
def public_json(tournament_id: int) -> Response:
    """The standings without real names, whoever asks"""
    records = _public_standings(fetch(db(), Tournament, tournament_id))
    return _as_json(records, tournament_id, "public-")


@route(blueprint, f"GET {ONE}/public-standings.csv", file="text/csv")
def public_csv(tournament_id: int) -> Response:
    """The standings as CSV, without real names, whoever asks"""
    records = _public_standings(fetch(db(), Tournament, tournament_id))
    return download(to_csv(records), f"public-standings-{tournament_id}.csv", "text/csv")


@route(blueprint, f"GET {ONE}/archive", 409, 429, file="application/zip")
@limits.archives
@very_heavy
def archive(tournament_id: int) -> Response:
    """A finished tournament's seed, results and replays, for `raurau verify`"""
    return send_zip(exports.write_archive, fetch(db(), Tournament, tournament_id), "tournament")


@route(blueprint, f"POST {ONE}/entry", 403, 409, 429, token=True)
@limits.entries
@blueprint.input(EntryIn)
@blueprint.output(Entered)
def enter(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """Enter a bot, or swap the one entered

    Without `version_id`, its newest upload that arrives in time and passes its check plays.
    """
    with transaction() as session:
        return {
            "entry": entries.enter(
                session, tournament_id, member(), arrived_at=arrived_at(), **json_data
            )
        }


@route(blueprint, f"DELETE {ONE}/entry", 403, 409, token=True)
@blueprint.output({}, 204)
def leave(tournament_id: int) -> str:
    """Withdraw your entry, before the deadline"""
    with transaction() as session:
        entries.leave(session, tournament_id, member(), arrived_at())
    return ""


def send_zip(
    write: Callable[[Session, Tournament, IO[bytes]], None], tournament: Tournament, name: str
) -> Response:
    """`write` must give the same to every reader who gets this far."""
    return built_once(
        f"{name}-{tournament.id}.zip",
        "application/zip",
        lambda: state_of(db(), tournament),
        lambda file: write(db(), tournament, file),
    )


def _standings(tournament_id: int) -> list[dict[str, Any]]:
    found = fetch(db(), Tournament, tournament_id)
    return grades(db(), found) if found.is_run_by(visitor()) else _public_standings(found)


def _public_standings(tournament: Tournament) -> list[dict[str, Any]]:
    key = "standings", state_of(db(), tournament)
    return list(json.loads(remembered(key, lambda: json.dumps(public_standings(db(), tournament)))))


def _as_json(records: list[dict[str, Any]], tournament_id: int, prefix: str = "") -> Response:
    data = json.dumps({"standings": records}, ensure_ascii=False, indent=1).encode()
    return download(data, f"{prefix}standings-{tournament_id}.json", "application/json")
