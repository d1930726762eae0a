"""The stored state of a custom game."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from typing import Annotated, ClassVar, NamedTuple

from msgspec import Meta

from tableside.engine.content import Content, as_entry
from tableside.engine.keys import at_name
from tableside.engine.library import Library
from tableside.engine.merging import ADDITIVE
from tableside.engine.repeats import same_for_equal
from tableside.engine.text import fold, whole_number
from tableside.games.custom.content_types import LEAST, MOST, Gear, OwnNumber, OwnStat, Playbook, Score
from tableside.games.custom.rules import rules_of
from tableside.kit.fights import Fight
from tableside.kit.homebrew.amounts import MAX_COUNTER, evaluate, name_key
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.formula_numbers import WithFormulas
from tableside.kit.homebrew.trait_types import RuleSource
from tableside.kit.world import KitWorld

MOST_ITEMS = 100


class Item(Gear, kw_only=True):
    """A piece of gear in play, with the values of the counters that it brings."""

    id: str = ""
    counts: dict[str, int] = {}
    # How many there are in this pile.
    left: Annotated[int, Meta(ge=1), ADDITIVE] = 1

    @classmethod
    def of(cls, gear: Gear, id: str = "", left: int = 0) -> "Item":
        """Return a new pile of some gear. By default it holds one bundle."""
        return as_entry(cls, gear, id=id, left=left or gear.quantity)

    @property
    def title(self) -> str:
        """Its name, with its quantity if it is more than one."""
        return f"{self.name} ×{self.left}" if self.left > 1 else self.name


def put_with(items: list[Item], item: Item) -> None:
    """Add an item to a list. Gear that comes in bundles joins any pile of it that is there."""
    same = (one for one in items if one.quantity > 1 and one.name == item.name and one.left + item.left <= MAX_COUNTER)
    if item.quantity > 1 and (pile := next(same, None)):
        pile.left += item.left
    else:
        items.append(item)


class CustomCharacter(KitCharacter, kw_only=True):
    """A character in a custom game. Stats, numbers and fields are stored by name, and `layout` keeps them current."""

    stats: dict[str, Score] = {}
    numbers: dict[str, Score] = {}
    # The rules' formula for each number that has one, and this character's own value or dice in its place. While a
    # number has a formula, its value in `numbers` is kept but not used.
    formulas: dict[str, str] = {}
    own_formulas: dict[str, str] = {}
    fields: dict[str, str] = {}
    # How far harm has lowered each stat.
    worn: Annotated[dict[str, Annotated[int, Meta(ge=0)]], ADDITIVE] = {}
    # Stats and numbers that were added to the rules after the sheet was made, and have not been set yet.
    unset: list[str] = []
    # Values of stats, numbers and fields that the rules no longer have.
    former: dict[str, int | str] = {}
    items: list[Item] = []
    # Every harm track is full. The `down` traits are given or taken only when this changes, so the GM can overrule
    # them.
    is_spent: bool = False
    ally: bool = False
    retired: bool = False

    @property
    def playbook(self) -> str:
        """The name of the character's playbook, or "" if they have none."""
        return next((one.name for one in self.origins if one.source == Playbook.topic), "")

    def set_score(self, name: str, score: int | str) -> None:
        """Set the stat with this name or, if there is no such stat, the number. Nothing is logged.

        For a number with a formula, the score replaces the formula for this character, and can be dice. For anything
        else, dice are ignored.
        """
        if name in self.formulas:
            self.own_formulas[name] = str(score)
        elif isinstance(score, int):
            (self.stats if name in self.stats else self.numbers)[name] = score

    def scores(self) -> dict[str, int | str]:
        """Return each stat and number as `set_score` takes it, except the numbers that follow the rules' formula."""
        plain = {name: one for name, one in (self.stats | self.numbers).items() if name not in self.formulas}
        own = {name: one for name, one in self.own_formulas.items() if name in self.formulas}
        return plain | {name: one if (number := whole_number(one)) is None else number for name, one in own.items()}

    def number_formulas(self) -> Mapping[str, str]:
        """Return the formula of each number that has one, by its name. The character's own replaces the rules'."""
        return {name: self.own_formulas.get(name, formula) for name, formula in self.formulas.items()}

    def clamp_stat_harm(self) -> None:
        """Reduce the harm recorded against each stat to at most its score. Call this after a score changes."""
        self.worn = {
            name: min(lost, self.stats[name]) for name, lost in self.worn.items() if self.stats.get(name, 0) > 0
        }

    def active_rule_sources(self) -> Iterable[RuleSource]:
        """Return all the character's gear, whose rules apply for as long as they carry it."""
        return self.items

    def copies(self) -> Iterable[Content]:
        """Return the kit's copies of pack entries, plus the character's gear."""
        return [*super().copies(), *self.items]

    def quantity_of(self, gear: str) -> int:
        """Return how many pieces of the named gear the character has, over all their piles."""
        return sum(item.left for item in self.items if item.is_called(gear))

    def remove_gear(self, gear: str, quantity: int) -> None:
        """Take away this many pieces of the named gear, or all that the character has. Nothing is logged."""
        for item in [one for one in self.items if one.is_called(gear)]:
            if quantity >= item.left:
                self.items = [one for one in self.items if one is not item]
                quantity -= item.left
            else:
                item.left -= quantity
                return

    def numbers_from_gear(self) -> dict[str, int]:
        """Return what their gear adds to each number, keyed by its normalized name. Part of a bundle counts as one."""
        totals = Counter[str]()
        for item in (one for one in self.items if one.numbers):
            bundles = ceil(item.left / item.quantity)
            totals.update({fold(name): value * bundles for name, value in item.numbers.items()})
        return dict(totals)

    def stat_names(self) -> Sequence[str]:
        """Return the names of the character's stats.

        If the rules have lost every stat, return the former scores' names, so that a roll under way can still be made.
        """
        return list(self.stats) or [name for name, one in self.former.items() if isinstance(one, int)]

    @same_for_equal()
    def full_numbers(self) -> dict[str, int]:
        """Return the stats and numbers, before harm and bonuses.

        Here a formula sees only these scores, and any counter, trait or gear in it counts as 0. Scores that the rules
        no longer have are included, because a move on the sheet may still refer to one.
        """
        numbers = {name: one for name, one in self.former.items() if isinstance(one, int)} | self.numbers | self.stats
        if self.formulas:
            by_key = {name_key(name): value for name, value in numbers.items()}
            numbers |= WithFormulas(self.number_formulas(), lambda name, is_targets: by_key.get(name, 0)).numbers()
        return numbers

    def is_raised_by_bonuses(self, name: str) -> bool:
        """Whether `name`, which is already normalized by `fold`, is one of the sheet's numbers and not a stat."""
        return any(fold(number) == name for number in self.numbers)

    def own_numbers(self) -> dict[str, int]:
        """Return `full_numbers`, with each stat lowered by the harm that it has taken."""
        return {name: score - self.worn.get(name, 0) for name, score in self.full_numbers().items()}


class HarmTrack(NamedTuple):
    """A counter or a stat that takes a character's harm. `step` is 1 if harm raises it, and -1 if harm lowers it."""

    bound: BoundCounter
    step: int

    @property
    def end(self) -> int:
        """The value at which the track can take no more harm."""
        return self.bound.counter.bounded(self.step * 10**6)

    @property
    def room(self) -> int:
        """How much more harm the track can take."""
        return abs(self.end - self.bound.value)

    @property
    def taken(self) -> int:
        """How much harm the track has taken."""
        return max(0, (self.bound.value - self.bound.counter.first) * self.step)


def _current_names(library: Library) -> dict[str, str]:
    """Return the current name of each stat and number, keyed by its former names."""
    scores: list[Content] = [*library.all(OwnStat), *library.all(OwnNumber)]
    return {old: one.name for one in scores for old in one.former_names()}


class CustomWorld(KitWorld[CustomCharacter], kw_only=True):
    """The whole state of a table that plays a custom game."""

    scene_fields: ClassVar[tuple[str, ...]] = (*KitWorld.scene_fields, "ground")
    text_fields: ClassVar[tuple[str, ...]] = (*KitWorld.text_fields, "fields")
    most_at_once: ClassVar[int] = MOST

    ground: list[Item] = []

    @property
    def fight(self) -> "CustomFight":
        """This scene's rules for taking turns. It exists even when there is no fight, in which case `turns` is None."""
        return CustomFight(self)

    @same_for_equal(1)
    def numbers_of(self, character: CustomCharacter) -> dict[str, int]:
        """Return the character's stats after harm, and their numbers with passive bonuses added.

        Each is also listed under its former names, because an open question may still use one. For a number
        with a formula, use `look_up`, which also sees counters, traits and gear.
        """
        numbers, added = character.own_numbers(), character.passive_bonuses() if character.numbers else {}
        numbers |= {name: numbers[name] + added.get(fold(name), 0) for name in character.numbers}
        return {old: numbers[new] for old, new in self.library.once(_current_names).items() if new in numbers} | numbers

    def add_gear(self, character: CustomCharacter, gear: Gear, quantity: int) -> int:
        """Give a character as many pieces of some gear as their limits allow, and put the rest on the ground.

        Return how many were over those limits. Pieces that would take a sheet or the ground past `MOST_ITEMS` items are
        not added at all. Nothing is logged.
        """
        taken = min([quantity, *self.room_for(character, gear).values()])
        self.add_to_pile(character.items, gear, taken)
        self.add_to_pile(self.ground, gear, quantity - taken)
        return quantity - taken

    def add_to_pile(self, items: list[Item], gear: Gear, quantity: int) -> None:
        """Add to a list's pile of some gear, or start one. Gear with rules that comes singly is an item for each piece.

        Whatever would exceed `MAX_COUNTER` in a pile, or `MOST_ITEMS` in the list, is silently left out.
        """
        is_piled = gear.quantity > 1 or not gear.has_rules
        if is_piled and (pile := next((one for one in items if one.is_called(gear.name)), None)):
            pile.left = min(MAX_COUNTER, pile.left + quantity)
            return
        piles = [quantity] if is_piled else [1] * quantity
        room = max(0, MOST_ITEMS - len(items))
        items += [Item.of(gear, self.new_id("i"), left) for left in piles[:room] if left]

    def limit_of(self, character: CustomCharacter, number: str) -> int | None:
        """Return the most that gear may raise one of a character's numbers to, or None if it has no limit."""
        entry = self.library.find(OwnNumber, number)
        if entry is None or entry.most is None:
            return None
        return evaluate(entry.most, self.look_up(character), MAX_COUNTER).number

    def room_for(self, character: CustomCharacter, gear: Gear) -> dict[str, int]:
        """Return how many more pieces of some gear fit under each limit that it counts toward, by the number's name.

        A character whose numbers are hidden has no limits, since running out of room would give them away.
        """
        room = {}
        for name, each in gear.numbers.items() if character.visibility == "shown" else ():
            if each > 0 and (most := self.limit_of(character, name)) is not None:
                now = evaluate(f"@{at_name(name)}", self.look_up(character), MAX_COUNTER).number
                in_open_bundle = -character.quantity_of(gear.name) % gear.quantity
                room[name] = max(0, most - now) // each * gear.quantity + in_open_bundle
        return room

    def harm_tracks(self, character: CustomCharacter) -> list[HarmTrack]:
        """Return the character's harm tracks, in the order that harm fills them.

        A stat is wrapped as a temporary counter, so changing that does not change the sheet. A stat of 0 or less is
        left out. A counter is included even if it is not on the character's sheet yet.
        """
        library, found = self.library, []
        bound_counters = {bound.counter.name: bound for bound in character.bound_counters()}
        for name in rules_of(library).harm_track_names(library):
            if (stat := library.find(OwnStat, name)) and (score := character.stats.get(name, 0)) > 0:
                counter = OwnCounter(name=name, most=score, start=score, empty=stat.empty)
                found.append(HarmTrack(BoundCounter(counter, {name: score - character.worn.get(name, 0)}), -1))
            elif (written := library.find(OwnCounter, name)) and written.of == "character":
                bound = bound_counters.get(name) or character.bind_counter(written)
                # Harm lowers a counter that starts above its minimum, like hit points. It raises any other.
                found.append(HarmTrack(bound, 1 if written.start in (None, written.least) else -1))
        return found

    def effects_of_harm(self, character: CustomCharacter, harm: int) -> list[Effects]:
        """Return the effects that would fire if the character took `harm`, without applying it.

        There is one for each harm track that it would fill and, if it would fill them all, one that gives the rules'
        `down` traits. Secret counters are ignored.
        """
        found: list[Effects] = []
        # How much a secret counter would absorb is a secret, so it is taken to absorb nothing.
        for track in (one for one in self.harm_tracks(character) if one.room > 0 and not one.bound.counter.secret):
            if track.room > harm:
                return found
            found.append(track.bound.counter.at(track.end))
            harm -= track.room
        return [*found, Effects(give=rules_of(self.library).down)] if found else []

    def changed_stat(self, character: CustomCharacter, name: str, by: int) -> int:
        """Return the score that a stat would have if it were changed by `by`. The sheet is not changed.

        A change cannot lower it below the rules' `least`, or raise it above `MOST`.
        """
        score, least = character.stats[name], rules_of(self.library).least
        return max(min(score, LEAST if least is None else least), min(MOST, score + by))

    def effects_of_change(self, character: CustomCharacter, name: str, by: int) -> list[Effects]:
        """Return the stat's effects for running out if changing it by `by` would empty it, or else an empty list.

        A stat is empty at the rules' `least`, or at 0 without one. A stat that is a harm track is also empty once its
        score falls to the amount of harm that it has taken.
        """
        stat = self.library.find(OwnStat, name)
        if stat is None or stat.name not in character.stats:
            return []
        before, after = character.stats[stat.name], self.changed_stat(character, stat.name, by)
        floors = [rules_of(self.library).least or 0]
        if stat.name in rules_of(self.library).harm:
            # The stat is also empty once its score falls to the harm that it has taken.
            floors.append(character.worn.get(stat.name, 0))
        return [stat.empty] if after <= max(floors) < before else []

    def is_party(self, character: CustomCharacter) -> bool:
        """Whether the character is a hero, an ally or a shared sheet."""
        return character.hero or character.ally or character.shared

    def lost_in(self, hero: CustomCharacter) -> int | None:
        """Return 0 for a hero who has left the story, or else None.

        Session 0 is before any real one, so the player need not wait for the next session to bring in a new hero.
        """
        return 0 if hero.retired else None

    def why_out(self, character: CustomCharacter) -> str | None:
        """Return a sentence if the character has left the story, or else None, even if a trait has put them out."""
        return f"{character.name} has left the story." if character.retired else None

    def loose_copies(self) -> Iterable[Content]:
        """Return the gear on the ground."""
        return self.ground


class CustomFight(Fight[CustomCharacter]):
    """The turn order in a custom game, which goes by sides unless the rules have initiative."""

    world: CustomWorld

    def is_able(self, character: CustomCharacter) -> bool:
        """Whether the character can take turns: they have not left the story, and have no trait that puts them out."""
        return not (character.retired or character.out_trait_name())

    def goes_by_sides(self) -> bool:
        """Whether each side takes all its turns together, which it does unless the rules have `initiative`."""
        return not rules_of(self.world.library).initiative
