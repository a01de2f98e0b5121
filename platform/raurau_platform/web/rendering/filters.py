"""How numbers are written on pages and in their links."""

from collections.abc import Callable

from raurau_platform.core.plurals import counted
from raurau_platform.viewer.anchors import choice_anchor


def whole(number: float) -> str:
    return f"{number:,.0f}"


def elo(number: float) -> str:
    return str(round(number)).replace("-", "−")


def signed(number: float) -> str:
    return f"+{elo(number)}" if round(number) > 0 else elo(number)


def percent(share: float) -> str:
    return f"{share:.0%}"


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{round(1000 * seconds, 2):.3g} ms"


def size(count: int) -> str:
    """In the units of the quotas, which count 1024 to the kB."""
    kb = count / 1024
    return f"{kb / 1024:,.1f} MB" if kb >= 1000 else f"{max(kb, 0.1) if count else 0:.1f} kB"


FILTERS: dict[str, Callable[..., str]] = {
    function.__name__: function
    for function in (whole, elo, signed, percent, duration, size, counted, choice_anchor)
}
