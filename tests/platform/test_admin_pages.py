"""What an admin can change, and that each change is recorded."""

import re

import pytest
from sqlalchemy import select

from raurau import Rules
from raurau_platform.accounts.models import AdminAction
from raurau_platform.accounts.users import user_named
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.services.admin_log import with_names
from raurau_platform.services.moderation import delete_account
from raurau_sandbox import Clock
from support.arena import PASSWORD
from support.site import file_field, text_of

TUNING = {"share": 10, "clock-per_game": 1.5, "clock-per_decision": 0, "clock-start": 9}
RULES = {"rules-decks": 2, "rules-hand_size": 8, "rules-wish": "Q", "rules-skip": ""}
LADDER = {"name": "trio", "players": 3, **RULES, **TUNING}


@pytest.fixture
def admin(town):
    return town.client(town.admin)


def record(town):
    with town.read() as session:
        texts = session.scalars(select(AdminAction.text).order_by(AdminAction.id)).all()
        return [with_names(session, text) for text in texts]


def test_quotas_take_effect(town, admin):
    quotas = {"active_bots": 1, "code_mb": 5, "challenges_per_day": 0, "run_minutes_per_hour": 0}
    admin.post("/admin/quotas", data=quotas)
    refused = town.client(town.owner).post("/upload", data={"name": "new", "file": file_field()})
    assert refused.status_code == 409 and "You can have 1 active bot" in text_of(refused)
    assert "Active bots: 1; Stored code in MB: 5" in text_of(admin.get("/admin/record"))


def test_a_ladder_is_added_tuned_and_paused(town, admin):
    admin.post("/admin/ladders", data=LADDER)
    assert "3 players, 2 decks, 8 cards each, wish on Q, no skip" in admin.get("/ladders/trio").text
    assert 'value="1.5"' in admin.get("/admin/ladders/trio").text
    admin.post("/admin/ladders/trio", data={**TUNING, "clock-per_game": 2})
    admin.post("/admin/ladders/trio/pause", data={"paused": "y"})
    with town.read() as session:
        ladder = ladder_named(session, "trio")
    assert ladder.rules == Rules(3, 2, 8, wish="Q", skip=None) and ladder.clock == Clock(2, 0, 9)
    assert "This ladder is paused" in admin.get("/ladders/trio").text
    assert [text.split()[0] for text in record(town)] == ["Added", "Tuned", "Paused"]


@pytest.mark.parametrize(
    ("path", "form", "cause"),
    [
        ("/admin/ladders", {**LADDER, "name": "duel"}, "already"),
        ("/admin/ladders", {**LADDER, "name": "Two Words"}, "lower-case letters"),
        ("/admin/ladders", {**LADDER, "players": 8, "rules-decks": 1}, "add a deck"),
        ("/admin/ladders", {**LADDER, "rules-skip": "Q"}, "cannot both be"),
        ("/admin/ladders/duel", {**TUNING, "clock-per_game": "nan"}, "must be between"),
        ("/admin/ladders/duel", {**TUNING, "share": "9" * 400}, "must be between"),
        ("/admin/quotas", {"active_bots": "many"}, "Not a valid integer"),
        ("/admin/sign-up", {"sign_up": "code"}, "code cannot be empty"),
        ("/admin/users", {"name": "owner", "role": "author"}, "is taken"),
        ("/admin/users/3/role", {"role": "author"}, "only admin"),
        ("/admin/users/3/suspension", {"suspended": "y"}, "only admin"),
        ("/admin/bots/1/suspension", {"suspended": "y"}, "house bot"),
    ],
)
def test_a_refused_change_says_why_and_is_not_recorded(town, admin, path, form, cause):
    response = admin.post(path, data=form)
    assert response.status_code in (400, 409) and cause in text_of(response)
    assert not record(town)


def test_users_are_added_found_and_given_links_and_roles(town, admin):
    added = admin.post(
        "/admin/users", data={"name": "Teacher", "role": "organiser"}, follow_redirects=True
    )
    reset = admin.post(f"/admin/users/{town.other.id}/link", follow_redirects=True)
    for page, name in ((added, "Teacher"), (reset, "other")):
        client, link = town.client(), re.search(r"/welcome/[\w-]+", page.text)[0]
        client.post(link, data={"password": PASSWORD})
        assert client.get("/api/v1/me").json["name"] == name
    admin.post(f"/admin/users/{town.owner.id}/role", data={"role": "admin"})
    found = text_of(town.client(town.owner).get("/admin/users?search=teach"))
    assert "Teacher organiser" in found and "other" not in found
    assert len(record(town)) == 3 and "/welcome/" not in "".join(record(town))


def test_suspending_a_user_or_a_bot_stops_it(town, admin):
    owner, other = town.client(town.owner), town.client(town.other)
    admin.post(f"/admin/users/{town.owner.id}/suspension", data={"suspended": "y"})
    admin.post(f"/admin/bots/{town.rival_bot}/suspension", data={"suspended": "y"})
    assert owner.get("/me").status_code == 302 and owner.get("/api/v1/me").status_code == 401
    assert other.post(f"/versions/{town.rival}/activate").status_code == 403
    assert not re.search("sparrow|magpie", town.client().get("/ladders/duel").text)
    admin.post(f"/admin/bots/{town.rival_bot}/suspension")
    assert "magpie" in town.client().get("/ladders/duel").text
    assert record(town) == [
        "Suspended the user owner.",
        "Suspended the bot other/magpie.",
        "Lifted the suspension of the bot other/magpie.",
    ]


def test_a_deleted_account_leaves_no_name_in_the_record(town, admin):
    admin.post(f"/admin/users/{town.owner.id}/link")
    admin.post(f"/admin/bots/{town.bot}/suspension", data={"suspended": "y"})
    with town.write() as session:
        delete_account(session, user_named(session, "owner"))
    assert record(town) == [
        f"Issued a password link for deleted user {town.owner.id}.",
        f"Suspended the bot deleted user {town.owner.id}/deleted bot {town.bot}.",
    ]
