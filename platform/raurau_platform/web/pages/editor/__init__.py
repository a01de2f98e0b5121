"""The editor: its page, and what its scripts ask for."""
