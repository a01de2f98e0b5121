"""Stored tournaments: entries, class lists, the organiser's acts, and queueing their matches."""
