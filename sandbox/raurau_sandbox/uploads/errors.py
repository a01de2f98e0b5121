"""The errors that refuse an upload, and how their messages write a file's name."""


class BundleError(ValueError):
    """An upload that is refused. The message gives the cause and the cure."""


class NoSuchBot(BundleError):
    """A path cannot be opened, or a house bot does not exist. The message names it."""


class NoPythonBot(BundleError):
    """There is no bot class, so the bot may be a module."""


class SeveralBots(BundleError):
    """There are several bot classes, and no rule says which one plays."""


class StaleModule(BundleError):
    """The module's source has changed since it was built."""


def show(name: str) -> str:
    """Quote a file's name for a message: shortened, and with control characters escaped."""
    return repr(name if len(name) <= 100 else f"{name[:97]}...")
