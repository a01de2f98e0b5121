"""A teacher's files, with no database: class lists, hand-ins, similarity, folder tournaments."""
