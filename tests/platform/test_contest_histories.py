"""Random histories of a class's contest, in every format, against `support/class_model.py`.

After every step each page and export opens, each student's status is the model's wherever it is
shown, and what was final has not moved except by an organiser's act. HISTORIES=N tries N seeds.
"""

import io
import os
import re
import zipfile
from datetime import timedelta
from random import Random

import pytest
from sqlalchemy import select

from raurau_platform.accounts.models import User
from raurau_platform.queue import web_processes
from raurau_platform.queue.models import Job
from raurau_platform.services.moderation import delete_account, suspend_user
from raurau_platform.storage.columns import now
from raurau_platform.tournaments import match_reader
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.server.arrivals import Arrivals
from raurau_platform.worker import claims
from raurau_platform.worker.runner import Runner
from raurau_sandbox import Verdict
from support.class_model import OPEN, ClassModel, Try
from support.commands import raurau
from support.contests import TOMORROW, Cup
from support.made_up import bot_source

pytestmark = pytest.mark.usefixtures("made_up")

NEXT_WEEK = (now() + timedelta(weeks=1)).isoformat()
FORMATS = "round-robin", "swiss", "knockout"
# How likely each step is while the tournament waits, runs and is finished.
WEIGHTS = {
    "use_link": (4, 8, 10),
    "upload": (12, 3, 4),
    "pin": (3, 0, 0.5),
    "withdraw": (3, 1, 1),
    "check": (4, 1, 1),
    "tie": (2, 1, 0.4),
    "untie": (3, 2, 2),
    "extend": (1, 3, 8),
    "end_extension": (10, 10, 10),
    "disqualify": (0.5, 0.8, 0.3),
    "delete": (0.5, 0.8, 0.8),
    "suspend": (0, 0, 0.5),
    "erase": (0, 0, 2),
    "reach_deadline": (3, 0, 0),
    "postpone": (2, 0, 0),
    "restart": (0.7, 0.5, 0.2),
    "play": (0, 4, 3),
}
MAY_MOVE_GRADES = {"tie", "untie", "disqualify"}


def verdict_by_terms(sandbox, bundle, clock, rules=None):
    """A bot's source says with which numbers of decks it fails."""
    decks = rules.decks if rules else 1
    fails = f"fails with {decks} ".encode() in bundle.files[bundle.entry.file]
    return Verdict(not fails, "It crashed." if fails else "No fault.", "")


class DoesNotApply(Exception):
    """The step makes no sense just now, so another is drawn."""


def skip_if(condition):
    if condition:
        raise DoesNotApply


class History:
    """Takes each step on the site and in the model."""

    def __init__(self, arena, seed, format, size, checker, player):
        self.arena, self.rng, self.format = arena, Random(seed), format
        self.checker, self.player = checker, player
        self.decks = self.rng.choice([1, 2])
        self.cup = cup = Cup(arena, format=format, rules={"decks": self.decks})
        with arena.write() as session:  # ties in a knockout decide how many matches there are
            session.get(Tournament, cup.id).secret_seed = f"history {seed}"
        self.model = ClassModel(size)
        names = "\n".join(f"Pupil {letter}" for letter in "ABCDEFGH"[:size])
        listed = cup.client.post(f"{cup.api}/class-list", json={"text": names}).json["students"]
        self.rows = dict(zip(self.model.pupils, listed, strict=True))
        self.users = {pupil: arena.user(f"user{row['id']}") for pupil, row in self.rows.items()}
        self.clients = {pupil: arena.client(user) for pupil, user in self.users.items()}
        self.versions, self.suspended, self.final, self.log = {}, set(), None, []

    def run(self, steps):
        """Take half of the steps, bring the tournament to its end, and take the other half."""
        for pupil in self.model.pupils[2:]:  # a head start, so that most histories get far
            self.take("use_link", pupil)
            self.take("upload", pupil)
        self.wander(steps // 2)
        self.hurry()
        self.wander(steps // 2)

    def hurry(self):
        for pupil in self.model.pupils:
            while pupil.own_deadline == OPEN:
                self.take("end_extension", pupil)
        for name in ("reach_deadline", "check"):
            self.take(name, pupil)
        while self.take("play", pupil):
            pass
        self.compare("play")

    def wander(self, steps):
        while steps:
            phase = ("waiting", "running", "finished").index(self.model.phase)
            (name,) = self.rng.choices(list(WEIGHTS), [each[phase] for each in WEIGHTS.values()])
            if self.take(name, self.rng.choice(self.model.pupils)):
                self.compare(name)
                steps -= 1

    def take(self, name, pupil):
        self.model.now += 1
        try:
            getattr(self, name)(pupil)
        except DoesNotApply:
            return False
        self.log.append(f"{name} {self.rows[pupil]['name']}")
        self.tick()
        return True

    def tick(self):
        """A second passes, in which the site reports and the scheduler does its duty."""
        with self.arena.write() as session:
            web_processes.note_uptime(session, now())
        self.cup.advance()
        state, model = self.cup.get()["state"], self.model
        if model.phase == "waiting" and state in ("running", "finished"):
            model.start()
        if state == "finished":
            model.phase = state
        assert state == model.phase or (model.phase, state) in [
            ("waiting", "open" if model.deadline == OPEN else "closed")
        ]

    # What students do

    def can_act(self, pupil):
        return not pupil.is_deleted and pupil not in self.suspended

    def mostly_skip_if(self, is_pointless):
        skip_if(is_pointless and self.rng.random() < 0.85)

    def use_link(self, pupil):
        self.mostly_skip_if(self.model.deadline_of(pupil) != OPEN)
        skip_if(pupil.has_used_link or not self.can_act(pupil))
        response = self.clients[pupil].post(self.rows[pupil]["link"])
        pupil.has_used_link = self.model.deadline_of(pupil) == OPEN
        assert response.status_code == (303 if pupil.has_used_link else 409)
        if pupil.has_used_link and not pupil.team:
            self.collect(pupil)

    def collect(self, pupil):
        for each in self.model.collect(pupil):
            each.is_checked = each.is_checked and self.decks == 1

    def upload(self, pupil):
        skip_if(not self.can_act(pupil) or sum(not each.is_checked for each in pupil.tries) > 3)
        self.mostly_skip_if(self.model.phase != "waiting" and not self.model.may_change(pupil))
        rng, cup, model = self.rng, self.cup, self.model
        (fails_with,) = rng.choices([(), (1,), (2,), (1, 2), None], [8, 1, 1, 2, 1])
        source = (
            "def (" if fails_with is None else bot_source(rng.randrange(1500), rng.random() / 4)
        )
        source += f"# {model.now} " + "".join(f"fails with {n} " for n in fails_with or ())
        buttons = ["/upload", "/api/v1/bots"]
        buttons += [f"{cup.page}/upload", f"{cup.api}/upload"] * pupil.has_used_link
        button, name = rng.choice(buttons), rng.choice(["one", "two"])
        form = {"name": name, "file": (io.BytesIO(source.encode()), "bot.py")}
        response = self.clients[pupil].post(button, data=form)
        new = Try(model.now, "sent here" if "tournaments" in button else "upload")
        if fails_with is not None:
            new.source, new.works, new.is_checked = source, self.decks not in fails_with, False
        model.add(pupil, new)
        if new.source and response.is_json:
            self.versions[source] = response.json["version"]
            counts = model.is_unsettled(pupil) and new in (model.counted(pupil) or [])
            is_first = counts and model.counted(pupil)[-1] is new
            assert is_first <= bool(response.json["receipt"]["tournaments"]) <= counts

    def pin(self, pupil):
        known = [each for each in pupil.tries if each.source in self.versions]
        known = [each for each in known if each.works and each.is_checked and each.is_on_record]
        skip_if(not (known and self.can_act(pupil)))
        source = self.rng.choice(known).source
        body = {
            "bot_id": self.versions[source]["bot_id"],
            "version_id": self.versions[source]["id"],
        }
        response = self.clients[pupil].post(f"{self.cup.api}/entry", json=body)
        is_allowed = self.model.may_change(pupil) and not (pupil.team or pupil.fate)
        assert (response.status_code == 200) == is_allowed
        if is_allowed:
            self.model.add(pupil, Try(self.model.now, "pin", source, works=True))

    def withdraw(self, pupil):
        skip_if(not self.can_act(pupil))
        is_allowed = self.model.may_change(pupil) and self.model.is_unsettled(pupil)
        self.mostly_skip_if(not is_allowed)
        response = self.clients[pupil].delete(f"{self.cup.api}/entry")
        assert (response.status_code == 204) == is_allowed
        if is_allowed:
            self.model.add(pupil, Try(self.model.now, "withdrawal"))

    def delete(self, pupil):
        skip_if(pupil.is_deleted or not pupil.has_used_link)
        self.run_checks()
        self.tick()
        with self.arena.write() as session:
            delete_account(session, session.get(User, self.users[pupil].id))
        self.model.delete(pupil)

    # What the organiser does

    def act(self, kind, pupil, **more):
        self.cup.act(kind, student_id=self.rows[pupil]["id"], **more)

    def entry_of(self, pupil):
        rows = self.cup.get("/class-list")["students"]
        return next(row["entry_id"] for row in rows if row["id"] == self.rows[pupil]["id"])

    def tie(self, pupil):
        author, pupils = self.rng.choice(self.model.pupils), self.model.pupils
        is_leader = any(each.team is pupil for each in pupils)
        skip_if(author is pupil or author.team or is_leader or pupil.own_deadline >= 0)
        entry_id = self.entry_of(author)
        skip_if(pupil.is_deleted or not entry_id)
        self.act("tie", pupil, entry_id=entry_id)
        pupil.team = author

    def untie(self, pupil):
        skip_if(not pupil.team or pupil.is_deleted)
        self.act("untie", pupil)
        pupil.team = None
        if pupil.has_used_link and self.model.may_change(pupil):
            self.collect(pupil)

    def extend(self, pupil):
        skip_if(pupil.team or pupil.own_deadline == OPEN)
        is_late = self.model.phase != "waiting"
        has_played = pupil.fate == "plays"
        is_refused = (is_late and self.format != "round-robin") or has_played
        is_refused = is_refused or pupil.is_deleted or pupil.fate == "disqualified"
        self.act("extend", pupil, deadline=NEXT_WEEK, status=409 if is_refused else 200)
        skip_if(is_refused)
        pupil.own_deadline, pupil.is_let_in, pupil.fate = OPEN, is_late, None
        if pupil.has_used_link:
            self.collect(pupil)

    def end_extension(self, pupil):
        skip_if(pupil.own_deadline != OPEN)
        self.mostly_skip_if(not self.model.is_hopeful(pupil))
        self.run_checks()
        self.act("extend", pupil)
        pupil.own_deadline = self.model.now
        if pupil.is_let_in:
            self.model.settle(pupil)

    def disqualify(self, pupil):
        skip_if(pupil.team or not (pupil.fate == "plays" or self.model.is_unsettled(pupil)))
        self.cup.act("disqualify", entry_id=self.entry_of(pupil), note="Copied.")
        pupil.fate = "disqualified"

    def suspend(self, pupil):
        skip_if(pupil.fate != "plays" or not self.can_act(pupil))
        with self.arena.write() as session:
            suspend_user(session, session.get(User, self.users[pupil].id), True)
        self.suspended.add(pupil)

    def erase(self, pupil):
        skip_if(pupil.team or pupil.is_erased or not (pupil.is_deleted and self.entry_of(pupil)))
        is_allowed = not any(each.is_unranked for each in self.model.pupils)
        self.cup.act("erase", 200 if is_allowed else 409, entry_id=self.entry_of(pupil))
        pupil.is_erased = is_allowed

    def postpone(self, _):
        skip_if(self.model.deadline == OPEN)
        self.cup.act("reschedule", deadline=TOMORROW, starts_at=TOMORROW)
        self.model.deadline = OPEN

    # What the arena does

    def reach_deadline(self, _):
        skip_if(self.model.deadline != OPEN)
        self.cup.time_is_up()
        self.model.deadline = self.model.now

    def check(self, _):
        skip_if(not self.has_job("check"))
        self.run_checks()

    def has_job(self, kind):
        with self.arena.read() as session:
            return session.scalar(select(Job).filter_by(kind=kind)) is not None

    def run_checks(self):
        while self.checker.run_one():
            pass
        for each in (each for pupil in self.model.pupils for each in pupil.tries):
            each.is_checked = True

    def play(self, _):
        skip_if(not self.has_job("match"))
        for _ in range(self.rng.choice([1, 2, 99])):
            if not self.player.run_one():
                break
            self.cup.advance()

    def restart(self, pupil):
        """Workers drop their jobs, caches are lost, and the site may be down at the deadline."""
        with self.arena.write() as session:
            for lane in ("check", "match"):
                if job := claims.claim(session, lane, 60):
                    claims.release(session, job)
        match_reader._previous_read.cache_clear()
        is_at_the_deadline = self.model.deadline == OPEN and self.rng.random() < 0.7
        if is_at_the_deadline:
            self.cup.time_is_up()
            self.cup.advance()
        with Arrivals(self.arena.database):
            assert not is_at_the_deadline or self.cup.get()["state"] == "open"

    # What must hold

    def open(self, path, client=None, status=200):
        with (client or self.cup.client).get(path) as response:
            assert response.status_code == status, path
            response.make_sequence()
        return response

    def compare(self, step):
        is_ranking = self.notice_ranking()
        self.open_everything()
        lines = {line["name"]: line for line in self.cup.get("/standings.json")["standings"]}
        listed = self.cup.get("/class-list")["students"]
        assert sorted(lines) == sorted(row["name"] for row in listed)
        by_pupil = {}
        for pupil, row in zip(self.model.pupils, listed, strict=True):
            line = by_pupil[pupil] = lines[row["name"]]
            self.compare_status(pupil, row, line)
        self.compare_code()
        if self.model.phase == "finished":
            self.compare_final(by_pupil, is_ranking or step in MAY_MOVE_GRADES)

    def notice_ranking(self):
        """Latecomers are ranked once no match is left to play."""
        unranked = [pupil for pupil in self.model.pupils if pupil.is_unranked]
        if self.has_job("match"):
            return False
        for pupil in unranked:
            pupil.is_unranked = False
        return bool(unranked)

    def open_everything(self):
        cup, phase = self.cup, self.model.phase
        student = self.rng.choice(list(self.rows.values()))["id"]
        for tail in ("", "/projector", "/similarity", f"/class-list/{student}"):
            self.open(cup.page + tail)
        for tail in ("/table", "/matches", "/matches?entry=1"):
            self.open(cup.page + tail, status=404 if phase == "waiting" else 200)
        for tail in ("/pairings", "/standings.csv", "/public-standings.csv", "/class-list.csv"):
            self.open(cup.api + tail)
        self.open(f"{cup.api}/archive", status=200 if phase == "finished" else 409)
        self.manage = self.open(f"{cup.page}/manage").text

    def compare_status(self, pupil, row, line):
        expected = self.model.status(pupil)
        assert (row["name"], line["status"], row["status"]) == (row["name"], expected, expected)
        assert line["failure"] or expected in ("entered", "played")
        assert not line["rank"] or line["games"] or expected == "played"
        words = {expected, "checking"} if expected == "entered" else {expected}
        if expected == "never entered" and self.model.deadline_of(pupil) == OPEN:
            words.add("not entered yet")
        assert first_badge(self.manage, f'id="student-{row["id"]}"') in words
        if pupil.has_used_link and self.can_act(pupil):
            client = self.clients[pupil]
            assert client.get(f"{self.cup.api}/entry").json["status"] == expected
            if self.rng.random() < 0.3:
                assert first_badge(self.open(self.cup.page, client).text, 'id="own-entry"') in words

    def compare_code(self):
        """The zip has what plays for each student, or else what they last handed in."""
        if self.model.deadline == OPEN:
            return
        with zipfile.ZipFile(io.BytesIO(self.open(f"{self.cup.api}/entries").data)) as archive:
            bots = [zipfile.ZipFile(io.BytesIO(archive.read(n))) for n in archive.namelist()]
        expected = set()
        for pupil in self.model.pupils:
            if (pupil.fate or self.model.is_unsettled(pupil)) and not pupil.is_erased:
                in_order = sorted(self.model.counted(pupil) or [], key=lambda each: each.at)
                uploads = [each for each in in_order if each.source]
                expected.add((self.model.best(pupil) or uploads[-1]).source)
        assert {bot.read("bot.py").decode() for bot in bots} == expected

    def compare_final(self, lines, may_move):
        found = self.cup.get()
        columns = "status", "rank", "score", "games", "forfeits"
        grades = {
            pupil: [line.get(column) for column in columns]
            for pupil, line in lines.items()
            if not ((pupil.team or pupil).is_let_in or (pupil.team or pupil).is_unranked)
        }
        if self.final:
            assert (found["seed"], found["ended_at"]) == self.final[0]
            both = grades.keys() & self.final[1].keys()
            assert may_move or all(grades[pupil] == self.final[1][pupil] for pupil in both)
        self.final = (found["seed"], found["ended_at"]), grades
        self.cup.act("cancel", 409)


def first_badge(page, after):
    return re.search(r'class="badge[^>]*>([^<]*)', page.partition(after)[2])[1]


def try_history(arena, tmp_path, monkeypatch, seed, steps):
    monkeypatch.setattr("raurau_platform.worker.handlers.check.check_bundle", verdict_by_terms)
    for limiter in arena.app.extensions["limiter"]:
        monkeypatch.setattr(limiter, "enabled", False)
    format, size = FORMATS[max(seed % 4 - 1, 0)], 5 + seed // 4 % 2
    with Runner(arena.settings, "check") as checker, Runner(arena.settings, "match") as player:
        history = History(arena, seed, format, size, checker, player)
        try:
            history.run(steps)
        finally:
            print(format, history.decks, *history.log, sep="\n")  # pytest shows it on a failure
    if history.model.phase == "finished":
        assert "verifies" in raurau("verify", history.cup.save_archive(tmp_path / "a.zip")).stdout
    return history


@pytest.mark.parametrize("seed", range(100, 100 + int(os.getenv("HISTORIES", "1"))))
def test_a_history(arena, tmp_path, monkeypatch, seed):
    try_history(arena, tmp_path, monkeypatch, seed, steps=12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("either_arena", "seed"),
    [("sqlite", 1), ("postgres", 4), ("sqlite", 2), ("postgres", 3)],
    indirect=["either_arena"],
)
def test_longer_histories_on_both_databases(either_arena, tmp_path, monkeypatch, seed):
    assert try_history(either_arena, tmp_path, monkeypatch, seed, steps=22).final
