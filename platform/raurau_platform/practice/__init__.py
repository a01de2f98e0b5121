"""A visitor's unrated game against house bots."""
