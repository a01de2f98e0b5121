"""The arena's one row: its keys, who may sign up, and the quotas."""
