"""The rules that packs can add to any game: traits, counters, bonuses, moves and their effects."""
