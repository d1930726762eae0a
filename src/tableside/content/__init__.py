"""Reading and checking the files that people write: packs, and whatever else is TOML."""
