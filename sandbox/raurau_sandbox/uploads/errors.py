"""The refusal of an upload."""


class BundleError(ValueError):
    """An upload that is refused. The message gives the cause and the cure."""
