"""A tournament without a database: formats, pairing, standings and the archive."""
