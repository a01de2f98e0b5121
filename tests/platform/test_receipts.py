"""An upload is judged by its arrival, the start waits for it, and the reply is a receipt."""

from datetime import datetime, timedelta
from hashlib import sha256

import pytest

from raurau_platform.queue import web_processes
from raurau_platform.storage.columns import now
from raurau_platform.web.handling.arrival import ARRIVED_AT
from support.arena import EXAMPLE
from support.contests import Cup
from support.site import file_field, text_of

pytestmark = pytest.mark.usefixtures("made_up")


@pytest.fixture
def cup(town):
    cup = Cup(town)
    cup.enter(town.owner, town.active)
    cup.enter(town.other, town.rival)
    return cup


def upload(town, name="sparrow", path="/api/v1/bots", stamp=None):
    return town.client(town.owner).post(
        path,
        data={"name": name, "file": file_field()},
        environ_overrides={ARRIVED_AT: stamp} if stamp else {},
        follow_redirects=True,
    )


def test_the_receipt_has_the_time_the_hashes_and_the_tournaments(town, cup):
    stamp = now() - timedelta(seconds=5)
    reply = upload(town, stamp=stamp).json
    receipt = reply["receipt"]
    code = town.client(town.owner).get(f"/api/v1/versions/{reply['version']['id']}/code").data
    assert datetime.fromisoformat(receipt["received_at"]) == stamp
    assert receipt["sha256"] == sha256(code).hexdigest()
    assert receipt["file_sha256"] == sha256(EXAMPLE.read_bytes()).hexdigest()
    assert ([each["id"] for each in receipt["tournaments"]], receipt["missed"]) == ([cup.id], [])


@pytest.mark.parametrize("path", ["/api/v1/bots", "/upload", "/tournaments/1/upload"])
def test_an_upload_that_is_written_after_the_deadline_counts_if_it_arrived_before(town, cup, path):
    stamp = now()
    cup.time_is_up()
    assert "arrived in time for Cup" in upload(town, path=path, stamp=stamp).text
    assert cup.entry("owner")["awaits_check"]


@pytest.mark.parametrize("started", [False, True])
def test_a_late_upload_is_told_that_it_will_not_play(town, cup, started):
    cup.time_is_up()
    if started:
        cup.advance()
    receipt = upload(town).json["receipt"]
    assert receipt["tournaments"] == [] and receipt["missed"][0]["late"]
    assert "will not play in Cup: it arrived after" in text_of(upload(town, path="/upload"))
    assert cup.entry("owner")["version_id"] == town.active


def test_an_upload_that_the_entry_does_not_follow_is_told_so(town, cup):
    (missed,) = upload(town, "wren").json["receipt"]["missed"]
    assert "your entry is the bot sparrow" in missed["message"] and not missed["late"]
    cup.enter(town.owner, town.active, pin=True)
    assert "one particular version" in upload(town).json["receipt"]["missed"][0]["message"]


def test_of_two_uploads_the_later_to_arrive_plays(town, cup):
    earlier = now()
    later = upload(town).json["version"]["id"]
    upload(town, stamp=earlier)
    town.work()
    assert cup.entry("owner")["version_id"] == later


def test_the_start_waits_until_every_site_has_cleared_the_deadline_or_is_dead(town, cup):
    with town.write() as session:
        for name in ("slow", "dead"):
            web_processes.report(session, name, now())
    cup.time_is_up()
    for _ in range(town.settings.lease_seconds + 1):
        cup.advance()
        assert cup.get()["state"] == "closed"
        with town.write() as session:
            web_processes.report(session, "slow", now())
        town.run_duty(town.scheduler.remove_dead_web_processes)
    cup.advance()
    assert cup.get()["state"] == "running"
