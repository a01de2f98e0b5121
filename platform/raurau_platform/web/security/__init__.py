"""Who is asking, and what they may send: sessions, CSRF, repeated forms and rate limits."""
