"""The numbers that a move asks its player for, such as how much Coin to spend."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from tableside.engine.keys import LIMITS_MENU, key
from tableside.engine.library import Library
from tableside.engine.text import quoted
from tableside.kit.homebrew.amounts import (
    MAX_COUNTER,
    Formula,
    LookUp,
    amount_faults,
    evaluate,
    name_key,
    names_target,
    refers_to,
)
from tableside.kit.homebrew.formula_wording import plain_amount
from tableside.kit.homebrew.pack_terms import secret_counters_in

if TYPE_CHECKING:
    from tableside.kit.homebrew.move_types import OwnMove

Asked = Annotated[
    dict[str, Formula],
    Meta(max_length=4),
    key(
        "Ask the player for a number",
        "Give a range such as 0..@Coin. If the number is called Extra, the move’s amounts can use @Extra.",
        one="a name",
        value=("Range", "0..3"),
        amount=True,
        use="rare",
        menu=LIMITS_MENU,
    ),
]


def range_now(written: str, look_up: LookUp) -> range:
    """Return the numbers in a range such as "0..@Coin". It is empty if its end is below its start."""
    least, _, most = written.partition("..")
    return range(evaluate(least, look_up, MAX_COUNTER).number, evaluate(most, look_up, MAX_COUNTER).number + 1)


def range_in_words(written: str) -> str:
    """Describe a range, such as "from 0 to Coin"."""
    least, _, most = written.partition("..")
    return f"from {plain_amount(least.strip())} to {plain_amount(most.strip())}".replace(" -", " −")


def asking_faults(move: "OwnMove", library: Library) -> Iterator[str]:
    """Yield an error for each range that cannot be shown on the move's form, and each number that is used too early."""
    for at, (name, written) in enumerate(move.ask.items()):
        ends = [end.strip() for end in written.split("..")]
        if len(ends) != 2 or not all(ends):
            yield f"ask: write the range of {name} with two dots, such as 0..@Coin, not {quoted(written)}."
            continue
        for end in ends:
            yield from amount_faults("ask", end, "a range cannot contain dice.")
        if names_target(written) or secret_counters_in(library, written):
            yield f"ask: players see the range of {name} first, so it cannot use @target or a secret counter."
        if any(refers_to(written, name_key(later)) for later in list(move.ask)[at:]):
            yield f"ask: the range of {name} can use only the numbers that are asked for before it."
        if refers_to(move.needs, name_key(name)):
            yield f"needs: this is checked before {name} is asked for. Put the limit in its range."
