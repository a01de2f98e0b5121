"""Runs master.wasm on a view. The layouts mirror those of core/exports.c and core/master.h."""

import struct
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from raurau import Event, Move, View
from raurau.cards import RANK_MASKS, SUITS, mask_of
from raurau.events import Drew, LaidOff, Melded, MeldReturned, Played, Restocked, Took
from raurau.rules import EFFECTS, Rules
from raurau.runtime.wasm import bind, engine_config, wasmtime

_FOLDER = Path(__file__).parent
_NETS = [(_FOLDER / name).read_bytes() for name in ("duel.net", "crowd.net", "decks.net")]
_ENGINE = wasmtime.Engine(engine_config())
_MODULE = wasmtime.Module(_ENGINE, (_FOLDER / "master.wasm").read_bytes())

_VIEW = struct.Struct("<4Q18q16q208s208s")  # the melds follow
_EVENT = struct.Struct("<Q3h2x")
_WORK = struct.Struct("<i")  # the answer's first field, and the scores follow
_EVENTS_AT_ONCE = 1024
_PLAYED, _DREW, _TOOK, _LAID, _RETURNED, _RESTOCKED = range(6)  # master.h's event_kind
_WISHES = (*SUITS, None)


class Judge:
    """The master's opinion of moves. It serves one thread at a time."""

    def __init__(self) -> None:
        store = wasmtime.Store(_ENGINE)
        exports: Any = wasmtime.Instance(store, _MODULE, []).exports(store)
        self._call = {name: bind(store, exports[name], []) for name in exports if name != "memory"}
        self._memory = memoryview(exports["memory"].get_buffer_ptr(store)).cast("B")
        self._view_at, self._events_at, self._answer_at, net_at = (
            self._call[f"{name}_address"]() for name in ("view", "events", "answer", "net")
        )
        for net in _NETS:
            self._write(net_at, net)
            self._call["load_next_net"]()
        self._rules: Rules | None = None
        self._history: tuple[Event, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return Judge, ()  # a new one reads the game's history again

    def scores(self, view: View) -> list[float]:
        """The seat's expected score after each of its legal moves. It must be on turn."""
        return self._read_scores(self._ask("weigh", view))

    def best_move(self, view: View) -> Move:
        """The move with the best expected score, by the net alone."""
        return view.legal_moves[self._ask("choose", view)]

    def outlook(self, view: View) -> float:
        """The expected score of a seat whose turn has just ended, and that is still in the game."""
        self._ask("outlook", view)
        return self._read_scores(1)[0]

    def search(self, view: View, most_work: int) -> tuple[Move, int]:
        """The master's own move, and the work that it took, which can be a little over the most."""
        move = view.legal_moves[self._ask("play", view, most_work)]
        return move, _WORK.unpack_from(self._memory, self._answer_at)[0]

    def _ask(self, question: str, view: View, most_work: int = 0) -> int:
        news = [packed for event in self._new_events(view) if (packed := _packed_event(event))]
        while len(news) > _EVENTS_AT_ONCE:
            self._hand_over(view, news[:_EVENTS_AT_ONCE])
            self._call["see_events"]()
            del news[:_EVENTS_AT_ONCE]
        self._hand_over(view, news, most_work)
        return self._call[question]()

    def _new_events(self, view: View) -> tuple[Event, ...]:
        """The events that the module has not seen. For another game, its memory is reset first."""
        read = len(self._history)
        if view.rules != self._rules or view.history[:read] != self._history:
            self._hand_over(view, [])
            self._call["forget"]()
            read = 0
        self._rules, self._history = view.rules, view.history
        return view.history[read:]

    def _hand_over(self, view: View, events: list[bytes], most_work: int = 0) -> None:
        self._write(self._view_at, _packed_view(view, len(events), most_work))
        self._write(self._events_at, b"".join(events))

    def _write(self, address: int, data: bytes) -> None:
        self._memory[address : address + len(data)] = data

    def _read_scores(self, count: int) -> list[float]:
        return list(struct.unpack_from(f"<{count}f", self._memory, self._answer_at + _WORK.size))


@cache
def _packed_rules(rules: Rules) -> tuple[int, ...]:
    effects = (RANK_MASKS.get(getattr(rules, effect), 0) for effect in EFFECTS)
    return *effects, rules.players, rules.decks, rules.hand_size


def _packed_view(view: View, new_events: int, most_work: int) -> bytes:
    went_out = [0] * 8
    for place, seat in enumerate(view.finished, 1):
        went_out[seat] = place
    return _VIEW.pack(
        *_packed_rules(view.rules),
        *(view.seat, view.turn, view.direction, view.pending_draw),
        *(_WISHES.index(view.wish), view.skip, view.maumau_done, view.romme_done),
        *(view.idle_turns, view.turns, view.stock_size, len(view.discard), len(view.melds)),
        *(new_events, most_work),
        *(*view.hand_sizes, *[0] * (8 - view.rules.players)),
        *went_out,
        bytes([card.index for card in view.hand]),
        bytes([card.index for card in view.discard]),
    ) + struct.pack(f"<{len(view.melds)}Q", *map(mask_of, view.melds))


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
            return _EVENT.pack(mask_of(set(cards)), _RESTOCKED, 0, 0)
    return b""
