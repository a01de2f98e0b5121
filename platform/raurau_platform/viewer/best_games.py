"""The games of a match that are most worth watching, and why.

A reason is a fact of the replay, such as the sizes of two hands, and never a verdict of the master.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from markupsafe import Markup, escape

from raurau import GameRecord
from raurau_platform.core.plurals import counted
from raurau_platform.viewer.turns import Turn, lead_changes, race_of, turns_of

_MOVES_READ = 20_000  # about a tenth of a second
_UNDERDOG_SHARE = 0.5  # of the games that the best player won
_QUICK_TURNS = 6


class Kind(StrEnum):
    UPSET = "Upset"
    COMEBACK = "Comeback"
    CAUGHT = "Caught out"
    RUSH = "Final rush"
    SEESAW = "Back and forth"
    CLOSE = "Close finish"
    QUICK = "Quick win"
    PLAIN = "A win"


class BestGame(NamedTuple):
    """A game by its number. `reason` holds no names: `{0}` stands for player 0, and so on."""

    interest: float
    kind: Kind
    reason: str
    number: int
    winner: int


def notable_games(
    games: Mapping[int, GameRecord], places: Sequence[Sequence[int]]
) -> list[BestGame]:
    """Each player's best win of each kind among `games`, best first. No forfeit is among them.

    `places` has the players' places in every game of the match. Of a match with very many moves,
    only the underdog's wins and the first games are read.
    """
    wins = Counter(winner for game in places if (winner := _sole_winner(game)) is not None)
    is_fair = not any(record.forfeits for record in games.values())
    most = max(wins.values(), default=0)
    underdogs = {player for player in wins if is_fair and wins[player] <= _UNDERDOG_SHARE * most}
    found = []
    for number, winner in _games_to_read(games, underdogs):
        own = [BestGame(*each, number, winner) for each in _reasons(games[number], winner)]
        found += own
        if winner in underdogs:
            fact = f"{{{winner}}} won only {wins[winner]} of the match’s {len(places)} games."
            found.append(as_upset(max(own), fact, 8 * (1 - wins[winner] / most)))
    best = {(game.kind, game.winner): game for game in sorted(found)}
    return sorted(best.values(), reverse=True)


def as_upset(game: BestGame, fact: str, surprise: float) -> BestGame:
    """The same game as an upset. `fact` says why its winner was not expected to win."""
    reason = f"{fact} In this game, {game.reason}"
    return game._replace(interest=game.interest / 2 + surprise, kind=Kind.UPSET, reason=reason)


def varied(candidates: Iterable[tuple[int, BestGame]], count: int) -> list[tuple[int, BestGame]]:
    """The best of these games, each given with its match, spread over kinds and matches."""
    left = sorted(candidates, key=lambda each: -each[1].interest)
    chosen: list[tuple[int, BestGame]] = []
    while left and len(chosen) < count:
        match, game = min(left, key=lambda each: _sameness(each, chosen))
        if chosen and game.kind == Kind.PLAIN:  # it only saves a match from offering nothing
            break
        chosen.append((match, game))
        left = [each for each in left if (each[0], each[1].number) != (match, game.number)]
    return chosen


def _sameness(
    candidate: tuple[int, BestGame], chosen: Sequence[tuple[int, BestGame]]
) -> tuple[bool, int, int]:
    match, game = candidate
    of_its_kind = sum(other.kind == game.kind for _, other in chosen)
    return game.kind == Kind.PLAIN, of_its_kind, sum(other == match for other, _ in chosen)


def reason_as_html(game: BestGame, names: Sequence[str]) -> Markup:
    """A game's reason with the players' names in it."""
    return escape(game.reason).format(*map(Markup("<bdi>{}</bdi>").format, names))


def _sole_winner(places: Sequence[int]) -> int | None:
    return places.index(1) if places.count(1) == 1 else None


def _games_to_read(
    games: Mapping[int, GameRecord], underdogs: set[int]
) -> Iterator[tuple[int, int]]:
    """The numbers of games with a winner and no forfeit, each with that player."""
    won = [
        (number, winner)
        for number, record in games.items()
        if not record.forfeits and (winner := _sole_winner(record.player_places())) is not None
    ]
    moves_left = _MOVES_READ
    for number, winner in sorted(won, key=lambda each: each[1] not in underdogs):
        if len(games[number].moves) <= moves_left:
            moves_left -= len(games[number].moves)
            yield number, winner


def _reasons(record: GameRecord, winner: int) -> Iterator[tuple[float, Kind, str]]:
    """All that speaks for a game. Each reason begins with a name."""
    turns, seat = turns_of(record), record.seating.index(winner)
    names = [f"{{{player}}}" for player in record.seating]
    own, won = [turn for turn in turns if turn.seat == seat], names[seat]
    yield from _comebacks(turns, seat, names)
    for turn in turns:
        if turn.caught_with == 0 and turn.seat != seat and turn.before[seat]:
            lost = f"{names[turn.seat]} sheds its last card, forgets to call, and is caught."
            yield 9, Kind.CAUGHT, f"{lost} {won} wins."
    goes_out = bool(own) and not own[-1].cards_left
    if (changes := len(list(lead_changes(turns)))) >= 3:
        text = f"{won} wins after the lead has changed hands {changes} times."
        yield min(changes, 8 if goes_out else 1), Kind.SEESAW, text
    if not goes_out:
        yield 0, Kind.PLAIN, f"{won} holds the fewest cards at the turn limit."
        return
    if len(own) > 2 and (cards := own[-2].before[seat]) >= 6:
        yield cards - 1, Kind.RUSH, f"{won} goes from {cards} cards to none in two turns."
    if 1 in own[-1].after:
        rival = names[own[-1].after.index(1)]
        yield 3, Kind.CLOSE, f"{won} goes out while {rival} is down to one card."
    kind = Kind.QUICK if len(own) <= _QUICK_TURNS else Kind.PLAIN
    yield 12 / len(own), kind, f"{won} goes out in {counted(len(own), 'turn')}."


def _comebacks(
    turns: Sequence[Turn], seat: int, names: Sequence[str]
) -> Iterator[tuple[float, Kind, str]]:
    """The winner's worst moment, if it was far behind a seat that was nearly out."""
    far_behind = [
        (gap / fewest**0.5, turn)
        for turn in race_of(turns)[2 * len(names) :]  # before that it is only the deal
        if (fewest := min(turn.after)) <= 3 and (gap := turn.after[seat] - fewest) >= 4
    ]
    if far_behind:
        interest, turn = max(far_behind)
        fewest = min(turn.after)
        held = f"{turn.after[seat]} cards and {names[turn.after.index(fewest)]} only {fewest}"
        text = f"{names[seat]} wins, though after move {turn.last} it holds {held}."
        yield interest + 2, Kind.COMEBACK, text
