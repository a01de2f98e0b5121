"""core.wasm and its memory. The structs mirror those of core/raurau.h and exports.c."""

import ctypes
from collections.abc import Callable
from ctypes import Array, Structure, addressof, c_bool, c_double, c_int32, c_uint8, c_uint64, sizeof
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from raurau.runtime.wasm import bind, engine_config, wasmtime

MOST_MOVES = 576
MOST_INPUTS = 704
MOST_LAYERS = 5
NOBODY = -1
_PAGE = 1 << 16

_Data = TypeVar("_Data", bound=Structure | Array[Any])


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class CRules(Structure):
    _fields_ = (
        *_fields(c_uint64, "sevens jacks kings aces"),
        *_fields(c_int32, "players hand_size decks"),
    )


class CGame(Structure):
    _fields_ = (
        ("rules", CRules),
        ("shuffles", c_uint64),
        ("hands", c_uint64 * 8),
        *_fields(c_uint64, "taken not_in_stock fits"),
        *_fields(c_int32, "meld_count stock_size discard_size finished_count turn direction"),
        *_fields(c_int32, "pending_draw wish asking idle_turns turns ended face_down"),
        *_fields(c_bool, "skip maumau_done romme_done"),
        ("went_out", c_uint8 * 8),
        *_fields(c_uint8 * 52, "stock discard"),
        ("melds", c_uint64 * 69),
        *_fields(c_uint8 * 208, "long_stock long_discard"),
        ("copies", c_uint64 * 3 * 8),
        ("taken_by", c_uint64 * 4 * 8),
    )


class COneDeckGame(Structure):
    """The start of a `CGame`, which is all that one deck uses."""

    _fields_ = (*CGame._fields_[:-5], ("melds", c_uint64 * 17))


class CGap(Structure):
    _fields_ = (("could_be", c_uint64), ("seat", c_int32), ("copies", c_uint64 * 3))


class CKnowledge(Structure):
    _fields_ = (
        ("known", CGame),
        ("loose", c_uint64),
        ("gaps", CGap * 208),
        ("gap_count", c_int32),
        ("loose_copies", c_uint64 * 3),
    )


class CSearch(Structure):
    _fields_ = (
        ("knowledge", CKnowledge),
        ("random", c_uint64),
        ("moves", c_uint64 * MOST_MOVES),
        ("totals", c_double * MOST_MOVES),
    )


class CNet(Structure):
    _fields_ = (
        *_fields(c_int32, "encoding layers"),
        ("widths", c_int32 * (MOST_LAYERS + 1)),
        ("weights", c_int32),  # a pointer is an address in the module's memory
    )


class CPlan(Structure):
    _fields_ = tuple(_fields(c_int32, "player judge policy turns"))


class CState(Structure):
    _fields_ = (
        ("game", CGame),
        ("random", c_uint64),
        ("scores", c_double * 8),
        *_fields(c_int32, "knowledge plan to_move action_count"),
        ("actions", c_int32 * MOST_MOVES),
    )


class CTable(Structure):
    _fields_ = (
        *_fields(c_uint64, "deals choices"),
        ("to_move", c_int32),
        ("legal", c_uint64 * 13),
        ("game", CGame),
    )


class COneDeckTable(Structure):
    _fields_ = (*CTable._fields_[:-1], ("game", COneDeckGame))


_ENGINE = wasmtime.Engine(engine_config())


def compile_module(file: Path) -> wasmtime.Module:
    return wasmtime.Module(_ENGINE, file.read_bytes())


# Compiled on import, so that a bot pays for it from its start allowance.
_MODULE = compile_module(Path(__file__).with_name("core.wasm"))
_CALL_UNCHECKED = ctypes.PyDLL("", handle=wasmtime._ffi.dll._handle).wasmtime_func_call_unchecked
_CALL_UNCHECKED.restype = None


class Core:
    """An instance of a module, with `room` bytes for `new`. It serves one thread at a time."""

    def __init__(self, room: int = _PAGE, module: wasmtime.Module = _MODULE) -> None:
        self._store = wasmtime.Store(_ENGINE)
        self._exports: Any = wasmtime.Instance(self._store, module, []).exports(self._store)
        memory: Any = self._exports["memory"]
        try:  # only here, since memory that grows may move
            memory.grow(self._store, room // _PAGE + 2)
        except wasmtime.WasmtimeError:
            raise MemoryError(f"the simulator cannot get {room:,} bytes") from None
        self._memory = memory.get_buffer_ptr(self._store)
        self._memory.owner = self._store  # so that the memory lasts as long as any data in it
        self._free = self.call("free_memory")

    def new(self, kind: type[_Data]) -> _Data:
        """Zeroed data in the module's memory."""
        address = -(-self._free // 64) * 64  # so that no vector straddles two cache lines
        self._free = address + sizeof(kind)
        return self.at(kind, address)

    def at(self, kind: type[_Data], address: int) -> _Data:
        return kind.from_buffer(self._memory, address)  # type: ignore[return-value]

    def address(self, data: Structure | Array[Any]) -> int:
        return addressof(data) - addressof(self._memory)

    def bind(self, name: str, *arguments: int | Structure | Array[Any]) -> Callable[[], int]:
        """An entry point with its arguments. Data from `new` goes by its address."""
        values = [each if isinstance(each, int) else self.address(each) for each in arguments]
        return bind(self._store, self._exports[name], values)

    def call(self, name: str, *arguments: int | Structure | Array[Any]) -> int:
        return self.bind(name, *arguments)()

    def bind_bare(self, name: str) -> Callable[[], object]:
        """An entry point that has no arguments or result and cannot trap, for a `State`'s calls.

        It runs no Python code, converts no argument and keeps the GIL, so it takes a third of the
        time of `bind`.
        """
        context = ctypes.byref(self._store._context().contents)
        function = ctypes.byref(self._exports[name]._func)
        trap = ctypes.byref(ctypes.c_void_p())
        return partial(_CALL_UNCHECKED, context, function, trap, None, trap)  # no slots are read
