"""Finds where games were lost. It uses no database and no terminal.

A bot's review is by `coach.py`: it looks for bad habits, and estimates or measures their cost.
One game's chart is by `chart.py`, and shows house:master's opinion.
"""
