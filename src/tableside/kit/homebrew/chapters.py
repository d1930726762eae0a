"""What a game takes to have the vocabulary: its actions and steps, and its kinds of entry."""

from tableside.engine.library import Content
from tableside.kit.homebrew import actions, calls, effects, events, moves, own_rolls, receipts, results
from tableside.kit.homebrew.trait_types import OwnCounter, Trait

CHAPTERS = (moves, results, effects, events, receipts, actions)
# What a game with the feature `OWN_ROLLS` takes besides.
OWN_ROLL_CHAPTERS = (own_rolls, calls)
CONTENT: dict[str, type[Content]] = {"traits": Trait, "counters": OwnCounter}
