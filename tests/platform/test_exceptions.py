"""A class's exceptions, and the grades that come of them."""

import io
import re
import zipfile
from datetime import timedelta

import pytest

from raurau_platform.accounts.models import User
from raurau_platform.services.moderation import delete_account
from raurau_platform.storage.columns import now
from support.arena import CRASHING_BOT, EXAMPLE
from support.commands import raurau
from support.contests import TOMORROW, Cup
from support.students import DISGUISED, ORIGINAL, WRAPS_THE_EXPERT

pytestmark = pytest.mark.usefixtures("made_up")

NAMES = "Ada Okafor", "Tom Berg", "Li Wei", "Pat Lee"


class Lesson(Cup):
    """Ada and Tom have entered. Li has an account, and Pat has not used the link."""

    def __init__(self, arena, **settings):
        super().__init__(arena, join_code="unknown to all", **settings)
        self.client.post(f"{self.api}/class-list", json={"text": "\n".join(NAMES)})
        self.ada, self.tom, self.li = users = [arena.user(name) for name in ("ada", "tom", "li")]
        for user, name in zip(users, NAMES, strict=False):
            arena.client(user).post(self.student(name)["link"])
        for user in users[:2]:
            self.enter(user, arena.active_version(user))

    def student(self, name):
        return next(each for each in self.get("/class-list")["students"] if each["name"] == name)

    def on(self, student, kind, status=200, **more):
        return self.act(kind, status, student_id=self.student(student)["id"], **more)

    def grades(self, column="status"):
        lines = self.get("/standings.json")["standings"]
        assert len({line["name"] for line in lines}) == len(lines)
        return {line["name"]: line.get(column) for line in lines}

    def delete(self, user):
        with self.arena.write() as session:
            delete_account(session, session.get(User, user.id))


@pytest.mark.parametrize("address", ["/api/v1/bots", "/upload", "/tournaments/1/upload"])
def test_a_listed_students_upload_counts_by_any_button_whatever_becomes_of_it(arena, address):
    cup = Lesson(arena)

    def upload(source, name="mine"):
        form = {"name": name, "file": (io.BytesIO(source.encode()), "bot.py")}
        arena.client(cup.li).post(address, data=form)
        arena.work()
        return cup.grades()["Li Wei"]

    assert upload("def (") == "failed its check"
    assert "syntax error" in cup.grades("failure")["Li Wei"]
    assert upload(CRASHING_BOT) == "failed its check"
    student = cup.student("Li Wei")
    assert student["state"] == "no working bot"
    page = cup.client.get(f"{cup.page}/class-list/{student['id']}").text
    assert "syntax error" in page and "ZeroDivisionError" in page
    assert upload(EXAMPLE.read_text(), "another name") == "entered"
    assert upload("def (") == "entered" and cup.grades("bot")["Li Wei"] == "another name"


def test_one_student_gets_more_time_and_nobody_else(arena):
    cup = Lesson(arena, format="swiss")
    assert cup.client.get(f"{cup.page}/manage").text.count("not entered yet") == 2
    assert "not entered yet" in arena.client(cup.li).get(cup.page).text
    cup.time_is_up()
    assert cup.client.get(f"{cup.page}/manage").text.count("never entered") == 2
    late = {user.name: arena.active_version(user) for user in (cup.ada, cup.tom, cup.li)}
    cup.on("Ada Okafor", "extend", 400, deadline=(now() - timedelta(days=1)).isoformat())
    cup.on("Ada Okafor", "extend", deadline=TOMORROW)
    cup.advance()
    assert cup.get()["state"] == "closed" and "extra time" in arena.client().get(cup.page).text
    assert cup.enter(cup.li, late["li"]).status_code == 409
    assert arena.client().get(cup.student("Pat Lee")["link"]).status_code == 409
    assert "Upload and enter" in arena.client(cup.ada).get(cup.page).text
    assert "Upload and enter" not in arena.client(cup.tom).get(cup.page).text
    cup.act("start", 409)
    cup.on("Ada Okafor", "extend")
    cup.advance()
    assert cup.get()["state"] == "running"
    assert cup.entry("ada")["version_id"] == late["ada"]
    assert cup.entry("tom")["version_id"] != late["tom"]
    assert "round robin" in cup.on("Li Wei", "extend", 409, deadline=TOMORROW)["message"]
    assert "Ada Okafor</bdi></b>: <bdi>" in cup.client.get(f"{cup.page}/manage").text
    public = cup.client.get(cup.page).text + cup.client.get(cup.api).text
    assert "own deadline" in public and "Okafor" not in public


@pytest.mark.slow
def test_latecomers_join_a_finished_round_robin_and_no_result_changes(either_arena, tmp_path):
    arena, cup = either_arena, Lesson(either_arena)
    cup.enter(cup.li, arena.upload(cup.li, source=CRASHING_BOT))
    arena.work()
    cup.act("start")
    cup.play()
    before = cup.get("/pairings")["pairings"]
    assert cup.grades() == dict(
        zip(NAMES, ["played", "played", "failed its check", "never entered"], strict=True)
    )
    assert "ZeroDivisionError" in cup.grades("failure")["Li Wei"]
    with zipfile.ZipFile(io.BytesIO(cup.client.get(f"{cup.api}/entries").data)) as code:
        assert code.namelist()[2] == "Li Wei - li - bot - failed its check (3).zip"

    cup.on("Ada Okafor", "extend", 409, deadline=TOMORROW)
    for name in NAMES[2:]:
        cup.on(name, "extend", deadline=TOMORROW)
    pat = arena.client(arena.user("pat"))
    pat.post(cup.student("Pat Lee")["link"])
    pat.post(f"{cup.page}/upload", data={"file": (EXAMPLE.open("rb"), "Pat_Lee.py")})
    arena.active_version(cup.li)
    assert cup.enter(cup.ada, arena.active_version(cup.ada)).status_code == 409
    cup.play()
    assert cup.get()["state"] == "finished" and "let in late" in arena.client().get(cup.page).text
    assert "not final" in cup.client.get(f"{cup.page}/gradebook").text
    for name in NAMES[2:]:
        cup.on(name, "extend")
    arena.work()
    cup.play()

    assert cup.get()["state"] == "finished" and cup.entry("pat")["bot"] == "pat's bot"
    assert cup.grades("games") == dict.fromkeys(NAMES, 6)
    assert "not final" not in cup.client.get(f"{cup.page}/gradebook").text
    assert cup.get("/pairings")["pairings"][:1] == before
    assert "verifies" in raurau("verify", cup.save_archive(tmp_path / "archive.zip")).stdout


def test_an_account_that_is_on_no_list_can_be_let_in(arena):
    cup = Lesson(arena)
    cup.time_is_up()
    cup.act("extend", account="nobody", deadline=TOMORROW, status=404)
    sam = arena.user("sam")
    cup.act("extend", account="Sam", deadline=TOMORROW)
    assert cup.enter(sam, arena.active_version(sam)).status_code == 200
    assert cup.grades()["sam"] == "entered"


def test_ties_removals_and_deletions_keep_every_grade(arena):
    cup = Lesson(arena)
    cup.on("Li Wei", "tie", entry_id=cup.entry("tom")["id"])
    assert "uploads for your team" in arena.client(cup.li).get(cup.page).text
    assert arena.client(cup.tom).delete(f"{cup.api}/entry").status_code == 204
    cup.enter(cup.tom, arena.active_version(cup.tom))
    cup.act("start")
    cup.play()
    cup.on("Pat Lee", "tie", entry_id=cup.entry("tom")["id"])
    cup.on("Pat Lee", "correct", name="Pat Leigh")
    ranks = cup.grades("rank")
    assert ranks["Tom Berg"] == ranks["Li Wei"] == ranks["Pat Leigh"] and ranks["Ada Okafor"]

    ada = cup.student("Ada Okafor")["id"]
    cup.client.post(f"{cup.page}/class-list/{ada}/remove")
    assert (
        "" in cup.grades() and "not on the class list" in cup.client.get(f"{cup.page}/manage").text
    )
    cup.act("restore", student_id=ada)
    cup.delete(cup.ada)
    assert cup.grades("rank") == ranks and set(cup.grades().values()) == {"played"}
    assert "account deleted" in cup.client.get(f"{cup.page}/manage").text
    kinds = [act["kind"] for act in cup.get()["acts"]]
    assert kinds == ["tie", "start", "tie", "correct", "remove", "restore", "delete"]
    cup.on("Li Wei", "untie")
    assert cup.grades()["Li Wei"] == "never entered"

    cup.act("disqualify", entry_id=cup.entry("tom")["id"], note="Copied.")
    assert (cup.grades()["Pat Leigh"], cup.grades("failure")["Tom Berg"]) == (
        "disqualified",
        "Copied.",
    )
    link = re.search(r'href="([^"]*)">CSV', cup.client.get(cup.page).text)[1]
    assert cup.client.get(link).text == arena.client().get(f"{cup.api}/standings.csv").text
    assert "disqualified" in arena.client().get(f"{cup.page}/projector").text


def test_the_wrong_person_can_be_parted_from_a_name(arena):
    cup = Lesson(arena)
    cup.on("Li Wei", "remove")
    assert arena.client(cup.li).post(cup.student("Pat Lee")["link"]).status_code == 303
    cup.act("restore", student_id=cup.get("/class-list")["removed"][0]["id"])
    cup.on("Tom Berg", "relink")
    accounts = [each["account"] for each in cup.get("/class-list")["students"]]
    assert accounts == ["ada", None, None, "li"]


def test_the_api_names_skipped_lines_and_asks_where_a_list_has_two_readings(arena):
    cup = Cup(arena)
    body = {"text": "Ada Okafor,Intro\nTom Berg,Advanced"}
    refused = cup.client.post(f"{cup.api}/class-list", json=body)
    assert refused.status_code == 400 and "name_columns" in refused.json["message"]
    cup.client.post(f"{cup.api}/class-list", json=body | {"name_columns": [1]})
    added = cup.client.post(f"{cup.api}/class-list", json={"text": "Name,Group\nTom Berg,Advanced"})
    assert [each["name"] for each in added.json["students"]] == ["Ada Okafor", "Tom Berg"]
    skipped = [(each["line"], each["reason"]) for each in added.json["skipped"]]
    assert skipped == [(1, "a heading")] and added.json["students"][1]["group"] == "Advanced"
    again = cup.client.post(f"{cup.api}/class-list", json={"text": "Name,Group\nTom Berg,Advanced"})
    assert again.json["skipped"][1]["reason"] == "on the list already"


def test_the_preview_adds_nobody_and_then_only_those_who_are_ticked(arena):
    cup = Lesson(arena)
    text = "Klasse 10b\nName;Vorname\nOkafor;Ada\nÜnal;Zoë\nRuiz;Ana"
    file = io.BytesIO(text.encode()), "list.csv"
    page = cup.client.post(f"{cup.page}/class-list/preview", data={"file": file}).text
    assert all(words in page for words in ("Zoë Ünal", "on the list already", "2 lines skipped"))
    assert len(cup.grades()) == 4
    cup.client.post(
        f"{cup.page}/class-list", data={"students": text, "previewed": 1, "line": [3, 4]}
    )
    assert cup.grades().keys() == {*NAMES, "Zoë Ünal"}


def test_the_projector_says_what_it_waits_for(arena):
    cup = Cup(arena)
    cup.fill("ada")
    cup.time_is_up()
    assert "needs two entries" in arena.client().get(f"{cup.page}/projector").text
    cup.act("reschedule", deadline=TOMORROW, starts_at=TOMORROW)
    cup.fill("tom")
    cup.act("start")
    assert "No worker can play" in arena.client().get(f"{cup.page}/projector").text


@pytest.mark.slow
def test_a_worker_makes_the_similarity_report_in_steps(either_arena, monkeypatch):
    monkeypatch.setattr("raurau_platform.tournaments.similarity._STEP_SECONDS", 0)
    arena, cup = either_arena, Lesson(either_arena)
    for user, source in [(cup.ada, ORIGINAL), (cup.tom, DISGUISED), (cup.li, WRAPS_THE_EXPERT)]:
        cup.enter(user, arena.active_version(user, source=source))
    path = f"{cup.page}/similarity"
    assert cup.client.post(path).status_code == 409
    cup.time_is_up()
    assert "being asked" in cup.client.post(path, follow_redirects=True).text
    arena.work()
    words = re.sub("<.*?>", "", cup.client.get(path).text)
    assert "Li Wei (bot by li) plays as house:expert in 100% of 500 choices" in words
    assert "Ada Okafor (bot by ada) chooses like Tom Berg" in words and "tally[c.suit]" in words
    cup.delete(cup.tom)
    assert "tally" not in cup.client.get(path).text
