"""The keys that say how a move is rolled."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta

from tableside.dice import DiceError
from tableside.engine.keys import AT_NAME, NAMED_IN_AMOUNTS, key
from tableside.engine.library import Content, Library
from tableside.kit.homebrew.amounts import STAT, amount_faults, name_key, pooled, sample

OWN_ROLLS = "rolls of its packs’ own design"
"""The `Feature` of a game that leaves it to these keys how a move is rolled."""

Against = Literal["difficulty", "roll", "either"]
AGAINST: dict[Against, str] = {
    "difficulty": "A difficulty",
    "roll": "The target’s roll",
    "either": "Either, as the moment asks",
}
Dice = Annotated[str, Meta(max_length=60)]


class RollKeys(Content, kw_only=True):
    """A way of rolling."""

    dice: Annotated[Dice, key("Other dice than the game’s", use="rare", amount=True)] = ""
    pool: Annotated[
        bool, key("What is added gives more dice, and not a higher total", use="rare", feature=OWN_ROLLS)
    ] = False
    at_zero: Annotated[Dice, key("With no dice left, roll", use="rare", amount=True, feature=OWN_ROLLS)] = ""
    under: Annotated[bool, key("Roll at or under the stat", use="rare", feature=OWN_ROLLS)] = False
    against: Annotated[
        Against | None, key("It is rolled against", options=AGAINST, none="Nothing", feature=OWN_ROLLS)
    ] = None

    @property
    def has_margin(self) -> bool:
        """Whether results go by how far the total is from something, and not by the total itself."""
        return self.under or self.against is not None

    def stats_in_dice(self, library: Library) -> list[str]:
        """The roller's stats that its dice name, in their order. `STAT` stands for the one that is picked."""
        found = []
        for at in (at for at in AT_NAME.finditer(self.dice) if not at[1]):
            named = library.lookup(NAMED_IN_AMOUNTS, at[2])
            # A sheet can hold a move whose stat the content has lost.
            if name_key(at[2]) == STAT or named is None or named.topic == "stats":
                found.append(named.name if named else at[2])
        return found

    def faults(self, library: Library) -> Iterable[str]:
        faults = [
            *amount_faults("dice", self.dice or 0, knows=STAT),
            *amount_faults("at_zero", self.at_zero or 0, knows=STAT),
        ]
        yield from faults
        if self.under and (self.pool or self.against):
            yield "under: a roll under a stat is no pool, and is against nothing else. Keep one."
        if self.pool and self.dice and not faults and self.sample_dice() == self.sample_dice(1):
            yield "dice: a pool needs dice to add to, such as 1d6cs>=5 or 0d6kh1."

    def sample_dice(self, more: int = 0) -> str | None:
        """Its dice for someone ordinary, or None if they cannot be read."""
        try:
            return pooled(self.dice, sample, more)[0]
        except DiceError:
            return None
