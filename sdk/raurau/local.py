"""Play bots against each other in this process, for tests and training."""

from collections.abc import Sequence
from itertools import islice, product

from raurau.bot import Bot
from raurau.driver import Driver
from raurau.record import GameRecord, Recorder
from raurau.replay import Player, Replay
from raurau.rules import Rules
from raurau.seeds import Seed, bot_seed, make_key, player_key, seatings


def play(
    bots: Sequence[Bot], games: int = 100, *, seed: Seed | None = None, rules: Rules | None = None
) -> Replay:
    """Play a match with rotated seats, and return its replay.

    There is no sandbox and no clock, and a bot's exception or illegal move is raised to you.

        mine, theirs = play([MyBot(), GreedyBot()], games=1000, seed=1).scores()
    """
    rules = rules or Rules(players=len(bots), decks=1 if len(bots) < 8 else 2)
    _check(bots, games, rules)
    key = make_key(seed)
    players = [Player(type(bot).__name__, player_key(key, i)) for i, bot in enumerate(bots)]
    drivers = [Driver(bot) for bot in bots]
    records = []
    for deal, seating in islice(product(range(games), seatings(key, len(bots))), games):
        seeds = [bot_seed(players[player].key, deal, seat) for seat, player in enumerate(seating)]
        recorder = Recorder(rules, key, deal, seating)
        records.append(_play_game(recorder, [drivers[player] for player in seating], seeds))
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


def _play_game(recorder: Recorder, drivers: list[Driver], seeds: list[int]) -> GameRecord:
    game = recorder.game
    for seat, driver in enumerate(drivers):
        driver.start(game.view(seat), seeds[seat])
    while (mover := game.to_move) is not None:
        recorder.apply(*drivers[mover].decide(game.view(mover)))
    for seat, driver in enumerate(drivers):
        driver.finish(seat, game.view(seat).history, game.places())
    return recorder.finish()
