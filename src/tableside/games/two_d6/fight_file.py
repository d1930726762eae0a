"""The forecast file of a 2D6 fight, whose fighters can have numbers of their own."""

from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta, structs

from tableside.engine import forecasts
from tableside.engine.content import Name
from tableside.engine.library import Library
from tableside.engine.seat_context import SeatContext
from tableside.engine.text import nearest, quoted
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.carrying import give_ids
from tableside.games.two_d6.content_types import Dice, Enemy, Profile, ReadyCharacter, Score, damage_faults
from tableside.games.two_d6.creation import from_profile
from tableside.games.two_d6.state import Adventure


class Fighter(forecasts.Fighter, kw_only=True):
    """One fighter in a forecast file, who either uses a pack's entry or has numbers of their own."""

    strength: Score | None = None
    agility: Score | None = None
    clarity: Score | None = None
    grit: Score | None = None
    knowledge: Score | None = None
    damage: Dice | None = None
    armor: Annotated[int, Meta(ge=0, le=20)] | None = None
    talents: list[Name] | None = None
    fate: Annotated[int, Meta(ge=0, le=99)] | None = None

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error if `use` names no entry or comes with numbers other than `fate`, or if `damage` is invalid."""
        if self.use and not self._used(library):
            names = [entry.name for entry in library.entries if isinstance(entry, Profile)]
            yield f"use: {quoted(self.use)} is not in the content. {nearest(self.use, names)}"
        if self.use and (own := [key for key in self._numbers() if key != "fate"]):
            yield f"give either use or its own numbers, not both. Remove use, or remove {', '.join(own)}."
        if self.damage is not None:
            yield from damage_faults(self.damage)

    def make(self, context: SeatContext[Adventure]) -> Adventurer:
        """Build a character from this fighter's `profile`, with ids for their items. The caller adds them."""
        character = from_profile(self.profile(context.library), context.library)
        give_ids(context.world, character)
        return character

    def profile(self, library: Library) -> Profile:
        """Return the entry that `use` names, under this fighter's name, or else a new profile with the file's numbers.

        A new profile's weapon is named after its first Talent, so that the Talent applies to it.
        """
        if used := self._used(library):
            return structs.replace(used, name=self.name, **self._numbers())
        # The file does not name the weapon, so name it after the first Talent, which makes that Talent apply.
        return Profile(name=self.name, weapon=(self.talents or [""])[0] if self.damage else "", **self._numbers())

    def _used(self, library: Library) -> Profile | None:
        """Return the enemy or ready character that `use` names, or None."""
        return library.find(Enemy, self.use or "") or library.find(ReadyCharacter, self.use or "")

    def _numbers(self) -> dict[str, Any]:
        """Return the values that the file sets for this fighter, such as "grit" and "talents", by key."""
        given = structs.asdict(self).items()
        return {key: value for key, value in given if value is not None and key not in ("name", "use", "count")}


class FightFile(forecasts.FightFile, kw_only=True):
    """The contents of a forecast file: the heroes and the enemies of one fight."""

    heroes: Annotated[list[Fighter], Meta(min_length=1)]  # type: ignore[assignment]
    enemies: Annotated[list[Fighter], Meta(min_length=1)]  # type: ignore[assignment]
