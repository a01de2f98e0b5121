"""Runs a WASI program under wasmtime, with our own standard streams, clocks and randomness.

wasmtime does the rest of WASI, such as files. Its Python functions cost more for each call than a
quick bot's whole decision, so the few that we replace are given to its C interface directly.
"""

import ctypes
import random
import struct
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from raurau.runtime.wasm import engine_config, wasmtime
from raurau.runtime.wire import ModuleSettings

ffi: Any = wasmtime._ffi

WASI = "wasi_snapshot_preview1"
_CHUNK = 64 * 1024
_BUFFER = struct.Struct("<II")
_MOST_BUFFERS = 64
_STACK_BYTES = 1 << 20
_SUCCESS, _BAD_FILE, _FAULT, _INVALID = 0, 8, 21, 28
# The caller's tag and the kind of event, and for a clock its id, the timeout and flags.
_SUBSCRIPTION = struct.Struct("<QB7xI4xQ8xH6x")
# The tag, an error, the kind, and for a file how many bytes are ready.
_EVENT = struct.Struct("<QHB5xQ8x")
_CLOCK_EVENT, _ABSOLUTE_TIME = 0, 1
_MOST_SUBSCRIPTIONS = 1024
_LONGEST_SLEEP = 10**6  # seconds; `time.sleep` refuses the largest timeouts
_REAL_TIME, _MONOTONIC = 0, 1
_EPOCH = 1_600_000_000
# A call's arguments lie 16 bytes apart, and its result replaces the first.
_Arguments = ctypes.c_uint32 * 16
_Callback = ctypes.CFUNCTYPE(
    ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t
)
_NO_FINALIZER = ctypes.CFUNCTYPE(None, ctypes.c_void_p)()
# wasmtime's own fd_read finds the memory through its caller, so a module has to call it.
_FILE_READER = f"""(module
  (import "{WASI}" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "program" "memory" (memory 0))
  (export "memory" (memory 0))
  (func (export "read") (param i32 i32 i32 i32) (result i32)
    (call $read (local.get 0) (local.get 1) (local.get 2) (local.get 3))))"""


class Program:
    """One run of a WASI program.

    `read` gives the next piece of standard input. `write` gets a descriptor and its bytes.
    What either raises stops the program, and comes out of `run`.
    """

    def __init__(
        self,
        file: Path,
        settings: ModuleSettings,
        read: Callable[[], bytes],
        write: Callable[[int, bytes], None],
    ) -> None:
        self._file, self._settings, self._read, self._write = file, settings, read, write
        self.memory_limit = settings.memory_bytes
        self._input = b""
        self._callbacks: list[object] = []
        self._raised: BaseException | None = None
        self._memory: wasmtime.Memory | None = None
        self._bytes = memoryview(b"")
        self.seed(0)

    def seed(self, seed: int) -> None:
        """Seed the random bytes and the first reading of the date, which programs use as a seed."""
        self._random = random.Random(seed)
        self._date, self._date_read_at = (_EPOCH + seed % 2**28) * 10**9, 0

    @property
    def memory_size(self) -> int:
        return self._memory.data_len(self._store) if self._memory else 0

    def run(self) -> None:
        """Run the program until its main function returns. An exit or a trap raises an error."""
        code = self._file.read_bytes()
        try:
            module = wasmtime.Module(engine := self._engine(with_heap=False), code)
        except wasmtime.WasmtimeError:
            # Exceptions and collected objects live in a second heap, as large as the memory.
            self.memory_limit //= 2
            module = wasmtime.Module(engine := self._engine(with_heap=True), code)
        self._store = store = self._new_store(engine)
        try:
            exports: Any = self._linker(engine).instantiate(store, module).exports(store)
            self._memory = exports["memory"]
            exports["_start"](store)
        except (wasmtime.Trap, wasmtime.WasmtimeError):
            if self._raised:
                raise self._raised from None
            raise

    def _engine(self, with_heap: bool) -> wasmtime.Engine:
        config = engine_config()
        config.gc_support = config.wasm_gc = config.wasm_exceptions = with_heap
        # Reserve all memory at once. Moving it when it grows would need twice the room.
        config.memory_reservation, config.memory_may_move = self.memory_limit, False
        config.max_wasm_stack = _STACK_BYTES
        config.wasm_relaxed_simd_deterministic = True
        config.wasm_threads = False
        if not self._settings.optimise:
            config.cranelift_opt_level = "none"
            config.cranelift_flag_set("regalloc_algorithm", "single_pass")
        return wasmtime.Engine(config)

    def _new_store(self, engine: wasmtime.Engine) -> wasmtime.Store:
        wasi, store = wasmtime.WasiConfig(), wasmtime.Store(engine)
        wasi.argv = [self._file.name]
        wasi.preopen_dir(str(self._file.parent), "/", fs_mutable=False)
        store.set_wasi(wasi)
        store.set_limits(memory_size=self.memory_limit, table_elements=1_000_000, memories=1)
        return store

    def _linker(self, engine: wasmtime.Engine) -> wasmtime.Linker:
        linker = wasmtime.Linker(engine)
        linker.define_wasi()
        linker.allow_shadowing = True
        i32, i64 = wasmtime.ValType.i32, wasmtime.ValType.i64
        for function, parameters in (
            (self._fd_read, [i32, i32, i32, i32]),
            (self._fd_write, [i32, i32, i32, i32]),
            (self._random_get, [i32, i32]),
            (self._clock_time_get, [i32, i64, i32]),
            (self._poll_oneoff, [i32, i32, i32, i32]),
        ):
            kind = wasmtime.FuncType([make() for make in parameters], [i32()])
            self._define(linker, kind, function)
        return linker

    def _define(
        self, linker: wasmtime.Linker, kind: wasmtime.FuncType, function: Callable[..., int]
    ) -> None:
        end = 4 * len(kind.params)

        def call(_: object, caller: object, address: int, count: int) -> int:
            arguments = _Arguments.from_address(address)
            try:
                arguments[0] = function(*arguments[0:end:4])
            except _OutOfBounds:
                arguments[0] = _FAULT
            except BaseException as error:
                self._raised = error
                trap = wasmtime.Trap("stopped by its host")._consume()
                return ctypes.cast(trap, ctypes.c_void_p).value or 0
            return 0

        callback = ctypes.cast(_Callback(call), ffi.wasmtime_func_unchecked_callback_t)
        self._callbacks.append(callback)
        module, name = WASI.encode(), function.__name__.lstrip("_").encode()
        ffi.wasmtime_linker_define_func_unchecked(
            linker.ptr(), module, len(module), name, len(name), kind.ptr(), callback, None,
            _NO_FINALIZER,
        )  # fmt: skip

    def _span(self, offset: int, size: int) -> memoryview:
        """Give a part of the program's memory, checking its bounds. The memory never moves."""
        if offset + size > len(self._bytes):
            if not self._memory or offset + size > self.memory_size:
                raise _OutOfBounds
            self._bytes = memoryview(self._memory.get_buffer_ptr(self._store)).cast("B")
        return self._bytes[offset : offset + size]

    def _fd_read(self, descriptor: int, buffers: int, count: int, result: int) -> int:
        if descriptor:
            return int(self._read_file(self._store, descriptor, buffers, count, result))
        done = 0
        for offset, size in _BUFFER.iter_unpack(self._span(buffers, 8 * min(count, _MOST_BUFFERS))):
            if size and not (done or self._input):
                self._input = self._read()
            piece, self._input = self._input[:size], self._input[size:]
            self._span(offset, len(piece))[:] = piece
            done += len(piece)
        self._span(result, 4)[:] = done.to_bytes(4, "little")
        return _SUCCESS

    @cached_property
    def _read_file(self) -> Any:
        if not self._memory:
            raise _OutOfBounds
        store, linker = self._store, wasmtime.Linker(self._store.engine)
        linker.define_wasi()
        linker.define(store, "program", "memory", self._memory)
        reader = linker.instantiate(store, wasmtime.Module(store.engine, _FILE_READER))
        return reader.exports(store)["read"]

    def _fd_write(self, descriptor: int, buffers: int, count: int, result: int) -> int:
        if descriptor not in (1, 2):
            return _BAD_FILE
        data = b""
        for offset, size in _BUFFER.iter_unpack(self._span(buffers, 8 * min(count, _MOST_BUFFERS))):
            data += self._span(offset, min(size, _CHUNK - len(data)))
        self._span(result, 4)[:] = len(data).to_bytes(4, "little")
        self._write(descriptor, data)
        return _SUCCESS

    def _random_get(self, offset: int, size: int) -> int:
        span = self._span(offset, size)
        for done in range(0, size, _CHUNK):
            span[done : done + _CHUNK] = self._random.randbytes(min(size - done, _CHUNK))
        return _SUCCESS

    def _clock_time_get(self, clock: int, precision: int, result: int) -> int:
        self._span(result, 8)[:] = self._now(clock).to_bytes(8, "little")
        return _SUCCESS

    def _now(self, clock: int) -> int:
        now = time.monotonic_ns() if clock in (_REAL_TIME, _MONOTONIC) else time.process_time_ns()
        if clock == _REAL_TIME:
            self._date_read_at = self._date_read_at or now
            now += self._date - self._date_read_at
        return now

    def _poll_oneoff(self, subscriptions: int, events: int, count: int, result: int) -> int:
        """Sleep by our own clocks, until the first subscription is due. A file is always ready."""
        if not 0 < count <= _MOST_SUBSCRIPTIONS:
            return _INVALID
        waits = []
        for tag, kind, clock, timeout, flags in _SUBSCRIPTION.iter_unpack(
            self._span(subscriptions, count * _SUBSCRIPTION.size)
        ):
            wait = timeout - self._now(clock) if flags & _ABSOLUTE_TIME else timeout
            waits.append((max(wait, 0) if kind == _CLOCK_EVENT else 0, tag, kind))
        shortest = min(waits)[0]
        time.sleep(min(shortest / 1e9, _LONGEST_SLEEP))
        due = [_EVENT.pack(tag, _SUCCESS, kind, 1) for wait, tag, kind in waits if wait == shortest]
        self._span(events, len(due) * _EVENT.size)[:] = b"".join(due)
        self._span(result, 4)[:] = len(due).to_bytes(4, "little")
        return _SUCCESS


class _OutOfBounds(Exception):
    pass
