"""Positions from a review. A test passes once the bot makes a better move.

A position holds no history, so a bot that counts cards knows less here than it did in the game.
"""

from pathlib import Path

from raurau_sandbox import decision_in

BOT = "house:greedy"  # the bot's file or folder


def test_does_not_take_1():
    # To play Q♠ cost 14.0 points. Better: take Q♦, then meld Q♦ Q♥ Q♠.
    position = {
        'rules': {'players': 2, 'decks': 1, 'hand_size': 7, 'draw_two': '7', 'wish': 'J', 'reverse': 'K', 'skip': 'A'},
        'hands': [['AS', '4H', 'QH', 'QS'], ['10H']],
        'stock': ['JS', '8D', '5D', '6C', 'JC', '6S', '8C', '8H', '10S', 'KC', '4S', '2S', '2H', '5H', '9H', 'KD', 'JH', '3C', '3H', '4C', '2C', '9S', '7S', '10C', '7H', 'KH', 'QC', '8S'],
        'discard': ['6H', 'AH', 'AD', '9D', '10D', '6D', '7D', '7C', '9C', 'AC', '5C', '5S', 'KS', '3S', 'JD', 'QD'],
        'melds': [['2D', '3D', '4D']],
        'turn': 0,
        'direction': 1,
        'pending_draw': 0,
        'wish': None,
        'skip': False,
        'maumau_done': False,
        'romme_done': False,
        'asking': None,
        'finished': [],
        'idle_turns': 0,
        'turns': 21,
        'ended': None,
    }
    decision = decision_in(position, BOT)
    assert str(decision.move) in ['take']
