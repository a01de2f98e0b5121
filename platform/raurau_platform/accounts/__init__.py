"""Users, and the passwords, tokens and links that let them in."""
