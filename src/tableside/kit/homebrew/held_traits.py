"""The traits that a character has gained directly, including bonuses on their next roll."""

from typing import Self

from tableside.engine.content import as_entry
from tableside.kit.homebrew.trait_types import RuleSource, Trait


class HeldTrait(Trait, kw_only=True):
    """A trait that a character has gained directly, and not through a playbook or a piece of gear."""

    # For a trait that lasts some turns, the number of those turns that have not begun yet.
    turns_left: int = 0
    # True for a bonus on the next roll. It is named after the move that gave it, and is not a copy of a pack's trait.
    is_forward: bool = False
    # Once the trait is used up, the receipt id of the roll that used it. It stays until that roll's effects are over.
    ends_with: str = ""

    @classmethod
    def of(cls, trait: Trait) -> Self:
        """Return a character's own copy of a trait that they have just gained."""
        return as_entry(cls, trait, turns_left=trait.turns if trait.until == "turn" else 0)


def is_forward(rule_source: RuleSource) -> bool:
    """Whether this is a bonus on the next roll, which is stored as a trait."""
    return isinstance(rule_source, HeldTrait) and rule_source.is_forward


def is_used_up(rule_source: RuleSource, receipt: str = "") -> bool:
    """Whether this is a trait that a roll has used up, and that stays only until that roll's effects are over.

    If `receipt` is the id of that same roll's receipt, the trait does not count as used up.
    """
    return isinstance(rule_source, HeldTrait) and rule_source.ends_with not in ("", receipt)
