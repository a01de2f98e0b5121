"""Which arena the commands talk to, and the token for each arena that one has signed in to."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import click

from raurau.files import write_whole
from raurau_platform.core.errors import Refused

_THIS_MACHINE = r"(localhost|127\.[\d.]+|\[::1\])(:|/|$)"
_USUAL_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """Scheme, host and port, which together are the arena that a token belongs to."""
    url = url.strip()
    if "://" not in url:
        url = f"{'http' if re.match(_THIS_MACHINE, url) else 'https'}://{url}"
    try:
        parts = urlsplit(url)
        host, port, usual = parts.hostname, parts.port, _USUAL_PORTS[parts.scheme]
    except (ValueError, KeyError):
        host = None
    if not host or not re.fullmatch(r"[\w.:-]+", host):
        raise Refused(f"{url} is no arena's address. Write it as https://arena.example.org.")
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, usual) else f":{port}")


def is_open_to_listeners(origin: str) -> bool:
    return origin.startswith("http:") and not re.match(f"http://{_THIS_MACHINE}", origin)


def logins_file() -> Path:
    return Path(click.get_app_dir("raurau"), "logins.json")


@dataclass
class _Logins:
    arena: str = ""
    """The one last signed in to."""
    tokens: dict[str, str] = field(default_factory=dict)


def _load() -> _Logins:
    try:
        data = json.loads(logins_file().read_bytes())
        return _Logins(str(data["arena"]), {url: str(t) for url, t in data["tokens"].items()})
    except FileNotFoundError:
        return _Logins()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Refused(f"{logins_file()} is damaged. Delete it, and sign in again.") from None


def save_login(origin: str, token: str) -> None:
    logins, file = _load(), logins_file()
    logins.arena, logins.tokens[origin] = origin, token
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, json.dumps(asdict(logins), indent=2).encode(), private=True)


def current_arena() -> str:
    """Empty if there is none."""
    url = os.environ.get("RAURAU_ARENA") or _load().arena
    return url and origin_of(url)


def token_for(origin: str) -> str:
    """Empty if there is none. RAURAU_TOKEN belongs to the current arena, and to no other."""
    if (token := os.environ.get("RAURAU_TOKEN", "").strip()) and origin == current_arena():
        return token
    return _load().tokens.get(origin, "")
