"""Writing a pack's entries in forms."""
