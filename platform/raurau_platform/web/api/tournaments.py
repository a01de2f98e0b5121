"""Reading tournaments. entering.py has the entrants' routes, and organising.py the organiser's."""

import json
from collections.abc import Callable, Iterator
from functools import partial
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
from raurau_platform.grading.grades import unranked_before_playing
from raurau_platform.grading.tables.writing import to_csv
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import exports
from raurau_platform.tournaments.forecast import expected_end
from raurau_platform.tournaments.grades import grades
from raurau_platform.tournaments.models import STATES, HandInKind, Tournament
from raurau_platform.tournaments.organising import ACTION_PHRASES
from raurau_platform.tournaments.queries import (
    list_tournaments,
    progress_of,
    stage_of,
)
from raurau_platform.tournaments.records import Records
from raurau_platform.tournaments.status import Record
from raurau_platform.web.api.common import Paged, PageQuery, TermsOut, route
from raurau_platform.web.caching.folder import file_lock
from raurau_platform.web.caching.texts import text_cache
from raurau_platform.web.context import db, visitor
from raurau_platform.web.handling.downloads import cached_download, download, heavy, very_heavy
from raurau_platform.web.security import rate_limits as limits

blueprint = APIBlueprint("api_tournaments", __name__, tag="Tournaments")

TOURNAMENT = "/tournaments/<int:tournament_id>"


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
    def gather(self, record: Record, **_: object) -> dict[str, Any]:
        entry, status = record.entry, record.status
        assert entry
        is_pinned = status.offer.choice and status.offer.choice.kind == HandInKind.CHOSEN_VERSION
        return {
            **{name: getattr(entry, name) for name in ("id", "number", "bot_id")},
            "bot": entry.bot.name,
            "owner": entry.bot.owner_name,
            "version_id": status.version and status.version.id,
            "follows": not (entry.is_frozen or is_pinned),
            "awaits_check": status.awaits_check,
            "out": entry.out_in_round is not None,
        }


class ActOut(Schema):
    kind = String(validate=OneOf(list(ACTION_PHRASES)))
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
    listed_only = Boolean(
        allow_none=True,
        metadata={"description": "With no join code, only its class list may enter."},
    )
    seed_hash = String()
    seed = String(allow_none=True, metadata={"description": "Null until the tournament ends."})
    expected_end = DateTime(allow_none=True, metadata={"description": "From its pace so far."})
    entries = List(Nested(EntryOut))
    acts = List(Nested(ActOut), attribute="audit_log")

    def get_attribute(self, obj: Tournament, attr: str, default: Any) -> Any:
        if attr == "entries":
            return list(map(Records(db(), obj).of_entry, obj.entries))
        if attr == "expected_end":
            is_running = obj.state == "running"
            return (
                expected_end(db(), obj, progress_of(db(), obj).view.schedule)
                if is_running
                else None
            )
        return super().get_attribute(obj, attr, default)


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


@route(blueprint, "GET /tournaments")
@blueprint.input(PageQuery, "query")
@blueprint.output(Tournaments)
def tournaments(query_data: dict[str, int]) -> Any:
    """Tournaments: those that are on, then those to come, then the past ones"""
    return list_tournaments(db(), query_data["page"])


@route(blueprint, f"GET {TOURNAMENT}")
@blueprint.output(TournamentOut)
def tournament(tournament_id: int) -> Any:
    """A tournament, with its entries and its organiser's acts"""
    found = fetch(db(), Tournament, tournament_id)
    text = _cached_json("tournament", found, partial(TournamentOut().dump, found))
    return Response(text + "\n", mimetype="application/json")


@route(blueprint, f"GET {TOURNAMENT}/pairings")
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
    response = cached_download(name, "application/json", partial(_version, found), write)
    del response.headers["Content-Disposition"]
    return response


def _rounds(tournament: Tournament) -> Iterator[list[dict[str, Any]]]:
    """Yield the pairings round by round, since a large round robin has 100,000 of them."""
    progress = progress_of(db(), tournament)

    def described(pairing: Pairing) -> dict[str, Any]:
        matches = (progress.matches.get(f) for f in (*pairing.played, pairing.due) if f)
        fields = {name: getattr(pairing, name, None) for name in PairingOut._declared_fields}
        return fields | {"match_ids": [each.match_id for each in matches if each]}

    return (list(map(described, pairings)) for pairings in progress.view.schedule.rounds)


@route(blueprint, f"GET {TOURNAMENT}/standings.json", file="application/json")
def standings_json(tournament_id: int) -> Response:
    """The standings. The organiser's have a line for each student, with their real name"""
    return _as_json(_standings(tournament_id), tournament_id)


@route(blueprint, f"GET {TOURNAMENT}/standings.csv", file="text/csv")
def standings_csv(tournament_id: int) -> Response:
    """The standings as CSV. The organiser's have a line for each student, with their real name"""
    return download(to_csv(_standings(tournament_id)), f"standings-{tournament_id}.csv", "text/csv")


@route(blueprint, f"GET {TOURNAMENT}/public-standings.json", file="application/json")
def public_json(tournament_id: int) -> Response:
    """The standings without real names, whoever asks"""
    records = _public_standings(fetch(db(), Tournament, tournament_id))
    return _as_json(records, tournament_id, "public-")


@route(blueprint, f"GET {TOURNAMENT}/public-standings.csv", file="text/csv")
def public_csv(tournament_id: int) -> Response:
    """The standings as CSV, without real names, whoever asks"""
    records = _public_standings(fetch(db(), Tournament, tournament_id))
    return download(to_csv(records), f"public-standings-{tournament_id}.csv", "text/csv")


@route(blueprint, f"GET {TOURNAMENT}/archive", 409, 429, file="application/zip")
@limits.archives
@very_heavy
def archive(tournament_id: int) -> Response:
    """A finished tournament's seed, results and replays, for `raurau verify`"""
    return send_zip(exports.write_archive, fetch(db(), Tournament, tournament_id), "tournament")


def send_zip(
    write: Callable[[Session, Tournament, IO[bytes]], None], tournament: Tournament, name: str
) -> Response:
    """Send a zip from the cache. What `write` writes must not depend on the reader."""

    def build(file: IO[bytes]) -> None:
        db().rollback()  # hold no connection while waiting
        with file_lock("zipping"):  # it takes much memory, so a machine builds one at a time
            write(db(), tournament, file)

    filename = f"{name}-{tournament.id}.zip"
    return cached_download(filename, "application/zip", partial(_version, tournament), build)


def _version(tournament: Tournament) -> object:
    return tournament.revision, stage_of(db(), tournament)


def _cached_json(name: str, tournament: Tournament, make: Callable[[], object]) -> str:
    key = name, stage_of(db(), tournament)
    return str(text_cache().get(key, lambda: json.dumps(make()), tournament.revision))


def _standings(tournament_id: int) -> list[dict[str, Any]]:
    found = fetch(db(), Tournament, tournament_id)
    return grades(db(), found) if found.is_run_by(visitor()) else _public_standings(found)


def _public_standings(tournament: Tournament) -> list[dict[str, Any]]:
    text = _cached_json(
        "standings", tournament, lambda: progress_of(db(), tournament).view.records()
    )
    lines = list(json.loads(text))
    return lines if tournament.status == "finished" else list(map(unranked_before_playing, lines))


def _as_json(records: list[dict[str, Any]], tournament_id: int, prefix: str = "") -> Response:
    data = json.dumps({"standings": records}, ensure_ascii=False, indent=1).encode()
    return download(data, f"{prefix}standings-{tournament_id}.json", "application/json")
