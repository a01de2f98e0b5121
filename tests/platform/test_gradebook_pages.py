"""From a class list on the site to the points in the gradebook."""

import io
import re
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path
from shutil import copy

import pytest

from raurau_platform.grading.grades import COLUMNS
from raurau_platform.services.backup import restore_backup
from raurau_platform.tournaments.models import Invitation
from support.commands import raurau, write_bot
from support.contests import Cup
from support.gradebooks import CANVAS, xlsx
from support.site import text_of

EXPORT = CANVAS.format("", "") + '"Wei, Li",103,s3,lwei,Lab A,,{},\n'
ADA = {"platform_id": "101", "student_number": "s1", "login": "aokafor", "group": "Lab A"}


def add(cup, text):
    return cup.client.post(f"{cup.api}/class-list", json={"text": text}).json


@pytest.fixture
def cup(arena, made_up):
    """Tom and Ada have played, and Li never came."""
    cup = Cup(arena)
    links = [each["link"] for each in add(cup, EXPORT.format(""))["students"]]
    for name, link in zip(("tom", "ada"), links, strict=False):
        arena.client(user := arena.user(name)).post(link)
        cup.enter(user, arena.active_version(user))
    cup.act("start")
    cup.play()
    return cup


def expected(cup, li=""):
    scores = {line["login"]: line["score"] for line in cup.get("/standings.json")["standings"]}
    ada, tom = (f"{10 * scores[login]:g}" for login in ("aokafor", "tberg"))
    return (CANVAS.format(ada, tom) + EXPORT.splitlines(keepends=True)[-1].format(li)).encode()


def upload(data, name="grades.csv"):
    return {"file": (io.BytesIO(data if isinstance(data, bytes) else data.encode()), name)}


def hidden_fields(page):
    found = {}
    for tag in re.findall(r'<input[^>]*type="hidden"[^>]*>', page.text):
        name, value = (re.search(f' {key}="(.*?)"', tag, re.S)[1] for key in ("name", "value"))
        found.setdefault(name, []).append(unescape(value))
    return {name: values for name, values in found.items() if name not in ("csrf_token", "once")}


def test_the_api_gives_the_same_file_with_the_points(cup):
    def post(tail, text=None, **more):
        form = upload(text or EXPORT.format("")) | {"column": "Bot", "points": 10, **more}
        return cup.client.post(f"{cup.api}/gradebook{tail}", data=form)

    assert post("").data == expected(cup) and post("", no_bot=0).data == expected(cup, li=0)
    stranger = EXPORT.format("").replace("103,s3,lwei", "104,s4,other")
    assert post("", stranger).headers["Unmatched-Students"] == "1"
    preview = post("/preview", stranger, yardsticks=["best=10", "0%=10"]).json
    assert [each["points"] for each in preview["students"]] == [10, 10]
    assert [each["cause"] for each in preview["unmatched"]] == ["name_only"]
    assert "cp1252 gives “Zoë”" in post("", "Name,ID\nZoë,1".encode("cp1252")).json["message"]
    assert post("", points=0).status_code == 400
    early = Cup(cup.arena, cup.organiser)
    form = upload(EXPORT) | {"column": "Bot", "points": 10}
    assert cup.client.post(f"{early.api}/gradebook", data=form).status_code == 409


def test_the_page_downloads_only_what_it_has_shown(cup):
    def post(page, **fields):
        return cup.client.post(path, data=hidden_fields(page) | fields)

    path, text = f"{cup.page}/gradebook", EXPORT.format("").replace("Quiz", "Übung")
    page = cup.client.post(path, data=upload(text.encode("cp1252")))
    assert "Übung (7) Western European" in text_of(page)
    page = post(page, encoding="cp1252")
    assert "Bot (8)" in text_of(page)
    assert "Download" not in text_of(page).split("Grading scale")[1]
    scheme = {"column": "Bot (8)", "step": "0.01", "match_by": "any"}
    page = post(page, **scheme)
    assert "Points for 2 students" in text_of(page) and "never entered" in text_of(page)
    page = post(page, **scheme, no_bot=1, download="same")
    assert "have changed since your last preview" in text_of(page)
    filled = post(page, **scheme, no_bot=1, download="same").data
    assert filled == expected(cup, li=1).replace(b"Quiz", b"\xdcbung")


def test_a_newer_export_updates_students_and_keeps_their_links(arena):
    cup = Cup(arena)
    before = add(cup, EXPORT.format(""))["students"]
    assert ADA.items() <= before[1].items()
    newer = EXPORT.format("9").replace("Okafor, Ada", "Lind, Ada").replace("Lab B", "Lab C")
    rows = [line.split(";") for line in ("Name;ID", "Zoë Ng;104", "Li Wei-Berg;103")]
    page = cup.client.post(f"{cup.page}/class-list/preview", data=upload(xlsx(A=rows), "a.xlsx"))
    assert "Li Wei-Berg 103, s3, lwei, Lab A was Li Wei" in text_of(page)
    after = add(cup, newer)
    assert (after["added"], after["updated"]) == (0, 2)
    assert [each["link"] for each in after["students"]] == [each["link"] for each in before]
    assert (after["students"][0]["group"], after["students"][1]["name"]) == ("Lab C", "Ada Lind")
    cup.act("correct", student_id=before[1]["id"], name="Ada Lind", details="101, ada@example.org")
    ada = cup.get("/class-list")["students"][1]
    assert (ada["platform_id"], ada["login"], ada["email"]) == ("101", "", "ada@example.org")


def test_a_class_list_in_a_code_page_is_shown_in_each_reading(arena):
    cup = Cup(arena)
    path, data = f"{cup.page}/class-list/preview", "Łukasz Wałęsa\n".encode("cp1250")
    page = cup.client.post(path, data=upload(data))
    assert "£ukasz Wa³êsa Western European Łukasz Wałęsa Central European" in text_of(page)
    page = cup.client.post(path, data=hidden_fields(page) | {"encoding": "cp1250"})
    cup.client.post(f"{cup.page}/class-list", data=hidden_fields(page) | {"line": 1})
    assert [each["name"] for each in cup.get("/class-list")["students"]] == ["Łukasz Wałęsa"]


@pytest.mark.slow
def test_the_grades_have_the_same_columns_on_the_site_and_offline(cup, desk):
    (desk / "class").mkdir()
    for name in ("ada", "tom"):
        write_bot(desk / f"class/{name}.py")
    raurau("tournament", "class", "--deals", 1, "--cores", 1)
    files = (
        (desk / "class-results/standings.csv").read_bytes(),
        cup.client.get(f"{cup.api}/standings.csv").data,
    )
    assert [data.decode("utf-8-sig").splitlines()[0] for data in files] == [",".join(COLUMNS)] * 2


def test_stored_details_are_sorted_into_their_columns(either_arena, tmp_path):
    sample = copy(Path(__file__).with_name("released") / "format-2/arena.sqlite3", tmp_path / "old")
    stored = {
        1: ("Ada Okafor", "101, s1, aokafor, Lab A"),
        2: ("Tom Berg", "tom@example.org, 100, 1772380800, red, 2026"),
        3: ("Li Wei", "2026"),
    }
    with closing(sqlite3.connect(sample)) as old, old:
        change = "UPDATE invitations SET name = ?, details = ?, removed = 0 WHERE id = ?"
        old.executemany(change, [(*values, id) for id, values in stored.items()])
    restore_backup(either_arena.settings, sample)
    with either_arena.read() as session:
        found = [vars(session.get(Invitation, id).student) for id in stored]
    known = [{key: value for key, value in each.items() if value} for each in found]
    assert [(each.pop("name"), each.pop("details")) for each in known] == list(stored.values())
    assert known == [ADA, {"email": "tom@example.org"}, {}]
