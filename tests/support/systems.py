"""Marks for tests that cannot apply on some of the systems that authors have."""

import sys

import pytest

WINDOWS = sys.platform == "win32"


def _loads_wasmtime():
    try:
        import raurau.runtime.wasm  # noqa: F401
    except ImportError:
        return False
    return True


NO_WASMTIME = "wasmtime does not load here"
HAS_WASMTIME = _loads_wasmtime()
needs_wasmtime = pytest.mark.skipif(not HAS_WASMTIME, reason=NO_WASMTIME)


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)
