"""One game of a replay as JSON, so that the browser can draw it without knowing a rule.

Frame 0 is the deal, and frame N is move N with the table after it. A forfeit that ends the game has
a frame in place of the move that was not made. Keys that would be empty are left out.

changes   the keys of the position that differ from the frame before
known     where it changed: for each seat, the cards that everybody knows it holds
seat      who moved
text      the move in words
public    the same as the other seats saw it, where that differs
unseen    true for an `end`, which the other seats are not shown
flights, shouts   see `motion`
forfeits  a sentence for each seat that forfeits here
remarks   what only a bot's owner may see: its `seat`, `seconds`, `note` and `log`
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from raurau import Drew, End, GameRecord, Replay
from raurau.engine.narration import (
    describe,
    describe_forfeit,
    describe_result,
    describe_step,
    show_cards,
)
from raurau.record import Step, move_number
from raurau_platform.viewer.motion import Flight, motion
from raurau_platform.viewer.turning_points import turning_points

if TYPE_CHECKING:
    from raurau_sandbox import Remark

Frame = dict[str, Any]


def game_frames(
    replay: Replay, record: GameRecord, remarks: Mapping[int, Iterable[Remark]] | None = None
) -> dict[str, Any]:
    """A game's frames. `remarks` holds those of the reader's own bots, by player."""
    by_player = distinct_names([player.name for player in replay.players])
    names = [by_player[player] for player in record.seating]
    position = record.start().position()
    known: list[list[str]] = [[] for _ in names]
    frames = [_deal_frame(record, position, known)]
    for step in record.steps():
        frame, after = _move_frame(step, names), step.game.position()
        frame["changes"] = {key: value for key, value in after.items() if value != position[key]}
        known_after = _update_known(known, frame["flights"])
        frame["known"] = known_after if known_after != known else None
        frames.append(frame)
        position, known = after, known_after
    for forfeit in record.forfeits:
        if forfeit.move_number == len(frames):
            frames.append({"seat": forfeit.seat, "text": "", "changes": {}})
        sentence = describe_forfeit(forfeit, names)
        frames[forfeit.move_number].setdefault("forfeits", []).append(sentence)
    for number, remark in _numbered_remarks(record, remarks or {}, frames):
        frames[number].setdefault("remarks", []).append(remark)
    return {
        "names": names,
        "players": record.seating,
        "places": record.places,
        "result": describe_result(record.places, position["ended"], names),
        "turning_points": [point._asdict() for point in turning_points(record, names)],
        "frames": [{k: v for k, v in frame.items() if v not in (None, [])} for frame in frames],
    }


def distinct_names(names: Sequence[str]) -> list[str]:
    """The players' names. A bot that plays several times gets a letter, as on the match's page."""
    return [
        f"{name} ({ascii_uppercase[player]})" if names.count(name) > 1 else name
        for player, name in enumerate(names)
    ]


def _deal_frame(record: GameRecord, position: dict[str, Any], known: list[list[str]]) -> Frame:
    turned_up = show_cards(record.start().view(0).discard)
    text = f"Each player is dealt {record.rules.hand_size} cards, and {turned_up} is turned up."
    return {"changes": position, "known": known, "text": text}


def _move_frame(step: Step, names: Sequence[str]) -> Frame:
    text = describe_step(step, names)
    seen = [replace(e, cards=()) if isinstance(e, Drew) else e for e in step.events]
    public = " ".join(describe(event, names) for event in seen)
    return {
        "seat": step.seat,
        "text": text,
        "public": public if public != text else None,
        "unseen": isinstance(step.move, End) or None,
        **motion(step.events),
    }


def _numbered_remarks(
    record: GameRecord, remarks: Mapping[int, Iterable[Remark]], frames: Sequence[Frame]
) -> Iterator[tuple[int, dict[str, object]]]:
    """Each remark with the number of the frame that shows it."""
    for made, note in record.notes.items():
        yield move_number(made), {"seat": frames[move_number(made)]["seat"], "note": note}
    for player, own in remarks.items():
        seat = record.seating.index(player)
        for remark in own:
            number, seconds = remark.move_number, remark.seconds
            if number > record.last_move_number:  # after the game: that time is no move's
                number, seconds = record.last_move_number, 0
            elif not remark.move and not remark.fault and frames[number]["seat"] != seat:
                number = 0  # the bot was starting, and another seat moves first
            told = {"seconds": seconds, "note": remark.note, "log": remark.log}
            if any(told.values()):
                yield number, {"seat": seat, **told}


def _update_known(known: list[list[str]], flights: Sequence[Flight]) -> list[list[str]]:
    """Update the publicly known cards. `View.known_cards` would reread the whole history."""
    known = [cards.copy() for cards in known]
    for card, source, target in flights:
        if card and source == "discard" and isinstance(target, int):
            known[target].append(card)
        elif card and isinstance(source, int) and card in known[source]:
            known[source].remove(card)
    return known
