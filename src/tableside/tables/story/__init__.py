"""Writing posts, and reading the log."""
