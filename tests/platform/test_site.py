"""What holds for all pages: links lead somewhere, users' text stays text, and the manual."""

import html
import re
from urllib.parse import urldefrag, urljoin

import pytest

from raurau_platform.core.distribution import shipped_folder
from raurau_platform.services.starters import examples
from raurau_platform.viewer.export import WEB
from raurau_platform.web.rendering import filters, manual
from raurau_sandbox import read_upload
from support.site import TALKATIVE_BOT, text_of

MARKUP = "<x-evil a='\"{{7*7}}>&amp;🃏 שלום"


def links_of(page, path):
    found = re.findall(r'<(?:a|img)\b[^>]*? (?:href|src)="([^"]*)"', page)
    return {urljoin(path, html.unescape(link)) for link in found if not re.match(r"\w+:", link)}


def crawl(client, start):
    """The pages that links lead to, with one of each kind where many differ only by a number."""
    pages, kinds, waiting = {}, set(), list(start)
    while waiting:
        path = urldefrag(waiting.pop(0)).url
        kind = path if path in start else re.sub(r"\d+|(?<==)[^&]*", "", path)
        if kind not in kinds and not path.startswith("/docs"):
            kinds.add(kind)
            response = client.get(path, follow_redirects=True)
            assert response.status_code == 200, path
            if response.mimetype == "text/html":
                pages[path] = response.text
                waiting += sorted(links_of(response.text, path))
    return pages


def test_every_link_works_and_names_and_logs_stay_text(town):
    user = town.user(MARKUP, "admin")
    source = TALKATIVE_BOT.replace('"<b>my secret plan</b>"', repr(MARKUP))
    version = town.upload(user, MARKUP, source)
    town.work()
    match, client = town.play(version, town.rival), town.client(user)
    client.post("/account/tokens", data={"label": MARKUP})
    client.post(f"/admin/users/{user.id}/role", data={"role": "admin"})
    bot = client.get(f"/api/v1/versions/{version}").json["bot_id"]
    showing = [f"/bots/{bot}", f"/versions/{version}", f"/admin/users/{user.id}", "/admin/record"]
    showing += [f"/matches/{match}", f"/matches/{match}/logs", "/", "/me", "/account", "/matches"]
    pages = crawl(client, showing)
    assert len(pages) > 20 and not [path for path, page in pages.items() if "<x-evil" in page]
    for path in showing:
        assert MARKUP in text_of(client.get(path)), path


@pytest.mark.parametrize("value", ["", "-1", "9" * 30, "1e3", "\0", MARKUP])
def test_no_query_makes_a_page_fail(town, value):
    client = town.client(town.admin)
    queries = {
        "/ladders/duel": "page search",
        "/matches": "page bot ladder status",
        f"/bots/{town.bot}": "page version ladder self",
        f"/versions/{town.active}": "file",
        "/admin/users": "page search",
        "/upload": "name",
    }
    for path, names in queries.items():
        for name in names.split():
            response = client.get(path, query_string={name: value})
            assert response.status_code in (200, 404) and "<x-evil" not in response.text


def test_a_new_arenas_pages_say_what_happens_next_and_then_fill(either_arena):
    user = either_arena.user("newcomer", "admin")
    client = either_arena.client(user)
    paths = ("/", "/ladders/duel", "/matches", "/matches?bot=2", "/me", "/bots/2")
    for path in paths:
        assert 'class="empty"' in client.get(path).text, path
    version = either_arena.active_version(user, "sparrow")
    match = either_arena.play(version, "house:greedy")
    for path in (*paths, f"/matches/{match}", f"/versions/{version}", f"/admin/users/{user.id}"):
        assert "sparrow" in text_of(client.get(path)), path


def test_every_link_anchor_and_image_of_the_manual_works(town):
    client = town.client()
    paths = [f"/docs/{path.stem}" for path in shipped_folder("docs").glob("*.md")]
    paths.append("/docs/examples")
    pages = {path: client.get(path).text for path in ["/docs", *paths]}
    assert set(paths) <= links_of(pages["/docs"], "/docs")
    broken = set()
    for path, page in list(pages.items()):
        for link in links_of(page.partition("<main")[2], path):
            target, anchor = urldefrag(link)
            if target not in pages and client.get(target).status_code == 200:
                pages[target] = ""
            if target not in pages or (anchor and f'id="{anchor}"' not in pages[target]):
                broken.add(f"{path}: {link}")
    assert not broken


def test_markdown_is_rendered_within_the_content_security_policy(town):
    source = "# A `b`\n\nOne. Two.\n\n## Go!\n\n## Go!\n\n| a |\n|--:|\n| <i> |\n\n"
    source += "```cards\nRun: 5H 6H  A set: 10C\n```\n\n```python\nimport x\n```\n\n```odd\n<\n```"
    with town.app.test_request_context():
        document = manual.render(source)
    assert (document.title, document.summary) == ("A b", "One.")
    assert [section.anchor for section in document.sections] == ["go", "go-1"]
    assert re.findall('aria-label="(.*?)"', document.html) == [
        "5 of hearts",
        "6 of hearts",
        "10 of clubs",
    ]
    assert '<span class="kn">import</span>' in document.html
    assert "style=" not in document.html and "<i>" not in document.html


def test_the_examples_page_shows_each_bot_with_its_score_code_and_buttons(town):
    client = town.client()
    assert "/docs/examples" in links_of(
        client.get("/docs/tutorial").text.partition('<nav aria-label="Docs')[0], "/docs/tutorial"
    )
    sections = client.get("/docs/examples").text.split('<section class="example-bot"')[1:]
    by_name = {re.search('<h2 id="(.*?)"', section)[1]: section for section in sections}
    assert set(by_name) == set(examples())
    for name, section in by_name.items():
        buttons = {f"/write?from=example:{name}", f"/examples/{examples()[name].name}"}
        assert buttons <= set(re.findall('href="(.*?)"', section))
        assert re.search(r"\d+% against", section) and '<span class="nf">choose</span>' in section


def test_examples_download_as_they_can_be_uploaded(town):
    for name, saved_as in (("first_bot.py", "first_bot.py"), ("neural_bot/", "neural_bot.zip")):
        assert read_upload(saved_as, town.client().get(f"/examples/{name}").data).entry.name
    for path in ("/examples/..", "/examples/%2e%2e/pyproject.toml", "/docs/..%2fREADME"):
        assert town.client().get(path).status_code == 404


def test_numbers_are_written_for_people():
    assert [filters.signed(gain) for gain in (12.4, -0.4, -7)] == ["+12", "0", "−7"]
    seconds = (0, 0.000236, 0.25, 0.9999, 12)
    assert list(map(filters.duration, seconds)) == ["0 ms", "0.24 ms", "250 ms", "1 s", "12 s"]
    assert list(map(filters.size, (0, 10, 2048, 2**20))) == ["0.0 kB", "0.1 kB", "2.0 kB", "1.0 MB"]


def test_no_page_or_script_types_an_address_that_a_route_knows(town):
    starts = {rule.rule.split("/")[1] for rule in town.app.url_map.iter_rules()} - {""}
    typed = re.compile(rf"""["'`]/({"|".join(starts)})\b""")
    files = [
        *WEB.glob("templates/**/*.html"),
        *WEB.glob("static/js/*.js"),
        *WEB.glob("pages/**/*.py"),
    ]
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    routes = re.compile(r"@blueprint|url_prefix=")
    assert [line for line in lines if typed.search(line) and not routes.search(line)] == []
