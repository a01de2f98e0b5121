"""The rules at work, behind `Game` and `View`. Nothing here is for bots to import."""
