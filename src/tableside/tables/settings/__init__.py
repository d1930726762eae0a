"""A table's name, notes and other settings."""
