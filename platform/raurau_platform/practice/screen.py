"""What the visitor's browser is sent. All of it comes from views, which hold no hidden card."""

from collections.abc import Sequence
from typing import Any

from raurau import Event, Ignored, MissedCall, View
from raurau.engine.narration import describe
from raurau_platform.practice import coach
from raurau_platform.practice.table import Moment, PracticeTable
from raurau_platform.viewer.motion import motion


def screen(table: PracticeTable) -> dict[str, Any]:
    """The moments to show in turn, the whole log, and what the visitor can do after them."""
    names, view = seat_names(table), table.view
    shown = table.without_catch().view(table.seat)
    moments = [_moment(moment, names) for moment in table.moments]
    moments[-1]["scene"]["turn"] = shown.turn
    places = table.game.places() if table.game.is_over else None
    moments[-1]["scene"]["places"] = places
    return {
        "names": names,
        "seat": table.seat,
        "players": seating(table),
        "moments": moments,
        "log": [
            {"seat": getattr(event, "seat", None), "text": describe(event, names, you=view.seat)}
            for event in _public_history(view)
        ],
        "moves": [
            {
                "move": str(move),
                "label": coach.label(move, shown),
                "cards": [str(card) for card in coach.cards_of(move)],
            }
            for move in shown.legal_moves
        ],
        "tip": coach.tip(shown) if shown.legal_moves else "",
        "mid_turn": shown.maumau_done or shown.romme_done,
        "waiting": table.can_catch,
        "verdict": coach.verdict(view, places) if places else None,
    }


def seat_names(table: PracticeTable) -> list[str]:
    names = player_names(table, coach.YOU)
    return [names[player] for player in seating(table)]


def player_names(table: PracticeTable, visitor: str) -> list[str]:
    players, name = table.game.rules.players, table.level.name
    return [visitor, *([f"{name} {n}" for n in range(1, players)] if players > 2 else [name])]


def seating(table: PracticeTable) -> tuple[int, ...]:
    """The player on each seat. The visitor is player 0 on any seat, and so has one colour."""
    players = table.game.rules.players
    return tuple((seat - table.seat) % players for seat in range(players))


def _public_history(view: View) -> list[Event]:
    """The history without a missed call that can still be caught, for the visitor to spot."""
    events = list(view.history)
    while view.asking is not None and events and isinstance(events[-1], MissedCall | Ignored):
        events.pop()
    return events


def _moment(moment: Moment, names: Sequence[str]) -> dict[str, Any]:
    view = moment.view
    sentences = []
    for event in moment.events:
        if event == Ignored(view.seat):
            sentences.append(coach.TOO_LATE)
        elif not isinstance(event, MissedCall | Ignored) or event.seat == view.seat:
            sentences.append(describe(event, names, you=view.seat))
    return {"scene": _scene(view), "text": " ".join(sentences), **motion(moment.events)}


def _scene(view: View) -> dict[str, Any]:
    hands: list[Sequence[str | None]] = [[None] * size for size in view.hand_sizes]
    hands[view.seat] = [str(card) for card in view.hand]
    return {
        "hands": hands,
        "stock": view.stock_size,
        "discard": [str(card) for card in view.discard],
        "melds": [[str(card) for card in meld] for meld in view.melds],
        **{k: getattr(view, k) for k in ("turn", "direction", "pending_draw", "wish", "finished")},
    }
