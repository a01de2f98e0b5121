"""The review's advice as code. Authors are shown it, so it uses only the public SDK.

Each mend gets the move that a bot has chosen, and returns that move or a better one.
"""

from raurau import SUITS, Draw, End, LayOff, Meld, Move, Play, Take, View, melds_in, sim


def next_hand_size(view: View) -> int:
    players = view.rules.players
    seats = [(view.seat + step * view.direction) % players for step in range(1, players)]
    return next(view.hand_sizes[seat] for seat in seats if seat not in view.finished)


def plain_plays(view: View) -> list[Play]:
    """The cards that you can play, except for Jacks."""
    return [move for move in view.legal_moves if isinstance(move, Play) and not move.wish]


def suits_held(view: View) -> list[str]:
    """The suit of each of your cards, except for Jacks."""
    return [card.suit for card in view.hand if card.rank != view.rules.wish]


def top_makes_a_meld(view: View) -> bool:
    if view.romme_done or Take() not in view.legal_moves:
        return False
    top = view.discard[-1]
    return any(top in meld for meld in melds_in([*view.hand, top]))


def play_rather_than_draw(view: View, move: Move) -> Move:
    return next(iter(plain_plays(view)), move) if move == Draw() else move


def leave_useless_cards(view: View, move: Move) -> Move:
    if move != Take() or top_makes_a_meld(view) or next_hand_size(view) == 1:
        return move
    return next(each for each in [*plain_plays(view), Draw(), move] if each in view.legal_moves)


def keep_jacks(view: View, move: Move) -> Move:
    if not (isinstance(move, Play) and move.wish) or next_hand_size(view) <= 2:
        return move
    if plain_plays(view) and len(view.hand) > 2:
        return plain_plays(view)[0]
    return Draw() if len(set(suits_held(view))) >= 3 and Draw() in view.legal_moves else move


def play_jacks_in_time(view: View, move: Move) -> Move:
    jacks = [each for each in view.legal_moves if isinstance(each, Play) and each.wish]
    suits = suits_held(view)
    if move == Draw() and jacks and (len(set(suits)) <= 1 or next_hand_size(view) == 1):
        return Play(jacks[0].card, max(SUITS, key=suits.count))
    return move


def play_the_hardest_card_to_follow(view: View, move: Move) -> Move:
    plays = plain_plays(view)
    if not isinstance(move, Play) or move.wish or len(plays) < 2:
        return move

    def followers(play: Play) -> int:
        suit, rank = play.card.suit, play.card.rank
        unseen = sum(card.suit == suit or card.rank == rank for card in view.unseen())
        same_rank = sum(card.rank == rank for card in view.hand)
        return unseen + suits_held(view).count(suit) + 5 * same_rank

    return min([move, *plays], key=followers)


def wish_for_your_longest_suit(view: View, move: Move) -> Move:
    if not (isinstance(move, Play) and move.wish):
        return move
    own, unseen = suits_held(view), [card.suit for card in view.unseen()]
    suit = max([move.wish, *SUITS], key=lambda suit: (own.count(suit), -unseen.count(suit)))
    return Play(move.card, suit)


def stop_a_short_hand_with_a_seven(view: View, move: Move) -> Move:
    sevens = [play for play in plain_plays(view) if play.card.rank == view.rules.draw_two]
    if not sevens or move in sevens or isinstance(move, Meld | LayOff):
        return move
    return sevens[0] if next_hand_size(view) <= 2 else move


def take_for_a_meld(view: View, move: Move) -> Move:
    if isinstance(move, Play | Draw) and len(view.hand) > 1 and not melds_in(view.hand):
        return Take() if top_makes_a_meld(view) else move
    return move


def take_before_the_last_card(view: View, move: Move) -> Move:
    if move == Draw() and Take() in view.legal_moves and next_hand_size(view) == 1:
        return Take()
    return move


def keep_melds_whole(view: View, move: Move) -> Move:
    melds = [each for each in view.legal_moves if isinstance(each, Meld)]
    if isinstance(move, Play) and melds and all(move.card in meld.cards for meld in melds):
        return melds[0] if len(view.hand) > len(melds[0].cards) else move
    return move


def lay_cards_down(view: View, move: Move) -> Move:
    if move != End():
        return move
    melds = [each for each in view.legal_moves if isinstance(each, Meld)]
    lay_offs = [each for each in view.legal_moves if isinstance(each, LayOff)]
    return max(melds, key=lambda meld: len(meld.cards)) if melds else lay_offs[0]


def look_ahead(view: View, move: Move) -> Move:
    if not 2 <= len(view.legal_moves) <= 12 or view.time_left < 0.1:
        return move
    best = move
    for n, lead in ((80, 0.03), (400, 0.05)):  # a quick look at all moves, then a close one at two
        scores = sim.playouts(view, None if best == move else [move, best], n, seed=n + view.turns)
        best = max(scores, key=scores.__getitem__)
        if scores[best] < scores[move] + lead:
            return move
    return best
