"""What can go wrong, sorted by whose fault it is."""


class SandboxUnavailable(Exception):
    """A sandbox that cannot be used on this machine. The message gives the cause and the cure."""

    def __init__(self, cause: str, cure: str = "") -> None:
        super().__init__(cause, cure)
        self.cause, self.cure = cause, cure

    def __str__(self) -> str:
        return f"{self.cause}. {self.cure}" if self.cure else self.cause


class Outage(Exception):
    """A failure of the sandbox or the host. It is never scored: play the match again later."""


class Fault(Exception):
    """A fault of a bot's, which costs it the game.

    `cause` and `reason` are public and never hold the bot's own text. `error` and `traceback`
    are for its owner only.
    """

    def __init__(self, cause: str, reason: str, error: str = "", traceback: str = "") -> None:
        super().__init__(cause, reason, error, traceback)
        self.cause, self.reason, self.error, self.traceback = cause, reason, error, traceback
