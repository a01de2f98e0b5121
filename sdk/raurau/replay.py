"""A replay: the games of a match, and the file that holds them."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from raurau.bot import score_of
from raurau.errors import quote
from raurau.files import write_whole
from raurau.record import Forfeit, GameRecord
from raurau.rules import Rules
from raurau.validation import json_list, json_object, json_text, replace_surrogates, whole_number

FORMAT = "raurau-replay"
VERSION = 1

_KEYS = {"format", "version", "rules", "players", "games"}
_GAME_KEYS = {"deal", "seating", "shuffles", "moves", "places", "missed_calls", "forfeits", "notes"}


@dataclass(frozen=True)
class Player:
    """A bot in a replay. Its random numbers came from `key`, which says nothing of the cards."""

    name: str
    key: bytes


@dataclass(frozen=True, repr=False)
class Replay:
    """The games of a match. `players` are in the order in which the bots were given."""

    rules: Rules
    players: tuple[Player, ...]
    games: tuple[GameRecord, ...]

    def __repr__(self) -> str:
        return f"<Replay of {self._summary()}>"

    def _repr_html_(self) -> str:
        from raurau.engine.display import record_as_html  # only a notebook needs it

        title = f"{self._summary()}. This is .games[0]:"
        return record_as_html(self.games[0], self.names(self.games[0]), title)

    def _summary(self) -> str:
        count = len(self.games)
        scores = zip(self.players, self.scores() if count else (), strict=False)
        players = ", ".join(f"{player.name} {score:.1%}" for player, score in scores)
        return f"{count:,} game{'s' * (count != 1)}: {players}"

    def scores(self) -> list[float]:
        """Each player's mean share of opponents outplaced, a tie counting half."""
        results = [game.player_places() for game in self.games]
        return [
            sum(score_of(places, player) for places in results) / len(results)
            for player in range(len(self.players))
        ]

    def names(self, game: GameRecord) -> list[str]:
        """The name on each seat of one game."""
        return [self.players[player].name for player in game.seating]

    def dumps(self) -> str:
        data = {
            "format": FORMAT,
            "version": VERSION,
            "rules": self.rules.to_dict(),
            "players": [
                {"name": replace_surrogates(p.name), "key": p.key.hex()} for p in self.players
            ],
            "games": [_write_game(game) for game in self.games],
        }
        return json.dumps(data, separators=(",", ":")) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        write_whole(path, self.dumps().encode())

    @staticmethod
    def loads(text: str | bytes) -> Replay:
        """Read a replay, or raise `ValueError`. `GameRecord.steps` checks the moves."""
        try:
            data = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"this is not a replay, or it is cut off: {error}") from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise ValueError(f'this is not a replay: it lacks "format": "{FORMAT}"')
        if data.get("version") != VERSION:
            raise ValueError(
                f"this replay has format version {quote(data.get('version'))}, and this raurau "
                f"reads version {VERSION}: install the raurau of the arena that made it"
            )
        return _read_replay(json_object("a replay", data, _KEYS))

    @staticmethod
    def load(path: str | PathLike[str]) -> Replay:
        return Replay.loads(Path(path).read_bytes())


def _write_game(game: GameRecord) -> dict[str, object]:
    rare = {
        "missed_calls": game.missed_calls,
        "forfeits": [asdict(f) | {"reason": replace_surrogates(f.reason)} for f in game.forfeits],
        "notes": [(move, replace_surrogates(note)) for move, note in sorted(game.notes.items())],
    }
    return {
        "deal": game.deal,
        "seating": game.seating,
        "shuffles": game.shuffles,
        "moves": game.moves,
        "places": game.places,
        **{key: value for key, value in rare.items() if value},
    }


def _read_replay(data: dict[str, Any]) -> Replay:
    rules = Rules.from_dict(data.get("rules"))
    players = tuple(map(_read_player, json_list("players", data.get("players"))))
    if len(players) != rules.players:
        raise ValueError(f"the rules are for {rules.players} players, not {len(players)}")
    numbered = enumerate(json_list("games", data.get("games")), start=1)
    games = [read_game(game, number, rules) for number, game in numbered]
    if not games:
        raise ValueError("this replay holds no game")
    return Replay(rules, players, tuple(games))


def read_game(value: object, number: int, rules: Rules) -> GameRecord:
    """Read one of a file's `games`. Its number is for the error message."""
    try:
        return _read_game(json_object("a game", value, _GAME_KEYS), rules)
    except ValueError as error:
        raise ValueError(f"game {number}: {error}") from None


def _read_player(value: object) -> Player:
    data = json_object("a player", value, {"name", "key"})
    key = json_text("a player's key", data.get("key"))
    try:
        key_bytes = bytes.fromhex(key)
    except ValueError:
        raise ValueError(f"a player's key must be hexadecimal, not {quote(key)}") from None
    return Player(json_text("a player's name", data.get("name")), key_bytes)


def _read_game(data: dict[str, Any], rules: Rules) -> GameRecord:
    def texts(key: str) -> tuple[str, ...]:
        return tuple(json_text(f"each of {key}", item) for item in json_list(key, data.get(key)))

    def numbers(key: str, low: int, high: int) -> tuple[int, ...]:
        items = json_list(key, data.get(key, []))
        return tuple(whole_number(f"each of {key}", item, low, high) for item in items)

    moves, seating = texts("moves"), numbers("seating", 0, rules.players - 1)
    places = numbers("places", 1, rules.players)
    if sorted(seating) != list(range(rules.players)) or len(places) != rules.players:
        raise ValueError("seating and places must hold each player once")
    forfeits = json_list("forfeits", data.get("forfeits", []))
    return GameRecord(
        rules=rules,
        deal=whole_number("deal", data.get("deal"), 0, 2**53),
        seating=seating,
        shuffles=texts("shuffles"),
        moves=moves,
        places=places,
        missed_calls=numbers("missed_calls", 0, len(moves) - 1),
        forfeits=tuple(_read_forfeit(item, rules, len(moves)) for item in forfeits),
        notes=dict(_read_note(n, len(moves)) for n in json_list("notes", data.get("notes", []))),
    )


def _read_forfeit(value: object, rules: Rules, moves: int) -> Forfeit:
    data = json_object("a forfeit", value, {"seat", "move", "cause", "reason"})
    return Forfeit(
        seat=whole_number("a forfeit's seat", data.get("seat"), 0, rules.players - 1),
        move=whole_number("a forfeit's move", data.get("move"), 0, moves),
        cause=json_text("a forfeit's cause", data.get("cause")),
        reason=json_text("a forfeit's reason", data.get("reason")),
    )


def _read_note(value: object, moves: int) -> tuple[int, str]:
    match value:
        case [move, text]:
            return whole_number("a note's move", move, 0, moves - 1), json_text("a note", text)
    raise ValueError(f"a note must be a move number and a text, not {quote(value)}")
