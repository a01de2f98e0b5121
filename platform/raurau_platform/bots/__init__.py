"""Bots and their versions, from upload through the check to retirement."""
