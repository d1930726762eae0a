"""Threads: the scenes and conversations that a table's story is divided into."""
