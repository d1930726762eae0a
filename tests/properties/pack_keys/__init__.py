"""Demonstrations that each key of a pack has its effect in play. `test_pack_keys.py` runs them."""
