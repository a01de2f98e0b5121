"""Plays matches between sandboxed bots: seats, clocks, blocks and benching."""
