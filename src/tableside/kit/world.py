"""The state that all the games built from the kit have in common."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeVar

from tableside.engine.library import Content
from tableside.engine.text import fold
from tableside.engine.world import World, derived
from tableside.kit.fights import Fight, Turns
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.holders import BoundCounter, Clock, H, Numbers


class KitWorld(World[H], kw_only=True):
    """A world with heroes who can be lost and replaced, homebrew traits and clocks, and fights."""

    scene_fields: ClassVar[tuple[str, ...]] = (*World.scene_fields, "scene_clocks", "turns", "withdrawn")
    hero_name: ClassVar[str] = "character"

    # Of harm, healing and the like.
    most_at_once: ClassVar[int] = 20

    clocks: list[Clock] = []
    scene_clocks: list[Clock] = []
    # It is None between fights.
    turns: Turns | None = None
    # The ids of those who fled or withdrew from a fight, and have not joined one since.
    withdrawn: list[str] = []

    @property
    def fight(self) -> Fight[H]:
        """This scene's turn order, and the game's rules for it."""
        return Fight(self)

    def bring_in(self, characters: list[H]) -> None:
        self.fight.add(characters)

    def has_fallen(self, character: H) -> bool:
        return super().has_fallen(character) or not self.fight.is_able(character)

    def why_never_replaced(self) -> str | None:
        """Why a lost hero cannot be replaced at this table, even in a later session."""
        return None

    @derived
    def in_play(self) -> Sequence[H]:
        """Everyone who is in the story now, and not hidden."""
        return [character for character in self.on_stage() if not self.why_out(character)]

    def foes_of(self, character: H) -> list[H]:
        """Return those whom a character is likely to attack: the other side, as far as it is here and can act."""
        fight = self.fight
        if fight.includes(character):
            return fight.opponents_of(character)
        others = (one for one in self.in_play() if self.is_party(one) != self.is_party(character))
        return [one for one in others if fight.is_able(one) and one.id not in self.withdrawn]

    def friends_of(self, character: H) -> list[H]:
        """The others in play on a character's side."""
        side = self.is_party(character)
        return [one for one in self.in_play() if one is not character and self.is_party(one) == side]

    def is_replaced(self, hero: H) -> bool:
        """Whether a hero is lost, and their player has another, as far as this scene knows."""
        if hero.seat is None or self.lost_in(hero) is None:
            return False
        others = (one for one in self.heroes_anywhere() if one.seat == hero.seat and one is not hero)
        return any(not self.is_in_sight(one) or self.lost_in(one) is None for one in others)

    def has_hero(self, seat: str | None) -> bool:
        """Whether a seat owns a hero who is not lost."""
        return any(hero.seat == seat and self.lost_in(hero) is None for hero in self.heroes_anywhere())

    def numbers_of(self, holder: H) -> dict[str, int]:
        """Someone's stats and values as they stand, by name."""
        return holder.own_numbers()

    def worth(self, holder: H, stat: str) -> int:
        """How good a stat is for someone to roll, to choose between two."""
        return self.numbers_of(holder).get(stat, 0)

    def set_off_by_harm(self, holder: H, harm: int) -> list[Effects]:
        """What would follow from the counters and stats that so much harm would run out, where it falls on those."""
        return []

    def set_off_by_change(self, holder: H, name: str, by: int) -> list[Effects]:
        """Return the effects that would follow from changing a stat or a number, in a game where `change` can."""
        return []

    def loose_copies(self) -> Iterable[Content]:
        """Every copy of an entry in this scene that is on nobody's sheet."""
        return ()

    def look_up(self, holder: H, target: H | None = None) -> Numbers:
        """What @names stand for in someone's amounts."""
        return Numbers(holder, holder.rule_sources(), self, target)

    def bound_clocks(self) -> list[BoundCounter]:
        """The table's clocks, and this scene's."""
        return [BoundCounter(clock, {}) for clock in (*self.clocks, *self.scene_clocks)]

    def find_counter(self, holder: H | None, name: str) -> BoundCounter | None:
        """Someone's counter of a name, or else the clock of that name, or None."""
        bound_counters = [*(holder.bound_counters() if holder else ()), *self.bound_clocks()]
        return next((one for one in bound_counters if fold(one.counter.name) == fold(name)), None)

    def note_passing(self, *what: str) -> None:
        for holder in self.characters:
            holder.passed += what
        self.scene_clocks = [] if "scene" in what else self.scene_clocks
        self.restart_clocks(what)

    def restart_clocks(self, periods: Sequence[str]) -> None:
        """Put back to its start each clock that starts again with one of some periods."""
        # A table's clock that moved would tell of a private scene.
        for clock in self.scene_clocks if self.is_private else [*self.clocks, *self.scene_clocks]:
            if clock.reset in periods and clock.value != clock.first:
                clock.value, clock.is_restarted = clock.first, True


AnyKitWorld = KitWorld[Any]


K = TypeVar("K", bound=KitWorld[Any])
