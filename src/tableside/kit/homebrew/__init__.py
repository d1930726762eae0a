"""The one vocabulary in which every game's packs write rules: traits, counters, bonuses, moves and their effects."""
