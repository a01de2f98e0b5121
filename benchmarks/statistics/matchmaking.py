"""What the matchmaker saves over random pairing, and how it serves a class on two cores.

Run with `python benchmarks/statistics/matchmaking.py`.
"""

import heapq
import random
from collections import Counter, defaultdict, deque
from itertools import count
from statistics import fmean, median

import numpy as np
from simulation import LADDERS, Ladder, rms

from raurau_platform.ladders.matchmaker import GAMES_PER_MATCH, choose_lineup
from raurau_platform.stats.rating import ANCHOR_ELO, is_provisional

AUTHORS = 40
SEEDS = 5
UPLOADS = 5

HOUR = 3600
DAY = 24 * HOUR
SLOTS = 2
WORKER_SHARES = {"duel": 0.75, "table": 0.25}
FIT_INTERVAL = 60
# Assumed slot seconds of one seat in a match of 100 games. A fast bot costs the start of its
# sandboxes and the referee's work. A slow one also uses 0.25 s a game and 5 ms for each of about
# 25 decisions.
FAST_SEAT = {"duel": 1.5, "table": 2.0}
WHOLE_CLOCK = GAMES_PER_MATCH * (0.25 + 0.005 * 25)


def matchmaker(ladder, candidates):
    return choose_lineup(candidates, ladder.players, {}, ladder.rng)


def random_pairing(ladder, candidates):
    return [candidate.id for candidate in ladder.rng.sample(candidates, ladder.players)]


def random_opponents(ladder, candidates):
    """A harder baseline: every match has a version that is not yet resting."""
    lead = ladder.rng.choice([candidate for candidate in candidates if not candidate.resting])
    others = [candidate.id for candidate in candidates if candidate is not lead]
    return [lead.id, *ladder.rng.sample(others, ladder.players - 1)]


def games_until_rest(ladder, policy):
    before = ladder.matches
    while not all(candidate.resting for candidate in ladder.candidates()):
        # A fit after each match would only slow the benchmark, until few versions are left.
        for _ in range(1 + sum(not c.resting for c in ladder.candidates()) // 2):
            candidates = ladder.candidates()
            if not all(candidate.resting for candidate in candidates):
                ladder.play(policy(ladder, candidates))
        ladder.refit()
    return (ladder.matches - before) * GAMES_PER_MATCH


def settle_field(players, spread, policy, seed):
    """The games to settle a new field, the games to settle each later upload, and the error."""
    ladder = Ladder(players, seed)
    elos = np.random.default_rng(seed).normal(ANCHOR_ELO, spread, AUTHORS + UPLOADS)
    for owner in range(AUTHORS):
        ladder.add(elos[owner], owner)
    field_games = games_until_rest(ladder, policy)
    errors = ladder.centred_errors()
    upload_games = []
    for owner in range(AUTHORS, AUTHORS + UPLOADS):
        version = ladder.add(elos[owner], owner)
        # Random pairing needs some twenty matches to give the newcomer one, so skip the fits.
        upload_games.append(games_until_newcomer_rests(ladder, policy, version))
    return field_games, fmean(upload_games), rms(errors)


def games_until_newcomer_rests(ladder, policy, version):
    before = ladder.matches
    candidates = ladder.candidates()
    while not ladder.candidate(version).resting:
        lineup = policy(ladder, candidates)
        ladder.play(lineup)
        if version in lineup:
            ladder.refit()
        candidates = ladder.candidates()
    return (ladder.matches - before) * GAMES_PER_MATCH


def report_saving(name, players, spread):
    print(f"{name}, {AUTHORS} bots with a spread of {spread} Elo: games until resting")
    ours = None
    for policy in matchmaker, random_opponents, random_pairing:
        runs = [settle_field(players, spread, policy, seed) for seed in range(SEEDS)]
        field, upload, error = np.mean(runs, axis=0)
        ours = ours or (field, upload)
        print(
            f"  {policy.__name__:17} new field {field:8,.0f} ({field / ours[0]:.2f}×), "
            f"one upload {upload:7,.0f} ({upload / ours[1]:5.2f}×), RMS error {error:.1f}"
        )


class Classroom:
    """Authors who each upload three times between 9:00 and 21:00, on both ladders.

    `slow` of them use their whole clock. The second day is the one measured.
    """

    def __init__(self, slow):
        self.slow = slow
        self.rng = random.Random(0)
        self.ladders = {name: Ladder(players, players) for name, players in LADDERS.items()}
        self.skill = [self.rng.gauss(ANCHOR_ELO, 60) for _ in range(AUTHORS)]
        self.latest = {}  # Each author's active version, which has one id on both ladders.
        self.uploaded = {}
        self.fitted = dict.fromkeys(LADDERS, 0)
        self.history = {name: defaultdict(list) for name in LADDERS}  # (age, error) per version.
        self.charges = {name: deque() for name in LADDERS}  # (time, owner, seconds).
        self.spent = Counter()  # Slot seconds of the second day's waking hours, by owner.
        self.now, self.free_slots = 0, SLOTS
        self.events, self.order = [], count()
        for day in range(2):
            for author in [*range(AUTHORS)] * 3:
                self.at(day * DAY + self.rng.uniform(9, 21) * HOUR, self.upload, author)
        for moment in range(0, 2 * DAY + 9 * HOUR, FIT_INTERVAL):
            self.at(moment, self.refit)

    def at(self, moment, action, *arguments):
        heapq.heappush(self.events, (moment, next(self.order), action, arguments))

    def run(self):
        while self.now < 2 * DAY + 9 * HOUR - FIT_INTERVAL:
            self.now, _, action, arguments = heapq.heappop(self.events)
            action(*arguments)
            while self.free_slots and self.start_match():
                self.free_slots -= 1

    def upload(self, author):
        self.skill[author] += self.rng.gauss(5, 20)
        for ladder in self.ladders.values():
            ladder.owners.pop(self.latest.get(author), None)
            version = ladder.add(self.skill[author], author)
        self.latest[author] = version
        self.uploaded[version] = self.now

    def refit(self):
        for name, ladder in self.ladders.items():
            if ladder.matches > self.fitted[name]:
                self.fitted[name] = ladder.matches
                ladder.refit()
            for version in self.latest.values():
                if self.uploaded[version] > DAY:
                    age = self.now - self.uploaded[version]
                    self.history[name][version].append((age, ladder.candidate(version).field_error))

    def usage(self, name):
        charges = self.charges[name]
        while charges and charges[0][0] < self.now - HOUR:
            charges.popleft()
        usage = Counter()
        for _, owner, seconds in charges:
            usage[owner] += seconds
        return usage

    def start_match(self):
        usages = {name: self.usage(name) for name in LADDERS}
        for name in sorted(LADDERS, key=lambda name: usages[name].total() / WORKER_SHARES[name]):
            ladder = self.ladders[name]
            if lineup := choose_lineup(ladder.candidates(), ladder.players, usages[name], self.rng):
                owners = [ladder.owners[version] for version in lineup]
                bill = [
                    (owners[0] if owner is None else owner, self.seat_seconds(name, owner))
                    for owner in owners
                ]
                ladder.pending.update(lineup)
                self.at(self.now + sum(s for _, s in bill), self.end_match, name, lineup, bill)
                return True
        return False

    def seat_seconds(self, name, owner):
        return FAST_SEAT[name] + (WHOLE_CLOCK if owner is not None and owner < self.slow else 0)

    def end_match(self, name, lineup, bill):
        self.free_slots += 1
        self.ladders[name].pending.subtract(lineup)
        self.ladders[name].play(lineup)
        for owner, seconds in bill:
            self.charges[name].append((self.now, owner, seconds))
            if 9 * HOUR <= self.now - DAY < 21 * HOUR:
                self.spent[owner] += seconds


def minutes_until(histories, reached):
    """The median wait of the versions that got there, and their share of all."""
    waits = [next((age for age, error in h if reached(error)), None) for h in histories]
    waits = [wait for wait in waits if wait is not None]
    return f"{median(waits) / 60:.0f} min ({len(waits) / len(histories):.0%})" if waits else "never"


def error_after(histories, seconds):
    errors = [next((error for age, error in h if age >= seconds), None) for h in histories]
    typical = median(error for error in errors if error is not None)
    return f"±{typical:.0f}" if typical < 500 else "unrated"


def report_class(slow):
    room = Classroom(slow)
    room.run()
    capacity = SLOTS * 12 * HOUR
    busiest = max(room.spent[author] for author in range(AUTHORS))
    print(
        f"{slow} of {AUTHORS} use their whole clock: "
        f"slots {room.spent.total() / capacity:.0%} busy by day, "
        f"and the busiest author takes {busiest * AUTHORS / capacity:.2f} of an equal share"
    )
    for name, ladder in room.ladders.items():
        histories = [history for history in room.history[name].values() if history]
        morning = median(ladder.candidate(version).field_error for version in room.latest.values())
        print(
            f"  {name}: first rating {minutes_until(histories, lambda error: error < 500)}, "
            f"not provisional {minutes_until(histories, lambda error: not is_provisional(error))}, "
            f"±10 {minutes_until(histories, lambda error: error <= 10)}; "
            f"after 10 min {error_after(histories, 600)}, 1 h {error_after(histories, HOUR)}, "
            f"3 h {error_after(histories, 3 * HOUR)}, next morning ±{morning:.0f}"
        )


if __name__ == "__main__":
    for name, players in LADDERS.items():
        for spread in 40, 200:
            report_saving(name, players, spread)
    print("Medians over a day's uploads; in brackets, how many got there before being replaced")
    print("An author may exceed an equal share with slots that nobody else is waiting for")
    print(f"Assumed slot seconds a seat: {FAST_SEAT}, plus {WHOLE_CLOCK} for the whole clock")
    for slow in 0, 4, AUTHORS:
        report_class(slow)
