"""WebAssembly bots, written as text so that tests need no compiler."""

import wasmtime

from support.sandboxes import bundle_of

# It makes its first legal move. Offset 0 holds one buffer's address and size, 8 a call's result,
# 100 the `text` that a test gives, 1000 the reply and 4096 the message.
_TEMPLATE = """(module
  (import "wasi_snapshot_preview1" "fd_read" (func $fd_read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "clock_time_get" (func $clock (param i32 i64 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open"
    (func $path_open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (memory (export "memory") {pages})
  (data (i32.const 100) "{text}")
  (data (i32.const 1000) "{{\\"move\\":\\"")
  (func $buffer (param $at i32) (param $size i32)
    (i32.store (i32.const 0) (local.get $at)) (i32.store (i32.const 4) (local.get $size)))
  (func $write (param $fd i32) (param $at i32) (param $size i32)
    (call $buffer (local.get $at) (local.get $size))
    (drop (call $fd_write (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8))))
  (func $read (param $fd i32) (param $at i32) (result i32)
    (call $buffer (local.get $at) (i32.const 30000))
    (drop (call $fd_read (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8)))
    (i32.load (i32.const 8)))
  (func $say (param $fd i32) (call $write (local.get $fd) (i32.const 100) (i32.const {size})))
  (func $open (param $flags i32) (param $rights i64) (result i32)
    (call $path_open (i32.const 3) (i32.const 1) (i32.const 100) (i32.const {size})
      (local.get $flags) (local.get $rights) (i64.const 0) (i32.const 0) (i32.const 12)))
  (func $answer (local $n i32)
    (loop $copy
      (i32.store8 offset=1009 (local.get $n) (i32.load8_u offset=4127 (local.get $n)))
      (local.set $n (i32.add (local.get $n) (i32.const 1)))
      (br_if $copy (i32.ne (i32.load8_u offset=4126 (local.get $n)) (i32.const 34))))
    (i32.store16 offset=1009 (local.get $n) (i32.const 0x0a7d))
    (call $write (i32.const 1) (i32.const 1000) (i32.add (local.get $n) (i32.const 11))))
  (func $think {think})
  (func $main (export "_start") (local $size i32)
    {first}
    (loop $messages
      (local.set $size (call $read (i32.const 0) (i32.const 4096)))
      {each}
      (if (i32.eq (i32.load8_u (i32.const 4103)) (i32.const 99)) (then (call $think) {answer}))
      (br $messages)))
  {more})"""


def module(think="", text="", each="", answer="(call $answer)", pages=1, more="", first=""):
    """`think` runs at each decision, `each` at each message, and `first` before any."""
    data = text.encode()
    escaped = "".join(f"\\{byte:02x}" for byte in data)
    parts = {"think": think, "each": each, "answer": answer, "pages": pages, "more": more}
    parts["first"] = first
    return bytes(wasmtime.wat2wasm(_TEMPLATE.format(text=escaped, size=len(data), **parts)))


def module_bot(*arguments, files=None, **parts):
    return bundle_of({"bot.wasm": module(*arguments, **parts), **(files or {})})
