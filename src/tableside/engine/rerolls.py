"""Paying to have a roll made again."""

from collections.abc import Sequence
from typing import Any, Protocol


class RerollRule(Protocol):
    """A game's rule for who can pay for a reroll, and what it costs. It is a protocol, which games implement."""

    # The heading of its rule on the rules page.
    rule: str

    def payers(self, world: Any) -> Sequence[Any]:
        """Return the characters who could pay for a reroll now."""

    def show_cost(self, form: Any, payer: Any) -> None:
        """Show the price on a `Form`."""

    def pay(self, payer: Any) -> None:
        """Take the price from a character. Raises `Refusal` if they cannot pay."""

    def announcement(self, payer: Any, label: str) -> str:
        """Return the log's line for a reroll of the roll with this label."""
