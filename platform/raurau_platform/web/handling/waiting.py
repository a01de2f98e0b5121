"""Requests that wait for work in the background, and hold no thread while they do."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from flask import request

Result = TypeVar("Result")

# What web/server puts in a request's environment: a function that takes a future. If that ends
# within a few seconds, the server drops the answer to this request, and makes the request again.
AGAIN_AFTER = "raurau.again_after"


class NotReady(Exception):
    """It is answered with 202, and the client asks again. Its message says what is coming."""


def result_of(future: Future[Result], progress: Callable[[], str]) -> Result:
    """The future's result, or else `NotReady`. Only for a request that is safe to repeat."""
    if future.done() or AGAIN_AFTER not in request.environ:
        return future.result()
    request.environ[AGAIN_AFTER](future)
    raise NotReady(progress())
