"""Tournaments. The modules that import no SQLAlchemy serve the offline commands too."""
