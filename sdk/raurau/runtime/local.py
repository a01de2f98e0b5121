"""Play bots against each other in this process, for tests and training."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import islice, product
from pathlib import Path

from raurau.bot import Bot
from raurau.record import GameRecord, Recorder
from raurau.replay import Player, Replay
from raurau.rules import Rules, fewest_decks
from raurau.runtime.generators import GlobalGenerators
from raurau.runtime.opponents import BotDriver, Opponent, drivers_for
from raurau.seeds import Seed, bot_seed, make_key, player_key, seatings


def play(
    bots: Sequence[Opponent],
    games: int = 100,
    *,
    seed: Seed | None = None,
    rules: Rules | None = None,
) -> Replay:
    """Play a match with rotated seats, and return its replay.

    Each of `bots` is a bot, a name such as "house:master", or the path of a BOT. There is no
    sandbox and no clock, and a bot's exception or illegal move is raised to you. `random` and
    `numpy.random` are seeded for the bots, and afterwards are as they were.

        mine, theirs = play([MyBot(), GreedyBot()], games=1000, seed=1).scores()
    """
    if isinstance(bots, str) or not all(isinstance(bot, Bot | str | os.PathLike) for bot in bots):
        raise TypeError('play needs bot objects or names, as in play([MyBot(), "house:greedy"])')
    rules = rules or Rules(len(bots), fewest_decks(len(bots)))
    if len(bots) != rules.players:
        raise ValueError(f"the rules are for {rules.players} players, not {len(bots)}")
    if games < 1:
        raise ValueError(f"games must be at least 1, not {games}")
    key = make_key(seed)
    players = [Player(_name_of(bot), player_key(key, i)) for i, bot in enumerate(bots)]
    records, drivers = [], drivers_for(bots, lambda: recorder.game)
    with GlobalGenerators(drivers) as generators, ExitStack() as cleanup:
        for driver in drivers:
            cleanup.callback(driver.close)
        for deal, seating in islice(product(range(games), seatings(key, len(bots))), games):
            seeds = {p: bot_seed(players[p].key, deal, seat) for seat, p in enumerate(seating)}
            recorder: Recorder = Recorder(rules, key, deal, seating)
            records.append(_play_game(recorder, drivers, seeds, generators))
    return Replay(rules, tuple(players), tuple(records))


def _name_of(bot: Opponent) -> str:
    return type(bot).__name__ if isinstance(bot, Bot) else Path(bot).resolve().name


def _play_game(
    recorder: Recorder,
    drivers: list[BotDriver],
    seeds: dict[int, int],
    generators: GlobalGenerators,
) -> GameRecord:
    """Play one game. `seeds` maps each player to their seed, in the order of the seats."""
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
