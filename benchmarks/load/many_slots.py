"""How busy the real queue, scheduler, Celery and PostgreSQL keep over 100 slots.

    python benchmarks/load/many_slots.py [--slots 120] [--match-seconds 2.56] [--tournament]

The matches are not played. Each slot loads its match, sleeps for as long as quick bots take in
Docker, and stores a recorded result. PostgreSQL is a private one. `--connections 100` is its
own default, and 400 is Compose's.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import time
from dataclasses import replace
from datetime import timedelta
from functools import partial
from importlib import import_module

import psutil
from crowd import ROOT, judge
from sqlalchemy import func, select, text
from staging import add_authors, recorded

from raurau import Rules
from raurau_platform.accounts.users import add_user
from raurau_platform.brackets.formats import Format
from raurau_platform.core.logs import start_logging
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.matches.models import Match
from raurau_platform.queue.jobs import count_due
from raurau_platform.queue.slots import live_slots
from raurau_platform.services.results import Outcome
from raurau_platform.services.setup import open_arena
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.hand_ins import enter
from raurau_platform.tournaments.organising import create_tournament
from raurau_platform.worker import processes
from raurau_platform.worker.handlers import match as match_handler
from raurau_platform.worker.signals import exit_on_signals
from raurau_sandbox import Clock

sys.path.append(str(ROOT / "tests"))
from support.servers import Postgres, Redis


def replaying_worker(settings, outcomes, seconds):
    def replay(sandbox, spec, on_game):
        time.sleep(seconds)
        return outcomes[spec.rules.players]

    match_handler.play_match = replay
    Outcome.of = staticmethod(lambda outcome, took: replace(outcome, slot_seconds=took))
    exit_on_signals()
    start_logging(False)
    for module in ("celery.apps.worker", "celery.worker.consumer", "kombu.transport.redis"):
        import_module(module)  # once, and not in every slot
    roles = processes.slot_roles(settings).items()
    processes.supervise({name: partial(after, n / 4, role) for n, (name, role) in enumerate(roles)})


def after(seconds, role):
    """These slots stand for many machines, and two cores cannot start them all at once."""
    time.sleep(seconds)
    role()


def fill(database, options):
    with database.write() as session:
        versions = add_authors(session, options.bots, "active")
        if options.tournament:
            teacher, soon = add_user(session, "teacher", None, "organiser"), now() + timedelta(1)
            terms = "Finals", Format("round-robin", 50), Rules(), Clock(), soon, soon
            tournament = create_tournament(session, teacher, *terms)
            for version in versions:
                version.checked_clock = tournament.clock_data
                enter(session, tournament.id, version.bot.owner, version.bot_id)
            tournament.deadline = tournament.starts_at = now()
        return {ladder.rules.players: ladder.deals for ladder in all_ladders(session)}


def measure(database, scheduler, options):
    def ask(query):
        with database.read() as session:
            return query(session) if callable(query) else session.scalar(query)

    patience = time.monotonic() + 180
    while len(ask(lambda session: live_slots(session, "match"))) < options.slots:
        if time.monotonic() > patience:
            sys.exit("Not all the slots came up.")
        time.sleep(1)
    time.sleep(15)
    finished = select(func.count()).where(Match.status == "finished")
    before, start, cpu = ask(finished), time.monotonic(), sum(scheduler.cpu_times()[:2])
    connections, waiting = [], []
    psutil.cpu_percent()
    while time.monotonic() < start + options.seconds:
        connections.append(ask(text("SELECT sum(numbackends) FROM pg_stat_database")))
        waiting.append(ask(lambda session: count_due(session, "match", 1)))
        time.sleep(0.25)
    matches, seconds = ask(finished) - before, time.monotonic() - start
    cpu = sum(scheduler.cpu_times()[:2]) - cpu
    busy = matches * options.match_seconds / seconds
    repeated = ask(select(func.count()).where(Match.attempt > 1))
    print(
        f"{options.slots} slots, {options.bots} bots, replayed matches, {options.match_seconds} s:"
    )
    print(f"{matches / seconds:.1f} matches a second, so {busy:.0f} slots were playing on average.")
    print(f"A match was waiting in {sum(waiting) / len(waiting):.0%} of the looks at the queue.")
    print(f"At most {max(connections)} connections. {repeated} matches had to be repeated.")
    print(f"The scheduler used {cpu / seconds:.0%} of a core, fits included.")
    print(f"The machine's CPU was {psutil.cpu_percent():.0f}% busy.")
    return {"over 100 slots play": busy > 100, "no match is repeated": not repeated}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slots", type=int, default=120)
    parser.add_argument("--match-seconds", type=float, default=2.56)
    parser.add_argument("--connections", type=int, default=400)
    parser.add_argument("--bots", type=int, default=300)
    parser.add_argument("--seconds", type=int, default=40)
    parser.add_argument("--tournament", action="store_true", help="a round robin, not the ladders")
    options = parser.parse_args()

    class Sized(Postgres):
        def start(self):
            self.command += ["-c", f"max_connections={options.connections}"]
            super().start()

    with Sized.running() as postgres, Redis.running() as redis:
        urls = {"database_url": postgres.new_database(), "redis_url": redis.url}
        settings = Settings(**urls, sandbox="none", slots=options.slots)
        database = open_arena(settings)
        outcomes = {
            seats: recorded(seats, deals) for seats, deals in fill(database, options).items()
        }
        database.close()
        arguments = settings, outcomes, options.match_seconds
        worker = multiprocessing.get_context("fork").Process(
            target=replaying_worker, args=arguments
        )
        worker.start()
        environment = os.environ | {f"RAURAU_{name.upper()}": url for name, url in urls.items()}
        command = [sys.executable, "-m", "raurau_platform", "scheduler", "--rest-error", "0"]
        scheduler = psutil.Popen(command, env=environment, stdin=subprocess.DEVNULL)
        try:
            targets = measure(database, scheduler, options)
        finally:
            scheduler.kill()
            worker.terminate()
            worker.join()
    judge(targets)


if __name__ == "__main__":
    main()
