"""What a game takes to have the vocabulary: its actions and steps, and its kinds of entry."""

from tableside.engine.library import Content
from tableside.kit.homebrew import actions, effects, events, moves, receipts, results
from tableside.kit.homebrew.trait_types import OwnCounter, Trait

CHAPTERS = (moves, results, effects, events, receipts, actions)
CONTENT: dict[str, type[Content]] = {"traits": Trait, "counters": OwnCounter}
