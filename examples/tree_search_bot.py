"""Monte Carlo tree search on `sim.State`, over information sets.

Each iteration deals the hidden cards anew, walks down one shared tree, adds a node, and plays the
game out. The move that was tried most often is made.
"""

import math
import time

from raurau import Bot, Move, View, sim

EXPLORATION = 0.7
ITERATIONS = 5000  # at most, which is what ends a search that has no clock
SHARE_OF_CLOCK = 0.08


class Node:
    """A move in the tree. `total` adds up the scores of the seat that makes it."""

    def __init__(self):
        self.children = {}  # by seat and action
        self.total = 0.0
        self.visits = 0
        self.chances = 0  # how often it was legal, which depends on the deal

    def promise(self):
        """The upper confidence bound: its mean score, and a bonus for being little tried."""
        bonus = math.sqrt(math.log(self.chances) / self.visits)
        return self.total / self.visits + EXPLORATION * bonus


def iterate(root, state, rng):
    node, path = root, []
    while (seat := state.to_move) is not None:
        children, actions = node.children, state.legal_actions()
        untried = [action for action in actions if (seat, action) not in children]
        if untried:
            action = rng.choice(untried)
            children[seat, action] = Node()
        for each in actions:
            if child := children.get((seat, each)):
                child.chances += 1
        if not untried:
            action = max(actions, key=lambda each: children[seat, each].promise())
        node = children[seat, action]
        state.step(action)
        path.append((seat, node))
        if untried:
            break
    scores = state.playout()
    for seat, node in path:
        node.visits += 1
        node.total += scores[seat]


class TreeSearchBot(Bot):
    def choose(self, view: View) -> Move:
        if len(view.legal_moves) == 1:
            return view.legal_moves[0]
        deadline, root = time.process_time() + SHARE_OF_CLOCK * view.time_left, Node()
        for done in range(1, ITERATIONS + 1):
            iterate(root, sim.State.from_view(view, self.rng), self.rng)
            if done % 10 == 0 and time.process_time() > deadline:
                break
        self.note(f"{done} iterations")
        _, action = max(root.children, key=lambda key: root.children[key].visits)
        return sim.move_of(action, view)
