"""core.wasm and its memory. The structs mirror those of core/raurau.h and exports.c."""

from collections.abc import Callable, Sequence
from ctypes import Array, Structure, addressof, c_bool, c_double, c_int32, c_uint8, c_uint64, sizeof
from pathlib import Path
from typing import Any, TypeVar

from raurau.cards import DECK, RANK_MASKS, SUITS
from raurau.moves import Catch, Draw, End, Ignore, LayOff, Meld, Move, Pass, Play, Take
from raurau.rules import EFFECTS, Rules
from raurau.seeds import Shuffle
from raurau.state import State, new_state
from raurau.wasm import bind, engine_config, wasmtime

MOST_MOVES = 512
NOBODY = -1
_PAGE = 1 << 16
_KINDS = (Draw, Take, Pass, End, Catch, Ignore, Play, Meld, LayOff)
_WISHES = (*SUITS, None)
_ENDINGS = (None, "out", "stalemate", "turn_limit")
_NUMBERS = ("turn", "direction", "pending_draw", "idle_turns", "turns")
_FLAGS = ("skip", "maumau_done", "romme_done")

_Data = TypeVar("_Data", bound=Structure | Array[Any])


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class CRules(Structure):
    _fields_ = (
        *_fields(c_uint64, "sevens jacks kings aces"),
        *_fields(c_int32, "players hand_size"),
    )


class CGame(Structure):
    _fields_ = (
        ("rules", CRules),
        ("shuffles", c_uint64),
        ("hands", c_uint64 * 8),
        ("taken", c_uint64),
        ("melds", c_uint64 * 17),
        ("fits", c_uint64),
        *_fields(c_int32, "meld_count stock_size discard_size finished_count"),
        *_fields(c_int32, "turn direction pending_draw wish asking idle_turns turns ended"),
        *_fields(c_bool, "skip maumau_done romme_done"),
        *_fields(c_uint8 * 52, "stock discard"),
        ("went_out", c_uint8 * 8),
    )


class CGap(Structure):
    _fields_ = (("could_be", c_uint64), ("seat", c_int32))


class CKnowledge(Structure):
    _fields_ = (("known", CGame), ("loose", c_uint64), ("gaps", CGap * 52), ("gap_count", c_int32))


class CSearch(Structure):
    _fields_ = (
        ("knowledge", CKnowledge),
        ("random", c_uint64),
        ("moves", c_uint64 * MOST_MOVES),
        ("totals", c_double * MOST_MOVES),
    )


class CTable(Structure):
    _fields_ = (("game", CGame), *_fields(c_uint64, "deals choices"), ("legal", c_uint64 * 13))


# Compiled on import, so that a bot pays for it from its start allowance.
_ENGINE = wasmtime.Engine(engine_config())
_MODULE = wasmtime.Module(_ENGINE, Path(__file__).with_name("core.wasm").read_bytes())


class Core:
    """An instance of the module, with `room` bytes for `new`. It serves one thread at a time."""

    def __init__(self, room: int = _PAGE) -> None:
        self._store = wasmtime.Store(_ENGINE)
        self._exports: Any = wasmtime.Instance(self._store, _MODULE, []).exports(self._store)
        memory: Any = self._exports["memory"]
        try:  # only here, since memory that grows may move
            memory.grow(self._store, room // _PAGE + 1)
        except wasmtime.WasmtimeError:
            raise MemoryError(f"the simulator cannot get {room:,} bytes") from None
        self._memory = memory.get_buffer_ptr(self._store)
        self._memory.owner = self._store  # so that the memory lasts as long as any data in it
        self._free = self.call("free_memory")

    def new(self, kind: type[_Data]) -> _Data:
        """Zeroed data in the module's memory."""
        data = kind.from_buffer(self._memory, self._free)
        self._free += -(-sizeof(kind) // 8) * 8
        return data  # type: ignore[return-value]

    def bind(self, name: str, *arguments: int | Structure | Array[Any]) -> Callable[[], int]:
        """An entry point with its arguments. Data from `new` goes by its address."""
        base = addressof(self._memory)
        values = [each if isinstance(each, int) else addressof(each) - base for each in arguments]
        return bind(self._store, self._exports[name], values)

    def call(self, name: str, *arguments: int | Structure | Array[Any]) -> int:
        return self.bind(name, *arguments)()


def c_rules(rules: Rules) -> CRules:
    effects = (RANK_MASKS.get(getattr(rules, effect), 0) for effect in EFFECTS)
    return CRules(*effects, rules.players, rules.hand_size)


def c_move(move: Move) -> int:
    cards = detail = 0
    if isinstance(move, Play):
        cards, detail = move.card.bit, _WISHES.index(move.wish)
    elif isinstance(move, Meld):
        cards = sum(card.bit for card in move.cards)
    elif isinstance(move, LayOff):
        cards, detail = move.card.bit, move.index
    return _KINDS.index(type(move)) << 60 | detail << 52 | cards


def c_game(state: State) -> CGame:
    game = CGame(c_rules(state.rules), fits=state.fits)
    _put(game.hands, state.hands)
    game.meld_count = _put(game.melds, state.melds)
    game.stock_size = _put(game.stock, [card.index for card in state.stock])
    game.discard_size = _put(game.discard, [card.index for card in state.discard])
    for name in (*_NUMBERS, *_FLAGS):
        setattr(game, name, getattr(state, name))
    game.wish, game.ended = _WISHES.index(state.wish), _ENDINGS.index(state.ended)
    game.asking = NOBODY if state.asking is None else state.asking
    game.finished_count = len(state.finished)
    for place, seat in enumerate(state.finished, 1):
        game.went_out[seat] = place
    return game


def _put(array: Array[Any], values: Sequence[int]) -> int:
    array[: len(values)] = list(values)
    return len(values)


def state_of(game: CGame, rules: Rules, shuffle: Shuffle) -> State:
    stock = [DECK[index] for index in game.stock[: game.stock_size]]
    discard = [DECK[index] for index in game.discard[: game.discard_size]]
    state = new_state(rules, shuffle, game.hands[: rules.players], stock, discard)
    state.set_melds(tuple(game.melds[: game.meld_count]))
    for name in (*_NUMBERS, *_FLAGS):
        setattr(state, name, getattr(game, name))
    state.wish, state.ended = _WISHES[game.wish], _ENDINGS[game.ended]
    state.asking = None if game.asking == NOBODY else game.asking
    places = list(game.went_out)
    state.finished = tuple(places.index(place + 1) for place in range(game.finished_count))
    return state
