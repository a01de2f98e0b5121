"""Reruns recorded games: a bot in this process gets the same views and seeds as a player had."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from raurau import Game, Move, Replay, View
from raurau.record import move_number
from raurau.runtime.driver import Decision
from raurau.runtime.loader import seed_generators
from raurau.runtime.opponents import BotDriver
from raurau.seeds import bot_seed
from raurau_platform.core.errors import Refused
from raurau_platform.workbench.positions import positions
from raurau_platform.workbench.replays import checked_game
from raurau_sandbox.referee.benching import BENCHED, is_walkover
from raurau_sandbox.referee.spec import DEALS_PER_BLOCK


def find_player(replay: Replay, wanted: str | None, bot_name: str) -> int:
    """The index of the player whose seat a bot takes.

    `wanted` is a number or a name. Without it, take the player named like the bot, or else the only
    one that is not a house bot.
    """
    names = [player.name for player in replay.players]

    def called(name: str) -> list[int]:
        return [index for index, full in enumerate(names) if name.casefold() in _short_forms(full)]

    if wanted is None:
        # The same bot with other values for its parameters is the next best.
        same = [
            n for n, name in enumerate(names) if _without_params(name) == _without_params(bot_name)
        ]
        authors = [n for n, name in enumerate(names) if not name.startswith("house:")]
        found = called(bot_name) or same or authors
    else:
        numbered = [n for n in range(len(names)) if wanted == str(n + 1)]
        found = numbered or [n for n, name in enumerate(names) if name == wanted] or called(wanted)
    if len(found) != 1:
        listed = ", ".join(f"{number} for {name}" for number, name in enumerate(names, start=1))
        if wanted is None:
            raise Refused(f"Say whose seat the bot takes, with --player: {listed}.")
        problem = "Several players are" if found else "No player is"
        raise Refused(f"{problem} called “{wanted}”. Give --player {listed}.")
    return found[0]


def _short_forms(name: str) -> set[str]:
    """An arena writes "owner/bot v3". The owner and the version may each be left out."""
    forms = {name, re.sub(r" v\d+$", "", name)}
    return {form.casefold() for each in forms for form in (each, each.rpartition("/")[2])}


def _without_params(name: str) -> str:
    return name.rpartition(":")[0] if "=" in name else name


def games_by_process(replay: Replay, player: int) -> list[list[int]]:
    """Group a player's game numbers by the process that played them.

    A process lasts for a block or until a fault, and a bot's memory lasts as long.
    """
    games, faults = defaultdict(list), defaultdict[object, int](int)
    for number, record in enumerate(replay.games, start=1):
        block = (record.seating, (record.deal - replay.games[0].deal) // DEALS_PER_BLOCK)
        causes = {record.seating[forfeit.seat]: forfeit.cause for forfeit in record.forfeits}
        benched = [other for other, cause in causes.items() if cause == BENCHED]
        if player not in benched and not is_walkover(benched, replay.rules.players):
            games[block, faults[block]].append(number)
            faults[block] += player in causes
    return list(games.values())


@dataclass(frozen=True)
class Choice:
    """What a bot chooses now. `recorded` is `None` where the player forfeited instead."""

    view: View
    now: Decision
    recorded: Move | None

    @property
    def differs(self) -> bool:
        return str(self.now.move) != str(self.recorded)


class Rerun:
    """One recorded game, shown to a bot. It goes on as recorded, whatever the bot chooses."""

    def __init__(self, replay: Replay, number: int, player: int, time_left: float) -> None:
        self._number, record = number, checked_game(replay, number)
        self.record, self.names, self._time_left = record, replay.names(record), time_left
        self._seat = record.seating.index(player)
        self.seed = bot_seed(replay.players[player].key, record.deal, self._seat)
        self.move = 0
        """How many moves have been made."""
        self.game = record.start()

    @property
    def place(self) -> str:
        return f"Game {self._number}, move {move_number(self.move)}"

    @property
    def view(self) -> View:
        return self.game.view(self._seat, self._time_left)

    def choices(self, driver: BotDriver) -> Iterator[Choice]:
        """Ask the bot at each of its turns. Its exceptions and `IllegalMove` pass through."""
        record = self.record
        forfeit = next((f.move for f in record.forfeits if f.seat == self._seat), None)
        seed_generators(self.seed)
        driver.start(self.view, self.seed)
        for move, game in enumerate(positions(record)):
            self.move, self.game = move, game
            if game.to_move == self._seat and (move < len(record.moves) or move == forfeit):
                recorded = None if move == forfeit else Move.parse(record.moves[move])
                yield self._choice(driver, game, recorded)
            if move == forfeit and not game.is_over:
                return
        driver.finish(self._seat, self.view.history, record.places)

    def _choice(self, driver: BotDriver, game: Game, recorded: Move | None) -> Choice:
        view = self.view
        decision = driver.decide(view)
        game.clone().apply(decision.move)
        return Choice(view, decision, recorded)
