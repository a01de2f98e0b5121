"""The cache in each process's memory, for parts of pages, JSON and what they are made from."""

import threading
import time
from collections.abc import Callable, Hashable
from hashlib import sha1
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from flask import Flask, Response, current_app, request
from markupsafe import Markup

_CAPACITY = 12_000_000  # characters
_OVERHEAD = 200  # for each key


class _Item(NamedTuple):
    value: Any
    revision: int
    size: int
    made_at: float


class TextCache:
    """Holds one value for each key. Once it is full, the oldest values are dropped."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._items: dict[Hashable, _Item] = {}
        self._key_locks = WeakValueDictionary[Hashable, threading.Lock]()
        self._guard = threading.Lock()

    def get(
        self,
        key: Hashable,
        make: Callable[[], Any],
        revision: int = 0,
        lag: float | None = None,
        size: Callable[[Any], int] = len,
    ) -> Any:
        """The value for this revision. If it is missing, one thread makes it while others wait.

        With `lag`, an outdated value is returned until it is so many seconds old, and after
        that for as long as another thread is making its replacement.
        """
        with self._guard:
            item, lock = self._items.get(key), self._key_locks.setdefault(key, threading.Lock())
        if item and item.revision == revision:
            return item.value
        if item and lag is not None and (time.monotonic() < item.made_at + lag or lock.locked()):
            return item.value
        with lock:
            item = self._items.get(key)
            if item is None or item.revision != revision:
                value = make()
                item = _Item(value, revision, size(value) + _OVERHEAD, time.monotonic())
                self._store(key, item)
            return item.value

    def peek(self, key: Hashable) -> Any:
        """The value of whichever revision, or None."""
        item = self._items.get(key)
        return item and item.value

    def _store(self, key: Hashable, item: _Item) -> None:
        with self._guard:
            if replaced := self._items.pop(key, None):
                self._room += replaced.size
            self._items[key] = item
            self._room -= item.size
            while self._room < 0:
                self._room += self._items.pop(next(iter(self._items))).size


def add_caching(app: Flask) -> None:
    app.extensions["text_cache"] = TextCache(_CAPACITY)
    app.add_template_global(shared)
    app.after_request(_answer_unchanged_with_304)


def text_cache() -> TextCache:
    found: TextCache = current_app.extensions["text_cache"]
    return found


def shared(*key: Hashable, caller: Callable[[], str]) -> Markup:
    """`{% call shared(…) %}` renders a part of a page once for all readers who give the same key.

    The part must not depend on the reader, as a form's token does, unless the key does too.
    """
    return Markup(text_cache().get((request.endpoint, *key), caller))


def _answer_unchanged_with_304(response: Response) -> Response:
    """The ETag is a hash of this reader's own page, so it can be neither stale nor another's."""
    is_plain = response.status_code == 200 and not response.direct_passthrough
    if request.method in ("GET", "HEAD") and is_plain and not response.is_streamed:
        tag = sha1(response.get_data(), usedforsecurity=False).hexdigest()
        response.set_etag(tag)
        # A proxy that compresses passes the ETag on as a weak one.
        if request.if_none_match.contains_weak(tag):
            response.status_code = 304
    return response
