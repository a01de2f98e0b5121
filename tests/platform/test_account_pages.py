"""Signing up and in, one-time links, and the account page."""

import re
from pathlib import Path

import pytest

from raurau_platform.accounts.links import make_link
from raurau_platform.accounts.models import User
from raurau_platform.policy.arena import set_sign_up
from raurau_platform.services.setup import first_admin_link
from raurau_platform.web.app import create_app
from raurau_platform.web.security import rate_limits as limits
from support.arena import PASSWORD, LocalArena
from support.site import file_field, text_of


def sign_in(client, name="owner", password=PASSWORD, **options):
    return client.post("/sign-in", data={"name": name, "password": password}, **options)


def signed_in(client):
    return client.get("/account").status_code == 200


def test_signing_up_signs_in_beyond_the_closing_of_the_browser(town):
    client = town.client()
    response = client.post("/sign-up", data={"name": "  Zoë ", "password": PASSWORD})
    assert response.location == "/upload" and "Expires=" in response.headers["Set-Cookie"]
    assert "Welcome, Zoë." in text_of(client.get("/upload"))
    client.post("/sign-out")
    assert not signed_in(client)
    assert town.get(User, town.admin.id + 1).password_hash.startswith("scrypt:")
    assert sign_in(client, "ZOË").location == "/me"


def test_a_poll_never_sets_the_cookie_again(town):
    client = town.client()
    sign_in(client)
    client.get("/ladders/duel")
    assert "Set-Cookie" not in client.get("/ladders/duel").headers


@pytest.mark.parametrize(
    ("mode", "form", "status", "cause"),
    [
        ("open", {"name": "OWNER"}, 409, "is taken"),
        ("open", {"name": "house"}, 409, "is reserved"),
        ("open", {"name": "x" * 41}, 400, "at most 40 characters"),
        ("open", {"password": "short"}, 400, "8 to 200 characters"),
        ("open", {"password": ""}, 400, "required"),
        ("code", {"code": "guess"}, 403, "not the sign-up code"),
    ],
)
def test_a_refused_sign_up_says_why_and_keeps_the_name(town, mode, form, status, cause):
    with town.write() as session:
        set_sign_up(session, mode, "Room 12")
    form = {"name": "newcomer", "password": PASSWORD, **form}
    response = town.client().post("/sign-up", data=form)
    assert response.status_code == status and cause in text_of(response)
    assert f'value="{form["name"]}"' in response.text and PASSWORD not in response.text


def test_sign_up_by_code_and_closed(town):
    admin, form = town.client(town.admin), {"password": PASSWORD, "code": " room 12"}
    admin.post("/admin/sign-up", data={"sign_up": "code", "sign_up_code": "Room 12"})
    assert "Room 12" not in town.client().get("/sign-up").text
    assert town.client().post("/sign-up", data={"name": "first", **form}).status_code == 303
    admin.post("/admin/sign-up", data={"sign_up": "closed"})
    response = town.client().post("/sign-up", data={"name": "second", **form})
    assert response.status_code == 403 and "Sign-up is closed" in text_of(response)


@pytest.mark.parametrize(
    "path",
    ["//example.org", "/\\example.org", "https://example.org", "/\t/example.org", "javascript:1"],
)
def test_signing_in_never_leads_to_another_site(town, path):
    assert town.client(town.owner).get("/sign-in", query_string={"next": path}).location == "/me"


def test_signing_in_leads_back_to_where_one_was_going(town):
    client = town.client()
    page = client.get("/upload?name=a+b").location
    response = client.post(page, data={"name": "owner", "password": PASSWORD})
    assert response.location == "/upload?name=a+b"


def test_the_admin_link_works_once_and_opening_it_does_not_use_it(arena):
    link, client = f"/welcome/{first_admin_link(arena.database)}", arena.client()
    assert "Create the admin" in text_of(client.get(link))
    assert client.post(link, data={"name": "root", "password": "short"}).status_code == 400
    assert client.post(link, data={"name": "root", "password": PASSWORD}).location == "/admin"
    assert client.get("/admin").status_code == 200
    assert "has been used" in text_of(arena.client().get(link))


def test_a_password_link_signs_other_browsers_out(town):
    before, client = town.client(town.owner), town.client()
    with town.write() as session:
        link = f"/welcome/{make_link(session, session.get(User, town.owner.id))}"
    client.post(link, data={"password": "a new password"})
    assert signed_in(client) and not signed_in(before)
    assert sign_in(town.client(), password="a new password").status_code == 303


def test_changing_the_password_needs_the_old_one_and_keeps_only_this_browser(town):
    here, there = town.client(town.owner), town.client(town.owner)
    refused = here.post("/account/password", data={"current": "guess", "new": "a new password"})
    assert refused.status_code == 403 and "not your password" in text_of(refused)
    here.post("/account/password", data={"current": PASSWORD, "new": "a new password"})
    assert signed_in(here) and not signed_in(there)
    assert sign_in(there).status_code == 403


def test_a_token_is_shown_once_and_works_until_it_is_revoked(town):
    client = town.client(town.owner)
    made = client.post("/account/tokens", data={"label": "laptop"}, follow_redirects=True)
    secret = re.search(r"raurau_[\w-]{40,}", made.text)[0]
    header = {"Authorization": f"Bearer {secret}"}
    assert town.client().get("/api/v1/me", headers=header).json["name"] == "owner"
    page = client.get("/account").text
    assert secret not in page and secret not in "".join(town.snapshot().iterdump())
    client.post(re.findall(r"/account/tokens/\d+/revoke", page)[-1])
    assert town.client().get("/api/v1/me", headers=header).status_code == 401


def test_a_deleted_account_leaves_the_pages_of_others_whole(town):
    client = town.client(town.owner)
    assert client.post("/account/delete", data={"password": "guess"}).status_code == 403
    client.post("/account/delete", data={"password": PASSWORD})
    assert not signed_in(client) and sign_in(client).status_code == 403
    for path in (f"/matches/{town.match}", f"/bots/{town.rival_bot}", f"/bots/{town.bot}"):
        text = text_of(town.client(town.admin).get(path))
        assert "deleted bot" in text and "sparrow" not in text


@pytest.mark.slow
def test_a_class_behind_one_address_trips_no_limit(town):
    def student(number):
        client, name = town.client(), f"student {number}"
        for _ in range(2):
            yield client.post("/sign-up", data={"name": name, "password": "short"})
        town.user(name)
        yield sign_in(client, name, "mistyped")
        yield sign_in(client, name)
        for _ in range(2):
            yield client.post("/upload", data={"name": "new", "file": file_field(b"", "empty.zip")})
        yield client.post("/challenges", data={"bot_id": town.bot, "opponent_id": 1})

    statuses = {response.status_code for number in range(40) for response in student(number)}
    assert statuses == {303, 400, 403}


def test_guessing_a_password_is_stopped_without_locking_anybody_else_out(town):
    client = town.client()
    assert {sign_in(client, password="guess").status_code for _ in range(10)} == {403}
    stopped = sign_in(client)
    assert stopped.status_code == 429 and 'value="owner"' in stopped.text
    assert re.search(r"Try again in (\d+ seconds?|[12] minutes?)\.", text_of(stopped))
    credentials = {"name": "owner", "password": PASSWORD}
    assert client.post("/api/v1/tokens", json=credentials).status_code == 429
    assert re.search(r"again in \d", client.post("/api/v1/tokens", json=credentials).text)
    assert sign_in(town.client(), "other").status_code == 303
    assert sign_in(town.client(), environ_base={"REMOTE_ADDR": "192.0.2.7"}).status_code == 303


@pytest.mark.parametrize(
    ("path", "form", "allowed"),
    [
        ("/upload", {"name": "new", "file": lambda: file_field(b"", "empty.zip")}, 60),
        ("/challenges", {"bot_id": 1, "opponent_id": 2}, 30),
        ("/account/delete", {"password": "guess"}, 10),
    ],
)
def test_one_abuser_trips_each_limit(town, path, form, allowed):
    client = town.client(town.owner)

    def status():
        data = {name: value() if callable(value) else value for name, value in form.items()}
        return client.post(path, data=data).status_code

    assert [status() for _ in range(allowed + 1)].index(429) == allowed


@pytest.mark.parametrize(
    ("settings", "headers", "secure", "links"),
    [
        ({}, {"X-Forwarded-Proto": "https"}, False, "http://classroom:8000"),
        ({"proxies": 1}, {"X-Forwarded-Proto": "https"}, True, "https://classroom:8000"),
        ({"public_url": "https://classroom:8000"}, {}, True, "https://classroom:8000"),
        ({"public_url": "https://arena.example.org/"}, {}, False, "https://arena.example.org"),
    ],
)
def test_signing_in_over_plain_http_and_behind_a_tls_proxy(
    tmp_path, fresh_data, settings, headers, secure, links
):
    arena = LocalArena(tmp_path / "data", fresh_data, **settings)
    arena.user("owner")
    client = create_app(arena.settings, arena.database).test_client()
    request = {"base_url": "http://classroom:8000", "headers": headers}
    client.environ_base["REMOTE_ADDR"] = "192.0.2.7"
    token = re.search(r'"csrf_token" value="(.+?)"', client.get("/sign-in", **request).text)[1]
    form = {"name": "owner", "password": PASSWORD, "csrf_token": token}
    response = client.post("/sign-in", data=form, **request)
    assert response.status_code == 303 and response.location == "/me"
    assert ("; Secure" in response.headers["Set-Cookie"]) == secure
    assert f"pip install {links}/sdk/" in client.get("/", **request).text
    arena.database.close()


@pytest.mark.parametrize("body", [{"name": 5, "password": {"a": 1}}, [1], "text"])
@pytest.mark.parametrize("path", ["/sign-in", "/sign-up"])
def test_a_form_that_is_sent_json_is_refused(town, path, body):
    assert town.client().post(path, json=body).status_code == 400


def test_no_two_rate_limits_share_a_line():
    """Flask-Limiter would file them under one name, and threads would swap one for the other."""
    sources = "".join(path.read_text() for path in Path(limits.__file__).parent.rglob("*.py"))
    assert not re.findall(r"limits\.\w+, limits\.\w+", sources)
