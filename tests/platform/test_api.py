"""The API against its own OpenAPI document."""

import warnings

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode, checks
from schemathesis.specs.openapi import checks as openapi

from raurau_platform.accounts.models import User
from raurau_platform.core.distribution import shipped_folder
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.similarity import queue_report
from raurau_platform.web.app import create_app
from support.contests import tournaments_in
from support.site import file_field

DOCUMENT = "/api/v1/openapi.json"
CHECKS = [
    checks.not_a_server_error,
    openapi.status_code_conformance,
    openapi.content_type_conformance,
    openapi.response_schema_conformance,
]


def operations(app):
    return [
        found.ok() for found in schemathesis.openapi.from_wsgi(DOCUMENT, app).get_all_operations()
    ]


def headers_by_operation(town):
    """The admin's token for the admins' routes, and the owner's for all others."""
    owner, admin = ({"Authorization": f"Bearer {town.token(u)}"} for u in (town.owner, town.admin))
    return lambda operation: admin if "Admin" in operation.tags else owner


def test_the_document_is_valid_and_has_every_route_as_the_manual_does(town):
    app = create_app(town.settings, town.database)
    with warnings.catch_warnings(action="error", category=UserWarning):
        schema = schemathesis.openapi.from_wsgi(DOCUMENT, app)
    schema.validate()
    served = [rule for rule in app.url_map.iter_rules() if rule.rule.startswith("/api/")]
    assert len(operations(app)) == len(served) - 1  # all but the document itself
    manual = (shipped_folder("docs") / "api.md").read_text()
    named = (f"`{o.method.upper()} {o.path.removeprefix('/api/v1')}" for o in operations(app))
    assert not [route for route in named if route not in manual]


def test_answers_about_real_things_follow_the_document(town):
    """Random ids seldom name anything, so here each operation gets ids that do."""
    headers_for = headers_by_operation(town)
    known = {"name": "duel", "bot_id": town.bot, "version_id": town.retired, "match_id": town.match}
    known["tournament_id"] = tournaments_in(town)["past_cup"].id
    known |= {"user_id": town.owner.id, "token_id": 1, "number": 1}
    with town.write() as session:
        queue_report(session, session.get(Tournament, known["tournament_id"]))
    bodies = {
        "POST /api/v1/challenges": {"bot_id": town.bot, "opponent_id": town.rival_bot},
        "POST /api/v1/users": {"name": "newcomer"},
        "POST /api/v1/ladders": {"name": "trio"},
        "POST /api/v1/policy/quotas": {},
        "POST /api/v1/tournaments/plan": {"entries": 8},
        "POST /api/v1/tournaments/{tournament_id}/class-list/preview": {"text": "Li Wei"},
    }
    start = town.snapshot()
    for operation in operations(town.app):
        names = [parameter.name for parameter in operation.path_parameters]
        if set(names) <= set(known) and bool(list(operation.body)) == (operation.label in bodies):
            body = {"body": bodies[operation.label]} if operation.label in bodies else {}
            case = operation.Case(path_parameters={name: known[name] for name in names}, **body)
            response = case.call_and_validate(headers=headers_for(operation), checks=CHECKS)
            is_too_late = operation.label.startswith("DELETE /api/v1/tournaments")
            assert response.status_code < 300 or is_too_late, operation.label
            town.reset(start)


@pytest.mark.slow
def test_random_requests_get_documented_answers(town):
    headers_for = headers_by_operation(town)
    with town.write() as session:
        session.get(User, town.owner.id).role = "organiser"
    start = town.snapshot()
    quick = settings(
        max_examples=8,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    for operation in operations(town.app):
        has_input = any(operation.iter_parameters()) or list(operation.body)
        # Any text is a well-formed name, so such a route has no bad input to generate.
        names = [parameter.name for parameter in operation.iter_parameters()]
        only_a_name = names == ["name"] and not list(operation.body)
        modes = [GenerationMode.POSITIVE] if only_a_name else GenerationMode
        for mode in modes if has_input else []:

            @quick
            @given(case=operation.as_strategy(generation_mode=mode))
            def answers_as_documented(case):
                case.call_and_validate(headers=headers_for(case.operation), checks=CHECKS)

            answers_as_documented()
            town.reset(start)  # it may have revoked a token, or suspended its user


def test_an_id_past_the_largest_is_not_found_whatever_the_method(town):
    client, path = town.client(town.admin), "/api/v1/tournaments/8236580572/class-list"
    assert client.get(path).status_code == client.post(path, json={}).status_code == 404


def test_a_bot_goes_from_upload_to_the_leaderboard(town):
    client = town.client(town.other)
    sent = client.post("/api/v1/bots", data={"name": "magpie", "file": file_field()})
    version = sent.json["version"]
    assert (sent.status_code, version["status"], version["number"]) == (201, "checking", 2)
    town.work()
    assert client.get(f"/api/v1/versions/{version['id']}").json["status"] == "active"
    town.play(version["id"], "house:greedy")
    entries = town.client().get("/api/v1/ladders/duel/leaderboard").json["entries"]
    own = next(entry for entry in entries if entry["owner"] == "other")
    assert own["low"] < own["elo"] < own["high"] and (own["version"], own["games"]) == (2, 4)
    assert [entry["elo"] for entry in entries] == sorted((e["elo"] for e in entries), reverse=True)


def test_bad_requests_get_a_message_that_names_the_cause(town):
    client, as_json = town.client(town.owner), {"content_type": "application/json"}
    for response, status, cause in [
        (client.get("/api/v1/matches?page=0"), 400, "page"),
        (client.get("/api/v1/ladders/chess/leaderboard"), 404, "duel, table"),
        (client.get(f"/api/v1/matches/{2**70}"), 404, "nothing at this address"),
        (client.post("/api/v1/bots", data={"name": "x"}), 400, "file"),
        (client.post("/api/v1/challenges", data="[" * 100_000, **as_json), 400, "JSON"),
        (client.post("/api/v1/challenges", data=" " * 2**21, **as_json), 413, "limit"),
        (
            client.post("/api/v1/tokens", json={"name": "\ud800", "password": "\ud800"}),
            403,
            "match",
        ),
        (client.put("/api/v1/me"), 405, "method"),
    ]:
        assert response.status_code == status and cause in response.json["message"], response.json
