"""Ending access ends it: sessions, tokens and links, on both databases."""

import re
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select, update

from raurau_platform.accounts.links import make_link
from raurau_platform.accounts.models import BrowserSession, Link, User
from raurau_platform.accounts.users import add_user
from raurau_platform.bots.models import Version
from raurau_platform.core.settings import Settings
from raurau_platform.storage.columns import now
from support.arena import PASSWORD, LocalArena
from support.site import text_of

NEW = "a new password"


def signed_in(client):
    return client.get("/account").status_code == 200


def token_works(client):
    return client.get("/api/v1/me").status_code == 200


def copy_of(arena, client):
    name, copy = arena.app.config["SESSION_COOKIE_NAME"], arena.client()
    copy.set_cookie(name, client.get_cookie(name).value)
    return copy


def link_for(arena, user):
    with arena.write() as session:
        return f"/welcome/{make_link(session, session.get(User, user.id))}"


def test_signing_out_ends_copies_of_the_cookie_but_no_other_browser(town):
    here, there = town.client(town.owner), town.client(town.owner)
    copy = copy_of(town, here)
    assert signed_in(copy)
    here.post("/sign-out")
    assert not signed_in(copy) and signed_in(there)


def test_lifting_a_suspension_signs_no_browser_in_and_revives_no_link(town):
    owner, admin, link = (
        town.client(town.owner),
        town.client(town.admin),
        link_for(town, town.owner),
    )
    for form in ({"suspended": "y"}, {}):
        admin.post(f"/admin/users/{town.owner.id}/suspension", data=form)
        assert not signed_in(owner) and owner.get(link).status_code == 404
    owner.post("/sign-in", data={"name": "owner", "password": PASSWORD})
    assert signed_in(owner)


@pytest.mark.parametrize(("box", "kept"), [({"keep_tokens": "y"}, True), ({}, False)])
def test_a_change_of_password_voids_links_and_revokes_tokens_unless_asked(town, box, kept):
    client, link = town.client(town.owner), link_for(town, town.owner)
    assert "checked" not in re.search(r'<input[^>]*"keep_tokens"', client.get("/account").text)[0]
    client.post("/account/password", data={"current": PASSWORD, "new": NEW, **box})
    assert token_works(client) == kept and signed_in(client)
    assert town.client().get(link).status_code == 404


def test_a_reset_voids_the_old_password_and_tokens_before_its_link_is_used(town):
    owner, earlier = town.client(town.owner), link_for(town, town.owner)
    issued = town.client(town.admin).post(
        f"/admin/users/{town.owner.id}/link", follow_redirects=True
    )
    assert not token_works(owner) and owner.get(earlier).status_code == 404
    assert owner.post("/sign-in", data={"name": "owner", "password": PASSWORD}).status_code == 403
    owner.post(re.search(r"/welcome/[\w-]+", issued.text)[0], data={"password": NEW})
    assert signed_in(owner) and not token_works(owner)


def test_an_admin_sees_and_revokes_a_token(town):
    owner, admin = town.client(town.owner), town.client(town.admin)
    page = admin.get(f"/admin/users/{town.owner.id}")
    assert "API tokens test made" in text_of(page)
    admin.post(re.search(r"/admin/[\w/]+/revoke", page.text)[0])
    assert not token_works(owner)
    assert "Revoked an API token of owner." in text_of(admin.get("/admin/record"))


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("/admin/users/{}/role", {"role": "author"}),
        ("/admin/users/{}/suspension", {"suspended": "y"}),
        ("/account/delete", {"password": PASSWORD}),
    ],
)
def test_the_only_admin_with_a_password_stays(town, path, form):
    with town.write() as session:
        invited = add_user(session, "invited", None, "admin")
    admin, path = town.client(town.admin), path.format(town.admin.id)
    assert "only admin who can sign in" in text_of(admin.post(path, data=form))
    town.client().post(link_for(town, invited), data={"password": NEW})
    assert admin.post(path, data=form).status_code == 303


@pytest.mark.parametrize(("table", "days"), [(BrowserSession, 30), (Link, 7)])
def test_sessions_and_links_expire(either_arena, table, days):
    arena = either_arena
    user = arena.user("ada")
    client, path = arena.client(user), link_for(arena, user) if table is Link else "/account"
    for age, status in ((timedelta(days, -60), {200}), (timedelta(seconds=61), {302, 404})):
        with arena.write() as session:
            expiry = session.scalar(select(table.expires_at))
            session.execute(update(table).values(expires_at=expiry - age))
        assert client.get(path).status_code in status


def test_expired_sessions_are_cleared_away(town):
    town.client(town.owner)
    with town.write() as session:
        session.execute(update(BrowserSession).values(expires_at=now()))
    town.client(town.other)
    with town.read() as session:
        assert session.scalar(select(func.count(BrowserSession.hash))) == 1


def test_a_cookie_and_a_suspension_from_the_first_release_carry_over(tmp_path):
    file = Settings(data=tmp_path).sqlite_file
    shutil.copyfile(Path(__file__).with_name("released") / "format-1/arena.sqlite3", file)
    with closing(sqlite3.connect(file)) as old:
        old.executescript(
            """UPDATE bots SET suspended = 1 WHERE id = 5;
            UPDATE versions SET status = 'retired', message = 'An admin suspended this bot.'
            WHERE id = 5"""
        )
        (key,) = old.execute("SELECT session_key FROM users").fetchone()
    arena = LocalArena(tmp_path)
    client = arena.client()
    with client.session_transaction() as cookie:
        cookie["_user_id"] = key
    copy = copy_of(arena, client)
    assert signed_in(client)
    client.post("/sign-out")
    assert not signed_in(copy)
    arena.client(arena.user("root", "admin")).post("/admin/bots/5/suspension")
    assert arena.get(Version, 5).status == "active"
    arena.database.close()
