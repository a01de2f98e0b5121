"""Elo, intervals, Bradley-Terry, SPRT and SPSA, as pure functions."""
