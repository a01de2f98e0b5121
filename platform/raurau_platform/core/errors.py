"""Refusals. Their messages are for users: pages, the API and commands all show them as they are."""


class Refused(Exception):
    """The request is bad in itself."""

    status = 400


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    """The request would be fine at another time, or within a quota."""

    status = 409


class Gone(Refused):
    """It was there once, and has been pruned or deleted."""

    status = 410


def explain_os_error(error: OSError) -> str:
    """The file and the cause, without Python's number and quotes."""
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}."
