"""Each student's line is true: on the tournament's own terms, before the end and after it."""

import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Code
from raurau_platform.brackets.formats import seed_hash
from raurau_platform.services.moderation import delete_account
from support.arena import CRASHING_BOT, EXAMPLE, site_of
from support.commands import raurau, refusal, write_bot
from support.contests import TOMORROW, Cup
from support.made_up import bot_source
from support.site import file_field, text_of

ONE_DECK_ONLY = "assert view.rules.decks == 1, 'too many cards'"


class Course(Cup):
    """A class list whose students have used their links, and have nothing else."""

    def __init__(self, arena, *names, **settings):
        super().__init__(arena, **settings)
        text = "\n".join(name.title() for name in names)
        rows = self.client.post(f"{self.api}/class-list", json={"text": text}).json["students"]
        self.users = {name: arena.user(name) for name in names}
        self.clients = {name: arena.client(user) for name, user in self.users.items()}
        self.ids = {name: row["id"] for name, row in zip(names, rows, strict=True)}
        for client, row in zip(self.clients.values(), rows, strict=True):
            client.post(row["link"])

    def upload(self, name, source=None):
        form = {"name": "bot", "file": file_field(source and source.encode())}
        return self.clients[name].post("/api/v1/bots", data=form).json

    def finish(self, *names):
        for name in names:
            self.upload(name)
        self.arena.work()
        self.act("start")
        self.play()

    def lines(self):
        return {line["name"].lower(): line for line in self.get("/standings.json")["standings"]}

    def let_in(self, name):
        self.act("extend", student_id=self.ids[name], deadline=TOMORROW)
        self.upload(name)
        self.arena.work()
        self.act("extend", student_id=self.ids[name])

    def delete(self, name):
        with self.arena.write() as session:
            delete_account(session, session.get(User, self.users[name].id))

    def code(self):
        with zipfile.ZipFile(io.BytesIO(self.client.get(f"{self.api}/entries").data)) as code:
            return sorted(name.partition(" - ")[0] for name in code.namelist())


@pytest.mark.slow
def test_the_check_is_on_the_tournaments_own_rules_and_clock(arena, desk):
    course = Course(arena, "ada", "tom", rules={"decks": 4}, clock={"per_game": 30})
    write_bot(desk / "a.py", ONE_DECK_ONLY)
    needy = "view.time_left > 5 or 1 / 0"
    write_bot(desk / "b.py", needy)
    ada, tom = (
        course.upload(n, (desk / f).read_text()) for n, f in [("ada", "a.py"), ("tom", "b.py")]
    )
    arena.work()
    lines = course.lines()
    assert (lines["ada"]["status"], lines["tom"]["status"]) == ("failed its check", "entered")
    for path in (course.page, f"/versions/{ada['version']['id']}"):
        assert "too many cards" in text_of(course.clients["ada"].get(path))
        assert "too many cards" not in course.clients["tom"].get(path).text
    statuses = [
        course.client.get(f"/api/v1/versions/{e['version']['id']}").json for e in (ada, tom)
    ]
    assert [each["status"] for each in statuses] == ["active", "rejected"]


@pytest.mark.slow
def test_a_folder_tournament_checks_on_its_own_rules_too(desk):
    (desk / "class").mkdir()
    for name, lines in {"ada": [ONE_DECK_ONLY], "tom": [], "li": []}.items():
        write_bot(desk / f"class/{name}.py", *lines)
    run = raurau("tournament", "class", "--decks", 2, "--deals", 1, "--cores", 1, "--json")
    assert "too many cards" in json.loads(run.stdout)["standings"][-1]["failure"]


@pytest.mark.slow
def test_submit_enters_gives_the_verdict_and_reports_a_refusal(arena, desk, made_up, monkeypatch):
    course = Course(arena, "ada", join_code="tulip")
    clock = type("Clock", (), {"sleep": lambda _: arena.work(), "monotonic": lambda: 0})
    monkeypatch.setattr("raurau_platform.cli.submit.time", clock)
    (desk / "typo.py").write_text("def (")
    (desk / "crash.py").write_text(CRASHING_BOT)
    with site_of(arena) as site:
        raurau("login", site, "--token", arena.token(course.users["ada"]))
        refusal("submit", "missing.py")
        assert course.lines()["ada"]["status"] == "never entered"
        assert "can see that you tried" in raurau("submit", "typo.py", code=1).stderr
        assert "syntax error" in course.lines()["ada"]["failure"]
        assert "will not play in Cup" in refusal("submit", "crash.py")
        assert "passed the check for Cup" in raurau("submit", EXAMPLE).stdout

        raurau("login", site, "--token", arena.token(arena.user("guest")))
        assert "join code" in refusal("submit", EXAMPLE, "--tournament", course.id)
        raurau("submit", EXAMPLE, "--tournament", course.id, "--code", "tulip")
        assert course.entry("guest")["version_id"]
        course.time_is_up()
        assert "is not entered" in refusal("submit", EXAMPLE, "--tournament", course.id)


def test_an_upload_that_is_too_large_leaves_a_trace_by_any_button(arena):
    course = Course(arena, "ada")
    too_large = {"CONTENT_LENGTH": str(10**9)}
    paths = "/upload", "/api/v1/bots", f"{course.page}/upload", f"{course.api}/upload"
    for path in paths:
        form = {"name": "bot", "file": file_field()}
        assert (
            course.clients["ada"].post(path, data=form, environ_overrides=too_large).status_code
            == 413
        )
    assert len(course.clients["ada"].get(f"{course.api}/entry").json["hand_ins"]) == len(paths)
    assert "larger than" in course.lines()["ada"]["failure"]


def test_a_rush_of_uploads_enters_everyone_once(either_arena, made_up):
    names = [f"student {letter}" for letter in "abcdef"]
    course = Course(either_arena, *names)
    with ThreadPoolExecutor(len(names)) as pool:
        for _ in range(2):
            assert all(reply["receipt"]["tournaments"] for reply in pool.map(course.upload, names))
    assert sorted(entry["owner"] for entry in course.get()["entries"]) == names


def test_a_class_list_shuts_strangers_out_and_flags_those_who_came_before(arena, made_up):
    cup, stranger = Cup(arena), arena.user("stranger")
    (early,) = cup.fill("early")
    cup.client.post(f"{cup.api}/class-list", json={"text": "Ada Okafor"})
    version = arena.active_version(stranger)
    assert "Only its class list" in cup.enter(stranger, version).json["message"]
    assert "Upload and enter" not in arena.client(stranger).get(cup.page).text
    assert cup.enter(early, arena.active_version(early)).status_code == 200
    flag = text_of(cup.client.get(f"{cup.page}/manage")).partition("is not on the class list")[2]
    assert "bot by early" in flag
    cup.act("open")
    cup.client.post(f"{cup.api}/class-list", json={"text": "Tom Berg"})
    assert cup.enter(stranger, version).status_code == 200


def test_nothing_is_a_grade_before_the_end_and_forfeits_come_with_their_cause(arena, made_up):
    course = Course(arena, "ada", "tom", "li")
    course.upload("ada", bot_source(forfeits=1))
    course.upload("tom")
    course.upload("li")
    arena.work()
    course.act("start")
    assert {(each["status"], each["rank"]) for each in course.lines().values()} == {
        ("entered", None)
    }
    assert {each["rank"] for each in course.get("/public-standings.json")["standings"]} == {None}
    course.play()
    ada, tom = course.lines()["ada"], course.lines()["tom"]
    assert (ada["status"], ada["forfeits"], tom["forfeits"], tom["failure"]) == ("played", 4, 0, "")
    assert "forfeited 4 games" in ada["failure"] and "it crashed" in ada["failure"]
    assert ada["failure"] in text_of(course.clients["ada"].get(course.page))
    assert "4 forfeits" in text_of(course.client.get(f"{course.page}/manage"))


def test_graded_code_stays_until_the_organiser_erases_it(arena, made_up, tmp_path):
    course = Course(arena, "ada", "tom", "li", "pat")
    course.upload("ada", bot_source(elo=1))
    course.finish("ada", "tom")
    course.client.post(f"{course.api}/similarity")
    before = course.lines()["ada"]["score"]
    course.delete("ada")
    assert course.code() == ["Ada", "Tom"] and course.lines()["ada"]["score"] == before
    assert course.client.get(f"{course.api}/similarity").status_code == 200
    with arena.read() as session:
        assert len(session.scalars(select(Code)).all()) == 2  # not her earlier upload

    course.act("erase", 409, entry_id=course.entry("tom")["id"])
    course.act("erase", entry_id=course.get("/class-list")["students"][0]["entry_id"])
    assert course.code() == ["Tom"] and course.lines()["ada"]["status"] == "played"
    assert course.client.get(f"{course.api}/similarity").status_code == 404
    with arena.read() as session:
        assert len(session.scalars(select(Code)).all()) == 1
    course.let_in("li")
    course.play()
    assert [course.lines()[name]["games"] for name in ("ada", "tom", "li")] == [2, 4, 2]
    assert "verifies" in raurau("verify", course.save_archive(tmp_path / "archive.zip")).stdout


def test_a_latecomer_gets_secret_deals_while_the_rest_stays_finished(arena, made_up, tmp_path):
    course = Course(arena, "ada", "tom", "li", "pat")
    course.finish("ada", "tom", "li")
    before = course.get("/public-standings.json")["standings"]
    course.let_in("pat")
    course.delete("ada")
    course.play(matches=2)
    late_hash = next(act["note"] for act in course.get()["acts"] if act["kind"] == "admit")[-65:-1]
    during = course.get("/public-standings.json")["standings"]
    assert [line["score"] for line in during] == [line["score"] for line in before]
    assert course.lines()["pat"]["status"] == "entered" and course.get()["seed"]
    with zipfile.ZipFile(course.save_archive(tmp_path / "during.zip")) as archive:
        assert len(json.loads(archive.read("tournament.json"))["entries"]) == 3
    assert "verifies" in raurau("verify", tmp_path / "during.zip").stdout
    newest = max(match["id"] for match in course.client.get("/api/v1/matches").json["matches"])
    link = re.search(r'href="(/tournaments/[^"]+)"', course.client.get(f"/matches/{newest}").text)
    assert course.client.get(link[1]).status_code == 200

    course.play()
    assert {line["games"] for line in course.lines().values()} == {6}
    assert "?round=4" in course.client.get(f"/matches/{newest}").text
    for tail in ("", "/manage", "/projector", "/matches", "/table"):
        assert course.client.get(course.page + tail).status_code == 200
    path = course.save_archive(tmp_path / "after.zip")
    assert "verifies" in raurau("verify", path, "--seed-hash", late_hash).stdout

    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files["tournament.json"])
    for seed, problem in [(manifest["seed"], "not fresh"), ("other", "Match of round 4")]:
        manifest["entries"][3] |= {"seed": seed, "seed_hash": seed_hash(seed)}
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in (files | {"tournament.json": json.dumps(manifest)}).items():
                archive.writestr(name, data)
        assert problem in raurau("verify", path, code=1).stdout
