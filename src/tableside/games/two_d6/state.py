"""The stored state of a 2D6 table, and its rules for taking turns."""

from collections.abc import Iterable
from typing import Any, ClassVar

from msgspec import field

from tableside.engine.content import Content, as_entry
from tableside.engine.play import Play
from tableside.engine.repeats import same_for_equal
from tableside.games.two_d6.adventurers import (
    Adventurer,
    Carrier,
    Item,
    unpacked,
)
from tableside.games.two_d6.carrying import stow
from tableside.games.two_d6.content_types import ATTRIBUTES, Attribute, Gear
from tableside.games.two_d6.house_rules import HouseRules
from tableside.kit.fights import Fight
from tableside.kit.world import KitWorld


class Adventure(KitWorld[Adventurer], kw_only=True):
    """The whole state of a 2D6 table."""

    scene_fields: ClassVar[tuple[str, ...]] = (*KitWorld.scene_fields, "carriers", "ground")
    text_fields: ClassVar[tuple[str, ...]] = (*KitWorld.text_fields, "talents", "aided_by")

    house_rules: HouseRules = field(default_factory=HouseRules)
    carriers: list[Carrier] = []
    ground: list[Item] = []

    @property
    def fight(self) -> "Combat":
        """This scene's rules for taking turns. It exists even when there is no fight, in which case `turns` is None."""
        return Combat(self)

    def why_out(self, character: Adventurer) -> str | None:
        """Return a sentence that says the character is dead or has left, or else None, even if they are unconscious."""
        if character.is_active:
            return None
        return f"{character.name} {'is dead' if character.status == 'dead' else 'has left the story'}."

    def is_party(self, character: Adventurer) -> bool:
        """Whether the character is a hero or an ally."""
        return character.is_party

    def attributes(self) -> dict[Attribute, str]:
        """Return this table's label for each attribute."""
        return {attribute: self.stat_label(name) for attribute, name in ATTRIBUTES.items()}

    @same_for_equal(1)
    def numbers_of(self, character: Adventurer) -> dict[str, int]:
        """Return the numbers that formulas can name: the attributes after penalties, Wounds, Fate, Avoid and Armor."""
        scores = {name: character.score(attribute, self.house_rules) for attribute, name in ATTRIBUTES.items()}
        return character.own_numbers() | scores | {"Avoid": character.avoid(self.house_rules), "Armor": character.armor}

    def add_gear(self, character: Adventurer, gear: Gear, quantity: int) -> int:
        """Stow up to `most_at_once` new items on a character, and return how many went on the ground for lack of room.

        What a hidden character has no room for is discarded, and is not counted. Nothing is logged.
        """
        items = (as_entry(Item, gear, id=self.new_id("i")) for _ in range(min(quantity, self.most_at_once)))
        spare = [item for item in items if not stow(character, item) and not character.is_hidden]
        self.ground += spare
        return len(spare)

    def loose_copies(self) -> Iterable[Content]:
        """Return the items on the ground and on beasts and carts, including the contents of packs."""
        return unpacked([*self.ground, *(item for one in self.carriers for item in one.items)])

    def piles(self) -> list[list[Item]]:
        """Return this scene's own lists of items: the ground's, and each beast's, character's and pack's.

        Hidden characters and beasts that were left behind are included. Changing one of the lists changes the world.
        """
        piles = [self.ground, *(one.items for one in self.carriers), *(one.items for one in self.characters)]
        return piles + [item.contents for pile in piles for item in pile if item.kind == "pack"]

    def all_items(self) -> list[Item]:
        """Return every item in this scene, even those in packs, on hidden characters or on beasts left behind."""
        return [item for pile in self.piles() for item in pile]

    def is_deadly_harm(self, character: Adventurer, harm: int) -> bool:
        """Whether this many Wounds could kill the character. It is False if they could only make them pass out."""
        past = len(character.wounds) + harm - character.can_bear
        return harm > 0 and past > 0 and (character.unconscious or (self.house_rules.overkill and past > 1))

    def lost_in(self, hero: Adventurer) -> int | None:
        """Return the session in which the hero died or left, or 0 if that is not recorded yet.

        Return None if they are still in the story, even if they are unconscious.
        """
        return None if hero.is_active else hero.left_in_session or 0

    def why_never_replaced(self) -> str | None:
        """Return an explanation if the house rules make this a one-session game, or else None."""
        if self.house_rules.length == "short":
            return (
                "In a one-session game, a lost hero is not replaced, but their Fate points can still help the others. "
                "The GM can change the house rule “Length of the game”."
            )
        return None


class Combat(Fight[Adventurer]):
    """How turns are taken in 2D6."""

    world: Adventure

    def is_able(self, character: Adventurer) -> bool:
        """Whether the character is conscious and in the story."""
        return character.is_up

    def acts_with(self, character: Adventurer) -> str:
        """Return the name of the group whose turn the character shares.

        The enemies all act together. Each member of the party acts alone, unless the house rule `free_order` is on.
        """
        if not character.is_party:
            return "enemies"
        return "party" if self.world.house_rules.free_order else character.id

    def goes_by_sides(self) -> bool:
        """Always return True, because all of one side acts before the other does."""
        return True

    def begin_turn(self, play: Play[Any], character: Adventurer) -> None:
        """End the character's defending, which lasts until their next turn."""
        character.defending = False

    def end_turn(self, character: Adventurer) -> None:
        """Mark a fighter as having acted in this round, and end any Legacy that they were lent.

        Nothing happens to a character who is not in the fight.
        """
        super().end_turn(character)
        if self.includes(character):
            character.legacy = None

    def end(self, play: Play[Any]) -> None:
        """End the fight, and with it every grapple and each fighter's defending, aiming, hiding and lying prone."""
        for character in self.fighters():
            character.drop_guard()
            character.grappling, character.pinned = None, False
        super().end(play)
