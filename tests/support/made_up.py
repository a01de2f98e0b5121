"""Checks and matches with made-up results, for tests that are about what the arena does with them.

No bot is run. Its source says how it does instead; see `bot_source`. The games are real ones, in
which the chosen winner sheds its cards while the others draw, so replays open and archives verify.
"""

import math
import re
from random import Random

import pytest

from raurau import Draw, LayOff, Meld, Play, Replay
from raurau.record import Recorder
from raurau.replay import Player
from raurau.seeds import player_key, seatings
from raurau_sandbox import BotReport, MatchResult, Verdict

HOUSE_ELO = {"Random": 430, "Greedy": 1000, "Careful": 1100, "Expert": 1200, "Master": 1440}


def bot_source(elo=1000, forfeits=0.0, passes_check=True):
    """A bot of this strength, which crashes in this share of its games."""
    traits = f"# elo={elo} forfeits={forfeits}" + ("" if passes_check else "\n# fails its check")
    return f"from raurau.house import GreedyBot\n\n{traits}\nclass Mine(GreedyBot): pass\n"


@pytest.fixture
def made_up(monkeypatch):
    """Every slot in this process makes its results up."""
    make_results_up(monkeypatch)


def make_results_up(monkeypatch):
    monkeypatch.setattr("raurau_platform.worker.handlers.match.play_match", made_up_match)
    monkeypatch.setattr("raurau_platform.worker.handlers.check.check_bundle", made_up_verdict)


def made_up_verdict(sandbox, bundle, *terms):
    if re.search(r"# fails its check|1 / 0", _source(bundle)):
        return Verdict(False, "Failed before its first move. ZeroDivisionError", "")
    return Verdict(True, "It played with no fault.", "")


def made_up_match(sandbox, spec, on_game=None):
    """The same key gives the same results."""
    rng, bots = Random(spec.key), [_traits(entrant.bundle) for entrant in spec.entrants]
    games = tuple(
        _game(Recorder(spec.rules, spec.key, deal, seating), [bots[n] for n in seating], rng)
        for deal in range(spec.first_deal, spec.first_deal + spec.deals)
        for seating in seatings(spec.key, len(bots))
    )
    players = tuple(Player(e.name, player_key(spec.key, n)) for n, e in enumerate(spec.entrants))
    report = BotReport(0.001 * len(games), 10 * len(games), ((),) * len(games))
    return MatchResult(Replay(spec.rules, players, games), (report,) * len(bots))


def _source(bundle):
    return bundle.files[bundle.entry.file].decode(errors="replace")


def _traits(bundle):
    """Its Elo, and the share of games that it forfeits."""
    if stated := re.search(r"# elo=(\S+) forfeits=(\S+)", source := _source(bundle)):
        return float(stated[1]), float(stated[2])
    house = re.search(r"(?:BOT = |class )(\w+)Bot\b", source)
    return HOUSE_ELO.get(house and house[1], 1000), 0


def _game(recorder, seats, rng):
    # With this noise on each Elo, one bot outplaces another as often as their gap says.
    form = [elo - 400 * math.log10(rng.expovariate(1)) for elo, _ in seats]
    for seat, (_, forfeits) in enumerate(seats):
        if rng.random() < forfeits:
            recorder.forfeit(seat, "crash", "crashed")
    game, waiting = recorder.game, sorted(range(len(seats)), key=form.__getitem__)
    while not recorder.is_over:
        while len(seats) > 2 and waiting[-1] in game.view(0).finished:
            waiting.pop()
        wanted = (Meld, LayOff, Play) if game.to_move == waiting[-1] else Draw
        moves = game.legal_moves()
        recorder.apply(next((move for move in moves if isinstance(move, wanted)), moves[-1]))
    return recorder.finish()
