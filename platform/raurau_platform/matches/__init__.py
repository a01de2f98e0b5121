"""Matches: queueing them, storing their results, and reading them again."""
