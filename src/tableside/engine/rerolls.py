"""Paying to have a roll made again."""

from collections.abc import Sequence
from typing import Any, Protocol


class RerollRule(Protocol):
    """A game's terms for a reroll. They hold both for the Reroll button and for a question that offers one."""

    # The heading of its rule on the rules page.
    rule: str

    def payers(self, world: Any) -> Sequence[Any]:
        """The characters who could pay for a reroll now."""

    def show_cost(self, form: Any, payer: Any) -> None:
        """Put the price on a `Form`."""

    def pay(self, payer: Any) -> None:
        """Take the price from a character, or raise `Refusal`."""

    def announcement(self, payer: Any, number: int) -> str:
        """The log's line for a reroll of the roll with this number."""
