"""Tournaments on the site: entries, class lists, the organiser's actions and queueing matches."""

# Its listeners must be in place in every process that can write a tournament's rows.
from raurau_platform.tournaments import revisions  # noqa: F401
