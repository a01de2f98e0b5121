"""house:careful with one bad habit planted, for the habits that no shipped bot has."""

from dataclasses import replace

from raurau import Draw, End, LayOff, Meld, Move, Play, Take, View, melds_in
from raurau.house import CarefulBot, ExpertBot


class NeverCalls(CarefulBot):
    def should_call(self, view: View, move: Move) -> bool:
        return False


class NeverCatches(CarefulBot):
    def should_catch(self, view: View) -> bool:
        return False


class ForgetfulExpert(ExpertBot):
    def should_call(self, view: View, move: Move) -> bool:
        return self.rng.random() < 0.5


class Dawdles(CarefulBot):
    def choose(self, view: View) -> Move:
        dawdles = Draw() in view.legal_moves and self.rng.random() < 0.15
        return Draw() if dawdles else super().choose(view)


class LikesTaking(CarefulBot):
    def choose(self, view: View) -> Move:
        move = super().choose(view)
        return Take() if move == Draw() and Take() in view.legal_moves else move


class HoardsJacks(CarefulBot):
    def choose(self, view: View) -> Move:
        move = super().choose(view)
        hoards = isinstance(move, Play) and move.wish and len(view.hand) > 1
        return Draw() if hoards and Draw() in view.legal_moves else move


class BreaksMelds(CarefulBot):
    def choose(self, view: View) -> Move:
        melded = {card for meld in melds_in(view.hand) for card in meld}
        plays = (move for move in view.legal_moves if isinstance(move, Play) and not move.wish)
        return next((move for move in plays if move.card in melded), super().choose(view))


class NeverLays(CarefulBot):
    def choose(self, view: View) -> Move:
        moves = tuple(move for move in view.legal_moves if not isinstance(move, Meld | LayOff))
        return End() if view.maumau_done else super().choose(replace(view, legal_moves=moves))


# For each habit: its bot, the rival, and the games that it takes to show the gain.
FLAWED = {
    "forgets_to_call": (NeverCalls, ExpertBot, 1000),
    "does_not_catch": (NeverCatches, ForgetfulExpert, 1000),
    "draws_needlessly": (Dawdles, ExpertBot, 1000),
    "takes_badly": (LikesTaking, ExpertBot, 2000),
    "holds_wish": (HoardsJacks, ExpertBot, 2000),
    "breaks_meld": (BreaksMelds, ExpertBot, 12_000),
    "melds_late": (NeverLays, ExpertBot, 1000),
}
