"""Tournaments. `formats` to `verifying` know no database: the offline commands use them too."""
