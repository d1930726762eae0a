"""The ladder, which gives each rank or difficulty a word, from Terrible (−2) to Legendary (+8)."""

from typing import Any

from tableside.engine.forms import Form
from tableside.engine.text import signed

LADDER = (
    "Terrible",
    "Poor",
    "Mediocre",
    "Average",
    "Fair",
    "Good",
    "Great",
    "Superb",
    "Fantastic",
    "Epic",
    "Legendary",
)
LOWEST, HIGHEST = -2, 8


def word(rank: int) -> str:
    """Return the ladder's word for a rank, such as "Good" for 3, or "Beyond Legendary" or "Below Terrible"."""
    if rank > HIGHEST:
        return f"Beyond {LADDER[-1]}"
    return f"Below {LADDER[0]}" if rank < LOWEST else LADDER[rank - LOWEST]


def rung(rank: int) -> str:
    """Return a rank's word and number, such as "Good (+3)"."""
    return f"{word(rank)} ({signed(rank)})"


def tie_rule(form: Form[Any]) -> str:
    """Return a sentence that says whether a tie succeeds at this table."""
    return "A tie succeeds." if form.world.house_rules.ties_succeed else "A tie fails, so the roll must be higher."


def read_difficulty(form: Form[Any], name: str = "difficulty") -> int:
    """Ask for a difficulty from −20 to 20, in the field called `name`, and return it.

    Fair (+2) is filled in, and there are buttons for the ladder's most common words.
    """
    words = {rank: word(rank) for rank in range(6)}
    return form.number(name, "Difficulty", 2, least=-20, most=20, suggest=words, help=tie_rule(form))
