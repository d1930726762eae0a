"""The hooks that the engine and the kit call in 2D6, for scenes, characters, packs and the packs' moves."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tableside.engine.base_form import BaseForm
from tableside.engine.cast_rules import Possession
from tableside.engine.content import Content, as_entry
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.steps import Step, Steps
from tableside.engine.text import bare
from tableside.engine.world import id_of
from tableside.games.two_d6 import (
    acting,
    creation,
    loot,
    maneuvers,
    wounds,
)
from tableside.games.two_d6.adventurers import (
    Adventurer,
)
from tableside.games.two_d6.content_types import (
    Gear,
)
from tableside.games.two_d6.state import Adventure
from tableside.kit.fate import lose_and_gain_fate
from tableside.kit.heroes import OneHeroEach
from tableside.kit.homebrew.content_rules import HomebrewContent
from tableside.kit.homebrew.effect_types import CoreEffects
from tableside.kit.homebrew.move_rolls import MoveRoll
from tableside.kit.homebrew.move_rules import MoveRules
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.scene_rules import KitSceneRules


class TwoD6Scenes(KitSceneRules[Adventure]):
    """Moves beasts and the gear on the ground when the party splits or joins."""

    def read_baggage(self, form: BaseForm, world: Adventure) -> list[Any]:
        """Ask which beasts and carts go with the characters who leave, and return them. Any left behind cannot go."""
        return form.picks("beasts", "They take", [one for one in world.carriers if not one.left_behind])

    def move_baggage(self, play: Play[Adventure], baggage: list[Any], destination: Adventure) -> None:
        """Move the beasts and carts in `baggage` to the `destination` scene, and log each one."""
        world = play.world
        for carrier in baggage:
            world.carriers.remove(carrier)
            destination.carriers.append(carrier)
            play.say(f"The {bare(carrier.name)} goes along.")

    def on_leave(self, play: Play[Adventure], leaving: Sequence[Adventurer], destination: Adventure) -> None:
        """Stop the leavers defending, aiming, hiding and lying prone.

        If no hero stays in this scene, all its beasts and carts move to `destination`.
        """
        world = play.world
        for character in leaving:
            character.drop_guard()
        if world.heroes() and all(hero in leaving for hero in world.heroes()):
            destination.carriers += world.carriers
            world.carriers = []

    def on_send_off(self, play: Play[Adventure], leaving: Sequence[Adventurer], *, scene_goes_on: bool) -> None:
        """Clear the fight conditions, Legacy and last target of NPCs who go off stage, and forget any withdrawal.

        Only their own side of a grapple is cleared. `after_step` frees the other wrestler.
        """
        super().on_send_off(play, leaving, scene_goes_on=scene_goes_on)
        for character in leaving:
            character.drop_guard()
            character.grappling = character.legacy = character.last_target = None
            character.pinned = False

    def on_join(self, play: Play[Adventure], other: Adventure) -> None:
        """Take over the other scene's beasts, carts and items on the ground. The kit merges the rest."""
        world = play.world
        world.carriers += other.carriers
        world.ground += other.ground
        super().on_join(play, other)

    def lost_by_closing(self, world: Adventure) -> list[str]:
        """Return the names of the items on the ground, and of the beasts and carts if no hero is here to take them."""
        beasts = [] if world.heroes() else world.carriers
        return [item.name for item in world.ground] + [beast.name for beast in beasts]

    def loose_items(self, world: Adventure) -> list[Any]:
        """Return this scene's own list of the items on the ground, which is not a copy."""
        return world.ground


class TwoD6Cast(OneHeroEach[Adventure]):
    """Tells an unconscious hero's player how to recover, and prepares an imported character for this table."""

    def how_to_recover(self, world: Adventure, hero: Adventurer) -> str:
        """Return a sentence that says the hero is unconscious and how they can wake, without checking that they are."""
        return f"{hero.name} is unconscious, and wakes when enough Wounds are mended. Ask an ally to Mend a Wound."

    def on_import(self, play: Play[Adventure], character: Adventurer) -> None:
        """Clear an imported character's grapple, Legacy, last target and standing order, which hold old ids.

        One who is dead or has left is recorded as having gone in the current session.
        """
        character.grappling = character.legacy = character.last_target = None
        character.left_in_session = None if character.is_active else play.world.session
        character.sunder = "ask"

    def possessions(self, character: Adventurer) -> Iterator[tuple[str, Possession]]:
        """Yield the character's items, even those in a pack, and their Wounds, each after the prefix for its id."""
        yield from (("i", item) for item in character.belongings())
        yield from (("w", wound) for wound in character.wounds)


class TwoD6Content(HomebrewContent[Adventure]):
    """Turns pack entries into characters and gear, and turns those back into entries."""

    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.make_foe)
    drop_loot = staticmethod(loot.drop_loot)

    def make_bystander(self, world: Adventure, library: Library, name: str) -> Adventurer:
        """Return an unarmed NPC with 0 in every attribute."""
        return Adventurer(name=name)

    def entries_in_play(self, world: Adventure, library: Library) -> Sequence[Content]:
        """Return this scene's Abilities, items and characters as pack entries, so that the GM can save them.

        Hidden characters are included, and so are repeats and things that the library already has.
        """
        made: list[Content] = [ability for character in world.characters for ability in character.abilities]
        made += [as_entry(Gear, item) for item in world.all_items()]
        return made + [creation.as_profile(character, library) for character in world.characters]


class TwoD6Moves(MoveRules[Adventure]):
    """The hooks for making a pack's move in 2D6, where harm is Wounds, and `spend` and `gain` are Fate points."""

    move_roll = staticmethod(maneuvers.read_pack_move_roll)

    def read_mover(
        self, form: Form[Adventure], among: Sequence[Any], why_not: Callable[[Any], str | None], *, is_free: bool
    ) -> Adventurer:
        """Ask which character makes a pack's move, among those whom `why_not` allows. They must be conscious.

        Unless the move `is_free`, they must also be able to take an Action, and not be in a grapple.
        """

        def why_not_now(one: Adventurer) -> str | None:
            return acting.why_not_awake(one) if is_free else acting.why_no_turn(form, one) or acting.why_not_free(one)

        mover: Adventurer = form.actor(among, why_not=lambda one: why_not(one) or why_not_now(one))
        return mover

    def use_turn(self, play: Play[Adventure], mover: Adventurer) -> None:
        """End the mover's turn and any Legacy, if they are in a fight. Their aid is not used up here."""
        play.world.fight.end_turn(mover)

    def apply(self, play: Play[Adventure], character: Adventurer, effects: CoreEffects, other: Any) -> Steps:
        """Apply a move's effects to `character`: mend their worst Wounds and change their Fate at once.

        Returns the steps that deal `harm` as Wounds, ignoring Armor. Any Wound kills a character who is already
        unconscious. `other` is the attacker, or None. Someone who is dead or has left is not mended.
        """
        wounds.mend_worst(play, character, effects.heal if character.is_active else 0)
        lose_and_gain_fate(play, character, effects.spend, effects.gain)
        return wounds.wound_steps(play.world, character, effects.harm, character.unconscious, id_of(other))

    def harm_warning(self, world: Adventure, character: Adventurer, harm: int) -> str | None:
        """Return a warning if `harm` Wounds would make the character pass out or die, or else None."""
        setback = wounds.setback_from_wounds(world, character, harm, character.unconscious)
        return f"{character.name} could {setback.what}." if setback else None

    def is_hurt(self, world: Adventure, character: Adventurer) -> bool:
        """Whether the character has any Wound."""
        return bool(character.wounds)

    def roll_step(self, move: OwnMove, step: MoveRoll) -> Step[Adventure]:
        """Replace the kit's step with a `SpecialManeuver`, so that play can pause for a reroll with Fate."""
        return maneuvers.SpecialManeuver(step.target, step.results, step.targets, roll=step.roll)
