"""Every route, pages and API, as a stranger, another user, the owner and an admin."""

from functools import partial
from importlib import metadata
from types import SimpleNamespace

import pytest

from raurau_platform.accounts.links import make_link
from raurau_platform.accounts.models import User
from raurau_platform.accounts.tokens import tokens_of
from raurau_platform.core.distribution import wheel_name
from raurau_platform.web.app import create_app
from support.arena import PASSWORD
from support.contests import FORM, TOMORROW, tournaments_in
from support.runs import DRAFT_KEY, FILES, draft_body, play_run, save_draft
from support.site import file_field

# Statuses for: a stranger, another user, the owner, an admin. 302 is the way to the sign-in page.
PUBLIC = 200, 200, 200, 200
ANYONE_POSTS = 303, 303, 303, 303
STRANGERS = 200, 302, 302, 302
MEMBERS = 302, 200, 200, 200
MEMBERS_POST = 302, 303, 303, 303
PRIVATE = 302, 403, 200, 200
OWNER_ALONE = 302, 404, 200, 404
OWNER_POSTS = 302, 403, 303, 403
ADMINS = 302, 403, 403, 200
ADMINS_POST = 302, 403, 403, 303
API_PRIVATE = 401, 403, 200, 200
API_OWNER = 401, 403, 200, 403
API_OWNER_ALONE = 401, 404, 200, 404
API_ADMINS = 401, 403, 403, 200
API_ADMINS_ADD = 401, 403, 403, 201

CLOCK = {"clock-per_game": 1, "clock-per_decision": 0, "clock-start": 5, "share": 10}
RULES = {"players": 3, "rules-decks": 1, "rules-hand_size": 7}
NEWCOMER = {"name": "newcomer", "password": PASSWORD}
RETURNING = {"name": "owner", "password": PASSWORD}


def routes(t):
    """Method and path, the statuses, and the form or (for the API) the JSON that is sent."""
    challenge = {"bot_id": t.bot, "opponent_id": t.rival_bot}
    game = f"/matches/{t.match}/games/1"
    return [
        ("GET /", PUBLIC),
        ("GET /healthz", PUBLIC),
        ("GET /status", PUBLIC),
        ("GET /static/css/site.css", PUBLIC),
        ("GET /docs", PUBLIC),
        ("GET /docs/rules", PUBLIC),
        ("GET /docs/examples", PUBLIC),
        ("GET /docs/images/viewer.png", PUBLIC),
        ("GET /examples/first_bot.py", PUBLIC),
        (f"GET /sdk/{wheel_name()}", PUBLIC),
        ("GET /ladders/duel", PUBLIC),
        ("GET /matches", PUBLIC),
        (f"GET /matches/{t.match}", PUBLIC),
        (f"GET /matches/{t.private_match}/logs", PRIVATE),
        (f"GET {game}", PUBLIC),
        (f"GET {game}/frames", PUBLIC),
        (f"GET {game}/review", PUBLIC),
        # Accounts
        ("GET /sign-up", STRANGERS),
        ("POST /sign-up", ANYONE_POSTS, NEWCOMER),
        ("GET /sign-in", STRANGERS),
        ("POST /sign-in", ANYONE_POSTS, RETURNING),
        ("POST /sign-out", ANYONE_POSTS),
        (f"GET {t.link}", PUBLIC),
        (f"POST {t.link}", ANYONE_POSTS, {"password": PASSWORD}),
        ("GET /account", MEMBERS),
        ("POST /account/password", MEMBERS_POST, {"current": PASSWORD, "new": PASSWORD}),
        ("POST /account/tokens", MEMBERS_POST, {"label": "laptop"}),
        (f"POST /account/tokens/{t.token}/revoke", (302, 404, 303, 404)),
        ("POST /account/delete", (302, 303, 303, 409), {"password": PASSWORD}),
        # Bots
        ("GET /me", MEMBERS),
        ("GET /upload", MEMBERS),
        ("POST /upload", MEMBERS_POST, {"name": "new", "file": file_field}),
        (f"GET /bots/{t.bot}", PUBLIC),
        (f"GET /bots/{t.bot}/review", PRIVATE),
        (f"POST /bots/{t.bot}/retire", OWNER_POSTS),
        (f"POST /bots/{t.bot}/rename", OWNER_POSTS, {"name": "Shark"}),
        (f"POST /bots/{t.bot}/ladders/duel/leave", OWNER_POSTS),
        (f"POST /bots/{t.bot}/ladders/duel/join", OWNER_POSTS),
        (f"POST /versions/{t.active}/ladders/duel/lift-quarantine", (302, 403, 303, 303)),
        ("POST /challenges", OWNER_POSTS, challenge),
        (f"GET /versions/{t.rejected}", PUBLIC),
        (f"POST /versions/{t.retired}/activate", OWNER_POSTS),
        (f"POST /versions/{t.retired}/delete-code", OWNER_POSTS),
        # Playing it yourself. A game belongs to the browser that began it, here the owner's.
        ("GET /play", PUBLIC),
        ("POST /play", ANYONE_POSTS, {"level": "easy", "opponents": 1}),
        ("POST /play/take-over", ANYONE_POSTS, {"match": t.match, "game": 1, "move": 0, "seat": 0}),
        (f"GET {t.practice}", (404, 404, 200, 404)),
        (f"GET {t.practice}/review", (404, 404, 409, 404)),
        (f"GET {t.practice}/review/frames", (404, 404, 409, 404)),
        (f"GET {t.practice}/review/chart", (404, 404, 409, 404)),
        (
            f"POST {t.practice}/moves",
            (404, 404, 200, 404),
            {"json": {"version": -1, "move": "draw", "call": False}},
        ),
        # Admin pages
        ("GET /admin", ADMINS),
        ("GET /admin/record", ADMINS),
        ("POST /admin/sign-up", ADMINS_POST, {"sign_up": "closed"}),
        (
            "POST /admin/quotas",
            ADMINS_POST,
            {"active_bots": 1, "code_mb": 1, "challenges_per_day": 0, "run_minutes_per_hour": 0},
        ),
        ("GET /admin/users", ADMINS),
        ("POST /admin/users", ADMINS_POST, {"name": "newcomer", "role": "admin"}),
        (f"GET /admin/users/{t.owner}", ADMINS),
        (f"POST /admin/users/{t.owner}/role", ADMINS_POST, {"role": "admin"}),
        (f"POST /admin/users/{t.owner}/suspension", ADMINS_POST, {"suspended": "y"}),
        (f"POST /admin/users/{t.owner}/link", ADMINS_POST),
        (f"POST /admin/users/{t.owner}/tokens/{t.token}/revoke", ADMINS_POST),
        (f"POST /admin/bots/{t.bot}/suspension", ADMINS_POST, {"suspended": "y"}),
        ("GET /admin/ladders", ADMINS),
        ("POST /admin/ladders", ADMINS_POST, {"name": "trio", **RULES, **CLOCK}),
        ("GET /admin/ladders/duel", ADMINS),
        ("POST /admin/ladders/duel", ADMINS_POST, CLOCK),
        ("POST /admin/ladders/duel/pause", ADMINS_POST, {"paused": "y"}),
        ("POST /admin/ladders/duel/seasons/1/end", ADMINS_POST),
        # The API
        ("GET /api/v1/openapi.json", PUBLIC),
        ("GET /api/v1/status", PUBLIC),
        ("GET /api/v1/me", (401, 200, 200, 200)),
        ("POST /api/v1/tokens", (201, 201, 201, 201), {"json": RETURNING}),
        ("POST /api/v1/bots", (401, 201, 201, 201), {"name": "new", "file": file_field}),
        (f"GET /api/v1/bots/{t.bot}", PUBLIC),
        (f"POST /api/v1/bots/{t.bot}/retire", API_OWNER),
        (f"POST /api/v1/bots/{t.bot}/rename", API_OWNER, {"json": {"name": "Shark"}}),
        (f"GET /api/v1/versions/{t.rejected}", PUBLIC),
        (f"POST /api/v1/versions/{t.retired}/activate", API_OWNER),
        (f"GET /api/v1/versions/{t.retired}/code", API_PRIVATE),
        (f"DELETE /api/v1/versions/{t.retired}/code", (401, 403, 204, 403)),
        (f"POST /api/v1/bots/{t.bot}/ladders/duel/leave", API_OWNER),
        (f"POST /api/v1/bots/{t.bot}/ladders/duel/join", API_OWNER),
        (f"POST /api/v1/versions/{t.active}/ladders/duel/lift-quarantine", API_PRIVATE),
        ("GET /api/v1/ladders", PUBLIC),
        ("GET /api/v1/ladders/duel/seasons", PUBLIC),
        ("GET /api/v1/ladders/duel/leaderboard", PUBLIC),
        (f"GET /api/v1/ladders/duel/bots/{t.bot}/history", PUBLIC),
        (f"GET /api/v1/ladders/duel/versions/{t.retired}/opponents", PUBLIC),
        ("GET /api/v1/matches", PUBLIC),
        (f"GET /api/v1/matches/{t.match}", PUBLIC),
        (f"GET /api/v1/matches/{t.match}/replay", PUBLIC),
        (f"GET /api/v1/matches/{t.private_match}/logs", API_PRIVATE),
        ("POST /api/v1/challenges", (401, 403, 201, 403), {"json": challenge}),
        *editor_routes(t),
        *admin_api_routes(t),
        *tournament_routes(t),
    ]


def editor_routes(t):
    """The owner has a draft and a finished run. Not even an admin can see them."""
    files = {"json": {"files": FILES, "name": "new"}}
    return [
        *((f"GET /write{tail}", PUBLIC) for tail in ("", "/context", "/sdk.json")),
        (f"GET /write/monaco-{metadata.version('rocher')}/vs/loader.js", PUBLIC),
        ("GET /write/files/starter", PUBLIC),
        (f"GET /write/files/draft:{DRAFT_KEY}", (404, 404, 200, 404)),
        (f"GET /write/files/version:{t.active}", (404, 404, 200, 404)),
        ("POST /write/drafts", (302, 302, 200, 302), {"json": t.draft}),
        (f"DELETE /write/drafts/{DRAFT_KEY}", OWNER_ALONE),
        (f"POST /write/drafts/{DRAFT_KEY}/data", (302, 404, 400, 404)),
        (f"DELETE /write/drafts/{DRAFT_KEY}/data", OWNER_ALONE),
        ("POST /write/syntax", PUBLIC, files),
        ("POST /write/download", PUBLIC, files),
        ("POST /write/submit", MEMBERS, files),
        (f"GET /write/runs/{t.run}/games/1", OWNER_ALONE),
        (f"GET /write/runs/{t.run}/review", OWNER_ALONE),
        ("POST /api/v1/runs", (401, 201, 201, 201), {"json": {"files": FILES}}),
        (f"GET /api/v1/runs/{t.run}", API_OWNER_ALONE),
        (f"POST /api/v1/runs/{t.run}/stop", API_OWNER_ALONE),
    ]


def admin_api_routes(t):
    user, bot, duel = f"/api/v1/users/{t.owner}", f"/api/v1/bots/{t.bot}", "/api/v1/ladders/duel"
    return [
        ("GET /metrics", API_ADMINS),
        ("GET /api/v1/users", API_ADMINS),
        ("POST /api/v1/users", API_ADMINS_ADD, {"json": {"name": "newcomer"}}),
        (f"GET {user}", API_ADMINS),
        (f"POST {user}/role", API_ADMINS, {"json": {"role": "admin"}}),
        (f"POST {user}/suspend", API_ADMINS),
        (f"POST {user}/lift-suspension", API_ADMINS),
        (f"POST {user}/password-link", API_ADMINS_ADD),
        (f"DELETE {user}/tokens/{t.token}", (401, 403, 403, 204)),
        (f"POST {bot}/suspend", API_ADMINS),
        (f"POST {bot}/lift-suspension", API_ADMINS),
        ("POST /api/v1/ladders", API_ADMINS_ADD, {"json": {"name": "trio"}}),
        (f"POST {duel}/tune", API_ADMINS, {"json": {"share": 5}}),
        (f"POST {duel}/pause", API_ADMINS),
        (f"POST {duel}/resume", API_ADMINS),
        (f"POST {duel}/seasons/1/end", API_ADMINS),
        ("GET /api/v1/policy", API_ADMINS),
        ("POST /api/v1/policy/sign-up", API_ADMINS, {"json": {"sign_up": "closed"}}),
        ("POST /api/v1/policy/quotas", API_ADMINS, {"json": {"code_mb": 1}}),
        ("GET /api/v1/admin-actions", API_ADMINS),
    ]


def tournament_routes(t):
    """The owner organises both, and has entered. One is open, and the other is over."""
    cup, over, organises = t.open_cup, t.past_cup, (302, 403, 303, 303)
    times = {"deadline": TOMORROW, "starts_at": TOMORROW}
    book = partial(file_field, b"Login,Bot\nowner,", "grades.csv")
    gradebook = {"file": book, "column": "Bot", "points": 10}
    downloads = ["standings.json", "standings.csv", "pairings", "archive"]
    downloads += "public-standings.json", "public-standings.csv"
    return [
        ("GET /tournaments", PUBLIC),
        ("GET /tournaments/new", PRIVATE),
        ("POST /tournaments/new", organises, FORM),
        (f"GET {cup.page}", PUBLIC),
        *((f"GET {over.page}/{tail}", PUBLIC) for tail in ("table", "matches", "projector")),
        (f"GET {t.invitation}", PUBLIC),
        (f"POST {t.invitation}", ANYONE_POSTS, NEWCOMER),
        (f"POST {cup.page}/entry", MEMBERS_POST, {"choice": t.bot}),
        (f"POST {cup.page}/upload", MEMBERS_POST, {"file": file_field}),
        (f"POST {cup.page}/leave", MEMBERS_POST),
        (f"GET {cup.page}/manage", PRIVATE),
        (f"POST {cup.page}/acts", organises, {"kind": "cancel"}),
        (f"POST {cup.page}/times", organises, FORM),
        (f"POST {cup.page}/class-list", organises, {"students": "Li Wei"}),
        (f"POST {cup.page}/class-list/preview", PRIVATE, {"students": "Li Wei"}),
        (f"POST {cup.page}/class-list/accounts", organises, {"account": "owner"}),
        (f"GET {cup.page}/class-list/1", PRIVATE),
        (f"POST {cup.page}/class-list/1", organises, {"kind": "relink"}),
        (f"POST {cup.page}/class-list/1/remove", organises),
        (f"GET {over.page}/gradebook", PRIVATE),
        (f"POST {over.page}/gradebook", PRIVATE, gradebook),
        (f"POST {over.api}/gradebook", API_PRIVATE, gradebook),
        (f"POST {over.api}/gradebook/preview", API_PRIVATE, gradebook),
        (f"GET {over.page}/similarity", PRIVATE),
        (f"POST {over.page}/similarity", organises),
        ("GET /api/v1/tournaments", PUBLIC),
        ("POST /api/v1/tournaments", (401, 403, 201, 201), {"json": {"name": "Cup", **times}}),
        (f"GET {cup.api}", PUBLIC),
        *((f"GET {over.api}/{tail}", PUBLIC) for tail in downloads),
        (f"POST {cup.api}/entry", API_OWNER, {"json": {"bot_id": t.bot}}),
        (f"GET {cup.api}/entry", (401, 200, 200, 200)),
        (f"POST {cup.api}/upload", (401, 403, 201, 201), {"file": file_field}),
        ("POST /api/v1/refused-uploads", (401, 200, 200, 200), {"json": {"reason": "No bot."}}),
        (f"DELETE {cup.api}/entry", (401, 409, 204, 409)),
        (f"POST {cup.api}/acts", API_PRIVATE, {"json": {"kind": "pause"}}),
        (f"GET {cup.api}/class-list", API_PRIVATE),
        (f"GET {cup.api}/class-list.csv", API_PRIVATE),
        (f"POST {cup.api}/class-list", API_PRIVATE, {"json": {"text": "Li Wei"}}),
        (f"POST {cup.api}/class-list/preview", API_PRIVATE, {"json": {"text": "Li Wei"}}),
        ("POST /api/v1/tournaments/plan", API_PRIVATE, {"json": {"entries": 8}}),
        (f"GET {over.api}/similarity", (401, 403, 404, 404)),
        (f"POST {over.api}/similarity", (401, 403, 202, 202)),
        (f"GET {over.api}/entries", API_PRIVATE),
    ]


@pytest.fixture
def things(town):
    """What the table's paths name, and a client for each kind of visitor."""
    clients = [town.client(user) for user in (None, town.other, town.owner, town.admin)]
    practice = clients[2].post("/play", data={"level": "easy", "opponents": 1}).location
    private_match = town.play(town.active, "house:greedy", deals=1)
    with town.write() as session:
        owner = session.get(User, town.owner.id)
        link, token = f"/welcome/{make_link(session, owner)}", tokens_of(session, owner)[0].id
    more = {"practice": practice, "private_match": private_match, "link": link, "token": token}
    more |= tournaments_in(town)
    clients[2].post(f"{more['past_cup'].page}/class-list/accounts", data={"account": "owner"})
    save_draft(clients[2], town.owner)
    more["draft"] = draft_body(town.owner)
    more["run"] = play_run(town, clients[2], games=2)["id"]
    return SimpleNamespace(**{**vars(town), **more, "owner": owner.id, "clients": clients})


def send(client, request, body=None):
    method, path = request.split()
    body = {name: value() if callable(value) else value for name, value in (body or {}).items()}
    return client.open(path, method=method, **(body if "json" in body else {"data": body}))


def test_the_table_has_every_route(town, things):
    finder = town.app.url_map.bind("")
    requests = [row[0].split() for row in routes(things)]
    tried = {(method, finder.match(path, method, True)[0].rule) for method, path in requests}
    served = {
        (method, rule.rule)
        for rule in town.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert tried == served


def test_who_may_do_what(town, things):
    name, start = town.app.config["SESSION_COOKIE_NAME"], town.snapshot()
    cookies = [client.get_cookie(name) for client in things.clients]
    wrong = {}
    for request, expected, *body in routes(things):
        statuses = []
        for number, (client, cookie) in enumerate(zip(things.clients, cookies, strict=True)):
            client.set_cookie(name, cookie.value if cookie else "")
            response = send(client, request, *body)
            statuses.append(response.status_code)
            if number < 2:
                assert b"my secret" not in response.data, f"{request} shows a private log"
            if number == 0 and response.status_code == 302:
                assert response.location.startswith("/sign-in")
            if not request.startswith("GET"):
                town.reset(start)
        if tuple(statuses) != expected:
            wrong[request] = statuses
    assert not wrong


def test_a_cookie_alone_changes_nothing(town, things):
    """That is all that another site's form can send: no CSRF token, and no API token."""
    client = create_app(town.settings, town.database).test_client()
    for user in (town.owner, town.admin):
        town.sign_in(client, user)
        assert client.get("/account").status_code == 200
        for request, _, *body in routes(things):
            if request.startswith("GET") or request == "POST /api/v1/tokens":
                continue
            response = send(client, request, *body)
            refusal = "needs a valid API token" if "/api/" in request else "This form has expired"
            assert refusal in response.text and response.status_code in (400, 401), request
