"""Play bots against each other in this process, for tests and training."""

from collections.abc import Sequence
from itertools import islice, product

from raurau.bot import Bot
from raurau.driver import Driver
from raurau.generators import GlobalGenerators
from raurau.record import GameRecord, Recorder
from raurau.replay import Player, Replay
from raurau.rules import Rules
from raurau.seeds import Seed, bot_seed, make_key, player_key, seatings


def play(
    bots: Sequence[Bot], games: int = 100, *, seed: Seed | None = None, rules: Rules | None = None
) -> Replay:
    """Play a match with rotated seats, and return its replay.

    There is no sandbox and no clock, and a bot's exception or illegal move is raised to you.
    `random` and `numpy.random` are seeded for the bots, and afterwards are as they were.

        mine, theirs = play([MyBot(), GreedyBot()], games=1000, seed=1).scores()
    """
    rules = rules or Rules(players=len(bots), decks=1 if len(bots) < 8 else 2)
    _check(bots, games, rules)
    key = make_key(seed)
    players = [Player(type(bot).__name__, player_key(key, i)) for i, bot in enumerate(bots)]
    records = []
    with GlobalGenerators(bots) as generators:
        drivers = [Driver(bot) for bot in bots]
        for deal, seating in islice(product(range(games), seatings(key, len(bots))), games):
            seeds = {p: bot_seed(players[p].key, deal, seat) for seat, p in enumerate(seating)}
            recorder = Recorder(rules, key, deal, seating)
            records.append(_play_game(recorder, drivers, seeds, generators))
    return Replay(rules, tuple(players), tuple(records))


def _check(bots: Sequence[Bot], games: int, rules: Rules) -> None:
    if not all(isinstance(bot, Bot) for bot in bots):
        raise TypeError("play needs bot objects, as in play([MyBot(), GreedyBot()])")
    if len(set(map(id, bots))) != len(bots):
        raise ValueError("one bot object cannot sit on two seats: make one for each")
    if len(bots) != rules.players:
        raise ValueError(f"the rules are for {rules.players} players, not {len(bots)}")
    if games < 1:
        raise ValueError(f"games must be at least 1, not {games}")


def _play_game(
    recorder: Recorder, drivers: list[Driver], seeds: dict[int, int], generators: GlobalGenerators
) -> GameRecord:
    """`seeds` has each player's, in the order of their seats."""
    game, seating = recorder.game, list(seeds)
    for seat, player in enumerate(seating):
        generators.seed(player, seeds[player])
        drivers[player].start(game.view(seat), seeds[player])
    while (mover := game.to_move) is not None:
        generators.lend_to(player := seating[mover])
        recorder.apply(*drivers[player].decide(game.view(mover)))
    for seat, player in enumerate(seating):
        generators.lend_to(player)
        drivers[player].finish(seat, game.view(seat).history, game.places())
    return recorder.finish()
