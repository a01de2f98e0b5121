"""Seeded random games and small positions, for tests of the engine."""

import random

from raurau import RANKS, Draw, Game, Rules, Take


def random_rules(rng, players, decks):
    """The usual effects half of the time, else house rules."""
    hand_size = rng.randint(7, min(10, (52 * decks - 2) // players))
    if rng.random() < 0.5:
        return Rules(players, decks, hand_size)
    effects = [rank if rng.random() < 0.8 else None for rank in rng.sample(RANKS, 4)]
    return Rules(players, decks, hand_size, *effects)


def random_move(game, rng, hoarding):
    """`hoarding` is how often a player may pick a card up without need."""
    moves = game.legal_moves()
    if rng.random() >= hoarding:
        moves = [move for move in moves if not isinstance(move, Draw | Take)] or moves
    return rng.choice(moves)


def random_play(game, rng, hoarding=0.3):
    """Yield the game at each decision and at its end. One call in five is forgotten."""
    while not game.is_over:
        yield game
        game.apply(random_move(game, rng, hoarding), call=rng.random() < 0.8)
    yield game


def random_game(seed, players, decks=1, hoarding=0.3):
    rng = random.Random(f"{seed}/{players}/{decks}")
    return random_play(Game(random_rules(rng, players, decks), seed), rng, hoarding)


def position(*hands, stock="2C 3C 4C", discard="9H", melds=(), rules=(), **rest):
    """A position whose piles are written as `"5H 9C"`."""
    return {
        "rules": {"players": len(hands), **dict(rules)},
        "hands": [hand.split() for hand in hands],
        "stock": stock.split(),
        "discard": discard.split(),
        "melds": [meld.split() for meld in melds],
        **rest,
    }


def after(start, *moves):
    game = Game.from_position(start, seed=0)
    for move in moves:
        game.apply(move)
    return game


def texts(items):
    return [str(item) for item in items]


TABLES = [(players, decks) for players in range(2, 9) for decks in range(1, 5)]
TABLES.remove((8, 1))
