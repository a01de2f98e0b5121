"""From an uploaded file to a bundle: archives, sources, and finding the bot. It runs no code."""
