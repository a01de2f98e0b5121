"""The API does all that the admin pages do, with the same outcome, record and refusals."""

from types import SimpleNamespace

import pytest

from raurau_platform.accounts.tokens import tokens_of
from support.arena import PASSWORD
from support.contests import Cup
from support.site import text_of

CLOCK = {"per_game": 1.5, "per_decision": 0, "start": 9}
TUNING = {"share": 10, **{f"clock-{name}": value for name, value in CLOCK.items()}}
RULES = {"decks": 2, "hand_size": 8, "draw_two": "7", "wish": "Q", "reverse": None, "skip": None}
QUOTAS = {"active_bots": 1, "code_mb": 2, "challenges_per_day": 0, "run_minutes_per_hour": 0}
READ = {
    "admin.policy": "/policy",
    "admin.record": "/admin-actions",
    "admin_users.users": "/users",
    "admin_users.user": "/users/1",
    "admin_ladders.ladders": "/ladders",
    "admin_ladders.tune": "/ladders",
}


def ladder(name="trio", players=3, **rules):
    fields = {f"rules-{key}": value or "" for key, value in (RULES | rules).items()}
    sent = {
        "name": name,
        "share": 10,
        "clock": CLOCK,
        "rules": RULES | rules | {"players": players},
    }
    return "/ladders", {"name": name, "players": players, **TUNING, **fields}, "POST /ladders", sent


def twins(t):
    """A page's path and form, and then the API's request and JSON."""
    user, bot, duel = f"/users/{t.owner}", f"/bots/{t.bot}", "/ladders/duel"
    by_code, newcomer = {"sign_up": "code", "sign_up_code": "b7"}, {"name": "李", "role": "admin"}
    token = f"{user}/tokens/{t.token}"
    return [
        ("/sign-up", by_code, "POST /policy/sign-up", by_code),
        ("/quotas", QUOTAS, "POST /policy/quotas", QUOTAS),
        ("/users", newcomer, "POST /users", newcomer),
        (f"{user}/role", {"role": "organiser"}, f"POST {user}/role", {"role": "organiser"}),
        (f"{user}/suspension", {"suspended": "y"}, f"POST {user}/suspend", None),
        (f"{user}/suspension", {}, f"POST {user}/lift-suspension", None),
        (f"{token}/revoke", {}, f"DELETE {token}", None),
        (f"{user}/link", {}, f"POST {user}/password-link", None),
        (f"{bot}/suspension", {"suspended": "y"}, f"POST {bot}/suspend", None),
        (f"{bot}/suspension", {}, f"POST {bot}/lift-suspension", None),
        ladder(),
        (duel, TUNING, f"POST {duel}/tune", {"share": 10, "clock": CLOCK}),
        (f"{duel}/pause", {"paused": "y"}, f"POST {duel}/pause", None),
        (f"{duel}/pause", {}, f"POST {duel}/resume", None),
        (f"{duel}/seasons/1/end", {}, f"POST {duel}/seasons/1/end", None),
    ]


def refused_twins(t):
    me, taken = f"/users/{t.admin}", {"name": "OWNER", "role": "author"}
    return [
        ("/sign-up", {"sign_up": "code"}, "POST /policy/sign-up", {"sign_up": "code"}),
        ("/users", taken, "POST /users", taken),
        (f"{me}/role", {"role": "author"}, f"POST {me}/role", {"role": "author"}),
        (f"{me}/suspension", {"suspended": "y"}, f"POST {me}/suspend", None),
        (f"{me}/tokens/{t.token}/revoke", {}, f"DELETE {me}/tokens/{t.token}", None),
        ("/users/99/link", {}, "POST /users/99/password-link", None),
        ("/bots/1/suspension", {"suspended": "y"}, "POST /bots/1/suspend", None),
        ladder(name="duel"),
        ladder(name="Two Words"),
        ladder(players=8, decks=1),
        ("/ladders/none/pause", {}, "POST /ladders/none/resume", None),
        ("/ladders/duel/seasons/2/end", {}, "POST /ladders/duel/seasons/2/end", None),
    ]


@pytest.fixture
def things(town):
    town.token(town.owner)
    with town.read() as session:
        token = tokens_of(session, town.owner)[0].id
    return SimpleNamespace(owner=town.owner.id, admin=town.admin.id, bot=town.bot, token=token)


@pytest.fixture
def admin(town):
    return town.client(town.admin)


def call(client, request, json=None):
    method, path = request.split()
    return client.open(f"/api/v1{path}", method=method, json=json)


def record(client):
    return [(a["admin"], a["text"]) for a in call(client, "GET /admin-actions").json["actions"]]


def test_every_admin_page_and_action_has_a_twin_in_the_api(town, things, admin):
    """If this fails for a new page, give it a route in web/api/admin/, and a line above."""
    finder = town.app.url_map.bind("")
    covered = {("POST", finder.match(f"/admin{twin[0]}", "POST")[0]) for twin in twins(things)}
    pages = {
        (method, rule.endpoint)
        for rule in town.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/admin")
    }
    assert pages == covered | {("GET", endpoint) for endpoint in READ}
    assert {call(admin, f"GET {path}").status_code for path in READ.values()} == {200}


def test_twins_leave_the_same_arena_and_the_same_record(town, things, admin):
    def arena():
        user = call(admin, f"GET /users/{things.owner}").json
        users = [(u["name"], u["role"]) for u in call(admin, "GET /users").json["users"]]
        return user, users, call(admin, "GET /ladders").json, call(admin, "GET /policy").json

    start, by_pages = town.snapshot(), [arena()]
    for path, form, _, _ in twins(things):
        assert admin.post(f"/admin{path}", data=form).status_code < 400, path
        by_pages.append(arena())
    recorded = record(admin)
    town.reset(start)
    for (_, _, request, json), expected in zip(twins(things), by_pages[1:], strict=True):
        assert call(admin, request, json).status_code < 300, request
        assert arena() == expected, request
    assert record(admin) == recorded and len(recorded) == len(twins(things))
    assert recorded[-4] == ("admin", "Made owner an organiser.")


def test_twins_are_refused_alike_and_not_recorded(things, admin):
    for path, form, request, json in refused_twins(things):
        page, answer = admin.post(f"/admin{path}", data=form), call(admin, request, json)
        assert page.status_code == answer.status_code >= 400, request
        assert answer.json["message"] in text_of(page)
    assert call(admin, "POST /policy/quotas", {"active_bots": 0}).status_code == 400
    assert call(admin, "POST /users", {"name": "new", "role": "king"}).status_code == 400
    assert not record(admin)


def test_what_is_left_out_stays(admin):
    call(admin, "POST /ladders/duel/tune", {"share": 7, "clock": CLOCK})
    tuned = call(admin, "POST /ladders/duel/tune", {"clock": {"start": 3}}).json
    assert (tuned["share"], tuned["clock"]) == (7, CLOCK | {"start": 3})
    quotas = call(admin, "POST /policy/quotas", {"code_mb": 9}).json["quotas"]
    assert quotas == {
        "active_bots": 3,
        "code_mb": 9,
        "challenges_per_day": 20,
        "run_minutes_per_hour": 30,
    }


def test_a_new_users_link_sets_the_password(town, admin):
    added = call(admin, "POST /users", {"name": "Zoë"}).json
    assert (added["user"]["role"], added["user"]["has_password"]) == ("author", False)
    assert town.client().post(added["link"], data={"password": PASSWORD}).status_code == 303
    (found,) = call(admin, "GET /users?search=ZO").json["users"]
    assert found["has_password"] is True


def test_an_organiser_can_plan_and_preview_without_changing_anything(town):
    cup = Cup(town)
    plan = call(cup.client, "POST /tournaments/plan", {"entries": 8, "within_seconds": 3600}).json
    assert plan["matches"] == 28 and 3000 < plan["seconds"] <= 3600
    again = {"entries": 8, "deals": plan["deals"], "clock": plan["clock"]}
    assert call(cup.client, "POST /tournaments/plan", again).json == plan

    cup.client.post(f"{cup.api}/class-list", json={"text": "Li Wei"})
    read = cup.client.post(f"{cup.api}/class-list/preview", json={"text": "Li Wei\nZoë Ünal"}).json
    marks = [(each["line"], each["name"], each["listed"]) for each in read["students"]]
    assert marks == [(1, "Li Wei", True), (2, "Zoë Ünal", False)]
    assert len(cup.get("/class-list")["students"]) == 1


@pytest.mark.slow
def test_an_organiser_gets_the_similarity_report(town):
    cup = Cup(town)
    cup.fill("ada", "tom")
    assert cup.client.post(f"{cup.api}/similarity").status_code == 409
    cup.act("start")
    assert cup.client.post(f"{cup.api}/similarity").json["status"] == "running"
    cup.play()
    report = cup.get("/similarity")
    assert (report["status"], report["percent_done"]) == ("finished", 100)
    # Both are the first example, unchanged.
    assert sorted(each["entry_ids"] for each in report["choices"] if each["reference"]) == [
        [cup.entry(name)["id"]] for name in ("ada", "tom")
    ]
