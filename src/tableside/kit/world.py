"""The state that all the games built from the kit have in common."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeVar

from tableside.engine.audience import Audience
from tableside.engine.content import Content
from tableside.engine.text import fold
from tableside.engine.world import World, cached_while_read_only
from tableside.kit.fights import Fight, Turns
from tableside.kit.homebrew.character_numbers import Numbers
from tableside.kit.homebrew.characters import H
from tableside.kit.homebrew.clock_kinds import kind_of_clock
from tableside.kit.homebrew.counters import BoundCounter, Clock
from tableside.kit.homebrew.earlier_values import clocks_as_they_were, counter_as_it_was, values_that_reset
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.gear_counts import GearCount, gear_named
from tableside.kit.homebrew.named_copies import find_counter_of_copy
from tableside.kit.homebrew.named_types import copy_id_in
from tableside.kit.homebrew.pack_terms import shared_counter_names
from tableside.kit.random_tables.results import TableResult


class KitWorld(World[H], kw_only=True):
    """A world with heroes who can be lost and replaced, homebrew traits and clocks, and fights."""

    scene_fields: ClassVar[tuple[str, ...]] = (*World.scene_fields, "scene_clocks", "turns", "withdrawn")
    # A bonus that the GM makes up can have a condition, in `when`.
    text_fields: ClassVar[tuple[str, ...]] = (*World.text_fields, "when")
    hero_name: ClassVar[str] = "character"

    # The largest amount that one harm, heal, spend or gain effect can have.
    most_at_once: ClassVar[int] = 20

    clocks: list[Clock] = []
    scene_clocks: list[Clock] = []
    # None when there is no fight.
    turns: Turns | None = None
    # The ids of those who fled or withdrew from a fight, and have not joined one since.
    withdrawn: list[str] = []
    # Who knows that each card is out of its deck. The key is the card's id, a space, and the deck's folded name.
    drawn_cards: dict[str, Audience] = {}
    table_results: list[TableResult] = []

    @property
    def fight(self) -> Fight[H]:
        """The object that reads and changes this scene's turn order, by the game's rules."""
        return Fight(self)

    def on_enter(self, characters: list[H]) -> None:
        """Add the characters to the end of the turn order, if there is a fight.

        Hidden characters, shared sheets and those who are already in the order are left out.
        """
        self.fight.add(characters)

    def has_fallen(self, character: H) -> bool:
        """Whether a character is out of play, or is unable to take turns."""
        return super().has_fallen(character) or not self.fight.is_able(character)

    def why_never_replaced(self) -> str | None:
        """Return the reason why this table never replaces a lost hero, or None if it can. By default it is None."""
        return None

    @cached_while_read_only
    def in_play(self) -> Sequence[H]:
        """Return the characters in this scene who are not hidden, and for whom `why_out` gives no reason."""
        return [character for character in self.unhidden() if not self.why_out(character)]

    def foes_of(self, character: H) -> list[H]:
        """Return the characters whom this one is likely to attack: those on the other side who can still act.

        For a character in a fight, only its fighters count. Otherwise anyone in play does, unless they have withdrawn.
        """
        fight = self.fight
        if fight.includes(character):
            return fight.opponents_of(character)
        others = (one for one in self.in_play() if self.is_party(one) != self.is_party(character))
        return [one for one in others if fight.is_able(one) and not one.shared and one.id not in self.withdrawn]

    def friends_of(self, character: H) -> list[H]:
        """Return the other characters in play who are in the party if this one is, and outside it if not."""
        side = self.is_party(character)
        return [one for one in self.in_play() if one is not character and self.is_party(one) == side]

    def helpers_of(self, character: H) -> list[H]:
        """Return the others on a character's side who have a bonus for allies, and can give it now.

        They must be able to act in this scene, except that a shared sheet helps the party from any public scene.
        """
        if not self._has_helpers(self.is_party(character)):
            return []
        sheets = (one for one in self.visible_characters() if one.shared) if self.is_party(character) else ()
        friends = (one for one in self.friends_of(character) if not one.shared and self.fight.is_able(one))
        return [one for one in (*friends, *sheets) if one is not character and not one.is_hidden and one.helps_allies()]

    @cached_while_read_only
    def _has_helpers(self, is_party: bool) -> bool:
        """Whether a shared sheet or anyone on one side, in this scene or a public one, has a bonus for allies.

        `is_party` says which side. This is only a quick first check for `helpers_of`.
        """
        near = self.visible_characters()
        return any(one.helps_allies() for one in near if one.shared or self.is_party(one) == is_party)

    def is_replaced(self, hero: H) -> bool:
        """Whether a hero has died or left the story, and their player has another hero who is still in it.

        A hero in another, private scene is assumed to be alive, so that the answer gives nothing away.
        """
        if hero.seat is None or self.lost_in(hero) is None:
            return False
        others = (one for one in self.heroes_anywhere() if one.seat == hero.seat and one is not hero)
        return any(not self.is_visible_from_here(one) or self.lost_in(one) is None for one in others)

    def has_hero(self, seat: str | None) -> bool:
        """Whether a seat owns a hero who is not lost."""
        return any(hero.seat == seat and self.lost_in(hero) is None for hero in self.heroes_anywhere())

    def numbers_of(self, character: H) -> dict[str, int]:
        """Return a character's current stats and other numbers, by name. By default these are their `own_numbers`."""
        return character.own_numbers()

    def stat_score(self, character: H, stat: str) -> int:
        """Return a character's score in a stat, or 0 if they lack it, for deciding which of several stats to roll."""
        return self.numbers_of(character).get(stat, 0)

    def effects_of_harm(self, character: H, harm: int) -> list[Effects]:
        """Return the effects of each counter or stat that `harm` would exhaust if the character took it.

        By default there are none. A game in which harm lowers counters or stats overrides this, so that forms can warn
        of it.
        """
        return []

    def is_deadly_harm(self, character: H, harm: int) -> bool:
        """Whether this much harm could put the character out of play, so that no deadline may let it happen.

        By default it is False. A game whose traits decide that overrides `effects_of_harm` instead.
        """
        return False

    def effects_of_change(self, character: H, name: str, by: int) -> list[Effects]:
        """Return the effects that would fire if a `change` effect moved the named stat or number by `by`.

        By default there are none. A game whose stats can run out overrides this, so that forms can warn of it.
        """
        return []

    def loose_copies(self) -> Iterable[Content]:
        """Return this scene's copies of pack entries that are on nobody's sheet, such as gear on the ground.

        By default there are none.
        """
        return ()

    def look_up(self, character: H, target: H | None = None) -> Numbers:
        """Return the function that gives the values of `@name` and `@target.name` in this character's amounts."""
        key = Numbers, id(character), id(target), id(self._earlier)
        return self.memoized(key, lambda: Numbers(character, character.rule_sources(), self, target))

    def written_things(self) -> list[Any]:
        """Return the scene's own lists, and the table's clocks, since one can be set from a private scene."""
        return [*super().written_things(), self.clocks]

    def bound_clocks(self) -> list[BoundCounter]:
        """Return the table's clocks, followed by this scene's. A late action gets copies of them as they were."""
        clocks = (*self.clocks, *self.scene_clocks)
        if self._earlier:
            clocks = clocks_as_they_were(clocks, self.library, self._earlier)
        return [BoundCounter(clock, {}) for clock in clocks]

    def values_that_reset(self, periods: Sequence[str]) -> dict[str, int]:
        """Return the values of the packs' clocks and of this scene's counters that the end of some periods would reset.

        It also records whether each character with a reaction to other people can act. Pass the result to `as_it_was`.
        """
        return values_that_reset(self, periods)

    def as_now_read(self, owner: H, bound: BoundCounter) -> BoundCounter:
        """Return a character's counter, or for a late action, a copy with the value that it had before it was reset."""
        return counter_as_it_was(owner, bound, self._earlier) if self._earlier else bound

    def shared_counters(self, character: H) -> list[BoundCounter]:
        """Return the counters that a member of the party can use on shared sheets, with this scene's sheets first.

        A sheet is out of reach if it is in another, private scene, or if the GM has hidden it or its numbers.
        """
        if not (self.library.once(shared_counter_names) and self.is_party(character)):
            return []
        sheets = [one for one in self.visible_characters() if one.shared and one.visibility == "shown"]
        sheets.sort(key=lambda one: self.scene_of(one) != self.thread_id)
        others = (one for one in sheets if one is not character)
        return [self.as_now_read(one, bound)._replace(owner=one) for one in others for bound in one.bound_counters()]

    def is_common_counter(self, character: H, name: str) -> bool:
        """Whether a name means a clock or a shared sheet's counter, and nothing that is the character's own."""
        if kind_of_clock(self.library, name):
            return True
        found = self.find_counter(None, name) or self.find_counter(character, name)
        return found is not None and (found.owner is not None or isinstance(found.counter, Clock))

    def find_counter(self, character: H | None, name: str) -> BoundCounter | None:
        """Return the character's counter with this name, or else the clock with this name, or else None.

        Failing those, it looks on the party's shared sheets, at the character's gear and among their named copies. A
        reference to one copy finds it on any sheet in the scene. With no character, it finds only clocks. For a late
        action, a counter that has since been reset is a copy with its earlier value.
        """
        found = (character and _called(character.bound_counters(), name)) or _called(self.bound_clocks(), name)
        if character is None:
            return found
        if found:
            return self.as_now_read(character, found)
        if found := _called(self.shared_counters(character), name):
            return found
        if gear := gear_named(self.library, name):
            return GearCount.of(self, character, gear)
        holder = self.holder_of_copy(copy_id_in(name)) or character
        found = find_counter_of_copy(holder.counters_of_copies(), name)
        found = found and self.as_now_read(holder, found)
        return found._replace(owner=holder) if found and holder is not character else found

    def holder_of_copy(self, id: str) -> H | None:
        """Return the character in this scene who has the named copy with this id, or None."""
        return next((one for one in self.characters if one.named_copy(id)), None) if id else None

    def add_gear(self, character: H, gear: Any, quantity: int) -> int:
        """Do nothing, and return 0. A game that has gear overrides this.

        An override gives the character as much of the gear as they can carry, logs nothing, and returns how much went
        on the ground instead.
        """
        return 0

    def on_period_end(self, *what: str) -> None:
        """Record that some periods have ended in this scene, such as "scene" or "session".

        Despite the name, it is also called with "new scene" when a scene begins. Each character's `passed` gets the
        names, for `periods.catch_up` to apply. Clocks that reset at these periods do so now, and "scene" removes the
        scene's clocks and its results from random tables.
        """
        for character in self.characters:
            character.passed += what
        if "scene" in what:
            self.scene_clocks = []
            self.table_results = [one for one in self.table_results if one.thread != self.thread_id]
        self.restart_clocks(what)

    def restart_clocks(self, periods: Sequence[str]) -> None:
        """Reset each clock whose `reset` key names one of these periods, such as "rest".

        `periods.catch_up` logs it later.

        A private scene resets only its own clocks, because everyone would see the table's move.
        """
        for clock in self.scene_clocks if self.is_private else [*self.clocks, *self.scene_clocks]:
            if clock.reset in periods and clock.value != clock.first:
                clock.value, clock.is_restarted = clock.first, True


def _called(counters: list[BoundCounter], name: str) -> BoundCounter | None:
    """Return the first of some counters that has this name, or None."""
    for one in counters:
        if fold(one.counter.name) == fold(name):
            return one
    return None


AnyKitWorld = KitWorld[Any]


K = TypeVar("K", bound=KitWorld[Any])
