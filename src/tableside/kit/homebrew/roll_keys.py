"""The pack keys that say how a move is rolled."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from msgspec import Meta, structs

from tableside.dice import DiceError
from tableside.engine.content import Content, Feature
from tableside.engine.keys import AT_NAME, DICE_MENU, NAMED_IN_AMOUNTS, key, written_length
from tableside.engine.library import Library
from tableside.engine.repeats import same_for_equal
from tableside.kit.homebrew.amounts import (
    MAX_FORMULA_LENGTH,
    STAT,
    Formula,
    amount_faults,
    evaluate_pool,
    name_key,
    sample,
)
from tableside.kit.homebrew.named_rolls import named_roll_faults

OWN_ROLLS = "dice pools, rolls under a stat or opposed rolls in its packs"
"""The `Feature` of a game in which packs can define pools, rolls under a stat, and opposed rolls."""


def has_own_rolls(library: Library) -> bool:
    """Whether this is a game whose packs decide how moves are rolled, which is true of custom games."""
    return library.find(Feature, OWN_ROLLS) is not None


Against = Literal["difficulty", "roll", "either"]
AGAINST: dict[Against, str] = {
    "difficulty": "A difficulty",
    "roll": "The target’s roll",
    "either": "Either (choose when rolling)",
}
POOL_LABEL, AT_ZERO_LABEL = "Dice pool (each +1 adds a die)", "Dice to roll when the pool is empty"
Dice = Annotated[str, written_length(MAX_FORMULA_LENGTH)]

# These patterns match dice in which each @name has been replaced by a bare @.
_COUNT = re.compile(r"^\s*(\([^d]*\)|@|[0-9]*)(?=d)")
_POOL_MODIFIER = re.compile("d[^-+*/]*?(cs|k|[dp][hl])")


class RollKeys(Content, kw_only=True):
    """The keys that describe a way of rolling. Moves and a game's usual roll both have them."""

    dice: Annotated[
        Dice,
        key(
            "Dice",
            "Such as 3d6. Leave it empty to roll the game’s usual dice.",
            use="rare",
            amount=True,
            menu=DICE_MENU,
        ),
    ] = ""
    pool: Annotated[
        bool | None,
        key(POOL_LABEL, use="rare", none="Decide from the dice", feature=OWN_ROLLS, menu=DICE_MENU),
    ] = None
    at_zero: Annotated[Dice, key(AT_ZERO_LABEL, use="rare", amount=True, feature=OWN_ROLLS, menu=DICE_MENU)] = ""
    under: Annotated[
        bool | None,
        key("Roll at or under the stat", use="rare", none="Same as the game", feature=OWN_ROLLS, menu=DICE_MENU),
    ] = None
    against: Annotated[
        Against | None,
        key("Rolled against", options=AGAINST, none="Nothing", use="rare", menu=DICE_MENU, feature=OWN_ROLLS),
    ] = None
    rolls: Annotated[
        dict[str, Formula],
        Meta(max_length=5),
        key(
            "Named dice",
            "Such as 1d6+@stat called act, and 2d10 called foe. The stat and any bonuses go to the first.",
            one="a name",
            value=("Dice", "1d6"),
            amount=True,
            use="rare",
            feature=OWN_ROLLS,
            menu=DICE_MENU,
        ),
    ] = {}
    total: Annotated[
        Dice,
        key(
            "Score from the named dice",
            "Such as count(@foe < @act). The results go by this number.",
            amount=True,
            use="rare",
            feature=OWN_ROLLS,
            menu=DICE_MENU,
        ),
    ] = ""

    def with_first_dice(self) -> Self:
        """Return the entry with its `dice` set to the first of its named dice, if it has any."""
        return structs.replace(self, dice=next(iter(self.rolls.values()))) if self.rolls else self

    def before_the_dice(self) -> Self:
        """Return a copy without its `total`, which is read after the dice are thrown."""
        return structs.replace(self, total="")

    def local_names(self, library: Library) -> Sequence[str]:
        """Return the names of its named dice, which its amounts can use."""
        return list(self.rolls)

    def formulas(self) -> list[str]:
        """Return the named dice or else `dice`, followed by `total`. Either can be "". `at_zero` is left out."""
        return [*(self.rolls.values() or [self.dice]), self.total]

    @property
    def has_margin(self) -> bool:
        """Whether results go by the margin against a difficulty, a stat or another roll, and not by the total."""
        return bool(self.under) or self.against is not None

    def _is_local(self, name: str, library: Library) -> bool:
        """Whether a name is among `local_names`. Listing those can be slow, so the usual cases are tried first."""
        key = name_key(name)
        return key != STAT and (key in map(name_key, self.rolls) or key in map(name_key, self.local_names(library)))

    @same_for_equal()
    def stats_in_dice(self, library: Library) -> list[str]:
        """Return the names of the roller's stats that the dice refer to, in order. `@stat` is returned as "stat".

        A name that the library does not know counts as a stat. A modifier counts as the one stat that it is made from.
        """
        found = []
        for at in (at for at in AT_NAME.finditer(" ".join(self.formulas())) if not at[1]):
            named = library.lookup(NAMED_IN_AMOUNTS, at[2])
            if named is None and self._is_local(at[2], library):
                continue
            # A sheet can hold a move whose stat the content has lost.
            if name_key(at[2]) == STAT or named is None or named.topic == "stats":
                found.append(named.name if named else at[2])
            elif not _stands_alone(named, library):
                found += _stats_behind(named, library)
        return found

    def rolls_a_number(self, library: Library) -> bool:
        """Whether the dice use a number that takes the place of a stat, such as a damage die."""
        named = (library.lookup(NAMED_IN_AMOUNTS, at[2]) for at in AT_NAME.finditer(self.dice))
        return any(one and _stands_alone(one, library) for one in named)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for dice that cannot be read, and for each of these keys that does not fit the others."""
        faults = [
            *amount_faults("dice", 0 if self.rolls else self.dice or 0, knows=STAT),
            *named_roll_faults(self, library),
            *amount_faults("at_zero", self.at_zero or 0, knows=STAT),
        ]
        yield from faults
        if self.under and (self.pool or self.against):
            yield "under: a roll under a stat cannot also use `pool` or `against`."
        if self.pool and self.dice and not faults and self.sample_dice() == self.sample_dice(1):
            yield "dice: a pool needs dice to add to, such as 1d6cs>=5 or 0d6kh1."

        if self.at_zero and self.dice and not (self.pool or "@" in self._split_dice()[0]):
            yield "at_zero: this roll never runs out of dice. Turn on `pool`, or use dice such as (@stat)d6."

    def _split_dice(self) -> tuple[str, str]:
        """Split the dice into their first count and the rest: "(@Might)d6kh1" gives "(@)" and "d6kh1"."""
        dice = AT_NAME.sub("@", self.dice).lower()
        count = _COUNT.match(dice)
        return (count[1], dice[count.end() :]) if count else ("", dice)

    def suggests_pool(self, game: "RollKeys") -> bool:
        """Guess whether a move's own dice are a pool, when the move does not say. `game` is the game's usual roll.

        They are if their count is a name and they count successes. In a game of pools, it is enough that the count is 0
        or a name, or that they keep, drop or count dice.
        """
        count, kind = self._split_dice()
        if self.under or self.sample_dice() == self.sample_dice(1):
            return False
        if game.pool:
            return count == "0" or "@" in count or bool(_POOL_MODIFIER.match(kind))
        return "@" in count and "cs" in kind

    def reads_dice_like(self, other: "RollKeys") -> bool:
        """Whether two ways of rolling differ only in how many dice they throw."""
        return self._split_dice()[1] == other._split_dice()[1]

    def sample_dice(self, more: int = 0) -> str | None:
        """Return the dice with a sample value for each name and `more` extra dice, or None if they are invalid."""
        try:
            return evaluate_pool(self.dice, sample, more)[0]
        except DiceError:
            return None


def _stats_behind(number: Content, library: Library) -> set[str]:
    """Return the names of the stats that a number is made from."""
    return {one.name for one in number.made_from(library) if one.topic == "stats"}


def _stands_alone(number: Content, library: Library) -> bool:
    """Whether a number belongs to no one stat, because it is dice or is made from several."""
    return getattr(number, "is_rolled", False) or len(_stats_behind(number, library)) > 1
