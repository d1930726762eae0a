"""The stored state of a game of your own."""

from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar, NamedTuple

from msgspec import Meta

from tableside.engine.library import Content, Library
from tableside.engine.merging import ADDITIVE
from tableside.engine.text import fold
from tableside.games.custom.content_types import LEAST, MOST, Gear, OwnNumber, OwnStat, Playbook, Score
from tableside.games.custom.rules import rules_of
from tableside.kit.fights import Fight
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.holders import BoundCounter, KitCharacter
from tableside.kit.homebrew.trait_types import OwnCounter, RuleSource
from tableside.kit.world import KitWorld


class Item(Gear, kw_only=True):
    """A piece of gear in play, with the values of the counters that it brings."""

    id: str = ""
    counts: dict[str, int] = {}


class Persona(KitCharacter, kw_only=True):
    """A character. Their stats, numbers and fields go by name, and `layout` keeps those in line with the rules."""

    stats: dict[str, Score] = {}
    numbers: dict[str, Score] = {}
    fields: dict[str, str] = {}
    # How far harm has lowered each stat.
    worn: Annotated[dict[str, Annotated[int, Meta(ge=0)]], ADDITIVE] = {}
    # Stats and numbers that came after the sheet was made, and that nobody has set yet.
    unset: list[str] = []
    # What the sheet had under names that the rules no longer have.
    former: dict[str, int | str] = {}
    items: list[Item] = []
    # Harm has run through all that it can. Only a change to this gives or takes a trait, so the GM can overrule that.
    is_spent: bool = False
    ally: bool = False
    retired: bool = False

    @property
    def playbook(self) -> str:
        """The name of their playbook, or nothing."""
        return next((one.name for one in self.origins if one.source == Playbook.topic), "")

    def set_score(self, name: str, score: int) -> None:
        """Write a stat, or else a number."""
        (self.stats if name in self.stats else self.numbers)[name] = score

    def bound_wear(self) -> None:
        """See that no stat is worn below 0, once its score has changed."""
        self.worn = {
            name: min(lost, self.stats[name]) for name, lost in self.worn.items() if self.stats.get(name, 0) > 0
        }

    def carriers(self) -> Iterable[RuleSource]:
        return self.items

    def copies(self) -> Iterable[Content]:
        return [*super().copies(), *self.items]

    def stat_names(self) -> Sequence[str]:
        # If the rules have lost every stat, a roll that is under way is still made with what the sheet has kept.
        return list(self.stats) or [name for name, one in self.former.items() if isinstance(one, int)]

    def full_numbers(self) -> dict[str, int]:
        # A move that has stayed on the sheet may still name what the rules have lost.
        return {name: one for name, one in self.former.items() if isinstance(one, int)} | self.numbers | self.stats

    def is_raised_by_bonuses(self, name: str) -> bool:
        return any(fold(number) == name for number in self.numbers)

    def own_numbers(self) -> dict[str, int]:
        return {name: score - self.worn.get(name, 0) for name, score in self.full_numbers().items()}


class HarmTrack(NamedTuple):
    """A counter or a stat of someone's, as harm runs through it. `step` is the way in which harm moves it."""

    bound: BoundCounter
    step: int

    @property
    def end(self) -> int:
        """The value at which it can take no more."""
        return self.bound.counter.bounded(self.step * 10**6)

    @property
    def room(self) -> int:
        """How much more harm it can take."""
        return abs(self.end - self.bound.value)

    @property
    def taken(self) -> int:
        """How much harm it holds."""
        return max(0, (self.bound.value - self.bound.counter.first) * self.step)


def _renamed(library: Library) -> dict[str, str]:
    scores: list[Content] = [*library.all(OwnStat), *library.all(OwnNumber)]
    return {old: one.name for one in scores for old in one.former_names()}


class Setting(KitWorld[Persona], kw_only=True):
    """The world of a game of your own."""

    scene_fields: ClassVar[tuple[str, ...]] = (*KitWorld.scene_fields, "ground")
    text_fields: ClassVar[tuple[str, ...]] = (*KitWorld.text_fields, "fields")
    most_at_once: ClassVar[int] = MOST

    ground: list[Item] = []

    @property
    def fight(self) -> "CustomFight":
        return CustomFight(self)

    def numbers_of(self, holder: Persona) -> dict[str, int]:
        numbers, added = holder.own_numbers(), holder.passive_bonuses() if holder.numbers else {}
        numbers |= {name: numbers[name] + added.get(fold(name), 0) for name in holder.numbers}
        # An open question may still go by a name that has changed.
        return {old: numbers[new] for old, new in self.library.once(_renamed).items() if new in numbers} | numbers

    def tracks(self, one: Persona) -> list[HarmTrack]:
        """What harm runs through for someone, in its order. A stat is given as a counter that is on no sheet."""
        library, found = self.library, []
        bound_counters = {bound.counter.name: bound for bound in one.bound_counters()}
        for name in rules_of(library).harm_falls_on(library):
            if (stat := library.find(OwnStat, name)) and (score := one.stats.get(name, 0)) > 0:
                counter = OwnCounter(name=name, most=score, start=score, empty=stat.empty)
                found.append(HarmTrack(BoundCounter(counter, {name: score - one.worn.get(name, 0)}), -1))
            elif (written := library.find(OwnCounter, name)) and written.of == "character":
                bound = bound_counters.get(name) or one.bind_counter(written)
                # One that starts above its least is a reserve, which harm uses up. Any other fills with it.
                found.append(HarmTrack(bound, 1 if written.start in (None, written.least) else -1))
        return found

    def set_off_by_harm(self, holder: Persona, harm: int) -> list[Effects]:
        found = []
        # How much a secret counter would absorb is a secret, so it is taken to absorb nothing.
        for track in (one for one in self.tracks(holder) if harm > 0 and not one.bound.counter.secret):
            if 0 < track.room <= harm:
                found.append(track.bound.counter.at(track.end))
            harm -= track.room
        return [*found, Effects(give=rules_of(self.library).down)] if found and harm >= 0 else found

    def changed_stat(self, holder: Persona, name: str, by: int) -> int:
        """Return the score that a `change` would give a stat. It cannot lower one below the rules' `least`."""
        score, least = holder.stats[name], rules_of(self.library).least
        return max(min(score, LEAST if least is None else least), min(MOST, score + by))

    def set_off_by_change(self, holder: Persona, name: str, by: int) -> list[Effects]:
        stat = self.library.find(OwnStat, name)
        if stat is None or stat.name not in holder.stats:
            return []
        before, after = holder.stats[stat.name], self.changed_stat(holder, stat.name, by)
        floors = [rules_of(self.library).least or 0]
        if stat.name in rules_of(self.library).harm:
            # It is empty too once nothing is left of it above what harm has worn away.
            floors.append(holder.worn.get(stat.name, 0))
        return [stat.empty] if after <= max(floors) < before else []

    def is_party(self, character: Persona) -> bool:
        return character.hero or character.ally

    def lost_in(self, hero: Persona) -> int | None:
        # Before any session, so that their player need not wait for the next.
        return 0 if hero.retired else None

    def why_out(self, character: Persona) -> str | None:
        return f"{character.name} has left the story." if character.retired else None

    def loose_copies(self) -> Iterable[Content]:
        return self.ground


class CustomFight(Fight[Persona]):
    """How turns are taken in a game of your own."""

    world: Setting

    def is_able(self, character: Persona) -> bool:
        return not (character.retired or character.out_by())

    def goes_by_sides(self) -> bool:
        return not rules_of(self.world.library).initiative
