"""Doing a thing once for all who ask, and sending nothing to a reader who has it already."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from hashlib import sha1

from flask import Flask, Response, current_app, request
from markupsafe import Markup

_KEPT_CHARACTERS = 8_000_000


class Memo:
    """The texts that were made last, up to `characters` in all."""

    def __init__(self, characters: int) -> None:
        self._room = characters
        self._texts = OrderedDict[Hashable, str]()
        self._making = threading.RLock()
        self._in_hand: Hashable = None

    def get(self, key: Hashable, make: Callable[[], str], stand_in: Hashable = None) -> str:
        """The text of `stand_in` does instead, for as long as another thread makes this one."""
        text = self._texts.get(key)
        if text is None and key == self._in_hand:
            text = self._texts.get(stand_in)
        if text is not None:
            return text
        with self._making:
            if (text := self._texts.get(key)) is None:
                self._in_hand = key
                try:
                    self._keep(key, text := make())
                finally:
                    self._in_hand = None
        return text

    def _keep(self, key: Hashable, text: str) -> None:
        self._texts[key] = text
        self._room -= len(text) + 200
        while self._room < 0:
            self._room += len(self._texts.popitem(last=False)[1]) + 200


def add_caching(app: Flask) -> None:
    app.extensions["memo"] = Memo(_KEPT_CHARACTERS)
    app.add_template_global(shared)
    app.after_request(_answer_unchanged_with_304)


def shared(*key: Hashable, caller: Callable[[], str]) -> Markup:
    """`{% call shared(…) %}` draws a part of a page once for all readers who give the same key.

    So the part must show nothing of the reader, such as a form's token, that the key leaves out.
    """
    return Markup(remembered((request.endpoint, *key), caller))


def remembered(key: Hashable, make: Callable[[], str], stand_in: Hashable = None) -> str:
    memo: Memo = current_app.extensions["memo"]
    return memo.get(key, make, stand_in)


def _answer_unchanged_with_304(response: Response) -> Response:
    """The tag is a hash of this reader's own page, so it can be neither stale nor another's."""
    is_plain = response.status_code == 200 and not response.direct_passthrough
    if request.method in ("GET", "HEAD") and is_plain and not response.is_streamed:
        tag = sha1(response.get_data(), usedforsecurity=False).hexdigest()
        response.set_etag(tag)
        # A proxy that compresses hands the tag on as a weak one.
        if request.if_none_match.contains_weak(tag):
            response.status_code = 304
    return response
