"""Random tables and decks: their pack entries, rolling on them, and reading them from pasted text."""
