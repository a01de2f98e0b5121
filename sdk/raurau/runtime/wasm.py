"""The WebAssembly runtime, set up so that it also fits inside the jail."""

from collections.abc import Callable
from ctypes import POINTER, byref
from typing import Any

try:
    import wasmtime as wasmtime
except (ImportError, OSError, RuntimeError) as error:  # the last two: no build for this system
    raise ImportError(
        f"The simulator needs the package wasmtime, which cannot be loaded here: {error}. "
        "It runs on 64-bit x86 and ARM. The rest of raurau works without it."
    ) from error


def engine_config() -> wasmtime.Config:
    """Configure wasmtime for the jail, whose memory limit counts the 4 GB it would reserve."""
    config = wasmtime.Config()
    config.memory_reservation = 0
    config.memory_guard_size = 1 << 16  # lets the fields of a struct share one bounds check
    config.memory_reservation_for_growth = 1 << 20
    config.memory_init_cow = False  # it needs memfd_create
    config.parallel_compilation = False
    # The sandbox is the process, which holds no secret for a module to read by speculation.
    config.cranelift_flag_set("enable_heap_access_spectre_mitigation", "false")
    return config


def bind(store: wasmtime.Store, function: wasmtime.Func, arguments: list[int]) -> Callable[[], int]:
    """Prepare a fast call of a trusted function, with integer arguments and an i32 or no result.

    Calling the `Func` checks its type each time, which takes thirty times as long as this does.
    It uses the package's private bindings, so a sandbox's self-test checks that they still work.
    """
    ffi: Any = wasmtime._ffi
    slots = (ffi.wasmtime_val_raw_t * max(len(arguments), 1))()
    for slot, value in zip(slots, arguments, strict=False):
        slot.i64 = value
    first, filled, trap = slots[0], slots[0].i64, POINTER(ffi.wasm_trap_t)()
    raw = byref(function._func), slots, len(slots), byref(trap)

    def call() -> int:
        first.i64 = filled  # the result takes its place
        if ffi.wasmtime_func_call_unchecked(store._context(), *raw) or trap:
            raise RuntimeError("the simulator was handed a position that cannot be")
        return int(first.i32)

    return call
