"""Tournaments in a `LocalArena`, driven through the API."""

from datetime import timedelta

from raurau_platform.accounts.models import User
from raurau_platform.services.tournaments import advance_tournaments
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import Tournament
from raurau_platform.worker.runner import Runner

TOMORROW = (now() + timedelta(days=1)).isoformat()
FORM = {
    "name": "Cup",
    "kind": "round-robin",
    "deals": 50,
    "rounds": 0,
    "extra_matches": 2,
    "expected": 40,
    "zone": "Europe/Berlin",
    "deadline": "2200-07-01T18:00",
    "starts_at": "2200-07-01T19:00",
    "rules-decks": 1,
    "rules-hand_size": 7,
    "clock-per_game": 0.25,
    "clock-per_decision": 0.005,
    "clock-start": 5,
}


class Cup:
    """A tournament whose entries are open. Its matches have one deal."""

    def __init__(self, arena, organiser=None, **settings):
        self.arena = arena
        self.organiser = organiser or arena.user("teacher", "organiser")
        self.client = arena.client(self.organiser)
        body = {"name": "Cup", "deals": 1, "deadline": TOMORROW, "starts_at": TOMORROW, **settings}
        created = self.client.post("/api/v1/tournaments", json=body)
        assert created.status_code == 201, created.json
        self.id = created.json["id"]
        self.page = f"/tournaments/{self.id}"
        self.api = f"/api/v1{self.page}"

    def get(self, tail=""):
        return self.client.get(self.api + tail).json

    def enter(self, user, version_id, pin=False, **more):
        client = self.arena.client(user)
        bot_id = client.get(f"/api/v1/versions/{version_id}").json["bot_id"]
        body = {"bot_id": bot_id, **({"version_id": version_id} if pin else {}), **more}
        return client.post(f"{self.api}/entry", json=body)

    def fill(self, *names):
        """A new author with an entry for each name."""
        users = [self.arena.user(name) for name in names]
        for user in users:
            assert self.enter(user, self.arena.active_version(user)).status_code == 200
        return users

    def entry(self, owner):
        return next(entry for entry in self.get()["entries"] if entry["owner"] == owner)

    def act(self, kind, status=200, **more):
        response = self.client.post(f"{self.api}/acts", json={"kind": kind, **more})
        assert response.status_code == status, response.json
        return response.json

    def time_is_up(self):
        with self.arena.write() as session:
            tournament = session.get(Tournament, self.id)
            tournament.deadline = tournament.starts_at = now()

    def advance(self):
        self.arena.run_duty(advance_tournaments)

    def play(self, matches=1000):
        """Advance and play until there is nothing to do, or for so many matches."""
        with Runner(self.arena.settings, "match") as runner:
            self.advance()
            while matches and runner.run_one():
                matches -= 1
                self.advance()

    def save_archive(self, path):
        with self.arena.client().get(f"{self.api}/archive") as response:
            assert response.status_code == 200, response.json
            path.write_bytes(response.data)
        return path


def tournaments_in(town):
    """Makes the town's owner the organiser of an open tournament and of a finished one."""
    with town.write() as session:
        session.get(User, town.owner.id).role = "organiser"
    past_cup, open_cup = Cup(town, town.owner), Cup(town, town.owner)
    for cup in (past_cup, open_cup):
        cup.enter(town.owner, town.active)
    past_cup.enter(town.other, town.rival)
    past_cup.act("start")
    past_cup.play()
    invited = open_cup.client.post(f"{open_cup.api}/class-list", json={"text": "Zoë Ünal"})
    invitation = invited.json["students"][0]["link"].removeprefix("http://localhost")
    return {"past_cup": past_cup, "open_cup": open_cup, "invitation": invitation}
