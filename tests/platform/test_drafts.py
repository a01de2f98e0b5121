"""Drafts: what they start from, how they are saved, and what becomes of them."""

import io
import zipfile
from dataclasses import replace

import pytest
from sqlalchemy import select

import raurau
from raurau_platform.accounts.models import User
from raurau_platform.bots.code import load_bundle
from raurau_platform.bots.models import Version
from raurau_platform.drafts.files import BotFiles
from raurau_platform.drafts.models import Draft
from raurau_platform.policy.arena import the_arena
from raurau_platform.services.backup import back_up, restore_backup
from raurau_platform.services.moderation import delete_account
from raurau_platform.services.starters import examples
from support.arena import ROOT, LocalArena
from support.runs import DRAFT_KEY, FILES, play_run, save_draft

WEIGHTS = (ROOT / "examples/neural_bot/weights.npz").read_bytes()


@pytest.fixture
def ada(town):
    return town.client(town.owner)


def text_of_draft(client, key=DRAFT_KEY):
    return client.get(f"/write/files/draft:{key}").json["files"]["bot.py"]


def test_no_save_overwrites_text_that_its_tab_has_not_seen(either_arena):
    user = either_arena.user("ada")
    client = either_arena.client(user)

    def save(tab, base, revision, text):
        edit = {"writer": tab * 16, "base": base, "revision": revision, "files": {"bot.py": text}}
        return save_draft(client, user, **edit).json

    save("a", 0, 1, "first")
    save("a", 0, 3, "third")  # the answer to the first was lost
    save("a", 0, 2, "second")  # and this one is late
    assert text_of_draft(client) == "third"
    assert save("b", 3, 4, "from b")["key"] == DRAFT_KEY
    assert save("c", 3, 9, "from b")["key"] == DRAFT_KEY

    copy = save("a", 3, 4, "from a")
    assert copy["name"] == "shark (copy)" and save("a", 3, 5, "more from a")["key"] == copy["key"]
    assert (text_of_draft(client), text_of_draft(client, copy["key"])) == ("from b", "more from a")
    assert len(client.get("/write/context").json["drafts"]) == 2


def test_a_copy_can_be_in_conflict_again_and_again(town, ada):
    key = DRAFT_KEY
    save_draft(ada, town.owner)
    for base in range(1, 5):  # each time, another tab gets its edit in first
        for tab in (str(base), "a"):
            files = {"bot.py": f"# {tab} after {base}"}
            edit = {"key": key, "writer": tab * 16, "base": base, "revision": base + 1}
            saved = save_draft(ada, town.owner, files=files, **edit).json
        key = saved["key"]
    assert text_of_draft(ada, key) == "# a after 4"
    assert len(ada.get("/write/context").json["drafts"]) == 5


def test_a_version_with_no_file_small_enough_to_edit_says_so(town, ada):
    files = {"bot.py": FILES["bot.py"] + "# a table of weights\n" * 12_000}
    url = ada.post("/write/submit", json={"files": files, "name": "big"}).json["url"]
    source = f"/write/files/version:{url.rpartition('/')[2]}"
    assert "too large" in ada.get(source, headers={"Accept": "application/json"}).json["message"]


def test_any_text_comes_back_as_it_was_typed(either_arena):
    user, text = either_arena.user("ada"), "# Rommé \0 \ud800 🂡\r\n"
    client = either_arena.client(user)
    save_draft(client, user, files={"bot.py": text})
    assert text_of_draft(client) == text


def test_a_tab_does_not_save_into_the_account_that_signed_in_after_it(town):
    assert save_draft(town.client(town.other), town.owner).status_code == 401


def test_drafts_count_against_the_quota_but_can_always_shrink(town, ada):
    def save(key, size, revision=1):
        files = {"bot.py": "#" * size}
        return save_draft(ada, town.owner, key=key * 16, files=files, revision=revision)

    assert [save(key, 390_000).status_code for key in "abc"] == [200] * 3
    assert ada.get("/api/v1/me").json["stored_bytes"] > 3 * 390_000
    with town.write() as session:
        the_arena(session).code_mb = 1
    assert "past 1 MB" in save("d", 10).json["message"]
    assert save("a", 380_000, revision=2).status_code == 200


def test_data_files_come_along_into_runs_downloads_and_versions(town, ada):
    example = ada.get("/write/files/example:neural_bot").json
    assert example["data"] == {"weights.npz": len(WEIGHTS)} and "features.py" in example["files"]
    save_draft(ada, town.owner, files=example["files"], data_from="example:neural_bot")
    draft = {"files": example["files"], "data_from": f"draft:{DRAFT_KEY}"}
    assert play_run(town, ada, games=2, **draft)["fault"] is None

    folder = ada.post("/write/download", json={**draft, "name": "my net"}).data
    assert zipfile.ZipFile(io.BytesIO(folder)).read("my_net/weights.npz") == WEIGHTS

    url = ada.post("/write/submit", json={**draft, "name": "net"}).json["url"]
    assert "Your upload arrived on" in ada.get(url).text
    with town.read() as session:
        version = session.get(Version, int(url.rpartition("/")[2]))
        assert load_bundle(session, version).files["weights.npz"] == WEIGHTS
    assert ada.get(f"/write/files/version:{version.id}").json["files"] == example["files"]


def test_a_visitor_can_open_the_starter_and_every_example(town):
    sources = ["starter", *(f"example:{name}" for name in examples())]
    assert len(sources) > 6
    for source in sources:
        assert "class " in town.client().get(f"/write/files/{source}").json["files"]["bot.py"]
    assert town.client().get("/write/files/example:..").status_code == 404


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_file_in_another_encoding_means_the_same_after_editing(encoding):
    first_line = "# -*- coding: latin-1 -*-" if encoding == "latin-1" else ""
    files = BotFiles.split({"bot.py": f"{first_line}\r\nname = 'Rommé'\r\n".encode(encoding)})
    names = {}
    exec(zipfile.ZipFile(io.BytesIO(files.zip())).read("bot.py"), names)
    assert files.texts and names["name"] == "Rommé"


def test_syntax_errors_have_their_place_and_nothing_is_run(town, tmp_path):
    files = {"a.py": f"open({str(tmp_path / 'ran')!r}, 'w')", "b.py": "x = 1\nif x\n", "c.txt": "("}
    (problem,) = town.client().post("/write/syntax", json={"files": files}).json["problems"]
    assert problem == {"file": "b.py", "line": 2, "column": 5, "message": "expected ':'"}
    assert not (tmp_path / "ran").exists()


def test_drafts_go_into_backups_and_end_with_their_account(town, ada, tmp_path):
    save_draft(ada, town.owner)
    back_up(town.settings, tmp_path / "backup")
    restore_backup(replace(town.settings, data=tmp_path / "data"), tmp_path / "backup")
    assert text_of_draft(LocalArena(tmp_path / "data").client(town.owner)) == FILES["bot.py"]
    with town.write() as session:
        delete_account(session, session.get(User, town.owner.id))
        assert session.scalar(select(Draft)) is None


def test_help_covers_the_sdk(town):
    index = town.client().get("/write/sdk.json").json
    names = index["raurau"]["members"]
    assert names.keys() >= {*raurau.__all__, "sim"}
    hand = names["View"]["members"]["hand"]
    assert (hand["type"], hand["doc"]) == ("tuple[Card, ...]", "Your cards, sorted.")
    assert index["raurau.sim"]["members"]["playouts"]["detail"].startswith("def playouts(view")


def test_only_the_editors_page_loosens_the_policy_and_never_for_scripts(town):
    editor, home = (town.client().get(path).headers for path in ("/write", "/"))
    assert "unsafe" not in home["Content-Security-Policy"]
    assert "script-src" not in editor["Content-Security-Policy"]
    assert editor["Cache-Control"] == "no-store"


def test_data_files_are_added_and_removed_within_the_limits(town, ada):
    def add(name, data):
        sent = {"file": (io.BytesIO(data), name)}
        return ada.post(path, data=sent, headers={"Accept": "application/json"}).json

    def size():
        with town.read() as session:
            return session.scalar(select(Draft.size))

    save_draft(ada, town.owner)
    path, before = f"/write/drafts/{DRAFT_KEY}/data", size()
    assert add("weights.npz", WEIGHTS) == {"data": {"weights.npz": len(WEIGHTS)}}
    assert size() > before + len(WEIGHTS) / 2
    assert "cannot be a file's name" in add("../up.bin", b"1")["message"]
    town.app.extensions["settings"] = replace(town.settings, unpacked_mb=1)
    assert "at most 1 MB" in add("zeros.bin", bytes(2**20))["message"]
    town.app.extensions["settings"] = town.settings
    with town.write() as session:
        the_arena(session).code_mb = 0
    assert "message" in add("more.bin", b"1")
    assert ada.delete(f"{path}?name=weights.npz").json == {"data": {}}
    assert size() == before
