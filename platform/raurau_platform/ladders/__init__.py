"""Ladders: who plays whom, and the ratings that come of it."""
