"""Bots that are being written in the editor. They are private, and never imported here."""
