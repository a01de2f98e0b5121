"""The site as it is hosted: behind TLS, in two processes, on PostgreSQL, Celery and Docker."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import requests
from playwright.sync_api import expect
from selenium.webdriver import Keys

from raurau_platform.bots.models import Version
from raurau_platform.queue.models import Job
from support.arena import PASSWORD, LocalArena
from support.browser import open_page
from support.cluster import Cluster
from support.contests import FORM
from support.processes import free_port, wait_for
from support.proxy import tls_proxy
from support.sandboxes import open_or_skip
from support.servers import Redis
from support.site import hidden_fields

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def hosted(tmp_path_factory, postgres):
    """A cluster with a `url`. Each test starts the scheduler and the worker if it needs them."""
    folder, port = tmp_path_factory.mktemp("hosted"), free_port()
    with ExitStack() as stack:
        redis = stack.enter_context(Redis.running())
        url = stack.enter_context(tls_proxy(folder, f"http://127.0.0.1:{port}"))
        arena = LocalArena(folder / "data", database_url=postgres.new_database())
        stack.callback(arena.database.close)
        arena.user("admin", "admin")
        site = {"PORT": str(port), "PUBLIC_URL": url, "PROXIES": "1", "WEB_PROCESSES": "2"}
        variables = {f"RAURAU_{name}": value for name, value in site.items()}
        cluster = stack.enter_context(Cluster(arena, folder, redis, "docker", **variables))
        cluster.url, cluster.certificate = url, str(folder / "certificate.pem")
        cluster.web = start_site(cluster)
        yield cluster


def start_site(cluster):
    service = cluster.start("web")
    wait_for(lambda: Visitor(cluster).get("/healthz").ok, "the site to start")
    return service


class Visitor(requests.Session):
    """A browser without scripts, which takes paths."""

    def __init__(self, cluster, name=None):
        super().__init__()
        self.cluster, self.verify, self.trust_env = cluster, cluster.certificate, False
        if name:
            self.submit("/sign-in", name=name, password=PASSWORD)

    def request(self, method, path, **options):
        return super().request(method, self.cluster.url + path, **{"timeout": 60, **options})

    def submit(self, path, **fields):
        response = self.post(path, data={**hidden_fields(self.get("/play")), **fields})
        assert response.ok, response.text
        return response

    def copy(self):
        other = Visitor(self.cluster)
        other.cookies.update(self.cookies)
        return other

    def is_signed_in(self):
        return self.get("/account", allow_redirects=False).status_code == 200


def click_twice(page, name):
    """The second click, 120 ms later, makes the browser drop the answer to the first."""
    page.get_by_role("button", name=name, exact=True).evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 120); }"
    )


def test_signing_in_and_out_behind_tls(hosted):
    hosted.arena.user("tess")
    tess = Visitor(hosted, "tess")
    flags = [(cookie.secure, cookie.has_nonstandard_attr("HttpOnly")) for cookie in tess.cookies]
    assert flags == [(True, True)] * 2 and tess.is_signed_in()
    assert tess.get("/account/").url == f"{hosted.url}/account"
    copy = tess.copy()
    assert copy.is_signed_in()
    assert tess.submit("/sign-out").url == f"{hosted.url}/"
    assert not any(copy.copy().is_signed_in() for _ in range(4))


def test_two_clicks_add_a_user_and_set_their_password_once(hosted, browser):
    with open_page(browser, ignore_https_errors=True) as page:
        page.goto(f"{hosted.url}/sign-in?next=/admin/users")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        click_twice(page, "Sign in")
        page.wait_for_url("**/admin/users")
        page.get_by_label("Name", exact=True).fill("ivy")
        click_twice(page, "Add")
        link = page.locator("pre.copy").inner_text()
        page.reload()
        expect(page.locator("pre.copy")).to_have_text(link)
        page.context.clear_cookies()
        page.goto(link)
        page.get_by_label("Password").fill(PASSWORD)
        click_twice(page, "Set the password")
        expect(page.locator(".menu summary")).to_have_text("ivy")
        expect(page.get_by_role("alert")).to_have_count(0)


def test_many_clicks_without_scripts_create_one_tournament(hosted):
    admin = Visitor(hosted, "admin")
    form = {**hidden_fields(admin.get("/tournaments/new")), **FORM}
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda _: admin.copy().post("/tournaments/new", data=form), range(6))
    assert {answer.url for answer in answers} == {f"{hosted.url}/tournaments/1/manage"}
    assert len(admin.get("/api/v1/tournaments").json()["tournaments"]) == 1


def test_workers_follow_what_was_decided_while_their_jobs_waited(hosted):
    open_or_skip("docker").close()
    arena, admin = hosted.arena, Visitor(hosted, "admin")
    users = {name: arena.user(name) for name in ("ann", "banned", "gone")}
    bots = {n: arena.get(Version, arena.active_version(u)).bot_id for n, u in users.items()}
    ann, rivals = Visitor(hosted, "ann"), (bots["banned"], bots["gone"])
    called_off = [ann.submit("/challenges", bot_id=bots["ann"], opponent_id=b).url for b in rivals]
    waiting = arena.upload(users["ann"], "second thoughts")
    ann.submit(f"/bots/{arena.get(Version, waiting).bot_id}/retire")
    admin.submit(f"/admin/bots/{bots['banned']}/suspension", suspended="y")
    Visitor(hosted, "gone").submit("/account/delete", password=PASSWORD)
    admin.submit(f"/admin/bots/{bots['banned']}/suspension")
    played = ann.submit("/challenges", bot_id=bots["ann"], opponent_id=bots["banned"]).url

    def no_job_is_left():
        with arena.read() as session:
            return not session.query(Job).count()

    with hosted.start("worker"):
        with hosted.start("scheduler"):
            wait_for(no_job_is_left, "the check and the challenge")
            wait_for(lambda: "All is well" in ann.get("/status").text, "a good status")
        wait_for(lambda: "No scheduler is running" in ann.get("/status").text, "a true status")
    version = arena.get(Version, waiting)
    assert (version.passed_check, version.status) == (True, "retired")
    matches = [hosted.match(int(re.search(r"\d+$", url)[0])) for url in (*called_off, played)]
    assert [match and match.status for match in matches] == [None, None, "finished"]
    assert ann.get("/api/v1/me").json()["challenges_left"] == 19


def test_an_open_tab_in_firefox_sees_the_site_go_and_come_back(hosted, firefox):
    firefox.get(f"{hosted.url}/sign-in?next=/status")
    firefox.one("#name").send_keys("admin")
    firefox.one("#password").send_keys(PASSWORD, Keys.ENTER)
    firefox.wait_for_text("The ladder duel is paused")
    hosted.web.stop()
    firefox.wait_for_text("No connection to the arena", "body")
    hosted.pause(False)
    hosted.web = start_site(hosted)
    firefox.until(lambda: not re.search("paused|No connection", firefox.one("body").text))
    assert firefox.one(".menu summary").text == "admin"
    hosted.pause(True)
