"""The commands that talk to an arena, against a real site."""

import json
import re
import stat
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from raurau_platform.core.errors import Refused
from raurau_platform.workbench.logins import logins_file, origin_of
from raurau_sandbox import UploadLimits
from support.arena import PASSWORD, site_of
from support.commands import raurau, refusal, write_bot
from support.processes import free_port

pytestmark = pytest.mark.usefixtures("desk")

CHATTY = (r"print('plan \x1b[2J')", "self.note('my reason')")


@pytest.fixture
def site(arena):
    with site_of(arena) as url:
        yield url


@pytest.fixture
def ada(arena, site, monkeypatch):
    """Signed in. The arena does its jobs whenever `submit` waits."""
    user = arena.user("ada")
    raurau("login", site, "--token", arena.token(user))
    clock = type("Clock", (), {"sleep": lambda _: arena.work(), "monotonic": lambda: 0})
    monkeypatch.setattr("raurau_platform.cli.submit.time", clock)
    return user


@contextmanager
def other_server(status=200, body=b"<html>Welcome</html>", **headers):
    """The URL of a server that is no arena, and the headers of the requests that it got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.headers)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_login_trades_a_password_for_a_private_token(arena, site):
    arena.user("ada")
    assert "raurau login" in refusal("status")
    assert "do not match" in refusal("login", site, input="ada\nwrong\n")
    assert "no password" in refusal("login", site, "--name", "ada")
    assert "does not accept the token" in refusal("login", site, "--token", input="wrong\n")
    assert "odd character" in refusal("login", site, "--token", "“wrong”")
    assert not logins_file().exists()

    assert "as ada" in raurau("login", f"{site}/bots/1", input=f"ada\r\n{PASSWORD}\r\n").stdout
    assert stat.S_IMODE(logins_file().stat().st_mode) == 0o600
    assert PASSWORD not in logins_file().read_text()
    assert "no bot yet" in raurau("status").stdout
    logins_file().write_text("[")
    assert "is damaged" in refusal("status")


def test_the_environment_overrides_the_stored_login(arena, site, ada, monkeypatch):
    monkeypatch.setenv("RAURAU_TOKEN", arena.token(arena.user("bob")))
    assert json.loads(raurau("status", "--json").stdout)["name"] == "bob"
    logins_file().unlink()
    monkeypatch.setenv("RAURAU_ARENA", site)
    assert raurau("status").stdout.startswith(f"bob at {site}")


def test_a_token_goes_only_to_its_own_arena(arena, ada, monkeypatch):
    match_id = arena.play("house:greedy", "house:random")
    replay = arena.client().get(f"/api/v1/matches/{match_id}/replay").data
    with other_server(body=replay) as (url, requests):
        monkeypatch.setenv("RAURAU_ARENA", url)
        assert "not signed in" in refusal("status")
        monkeypatch.delenv("RAURAU_ARENA")
        monkeypatch.setenv("RAURAU_TOKEN", arena.token(ada))
        raurau("replay", f"{url}/matches/1")
        raurau("replay", f"{url}/final.json")
    assert [request["Authorization"] for request in requests] == [None, None]


def test_from_submitting_to_reading_a_match(arena, site, ada, desk, monkeypatch):
    bot = write_bot(desk / "chatty.py", *CHATTY)
    assert "chatty v1 is active" in raurau("submit", bot, "--name", "chatty").stdout
    assert "waits for its first match" in raurau("status").stdout
    assert r"plan \x1b[2J" in raurau("logs").stdout

    (version,) = json.loads(raurau("status", "--json").stdout)["versions"]
    match_id = arena.play(version["id"], "house:greedy")
    assert raurau("status").stdout.splitlines()[-1].split()[:4] == [
        "chatty",
        "v1",
        "active",
        "duel",
    ]
    log = raurau("logs", "Chatty").stdout
    assert log.startswith(r"[chatty, game 1, move 1] plan \x1b[2J")
    one_game = raurau("logs", "--match", match_id, "--game", 3).stdout.splitlines()
    assert one_game == [line for line in log.splitlines() if "game 3," in line] != []
    assert "only chatty" in refusal("logs", "other")

    page = f"{site}/matches/{match_id}/games/2#move-3"
    assert raurau("replay", page).stdout.startswith("Game 2 of 4")
    assert "note: my reason" in raurau("replay", page).stdout
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    assert "decisions of ada/chatty v1 in game 2" in raurau("debug", bot, page).stdout
    logins_file().unlink()
    assert "note:" not in raurau("replay", f"{site}/api/v1/matches/{match_id}/replay").stdout
    assert "999" in refusal("replay", f"{site}/matches/999")


def test_a_rejected_version_leaves_the_active_one(ada, desk):
    raurau("new", "shark")
    raurau("submit", "shark", "--name", "shark")
    result = raurau("submit", write_bot(desk / "next.py", "1 / 0"), "--name", "shark", code=1)
    assert 'File "next.py", line 5' in result.stderr
    assert "shark v2 is rejected" in result.stderr
    rows = [line.split()[:3] for line in raurau("status").stdout.splitlines()[3:5]]
    assert rows == [["shark", "v2", "rejected"], ["shark", "v1", "active"]]
    assert "ZeroDivisionError" in raurau("logs").stdout
    assert "reserved" in refusal("submit", "shark", "--name", "house:greedy")
    assert "Uploaded shark v3" in raurau("submit", "shark", "--no-wait").stderr


def test_submit_goes_by_the_limits_of_the_arena(arena, desk):
    raurau("new", "hoarder")
    for number in range(UploadLimits().files):
        (desk / "hoarder" / f"{number}.txt").touch()
    assert "2,000 files" in refusal("check", "hoarder")
    arena.settings = replace(arena.settings, upload_files=3000)
    with site_of(arena) as url:
        raurau("login", url, "--token", arena.token(arena.user("ada")))
        assert "Uploaded" in raurau("submit", "hoarder", "--no-wait").stderr


def test_submit_says_why_it_has_to_wait(arena, ada, desk, monkeypatch):
    def sleep(seconds):
        if seconds > 2:
            arena.work()

    problem = arena.client().get("/api/v1/status").json["problem"]
    monkeypatch.setattr("raurau_platform.cli.submit.time.sleep", sleep)
    result = raurau("submit", write_bot(desk / "patient.py"))
    assert result.stderr.count(f"holding uploads: {problem}") == 1
    assert "is active" in result.stdout


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({}, "did not answer with JSON"),
        ({"status": 502}, "answered 502"),
        ({"body": b"[1]"}, "makes no sense"),
        ({"status": 301, "Location": "/elsewhere"}, "redirects to /elsewhere"),
        ({"status": 400, "body": rb'{"message": "a\u001b[2J\nb"}'}, r"a\x1b[2J b"),
    ],
)
def test_a_server_that_is_no_arena_gets_one_line(answer, cause, monkeypatch):
    with other_server(**answer) as (url, _):
        assert cause in refusal("login", url, "--token", "x")
        monkeypatch.setenv("RAURAU_ARENA", url)
        monkeypatch.setenv("RAURAU_TOKEN", "x")
        assert cause in refusal("status")
        assert cause in refusal("logs")


def test_an_arena_that_is_down_is_named():
    url = f"http://127.0.0.1:{free_port()}"
    assert refusal("login", url) == f"Error: {url} cannot be reached: Connection refused."
    assert "cannot be reached" in refusal("replay", f"{url}/matches/1")


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("localhost:8000/", "http://localhost:8000"),
        ("Arena.Example.org", "https://arena.example.org"),
        (" https://arena.example.org:443/bots/1?x ", "https://arena.example.org"),
        ("https://arena.example.org@other.example.org", "https://other.example.org"),
        ("http://[::1]:80", "http://[::1]"),
    ],
)
def test_an_address_is_cut_down_to_its_origin(typed, origin):
    assert origin_of(typed) == origin


@pytest.mark.parametrize("typed", ["", "ftp://x", "http://x:port", "http://[", "my arena"])
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(Refused, match="no arena's address"):
        origin_of(typed)


@pytest.mark.slow
def test_parameters_go_with_a_submitted_bot(ada, desk):
    (desk / "shark.py").write_text(
        "from raurau import Param\nfrom raurau.house import GreedyBot\n\n"
        "class Shark(GreedyBot):\n    jack = Param(1, 0, 5)\n\n"
        "    def __init__(self):\n        print('jack is', self.jack)\n"
    )
    assert "jack=1 (whole, 0 to 5)" in refusal("submit", "shark.py:jack=6")
    assert "shark v1 is active" in raurau("submit", "shark.py:jack=3", "--name", "shark").stdout
    assert "jack is 3" in raurau("logs").stdout


def test_submit_never_publishes_a_files_name_by_default(ada, desk, monkeypatch):
    def submit(file, **typed):
        said = raurau("submit", write_bot(desk / file), "--no-wait", **typed).stderr
        return re.search(r"Uploaded (.+ v\d)", said)[1]

    assert [submit("Ada_Okafor.py") for _ in range(2)] == ["bot-908 v1", "bot-908 v2"]
    monkeypatch.setattr("raurau_platform.cli.submit._has_terminal", lambda: True)
    assert submit("okafor2.py", input="\n") == "bot-840 v1"
    assert submit("okafor3.py", input="orca\n") == "orca v1"
    assert submit("Orca.py") == "Orca v2"


@pytest.mark.parametrize(
    ("header", "told"), [("9.1.0", "9.1.0"), (None, "1.0.0"), ("9; rm -r ~", None)]
)
def test_an_author_is_told_how_to_get_the_arenas_release(header, told):
    headers = {"Content-Type": "application/json"} | ({"Raurau-Version": header} if header else {})
    with other_server(body=b'{"ladders": [], "name": "ada"}', **headers) as (url, _):
        said = raurau("login", url, "--token", "x").stderr
    commands = re.findall(r"pip install .*", said)
    assert commands == ([f"pip install {url}/sdk/raurau-{told}-py3-none-any.whl"] if told else [])


def test_nothing_is_said_of_releases_when_they_are_the_same(ada):
    assert "pip install" not in raurau("status").stderr
