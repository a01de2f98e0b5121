"""The arena: storage, jobs, ladders, tournaments, site and commands. Internal: not for import."""
