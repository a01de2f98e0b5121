"""Uploading, and the pages of bots, versions and ladders."""

import io
import re
import sys
import zipfile
from types import SimpleNamespace

import pytest
from sqlalchemy import event

from raurau_platform.bots.house import house_version
from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.source_view import MOST_BYTES, MOST_LINES
from raurau_platform.ladders import leaderboard
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.models import Pair, Standing
from raurau_platform.web.rendering.charts import Scale, rating_chart
from raurau_platform.worker.runner import Runner
from raurau_sandbox import MB
from support.arena import CRASHING_BOT, EXAMPLE
from support.site import file_field, text_of


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {"bot.py": EXAMPLE.read_bytes(), **files}.items():
            archive.writestr(name, data)
    return file_field(packed.getvalue(), "bot.zip")


def test_an_upload_with_no_name_never_takes_its_files(town):
    client = town.client(town.other)
    refused = client.post("/upload", data={"file": file_field(name="Ada_Okafor.py")})
    assert refused.status_code == 400 and "Give the bot a name" in text_of(refused)
    assert "Okafor" not in client.get("/me").text


def test_an_upload_is_followed_to_its_rating(town):
    client = town.client(town.other)
    page = client.post("/upload", data={"name": "first_bot", "file": file_field()}).location
    waiting = client.get(page)
    assert "first_bot, version 1" in text_of(waiting)
    assert "No worker is running" in text_of(waiting) and 'http-equiv="refresh"' in waiting.text
    town.work()
    assert "FirstBot in first_bot.py played" in text_of(client.get(page))
    town.play(int(page.rpartition("/")[2]), "house:greedy")
    rated = client.get(page)
    assert "after 4 games" in text_of(rated) and 'http-equiv="refresh"' not in rated.text


@pytest.mark.parametrize(
    ("data", "filename", "cause"),
    [
        (b"def broken(:", "bot.py", "line 1"),
        (b"PK not a zip", "bot.zip", "zip"),
        (b"", "", "Choose a .py or .zip file"),
    ],
)
def test_a_refused_upload_says_why_and_keeps_the_name(town, data, filename, cause):
    form = {"name": "typed", "file": file_field(data, filename)}
    response = town.client(town.other).post("/upload", data=form)
    errors = " ".join(re.findall(r'role="alert".*?>(.*?)</p>', response.text, re.S))
    assert response.status_code == 400 and cause in errors and 'value="typed"' in response.text


def test_an_upload_past_the_limit_is_told_the_limit(town):
    response = town.client(town.other).post("/upload", data={"file": file_field(bytes(21 * MB))})
    assert response.status_code == 413 and "at most 20 MB" in text_of(response)


def test_traceback_and_code_are_for_the_owner_and_admins(town):
    for user in (None, town.other, town.owner, town.admin):
        text = text_of(town.client(user).get(f"/versions/{town.rejected}"))
        private = ("ZeroDivisionError", "Traceback", "class Crashes(Bot)")
        assert "Rejected" in text
        assert {part in text for part in private} == {user in (town.owner, town.admin)}


def test_huge_and_binary_files_are_shown_in_bounds(town):
    files = {
        "table.py": "x = 1\n" * (2 * MOST_LINES),
        "one_line.txt": "<" * (5 * MB),
        "weights.bin": bytes(range(256)),
        "windows.txt": "\ufeffcafé\r\nlatte\r\n",
    }
    client = town.client(town.other)
    page = client.post("/upload", data={"name": "new", "file": zipped(**files)}).location
    town.work()
    shown = {name: client.get(page, query_string={"file": name}) for name in [*files, "nothing"]}
    assert shown["table.py"].text.count('class="line"') == MOST_LINES
    assert shown["one_line.txt"].text.count("&lt;") == MOST_BYTES
    assert "the file's start" in text_of(shown["table.py"])
    assert "not text" in text_of(shown["weights.bin"])
    assert re.findall('class="line">(.*)</span>', shown["windows.txt"].text) == ["café", "latte"]
    assert shown["nothing"].status_code == 404


def test_an_owner_retires_goes_back_and_deletes_old_code(town):
    client = town.client(town.owner)
    client.post(f"/bots/{town.bot}/retire")
    assert "sparrow" not in text_of(client.get("/ladders/duel"))
    client.post(f"/versions/{town.retired}/activate")
    assert "version 1 sparrow active" in text_of(client.get(f"/bots/{town.bot}"))
    refused = client.post(f"/versions/{town.retired}/delete-code")
    assert refused.status_code == 409 and "its code is in use" in text_of(refused)
    client.post(f"/versions/{town.active}/delete-code")
    assert "code of this version was deleted" in text_of(client.get(f"/versions/{town.active}"))


def test_a_challenge_from_the_opponents_page(town):
    client = town.client(town.owner)
    page = client.get(f"/bots/{town.rival_bot}").text
    assert f'name="opponent_id" value="{town.rival_bot}"' in page
    assert re.findall(r'<option value="(\d+)"', page) == [str(town.bot)]
    form = {"bot_id": town.bot, "opponent_id": town.rival_bot}
    text = text_of(client.post("/challenges", data=form, follow_redirects=True))
    assert "Unrated challenge" in text and "Waiting for a worker" in text


def test_a_bots_page_shows_its_versions_record_and_style(town):
    response = town.client().get(f"/bots/{town.bot}")
    facts = town.client().get(f"/api/v1/versions/{town.active}").json
    score = town.client().get(f"/api/v1/matches/{town.match}").json["players"][1]["score"]
    assert re.findall(r'y="-6">(v\d)<', response.text) == ["v1", "v2"]
    assert f"magpie v1 · other8{score:.0%}" in text_of(response)
    assert f"Draws per game{facts['style']['draws_per_game']:.2f}" in text_of(response)
    assert "house:greedy4" in text_of(town.client().get(f"/bots/{town.bot}?version=1"))


def test_forfeits_losses_and_the_reason_for_a_quarantine(town):
    version = town.active_version(town.other, "magpie", CRASHING_BOT)
    lost = [town.play(version, "house:greedy") for _ in range(3)]
    path = f"/bots/{town.rival_bot}"
    owners = text_of(town.client(town.other).get(path))
    assert (
        "It forfeited 12 of 12 games" in owners and "Crashed" in owners and "Forfeits12" in owners
    )
    assert "It forfeited too many games" in text_of(town.client().get(path))
    greedy = town.client().get("/api/v1/ladders/duel/leaderboard?search=greedy").json["entries"][0]
    for bot, expected in ((town.rival_bot, set(lost)), (greedy["bot_id"], set())):
        for path in (f"/bots/{bot}?losses=1", f"/matches?bot={bot}&losses=1"):
            listed = map(int, re.findall(r">#(\d+)<", town.client().get(path).text))
            assert set(listed) & set(lost) == expected


def add_field(town, count):
    """Many rated bots, each of which has met house:greedy."""
    with town.write() as session:
        ladder, greedy = ladder_named(session, "duel").id, house_version(session, "house:greedy")
        for n in range(count):
            name = f"extra {count} {n}"
            bot = Bot(owner_id=town.admin.id, name=name, name_key=name)
            session.add(version := Version(bot=bot, number=1, status="active"))
            session.flush()
            ranks = dict.fromkeys(("rank", "best_rank", "worst_rank"), 10 + n)
            rating = {"elo": 1400, "low": 1390, "high": 1410, "field_error": 9, "resting": True}
            session.add(Standing(ladder_id=ladder, version=version, games=9, **ranks, **rating))
            session.add(
                Pair(ladder_id=ladder, a=greedy.id, b=version.id, games=9, points=4, spread=1)
            )
        return greedy


def test_the_leaderboard_marks_searches_and_pages(town):
    add_field(town, 60)
    client = town.client(town.owner)
    first, second = (text_of(client.get(f"/ladders/duel?page={page}")) for page in (1, 2))
    assert first.count("yours") == 1 and "sparrow v2 · owner yours placing" in first
    assert "Next" in first and "extra 60 59 v1 · admin resting" in second
    found = text_of(client.get("/ladders/duel?search=MAGP"))
    assert "magpie" in found and "sparrow" not in found
    assert "No such bot" in text_of(client.get("/ladders/duel?search=%25"))


@pytest.mark.slow
def test_opponents_are_paged_without_a_gap(town, monkeypatch):
    monkeypatch.setattr(leaderboard, "MAX_OPPONENTS", 2)
    newest = town.active_version(town.admin)
    for opponent in (newest, "house:greedy", "house:careful", town.retired):
        town.play(town.rival, opponent, deals=1)
    path = f"/api/v1/ladders/duel/versions/{town.rival}/opponents?page="
    pages = [town.client().get(f"{path}{number}").json for number in (1, 2, 3)]
    ids = [opponent["version_id"] for page in pages for opponent in page["opponents"]]
    assert ids[:3] == [newest, town.active, town.retired] and len(set(ids)) == 5
    assert [page["has_next"] for page in pages] == [True, True, False]


def test_a_house_bots_page_costs_no_more_in_a_larger_arena(town):
    def database_steps(path):
        steps = []

        def count(connection, *_):
            connection.set_progress_handler(lambda: steps.append(1), 20)

        event.listen(town.database.engine, "checkout", count)
        assert town.client().get(path).status_code == 200
        event.remove(town.database.engine, "checkout", count)
        town.database.engine.dispose()
        return len(steps)

    path = f"/bots/{add_field(town, 30).bot_id}"
    small = database_steps(path)
    add_field(town, 300)
    assert 0 < database_steps(path) <= 1.1 * small


def rating(elo, margin=10, version=1):
    ends = {"low": elo - margin, "high": elo + margin}
    return SimpleNamespace(elo=elo, version_id=version, version=Version(number=version), **ends)


def test_neither_a_straggler_nor_a_new_bot_squeezes_the_scale():
    scale = Scale.of_field([rating(1600, 1000), rating(1550), rating(1500), rating(1000)])
    assert (scale.low, scale.high, scale.ticks) == (1480, 1670, [1500, 1550, 1600, 1650])
    assert [scale.at(elo) for elo in (1000, 1575, 2600)] == [0, 50, 100]


def test_a_chart_has_a_stretch_for_each_spell_of_a_version():
    points = [rating(1500), rating(1520), rating(1540), rating(1480, version=2), rating(1540)]
    stretches = rating_chart(points).stretches
    assert [(s.version, s.start) for s in stretches] == [(1, 0), (2, 50), (1, 75)]
    assert stretches[0].line == "0.00,60.00 25.00,40.00 50.00,20.00"


def test_the_upload_page_names_the_python_that_checks_uploads(town):
    with Runner(town.settings, "check"):
        page = text_of(town.client(town.owner).get("/upload"))
    assert "Python{}.{} ".format(*sys.version_info) in page


def test_a_renamed_bot_has_its_new_name_in_old_replays_too(arena):
    client = arena.client(ada := arena.user("ada"))
    version = arena.active_version(ada, "Ada_Okafor")
    arena.active_version(ada, "Other")
    match = arena.play(version, "house:greedy", deals=1)
    bot = f"/bots/{client.get(f'/api/v1/versions/{version}').json['bot_id']}"
    for name, why in [("other", "called other already"), ("house:me", "reserved"), (" ", "empty")]:
        page = client.post(f"{bot}/rename", data={"name": name}, follow_redirects=True)
        assert why in page.text and f'name="name" value="{name}"' in page.text
    assert client.post(f"{bot}/rename", data={"name": "Shark"}).status_code == 303
    for path in (bot, "/ladders/duel", f"/matches/{match}", f"/api/v1/matches/{match}/replay"):
        text = arena.client().get(path).text
        assert "Shark" in text and "Okafor" not in text
