"""The WebAssembly runtime, set up so that it also fits inside the jail."""

try:
    import wasmtime as wasmtime
except (ImportError, OSError, RuntimeError) as error:  # the last two: no build for this system
    raise ImportError(
        f"The simulator needs the package wasmtime, which cannot be loaded here: {error}. "
        "It runs on 64-bit x86 and ARM. The rest of raurau works without it."
    ) from error


def engine_config() -> wasmtime.Config:
    """By default a module would reserve over 4 GB of address space, which the jail counts."""
    config = wasmtime.Config()
    config.memory_reservation = 0
    config.memory_guard_size = 1 << 16  # lets the fields of a struct share one bounds check
    config.memory_reservation_for_growth = 1 << 20
    config.memory_init_cow = False  # it needs memfd_create
    config.parallel_compilation = False
    # The sandbox is the process, which holds no secret for a module to read by speculation.
    config.cranelift_flag_set("enable_heap_access_spectre_mitigation", "false")
    return config
