"""An action happens once, and addresses that are reloaded or mistyped lead somewhere."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from raurau_platform.accounts.links import make_link
from raurau_platform.accounts.models import AdminAction, Submission, Token, User
from raurau_platform.bots.models import Version
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.app import create_app
from raurau_platform.web.security import new_secrets
from support.arena import PASSWORD
from support.contests import FORM
from support.site import file_field, hidden_fields, text_of


def count(arena, table):
    with arena.read() as session:
        return session.scalar(select(func.count()).select_from(table))


def twin(client, app=None):
    """The same browser, had it dropped every answer from now on."""
    name = client.application.config["SESSION_COOKIE_NAME"]
    copy = (app or client.application).test_client()
    copy.set_cookie(name, client.get_cookie(name).value)
    return copy


def submit(client, path, **fields):
    return client.post(path, data={**hidden_fields(client.get("/play")), **fields})


@pytest.mark.slow
def test_clicks_that_reach_several_processes_at_once_sign_up_once(either_arena):
    apps = [create_app(either_arena.settings, either_arena.database) for _ in range(2)]
    first = apps[0].test_client()
    form = {**hidden_fields(first.get("/sign-up")), "name": "ada", "password": PASSWORD}
    clicks = [twin(first, app) for app in apps * 2]
    with ThreadPoolExecutor(len(clicks)) as pool:
        answers = list(pool.map(lambda client: client.post("/sign-up", data=form), clicks))
    assert [answer.location for answer in answers] == ["/upload"] * 4
    assert all("Welcome, ada." in text_of(client.get("/upload")) for client in clicks)
    assert count(either_arena, User) == 1


@pytest.mark.parametrize("answer_arrived", [True, False])
@pytest.mark.parametrize(
    ("path", "fields", "table"),
    [
        ("/tournaments/new", FORM, Tournament),
        ("/admin/users", {"name": "ada", "role": "author"}, User),
        ("/account/tokens", {"label": "laptop"}, Token),
        ("/upload", {"name": "new", "file": file_field}, Version),
    ],
)
def test_a_second_click_gets_the_first_answer(town, path, fields, table, answer_arrived):
    client = town.client(town.admin)
    form, before = {**hidden_fields(client.get("/account")), **fields}, count(town, table)
    first, second = (
        each.post(path, data={k: v() if callable(v) else v for k, v in form.items()})
        for each in (client if answer_arrived else twin(client), client)
    )
    assert first.status_code == 303 and second.location == first.location
    assert count(town, table) == before + 1


def test_a_second_click_on_a_link_signs_in_though_the_link_is_used_up(town):
    with town.write() as session:
        link = f"/welcome/{make_link(session, session.get(User, town.owner.id))}"
    client = town.client()
    form = {**hidden_fields(client.get(link)), "password": "a new password"}
    twin(client).post(link, data=form)
    assert "you are signed in" in text_of(client.post(link, data=form, follow_redirects=True))


def test_what_is_meant_again_is_done_again(town):
    client, path = town.client(town.admin), "/admin/ladders/duel/pause"
    other_tab = {**hidden_fields(client.get("/admin/ladders")), "paused": "y"}
    client.post(path, data=other_tab)
    submit(client, path, paused="")
    client.post(path, data=other_tab)
    submit(client, path, paused="y")
    for _ in range(2):
        client.post(path, data={"paused": "y"})  # as a script that knows no `once`
    assert count(town, AdminAction) == 6 and count(town, Submission) == 1


def test_another_file_is_no_repeat_and_a_refused_form_may_try_again(town):
    client = town.client(town.owner)
    form, before = hidden_fields(client.get("/upload")), count(town, Version)
    code = file_field()[0].read()
    for data, status in ((b"", 400), (b"", 400), (code, 303), (code + b"\n", 303)):
        assert (
            client.post(
                "/upload", data={**form, "name": "new", "file": file_field(data)}
            ).status_code
            == status
        )
    assert count(town, Version) == before + 2


def test_a_repeat_cannot_undo_signing_out(town):
    client = town.client()
    form = {**hidden_fields(client.get("/sign-in")), "name": "owner", "password": PASSWORD}
    client.post("/sign-in", data=form)
    form = {**hidden_fields(client.get("/account")), "label": "laptop"}
    client.post("/account/tokens", data=form)
    copy = twin(client)
    client.post("/sign-out")
    assert copy.post("/account/tokens", data=form, follow_redirects=True).request.path == "/sign-in"


@pytest.mark.parametrize(
    ("path", "pattern"),
    [("/account/tokens", r"raurau_[\w-]{40,}"), ("/admin/users/1/link", r"(?<=/welcome/)[\w-]+")],
)
def test_a_new_secret_survives_a_reload_in_its_own_browser_alone(town, path, pattern, monkeypatch):
    client = town.client(town.admin)
    address = submit(client, path, label="laptop").location
    secret = re.search(pattern, client.get(address).text)[0]
    reloaded = client.get(address)
    assert secret in reloaded.text and reloaded.headers["Cache-Control"] == "no-store"
    assert secret not in town.client(town.admin).get(address).text
    assert secret not in address + "".join(town.snapshot().iterdump())
    assert secret not in client.get(path, follow_redirects=True).text
    monkeypatch.setattr(new_secrets, "SHOWN_MINUTES", -1)
    assert secret not in client.get(address).text


def test_a_link_that_was_replaced_is_no_longer_shown(town):
    client = town.client(town.admin)
    first, second = (submit(client, "/admin/users/1/link").location for _ in range(2))
    assert "/welcome/" not in client.get(first).text and "/welcome/" in client.get(second).text


def test_signing_out_in_a_second_tab_or_without_a_cookie_is_no_error(town):
    client = create_app(town.settings, town.database).test_client()
    town.sign_in(client, town.owner)
    second_tab = hidden_fields(client.get("/account"))
    submit(client, "/sign-out")
    assert client.post("/account/tokens", data=second_tab).location == "/sign-in"
    for browser in (client, client.application.test_client()):
        assert browser.post("/sign-out", data=second_tab).location == "/"


@pytest.mark.parametrize(
    ("request_line", "status", "location"),
    [
        ("GET /account/tokens", 303, "/account"),
        ("GET /admin/users/1/link", 303, "/admin/users/1"),
        ("GET /sign-out", 303, "/"),
        ("GET /ladders/duel/?search=a%20b", 308, "/ladders/duel?search=a%20b"),
        ("POST /api/v1/tokens/", 308, "/api/v1/tokens"),
        ("GET /api/v1/tokens", 405, None),
        ("GET /nowhere/", 404, None),
        ("GET /bots/999", 404, None),
    ],
)
def test_an_address_that_nearly_names_a_page_leads_to_it(town, request_line, status, location):
    method, path = request_line.split()
    response = town.client().open(path, method=method)
    assert (response.status_code, response.location) == (status, location)


def test_every_form_that_posts_has_the_hidden_fields(town):
    environment = town.app.jinja_env
    for name in environment.list_templates():
        source = environment.loader.get_source(environment, name)[0]
        assert source.count('method="post"') == source.count("hidden_fields()"), name
