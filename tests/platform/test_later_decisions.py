"""Queued work follows what is decided after it was queued."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from raurau_platform.bots.models import Version
from raurau_platform.core.plurals import in_words
from raurau_platform.matches.models import Match
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue.models import Job
from raurau_platform.storage.columns import now
from raurau_platform.worker import claims
from support.arena import PASSWORD
from support.site import text_of

SUSPEND = {"suspended": "y"}


def challenge(town):
    sides = {"bot_id": town.bot, "opponent_id": town.rival_bot}
    return town.client(town.owner).post("/api/v1/challenges", json=sides)


def challenges_left(town):
    return town.client(town.owner).get("/api/v1/me").json["challenges_left"]


def statuses(town, *versions):
    return [town.get(Version, version).status for version in versions]


def set_quotas(town, **quotas):
    with town.write() as session:
        for name, value in quotas.items():
            setattr(the_arena(session), name, value)


@pytest.mark.parametrize("was_running", [False, True])
@pytest.mark.parametrize(
    ("who", "path", "form"),
    [
        ("admin", "/admin/bots/{t.rival_bot}/suspension", SUSPEND),
        ("admin", "/admin/bots/{t.bot}/suspension", SUSPEND),
        ("admin", "/admin/users/{t.other.id}/suspension", SUSPEND),
        ("other", "/account/delete", {"password": PASSWORD}),
        ("other", "/bots/{t.rival_bot}/retire", {}),
    ],
)
def test_a_challenge_is_called_off_and_costs_nothing(town, who, path, form, was_running):
    match_id = challenge(town).json["id"]
    if was_running:
        with town.write() as session:
            job_id = claims.claim(session, "match", 20).id
    town.client(getattr(town, who)).post(path.format(t=town), data=form)
    if was_running:
        with town.write() as session:
            claims.release(session, session.get(Job, job_id))
            assert claims.claim(session, "match", 20) is None
    assert town.get(Match, match_id) is None and challenges_left(town) == 20
    assert "called off" in text_of(town.client().get(f"/matches/{match_id}"))


def test_a_full_quota_says_when_to_try_again_and_a_failure_gives_it_back(town):
    set_quotas(town, challenges_per_day=1)
    this = update(Match).where(Match.id == challenge(town).json["id"])
    with town.write() as session:
        session.execute(this.values(created_at=now() - timedelta(hours=21, minutes=59)))
    refusal = "You can make 1 challenge in 24 hours. Try again in 2 hours and 1 minute."
    assert challenge(town).json["message"] == refusal
    assert refusal in text_of(town.client(town.owner).get(f"/bots/{town.bot}"))
    with town.write() as session:
        session.execute(this.values(status="failed"))
    assert challenge(town).status_code == 201
    set_quotas(town, challenges_per_day=0)
    assert "switched off" in challenge(town).json["message"]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0, "1 second"), (59, "59 seconds"), (61, "2 minutes"), (3600, "1 hour"), (86399, "24 hours")],
)
def test_a_wait_is_rounded_up(seconds, words):
    assert in_words(timedelta(seconds=seconds)) == words


def test_a_bot_that_is_retired_during_its_check_stays_so_until_the_next_upload(town):
    owner = town.client(town.owner)
    waiting, first = town.upload(town.owner, "sparrow"), town.upload(town.owner, "new")
    for version in (waiting, first):
        assert owner.post(f"/bots/{town.get(Version, version).bot_id}/retire").status_code == 303
    later = town.upload(town.owner, "new")
    town.work()
    assert statuses(town, town.active, waiting, first, later) == [*["retired"] * 3, "active"]
    assert owner.post(f"/versions/{waiting}/activate").status_code == 303


def test_going_back_outweighs_an_upload_from_before(town):
    waiting = town.upload(town.owner, "sparrow")
    town.client(town.owner).post(f"/versions/{town.retired}/activate")
    town.work()
    assert statuses(town, town.retired, waiting) == ["active", "retired"]


def test_a_bot_plays_again_when_its_last_suspension_is_lifted(town):
    admin = town.client(town.admin)
    paths = f"/admin/bots/{town.bot}/suspension", f"/admin/users/{town.owner.id}/suspension"
    for path in paths:
        admin.post(path, data=SUSPEND)
    for path, status in zip(paths, ("retired", "active"), strict=True):
        assert "sparrow suspended" in text_of(town.client().get(f"/bots/{town.bot}"))
        admin.post(path)
        assert statuses(town, town.active, town.retired) == [status, "retired"]
    owner = town.client(town.owner)
    for page in (f"/bots/{town.bot}", f"/versions/{town.active}", "/me"):
        assert "suspended" not in text_of(owner.get(page))


def test_the_version_that_passed_during_a_suspension_is_the_one_that_returns(town):
    admin, path = town.client(town.admin), f"/admin/bots/{town.bot}/suspension"
    waiting = town.upload(town.owner, "sparrow")
    admin.post(path, data=SUSPEND)
    town.work()
    admin.post(path)
    assert statuses(town, town.active, waiting) == ["retired", "active"]
    assert town.get(Version, town.active).message == "Replaced by version 4."


@pytest.mark.parametrize("meanwhile", ["retired", "replaced"])
def test_lifting_a_suspension_overrules_neither_the_owner_nor_the_quota(town, meanwhile):
    admin, path = town.client(town.admin), f"/admin/bots/{town.bot}/suspension"
    admin.post(path, data=SUSPEND)
    if meanwhile == "retired":
        town.client(town.owner).post(f"/bots/{town.bot}/retire")
    else:
        set_quotas(town, active_bots=1)
        town.active_version(town.owner, "another")
    assert admin.post(path).status_code == 303
    version = town.get(Version, town.active)
    assert version.status == "retired" and "suspended" not in version.message
