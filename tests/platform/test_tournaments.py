"""Tournaments in an arena: entering, advancing, the organiser's acts, and what stays secret."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Version
from raurau_platform.brackets.formats import seed_hash
from raurau_platform.matches.models import Match
from raurau_platform.policy.arena import set_sign_up
from raurau_platform.queue.models import MAX_TRIES, Job
from raurau_platform.services.lifecycle import suspend_bot
from raurau_platform.services.moderation import delete_account
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import Tournament
from raurau_platform.worker import claims
from support.arena import CRASHING_BOT, EXAMPLE, PASSWORD
from support.commands import raurau
from support.contests import FORM, TOMORROW, Cup
from support.made_up import bot_source

pytestmark = pytest.mark.usefixtures("made_up")


def count(arena, table):
    with arena.read() as session:
        return session.scalar(select(func.count()).select_from(table))


def verifies(cup, tmp_path):
    archive = cup.save_archive(tmp_path / "archive.zip")
    return "verifies" in raurau("verify", archive, "--seed-hash", cup.get()["seed_hash"]).stdout


def test_the_form_takes_times_in_the_organisers_zone_and_proposes_what_fits(arena):
    client = arena.client(arena.user("teacher", "organiser"))
    planned = client.post(
        "/tournaments/new", data=FORM | {"plan": 1, "name": "", "finish_by": "2200-07-03T23:00"}
    )
    assert "780 matches of 40 deals" in planned.text and 'value="0.25"' in planned.text
    with_house = {"plan": 1, "expected": 5, "house_bots": "y", "house_master": "y"}
    assert "45 matches of" in client.post("/tournaments/new", data=FORM | with_house).text
    for change, cause in [
        ({"deadline": "2001-01-01T00:00"}, "must be in the future"),
        ({"deadline": "0001-01-01T00:00"}, "outside the calendar"),
        ({"starts_at": "2200-07-01T17:00"}, "before the entry deadline"),
        ({"zone": "../nowhere"}, "time zone"),
        ({"rules-wish": "7", "rules-skip": "7"}, "cannot both be"),
    ]:
        refused = client.post("/tournaments/new", data=FORM | change)
        assert refused.status_code == 400 and cause in refused.text
    assert count(arena, Tournament) == 0
    assert client.post("/tournaments/new", data=FORM).status_code == 303
    assert arena.get(Tournament, 1).deadline == datetime(2200, 7, 1, 16, tzinfo=UTC)


def test_an_upload_in_time_counts_though_checked_late_and_a_bad_or_late_one_does_not(arena):
    cup = Cup(arena)
    ada, bob, cyd, dan = cup.fill("ada", "bob", "cyd", "dan")
    good = {entry["owner"]: entry["version_id"] for entry in cup.get()["entries"]}
    good["ada"] = arena.upload(ada)
    arena.upload(bob, source=CRASHING_BOT)
    cup.enter(cyd, good["cyd"], pin=True)
    arena.upload(cyd)
    cup.enter(dan, arena.upload(dan, "another bot", CRASHING_BOT))
    eve = arena.user("eve")
    cup.enter(eve, arena.upload(eve, source=CRASHING_BOT))
    cup.time_is_up()
    late = arena.upload(bob)
    assert cup.enter(bob, late).status_code == 409
    cup.advance()
    assert cup.get()["state"] == "closed" and "have been checked" in cup.client.get(cup.page).text
    arena.work()
    assert arena.client(bob).delete(f"/api/v1/versions/{good['bob']}/code").status_code == 409
    cup.advance()
    found = cup.get()
    assert found["state"] == "running"
    assert {e["owner"]: e["version_id"] for e in found["entries"] if e["number"]} == good
    assert [act["note"] for act in found["acts"]] == ["No upload has passed its check."]


def test_who_may_enter(arena):
    cup, ada, bob = Cup(arena, join_code="Tulip"), arena.user("ada"), arena.user("bob")
    own, others = arena.active_version(ada), arena.active_version(bob)
    assert "join code" in cup.enter(ada, own, code="rose").json["message"]
    assert "your own" in cup.enter(ada, others, code="tulip").json["message"]
    assert cup.enter(ada, own, code=" tulip ").status_code == 200
    assert cup.enter(ada, own, pin=True).status_code == 200
    with arena.write() as session:
        suspend_bot(session, session.get(Version, others).bot, True)
    assert "suspended" in cup.enter(bob, others, code="tulip").json["message"]
    assert "Tulip" not in arena.client(ada).get(cup.api).text + arena.client(ada).get(cup.page).text
    cup.act("disqualify", entry_id=cup.entry("ada")["id"], note="Copied.")
    assert arena.client(ada).delete(f"{cup.api}/entry").status_code == 403

    cup.act("start", status=409)
    cup.time_is_up()
    cup.advance()
    assert "needs two entries" in cup.client.get(cup.page).text
    assert cup.act("reschedule", deadline=TOMORROW, starts_at=TOMORROW)["state"] == "open"


def test_the_expected_end_follows_the_pace_so_far_and_leaves_out_a_pause(arena):
    cup = Cup(arena, house_bots=True)
    cup.fill("ada")
    cup.act("start")
    assert cup.get()["expected_end"] is None
    cup.play(matches=5)
    with arena.write() as session:
        began = now() - timedelta(days=1)
        played = session.scalars(select(Match).filter_by(status="finished"))
        for match, seconds in zip(played, (20, 40, 60, 9000, 9020), strict=True):
            match.created_at, match.finished_at = began, began + timedelta(seconds=seconds)
    before, end = now(), datetime.fromisoformat(cup.get()["expected_end"])
    assert before <= end - timedelta(seconds=5 * 20) <= now()
    assert "expected to end" in cup.client.get(cup.page).text


@pytest.mark.slow
def test_a_knockout_is_seeded_from_the_ladder(arena, tmp_path):
    cup = Cup(arena, format="knockout")
    _, weak, strong = cup.fill("unrated", "weak", "strong")
    arena.play(arena.active_version(weak, source=bot_source(elo=-3000)), "house:greedy", deals=10)
    arena.play(arena.active_version(strong, source=bot_source()), "house:greedy", deals=10)
    arena.active_version(strong)  # too new for a rating of its own
    cup.act("start")
    assert [cup.entry(name)["number"] for name in ("strong", "weak", "unrated")] == [1, 2, 3]
    cup.play()
    assert cup.get("/standings.json")["standings"][-1]["owner"] == "weak"
    assert verifies(cup, tmp_path)


def test_the_master_has_an_option_and_a_place_of_its_own(arena, tmp_path, monkeypatch):
    monkeypatch.setattr("raurau_platform.tournaments.entries.MAX_ENTRIES", 6)
    cup, late = Cup(arena, house_master=True), arena.user("late")
    cup.fill("ada")
    assert "full" in cup.enter(late, arena.active_version(late)).json["message"]
    cup.act("start")
    cup.play()
    assert {entry["bot"] for entry in cup.get()["entries"]} == {"bot", "house:master"}
    assert verifies(cup, tmp_path)


def test_schedulers_side_by_side_book_each_match_once_and_before_the_ladders(either_arena):
    arena, cup = either_arena, Cup(either_arena, house_bots=True)
    arena.queue("house:greedy", "house:random")
    cup.time_is_up()
    with ThreadPoolExecutor(4) as pool:
        for each in [pool.submit(cup.advance) for _ in range(8)]:
            each.result()
    assert (len(cup.get()["entries"]), count(arena, Match)) == (4, 1 + 6)
    with arena.write() as session:
        assert session.get(Match, claims.claim(session, "match", 60).match_id).kind == "tournament"
    assert cup.act("cancel")["seed"]
    assert (count(arena, Match), count(arena, Job)) == (1, 1)
    cup.act("resume", status=409)


def test_pausing_failing_replaying_and_disqualifying(either_arena, tmp_path):
    arena, cup = either_arena, Cup(either_arena, format="swiss", rounds=2)
    cup.fill("ada", "bob", "cyd", "dan")
    cup.act("start")
    cup.act("pause")
    cup.advance()
    assert count(arena, Job) == 0
    cup.act("resume")
    with arena.write() as session:
        job = claims.claim(session, "match", 60)
        job.tries = MAX_TRIES
        claims.note_failure(session, job, "The roof fell in.")
    cup.play()
    assert (
        cup.get()["state"] == "running"
        and "Play it again" in cup.client.get(f"{cup.page}/manage").text
    )
    cup.act("replay", match_id=job.match_id)
    cup.play(matches=1)
    cup.act("replay", status=409, match_id=job.match_id)
    cup.act("disqualify", status=400, entry_id=cup.entry("ada")["id"])
    cup.act("disqualify", entry_id=cup.entry("ada")["id"], note="<b>Copied</b>")
    cup.play()

    states = [pairing["state"] for pairing in cup.get("/pairings")["pairings"]]
    assert sorted(states) == ["played", "played", "played", "walkover"]
    page = arena.client().get(cup.page).text
    for words in ("paused the", "resumed the", "played again", "disqualified", "&lt;b&gt;Copied"):
        assert words in page
    assert verifies(cup, tmp_path)
    cup.act("disqualify", entry_id=cup.entry("bob")["id"], note="Found out later.")
    assert [row["rank"] for row in cup.get("/standings.json")["standings"]][2:] == [None, None]
    assert verifies(cup, tmp_path)


@pytest.mark.slow
def test_nothing_gives_the_seed_or_a_key_away_before_the_end(arena):
    cup = Cup(arena, arena.user("root", "admin"), house_bots=True)
    seed = arena.get(Tournament, cup.id).secret_seed
    ids = {"tournament_id": cup.id, "match_id": 1, "number": 1}
    urls = arena.app.url_map.bind("")
    rules = [r for r in arena.app.url_map.iter_rules() if "GET" in r.methods]
    paths = [
        urls.build(rule.endpoint, {name: ids[name] for name in rule.arguments})
        for rule in rules
        if rule.arguments <= set(ids) and (rule.arguments or "tournament" in rule.rule)
    ]

    def everything():
        answers = [cup.client.get(path) for path in paths]
        assert all(answer.status_code < 500 for answer in answers)
        return b"".join(answer.data for answer in answers).decode(errors="replace")

    assert seed not in everything()
    cup.act("start")
    cup.play(matches=5)
    shown = everything()
    assert seed_hash(seed) in shown and seed not in shown
    assert not any(arena.get(Match, id).key.hex() in shown for id in range(1, 7))
    cup.play()
    assert seed in arena.client().get(cup.page).text and cup.get()["seed"] == seed
    assert f'href="{cup.page}/matches?round=1"' in arena.client().get("/matches/1").text


@pytest.fixture
def lesson(arena):
    """A closed arena, and a tournament with a class list."""
    cup = Cup(arena, join_code="unknown to all")
    with arena.write() as session:
        set_sign_up(session, "closed")
    text = "Zoë Ünal\n=Li Wei\nSam Absent\nzoë ünal"
    assert cup.client.post(f"{cup.api}/class-list", json={"text": text}).status_code == 200
    cup.links = [student["link"] for student in cup.get("/class-list")["students"]]
    return cup


def test_an_invitation_lets_a_new_or_a_signed_in_user_in_once(arena, lesson):
    first, second, _ = lesson.links
    newcomer, member = arena.client(), arena.client(li := arena.user("li"))
    assert "Zoë Ünal" in newcomer.get(first).text
    assert newcomer.post(first, data={"name": "li", "password": PASSWORD}).status_code == 409
    assert newcomer.post(first, data={"name": "zo", "password": PASSWORD}).location == lesson.page
    assert [client.get(first).status_code for client in (newcomer, member)] == [303, 409]
    assert newcomer.post(second).status_code == 409
    assert member.post(second).status_code == 303
    assert lesson.enter(li, arena.active_version(li)).status_code == 200
    states = [student["state"] for student in lesson.get("/class-list")["students"]]
    assert states == ["not entered", "entered", "link not used"]
    newcomer.post(f"{lesson.page}/upload", data={"file": (EXAMPLE.open("rb"), "mine.py")})
    assert lesson.get("/class-list")["students"][0]["state"] == "checking"


def test_real_names_are_the_organisers_alone_and_go_with_the_account(arena, lesson, tmp_path):
    users = [arena.user(name) for name in ("zo", "li")]
    for user, link in zip(users, lesson.links, strict=False):
        arena.client(user).post(link)
        lesson.enter(user, arena.active_version(user))
    lesson.enter(lesson.organiser, arena.active_version(lesson.organiser))
    assert lesson.client.get(f"{lesson.api}/entries").status_code == 409
    lesson.act("start")
    with zipfile.ZipFile(io.BytesIO(lesson.client.get(f"{lesson.api}/entries").data)) as code:
        assert code.namelist()[:2] == ["Zoë Ünal - zo - bot (1).zip", "Li Wei - li - bot (2).zip"]
    grades = lesson.client.get(f"{lesson.api}/standings.csv").text
    assert all(name in grades for name in ("Zoë Ünal", "'=Li Wei", "Sam Absent"))
    for reader in (None, users[1], arena.user("colleague", "organiser")):
        for path in (lesson.page, lesson.api, f"{lesson.api}/standings.csv"):
            assert "Ünal" not in arena.client(reader).get(path).text

    with arena.write() as session:
        delete_account(session, session.get(User, users[0].id))
    lesson.play()
    assert lesson.get()["state"] == "finished" and lesson.get()["acts"][-1]["kind"] == "withdraw"
    assert "Ünal" not in lesson.client.get(f"{lesson.api}/standings.csv").text
    assert verifies(lesson, tmp_path)
    with zipfile.ZipFile(tmp_path / "archive.zip") as archive:
        assert b"Li Wei" not in archive.read("tournament.json")


def test_the_api_takes_no_clock_that_the_form_would_refuse(arena):
    client = arena.client(arena.user("teacher", "organiser"))
    body = {"name": "Cup", "deadline": TOMORROW, "starts_at": TOMORROW, "clock": {"per_game": 601}}
    refused = client.post("/api/v1/tournaments", json=body)
    assert refused.status_code == 400
    assert "clock.per_game: " in refused.json["message"] and "600" in refused.json["message"]


def test_only_a_tournaments_own_match_can_be_played_again(arena):
    cup = Cup(arena)
    for match in ("", arena.queue("house:greedy", "house:random"), 10**30):
        refused = cup.client.post(f"{cup.page}/acts", data={"kind": "replay", "match": match})
        assert refused.status_code == 404
