"""The page and the HTTP API. Thin, and ignorant of every game."""
