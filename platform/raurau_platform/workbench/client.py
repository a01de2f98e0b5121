"""Talks to an arena's API."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from typing import Any

import requests

from raurau_platform.core.distribution import VERSION_HEADER, installed_version, wheel_name
from raurau_platform.core.errors import Gone, Refused
from raurau_platform.workbench.logins import current_arena, token_for
from raurau_platform.workbench.terminal import notice
from raurau_sandbox import Remark

_TIMEOUTS = (10, 120)  # to connect, and to hear anything


class Unreachable(Refused):
    """It may well work a little later."""


class ArenaClient:
    """Every failure is a `Refused` that names the cause."""

    def __init__(self, origin: str, token: str = "") -> None:
        if not re.fullmatch(r"[!-~]*", token):
            raise Refused("That token holds a space or an odd character. Copy it again.")
        self.origin, self._token = origin, token

    def get(self, path: str, **query: object) -> Any:
        return self._json(self._send("GET", path, params=query))

    def post(self, path: str, **body: Any) -> Any:
        return self._json(self._send("POST", path, **body))

    def download(self, path: str) -> bytes:
        return self._send("GET", path).content

    def remarks(self, match_id: int) -> dict[int, list[tuple[int, Remark]]]:
        """For each of the user's own players in a match, its remarks with their game's number."""
        return {
            log["player"]: [(row["game"], _remark(row)) for row in log["remarks"]]
            for log in self.get(f"/matches/{match_id}/logs")["logs"]
        }

    def _send(self, method: str, path: str, **options: Any) -> requests.Response:
        url = f"{self.origin}/api/v1{path}"
        # A redirect could lead a password or a bot's code to another host.
        answer = fetch(method, url, auth=self._sign, allow_redirects=False, **options)
        if answer.headers.get("Content-Type") == "application/json":
            # Only the releases that were called 1.0.0 send no version.
            _compare_releases(self.origin, answer.headers.get(VERSION_HEADER, "1.0.0"))
        if answer.is_redirect:
            raise Refused(
                f"{self.origin} redirects to {answer.headers['Location'][:200]}. "
                "If that is the arena, use its address."
            )
        if answer.status_code == HTTPStatus.UNAUTHORIZED:
            raise Refused(
                f"{self.origin} does not accept the token. Sign in with `raurau login "
                f"{self.origin}`, and see that RAURAU_TOKEN holds no old one."
            )
        if not answer.ok:
            raise self._refusal(answer)
        return answer

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth`, since requests would replace a plain header by an entry in .netrc."""
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _refusal(self, answer: requests.Response) -> Refused:
        try:
            message = str(answer.json()["message"])[:2000]
        except (ValueError, LookupError, TypeError, RecursionError):
            message = f"{self.origin} answered {answer.status_code} {answer.reason}. {_IS_IT_UP}"
        if answer.status_code == HTTPStatus.GONE:
            return Gone(message)
        return Unreachable(message) if answer.status_code >= 500 else Refused(message)

    def _json(self, answer: requests.Response) -> Any:
        try:
            return answer.json()
        except (ValueError, RecursionError):
            raise Refused(f"{self.origin} did not answer with JSON. {_IS_IT_UP}") from None

    @contextmanager
    def understood(self) -> Iterator["ArenaClient"]:
        """For code that reads answers, which another kind of server may give in any shape."""
        try:
            yield self
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise Refused(
                f"The answer from {self.origin} makes no sense ({error!r}). If it is an arena, "
                "install raurau again from its site."
            ) from None


_IS_IT_UP = "Is that an arena's address, and is the arena running?"


@cache  # so that a command says it once
def _compare_releases(origin: str, theirs: str) -> None:
    """Tell the author if the arena runs another release, whose SDK may differ from theirs."""
    if theirs != installed_version() and re.fullmatch(r"[0-9][0-9a-z.+]{0,30}", theirs):
        notice(
            f"This arena runs raurau {theirs}, and you have {installed_version()}. To get the "
            f"arena's, run: pip install {origin}/sdk/{wheel_name(theirs)}",
            "yellow",
        )


def _remark(row: dict[str, Any]) -> Remark:
    return Remark(row["move"], row["seconds"], row["note"], row["log"], row["fault"])


def fetch(method: str, url: str, **options: Any) -> requests.Response:
    try:
        return requests.request(method, url, timeout=_TIMEOUTS, **options)
    except (requests.RequestException, ValueError) as error:
        cause: BaseException = error
        while deeper := cause.__cause__ or cause.__context__:
            cause = deeper
        reason, place = getattr(cause, "strerror", None) or cause, url.partition("/api/v1")[0]
        raise Unreachable(f"{place} cannot be reached: {reason}.") from None


@contextmanager
def signed_in() -> Iterator[ArenaClient]:
    """The current arena, with its token."""
    if not (origin := current_arena()):
        raise Refused("No arena is set. Run `raurau login URL`, or set RAURAU_ARENA.")
    if not (token := token_for(origin)):
        raise Refused(f"You are not signed in. Run `raurau login {origin}`, or set RAURAU_TOKEN.")
    with ArenaClient(origin, token).understood() as arena:
        yield arena
