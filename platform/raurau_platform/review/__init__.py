"""Finds where games were lost, as judged by house:master. It uses no database and no terminal."""
