"""Turning an uploaded picture into files that are safe to keep and to show."""
