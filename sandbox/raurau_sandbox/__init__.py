"""Checks uploads, confines bots and referees their matches. Internal: not for import by others."""
