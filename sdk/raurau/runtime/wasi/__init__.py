"""Bots that are WASI programs: the protocol that they speak, and the host that runs them."""
