"""Loading a table, caching it, and committing changes to it."""
