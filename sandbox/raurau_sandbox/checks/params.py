"""Asks a bot for its parameters. Only running it can tell, so that happens in a sandbox."""

from raurau import Param, Rules
from raurau_sandbox.isolation.base import Sandbox
from raurau_sandbox.isolation.errors import Fault
from raurau_sandbox.referee.block import open_seats, start_sandboxes
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.errors import BundleError


def find_params(sandbox: Sandbox, bundle: Bundle, clock: Clock) -> dict[str, Param[float]]:
    """Load a bot and return its parameters, with the values that the bundle sets.

    Raises `BundleError` if a value is wrong or the bot does not load.
    """
    with open_seats(sandbox, [bundle], clock) as (seat,):
        start_sandboxes([seat])
        try:
            seat.ask_to_load(Rules(), 0)
            seat.answer(0)
            seat.ask_for_params()
            reply = seat.answer(0)
        except Fault as fault:
            raise BundleError(f"{(fault.error or fault.reason).rstrip('.')}.") from None
    try:
        return {name: Param(*numbers) for name, numbers in reply["params"].items()}
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise BundleError("The bot's list of parameters makes no sense.") from None
