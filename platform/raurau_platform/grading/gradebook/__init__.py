"""Puts a tournament's points into the gradebook that a learning platform exported."""
