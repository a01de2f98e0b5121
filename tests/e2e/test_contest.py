"""A teacher's contest in a real browser, from the form to a verified archive."""

import csv
import json
import shutil
from contextlib import suppress
from datetime import UTC, datetime

import psutil
import pytest
from playwright.sync_api import expect

from raurau_platform.policy.arena import set_sign_up
from raurau_platform.queue.jobs import count_jobs
from raurau_platform.tournaments.models import Tournament
from support.arena import EXAMPLE, PASSWORD, site_of
from support.browser import PHONE, assert_accessible, assert_fits_the_window, open_page
from support.cluster import Cluster
from support.commands import raurau
from support.contests import Cup
from support.processes import wait_for

pytestmark = pytest.mark.slow

STUDENTS = [f"Zoë Ünal-{letter}" for letter in "ABCDEFGHIJKLMNOP"]
BOTS = [f"from raurau import house\nBOT = house.{name}" for name in ("GreedyBot", "RandomBot")]


def create_in_the_browser(page, site):
    page.goto(f"{site}/sign-in?next=/tournaments/new")
    page.get_by_label("Name").fill("teacher")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")
    expect(page.locator("#zone-name")).to_have_text("Asia/Tokyo")
    page.get_by_label("Name", exact=True).fill("Spring Cup")
    page.get_by_label("Knockout", exact=True).check()
    page.get_by_label("Extra matches").fill("0")
    page.get_by_label("Entry deadline").fill("2200-03-01T18:00")
    page.get_by_label("Start", exact=True).fill("2200-03-01T18:00")
    page.get_by_label("Finish by").fill("2200-03-01T19:00")
    page.get_by_label("Entries expected").fill("16")
    page.get_by_role("button", name="Work it out").click()
    expect(page.get_by_role("status")).to_contain_text("15 matches")
    assert_accessible(page)
    page.get_by_label("Deals a match").fill("2")
    page.get_by_role("button", name="Create the tournament").click()
    expect(page.get_by_label("Entry deadline")).to_have_value("2200-03-01T18:00")
    page.get_by_label("Add or update students").fill("\n".join(["Name", *STUDENTS]))
    page.get_by_role("button", name="Preview the list").click()
    assert_accessible(page)
    page.get_by_role("button", name="Make their links").click()
    expect(page.locator(".students input[readonly]")).to_have_count(16)
    return [field.input_value() for field in page.locator(".students input[readonly]").all()]


def join_in_the_browser(page, link):
    page.goto(link)
    page.get_by_label("User name").fill("newcomer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create my account").click()
    page.get_by_label("Upload your bot").set_input_files(EXAMPLE)
    page.get_by_role("button", name="Upload and enter").click()
    expect(page.locator("#own-entry")).to_contain_text("will play", timeout=180_000)
    assert_fits_the_window(page)
    assert_accessible(page)


def kill_in_mid_match(arena, worker):
    with arena.write() as session:  # so that no result is stored between the look and the kill
        is_playing = count_jobs(session, "match", running=True)
        for process in worker.family() if is_playing else ():
            with suppress(psutil.NoSuchProcess):
                process.kill()
    return is_playing


def download(page, name, path):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    started.value.save_as(path)
    return path


def test_sixteen_entries_from_the_form_to_a_verified_archive(arena, browser, tmp_path):
    arena.user("teacher", "organiser")
    with arena.write() as session:
        set_sign_up(session, "closed")
    api = "/api/v1/tournaments/1"

    def pairings(state):
        found = arena.client().get(f"{api}/pairings").json["pairings"]
        return [pairing for pairing in found if pairing["state"] == state]

    with (
        site_of(arena) as site,
        Cluster(arena, tmp_path) as cluster,
        open_page(browser, timezone_id="Asia/Tokyo", reduced_motion="reduce") as page,
    ):
        cluster.start("scheduler")
        worker = cluster.start("worker")
        page.on("dialog", lambda dialog: dialog.accept())
        first_link, *links = create_in_the_browser(page, site)
        created = arena.get(Tournament, 1)
        assert created.deadline == datetime(2200, 3, 1, 9, tzinfo=UTC)
        with open_page(browser, viewport=PHONE) as phone:
            join_in_the_browser(phone, first_link)
        for number, link in enumerate(links):
            client = arena.client(user := arena.user(f"student {number}"))
            client.post(link.removeprefix(site))
            version = arena.active_version(user, source=BOTS[number % 2])
            bot_id = client.get(f"/api/v1/versions/{version}").json["bot_id"]
            assert client.post(f"{api}/entry", json={"bot_id": bot_id}).status_code == 200
        page.reload()
        expect(page.locator("#class-list")).to_contain_text("16 of 16 have entered")
        assert_accessible(page)
        page.get_by_role("button", name="Start now").click()
        page.get_by_role("link", name="Projector view").click()

        wait_for(lambda: len(pairings("played")) >= 6, "nearly half of the matches")
        wait_for(lambda: kill_in_mid_match(arena, worker), "a match to be under way")
        cluster.start("worker")

        expect(page.locator(".champion")).to_contain_text("wins", timeout=300_000)
        expect(page.locator(".embed .card").first).to_be_visible()
        assert_accessible(page)
        page.goto(f"{site}/tournaments/1")
        expect(page.locator("#seed-hash")).to_have_text(created.seed_hash)
        assert_accessible(page)
        archive = download(page, "Download the archive", tmp_path / "archive.zip")
        page.get_by_role("link", name="Manage").click()
        with download(page, "CSV", tmp_path / "grades.csv").open(encoding="utf-8-sig") as file:
            grades = list(csv.DictReader(file))
        cluster.assert_counted_once()

    assert sorted(row["name"] for row in grades) == STUDENTS
    assert [int(row["rank"]) for row in grades] == [1, 2, 3, 3, *[5] * 4, *[9] * 8]
    verdict = json.loads(
        raurau("verify", archive, "--seed-hash", created.seed_hash, "--json").stdout
    )
    assert (verdict["ok"], verdict["matches"], verdict["forfeits"]) == (True, 15, 0)
    assert "matches played again (1)" in raurau("verify", archive).stdout


def test_the_cross_table_and_the_matches_on_a_phone(arena, browser):
    cup = Cup(arena, house_bots=True, name="<i>" + "W" * 70)
    cup.fill("W" * 40)
    cup.act("start")
    cup.play(matches=3)
    with site_of(arena) as site, open_page(browser, viewport=PHONE, color_scheme="dark") as page:
        for tail in ("", "/matches", "/projector", "/table"):
            page.goto(site + cup.page + tail)
            assert_fits_the_window(page)
        assert_accessible(page)
        expect(page.locator(".cross td a")).to_have_count(6)
        cup.play(matches=1)
        expect(page.locator(".cross td a")).to_have_count(8)


def test_the_offline_report_opens_from_a_file(desk, page):
    (desk / "class").mkdir()
    for name in ("ada", "bob"):
        shutil.copy(EXAMPLE, desk / f"class/{name}.py")
    raurau("tournament", "class", "--deals", 1, "--cores", 1)
    page.goto((desk / "class-results/index.html").as_uri())
    expect(page.locator(".standings tbody tr")).to_have_count(2)
    assert_accessible(page)
    page.get_by_role("link", name="Match", exact=True).click()
    expect(page.locator(".table .card").first).to_be_visible()


def test_an_unattended_projector_pages_under_a_resting_pointer_and_clips_no_score(arena, browser):
    cup = Cup(arena, format="knockout")
    cup.fill(*(f"{'W' * 20}{number}" for number in range(16)))
    cup.act("start")
    with (
        site_of(arena) as site,
        open_page(browser, viewport={"width": 1024, "height": 768}) as page,
    ):
        page.clock.install()
        page.goto(f"{site}{cup.page}/projector")
        expect(page.locator(".tie small").first).to_be_visible()
        assert page.locator("#board .table-wrap").evaluate("e => e.scrollWidth <= e.clientWidth")
        page.locator("#board").hover()
        page.clock.fast_forward(8000)
        wait_for(lambda: page.locator("#board").evaluate("e => e.scrollTop"), "the next page")


def test_open_pages_stop_offering_what_is_over(arena, browser):
    cup = Cup(arena)
    cup.fill("ada", "tom")
    with site_of(arena) as site, open_page(browser) as manage:
        manage.goto(f"{site}/sign-in?next={cup.page}/manage")
        manage.get_by_label("Name").fill("teacher")
        manage.get_by_label("Password").fill(PASSWORD)
        manage.get_by_label("Password").press("Enter")
        manage.get_by_label("Add or update students").fill("Half a na")
        entries = manage.context.new_page()
        entries.goto(site + cup.page)
        offers = {manage: "Start now", entries: "Upload and enter"}
        for page, offer in offers.items():
            expect(page.get_by_role("button", name=offer)).to_be_visible()
        cup.act("start")
        cup.play()
        for page, offer in offers.items():
            expect(page.locator("h1")).to_contain_text("finished")
            expect(page.get_by_role("button", name=offer)).to_have_count(0)
        expect(manage.get_by_label("Add or update students")).to_have_value("Half a na")


def test_narrow_standings_break_no_name_and_a_tie_keeps_to_its_column(arena, browser):
    cups = [Cup(arena, house_bots=True, format="knockout")]
    cups.append(Cup(arena, cups[0].organiser, house_bots=True))
    (user,) = cups[0].fill("ada")
    cups[1].enter(user, arena.active_version(user))
    for cup in cups:
        cup.act("start")
    cups[0].play()
    is_one_line = "e => e.offsetHeight < 1.9 * parseFloat(getComputedStyle(e).fontSize)"
    with site_of(arena) as site, open_page(browser, viewport=PHONE) as page:
        for width, path in (390, cups[0].page), (1024, f"{cups[1].page}/projector"):
            page.set_viewport_size({"width": width, "height": 768})
            page.goto(site + path)
            assert page.locator(".standings .who", has_text="house:random").evaluate(is_one_line)
        page.goto(f"{site}{cups[0].page}/table")
        outcome = page.locator(".tie p").first
        outcome.evaluate("e => e.append('Match · Extra 1 · Extra 2 tied, higher seed')")
        assert outcome.bounding_box()["x"] >= page.locator(".tie").first.bounding_box()["x"]
