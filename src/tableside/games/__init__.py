"""The games, each loaded only through the registry."""
