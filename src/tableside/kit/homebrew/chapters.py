"""The modules of actions and steps, and the kinds of pack entry, that a game lists in order to support homebrew."""

from tableside.engine.content import Content
from tableside.kit.homebrew import (
    actions,
    chains,
    effects,
    events,
    following_moves,
    group_moves,
    helping,
    learning,
    move_rolls,
    moves,
    naming,
    reaction_orders,
    receipts,
    triggers,
)
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.random_tables import actions as table_actions
from tableside.kit.random_tables import rolling as table_rolls
from tableside.kit.random_tables.table_types import RandomTable

CHAPTERS = (
    moves,
    move_rolls,
    effects,
    triggers,
    events,
    receipts,
    chains,
    following_moves,
    reaction_orders,
    group_moves,
    helping,
    learning,
    naming,
    actions,
    table_rolls,
    table_actions,
)
CONTENT: dict[str, type[Content]] = {"traits": Trait, "counters": OwnCounter, "random_tables": RandomTable}
