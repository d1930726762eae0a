"""Undo and rerolls."""
