"""Runs master.wasm on a view. The layouts mirror those of core/exports.c and core/master.h."""

import struct
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from raurau import Event, Move, View
from raurau.cards import RANK_MASKS, SUITS, mask_of
from raurau.events import Drew, LaidOff, Melded, MeldReturned, Played, Restocked, Took
from raurau.rules import EFFECTS, Rules
from raurau.runtime.wasm import engine_config, wasmtime

_FOLDER = Path(__file__).parent
_NETS = [(_FOLDER / name).read_bytes() for name in ("duel.net", "crowd.net")]
_ENGINE = wasmtime.Engine(engine_config())
_MODULE = wasmtime.Module(_ENGINE, (_FOLDER / "master.wasm").read_bytes())

_VIEW = struct.Struct("<4Q14q18Q16q56s")
_EVENT = struct.Struct("<Q3h2x")
_EVENTS_AT_ONCE = 1024
_PLAYED, _DREW, _TOOK, _LAID, _RETURNED, _RESTOCKED = range(6)  # master.h's event_kind
_WISHES = (*SUITS, None)


class Judge:
    """The master's opinion of moves, with one deck. It serves one thread at a time."""

    def __init__(self) -> None:
        self._store = wasmtime.Store(_ENGINE)
        exports: Any = wasmtime.Instance(self._store, _MODULE, []).exports(self._store)
        self._exports = {name: exports[name] for name in exports}
        self._memory = memoryview(exports["memory"].get_buffer_ptr(self._store)).cast("B")
        self._view_at, self._events_at, self._scores_at, net_at = (
            self._call(f"{name}_address") for name in ("view", "events", "scores", "net")
        )
        for number, net in enumerate(_NETS):
            self._write(net_at, net)
            self._call("load_net", number)
        self._rules: Rules | None = None
        self._history: tuple[Event, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return Judge, ()  # a new one reads the game's history again

    def scores(self, view: View) -> list[float]:
        """The seat's expected score after each of its legal moves. It must be on turn."""
        count = self._ask("weigh", view)
        return list(struct.unpack_from(f"<{count}f", self._memory, self._scores_at))

    def best_move(self, view: View) -> Move:
        return view.legal_moves[int(self._ask("choose", view))]

    def outlook(self, view: View) -> float:
        """The expected score of a seat whose turn has just ended, and that is still in the game."""
        return float(self._ask("outlook", view))

    def _ask(self, question: str, view: View) -> Any:
        self._write(self._view_at, _packed_view(view))
        news = [packed for event in self._new_events(view) if (packed := _packed_event(event))]
        while len(news) > _EVENTS_AT_ONCE:
            self._write(self._events_at, b"".join(news[:_EVENTS_AT_ONCE]))
            self._call("see_events", _EVENTS_AT_ONCE)
            del news[:_EVENTS_AT_ONCE]
        self._write(self._events_at, b"".join(news))
        return self._call(question, len(news))

    def _new_events(self, view: View) -> tuple[Event, ...]:
        """The events that the module has not seen. For another game, its memory is reset first."""
        read = len(self._history)
        if view.rules != self._rules or view.history[:read] != self._history:
            self._call("forget")
            read = 0
        self._rules, self._history = view.rules, view.history
        return view.history[read:]

    def _write(self, address: int, data: bytes) -> None:
        self._memory[address : address + len(data)] = data

    def _call(self, name: str, *arguments: int) -> Any:
        return self._exports[name](self._store, *arguments)


@cache
def _effects(rules: Rules) -> list[int]:
    return [RANK_MASKS.get(getattr(rules, effect), 0) for effect in EFFECTS]


def _packed_view(view: View) -> bytes:
    went_out = [0] * 8
    for place, seat in enumerate(view.finished, 1):
        went_out[seat] = place
    return _VIEW.pack(
        *_effects(view.rules),
        *(view.rules.players, view.seat, view.turn, view.direction, view.pending_draw),
        *(_WISHES.index(view.wish), view.skip, view.maumau_done, view.romme_done),
        *(view.idle_turns, view.turns, view.stock_size, len(view.discard), len(view.melds)),
        mask_of(view.hand),
        *_padded([mask_of(meld) for meld in view.melds], 17),
        *_padded(list(view.hand_sizes), 8),
        *went_out,
        bytes([card.index for card in view.discard]),
    )


def _padded(numbers: list[int], length: int) -> list[int]:
    return numbers + [0] * (length - len(numbers))


@lru_cache(maxsize=4096)
def _packed_event(event: Event) -> bytes:
    """Pack an event as master.h's `event`. Empty if it tells nothing about the cards."""
    match event:
        case Played(seat, card, wish):
            return _EVENT.pack(card.bit, _PLAYED, seat, _WISHES.index(wish))
        case Drew(seat, count):
            return _EVENT.pack(0, _DREW, seat, count)
        case Took(seat, card):
            return _EVENT.pack(card.bit, _TOOK, seat, 0)
        case Melded(seat, cards):
            return _EVENT.pack(mask_of(cards), _LAID, seat, 0)
        case LaidOff(seat, card):
            return _EVENT.pack(card.bit, _LAID, seat, 0)
        case MeldReturned(cards):
            return _EVENT.pack(mask_of(cards), _RETURNED, 0, 0)
        case Restocked(cards):
            return _EVENT.pack(mask_of(cards), _RESTOCKED, 0, 0)
    return b""
