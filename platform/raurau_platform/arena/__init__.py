"""The arena as a whole: its first start, its policy and its status."""
