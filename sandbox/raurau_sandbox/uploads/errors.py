"""The refusal of an upload."""


class BundleError(ValueError):
    """An upload that is refused. The message gives the cause and the cure."""


class NoPythonBot(BundleError):
    """There is no bot class, so the bot may be a module."""
