"""Moonlands' hooks, which the engine and the kit call for scenes, characters, pack content and custom moves."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tableside.engine.cast_rules import Possession
from tableside.engine.content import Content, as_entry
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import listed_briefly
from tableside.engine.world import id_of
from tableside.games.moonlands import challenges, creation, energy, maps, relics, spells
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.content_types import Creature, Foe, Relic, Spell
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import PendingCosts, taggable
from tableside.games.moonlands.turns import why_no_turn
from tableside.kit.fate import lose_and_gain_fate
from tableside.kit.heroes import OneHeroEach
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.characters import Receipt
from tableside.kit.homebrew.content_rules import HomebrewContent
from tableside.kit.homebrew.effect_types import CoreEffects
from tableside.kit.homebrew.move_rules import MoveRules
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.roll_forms import read_bonuses
from tableside.kit.scene_rules import KitSceneRules


class MoonlandsScenes(KitSceneRules[Story]):
    """Moves creatures, maps, Aspects and other scene state when the party splits or rejoins."""

    def with_followers(self, world: Story, leaving: Sequence[MoonlandsCharacter]) -> list[MoonlandsCharacter]:
        """Return the leaving characters and everyone on their sides, since a magi and their creatures stay together."""
        return world.with_creatures(leaving)

    def on_leave(self, play: Play[Story], leaving: Sequence[MoonlandsCharacter], destination: Story) -> None:
        """Clear the leaving characters' conflict state, and take them off the map.

        Anyone who had conceded or been left in an earlier scene is back in play. They keep their stress and their
        creatures, because splitting the party does not end a scene.
        """
        for character in leaving:
            character.leave_conflict()
            character.zone, character.status = (
                None,
                "active" if character.status in ("left", "conceded") else character.status,
            )

    def warnings_on_joining(self, world: Story, other: Story) -> list[str]:
        """Return the kit's warnings about conflicts, and one that the other scene's map is lost if both have a map."""
        names = listed_briefly([zone.name for zone in other.zones])
        lost = (
            [f"These Zones and their Aspects will be removed, because a scene has only one map: {names}."]
            if world.zones and other.zones
            else []
        )
        return [*super().warnings_on_joining(world, other), *lost]

    def on_join(self, play: Play[Story], other: Story) -> None:
        """Merge the other scene's Aspects, dropped relics, conflict and clocks into this one.

        Its map is kept only if this scene has none. Its wards are adjusted so that they last as long as they would
        have.
        """
        world = play.world
        if not world.zones:
            world.zones, world.borders = other.zones, other.borders
        world.aspects += other.aspects
        world.dropped += other.dropped
        if other.is_private:
            world.fate_unseen += other.fate_unseen
        # A ward expires by Exchange number, so convert its number to this scene's count.
        ahead = other.round - world.round if world.turns else 0
        for ward in (ward for character in other.characters for ward in character.wards):
            ward.round -= ahead
        super().on_join(play, other)

    def lost_by_closing(self, world: Story) -> list[str]:
        """Return the names of the dropped relics, which are lost if this scene closes."""
        return [relic.name for relic in world.dropped]

    def follows_to_next_scene(self, foe: MoonlandsCharacter) -> bool:
        """Return False, because in Moonlands no foe is automatically present in the next scene."""
        return False

    def outlasts_scene(self, world: Story, character: MoonlandsCharacter) -> bool:
        """Whether the GM is likely to want the character after their scene. That includes every magi, even a rival."""
        return character.kind == "magi" or super().outlasts_scene(world, character)

    def can_go_off_stage(self, character: MoonlandsCharacter) -> bool:
        """Whether the character is anything but a summoned creature, which goes back to its Ring."""
        return character.magi is None

    def on_send_off(self, play: Play[Story], leaving: Sequence[MoonlandsCharacter], *, scene_goes_on: bool) -> None:
        """Forget that NPCs who go off stage had withdrawn from a fight, and undream their summoned creatures.

        The NPCs leave the map, and lose their conflict state and any postponed endings. They keep their stress and
        their consequences.
        """
        super().on_send_off(play, leaving, scene_goes_on=scene_goes_on)
        for character in leaving:
            for creature in play.world.creatures_of(character):
                energy.undream(play, creature, rests=False)
            character.behind, character.zone, character.exposed = None, None, False
            character.leave_conflict()

    def on_return(self, play: Play[Story], character: MoonlandsCharacter, missed: Sequence[str]) -> None:
        """Record the periods that a returning NPC has `missed`, for `periods.catch_up` to apply later.

        If a scene has ended meanwhile, their temporary Aspects are dropped. They are then also back in play if they had
        conceded, or are a magi who was taken out.
        """
        super().on_return(play, character, missed)
        if "scene" in missed:
            character.aspects = [aspect for aspect in character.aspects if aspect.kind]
            if character.status == "conceded" or (character.status == "out" and character.kind == "magi"):
                character.status = "active"


class MoonlandsCast(OneHeroEach[Story]):
    """The hooks for adding a magi, bringing an NPC into a scene, and importing a character from another table."""

    def on_hero_added(self, play: Play[Story], hero: MoonlandsCharacter) -> None:
        """Give the Storyteller a Fate point for the new magi."""
        # A new magi is public even in a private scene, so this point must not be counted as a private change.
        play.world.storyteller.fate += 1
        play.world.fate_counted += 1

    def is_present(self, world: Story, character: MoonlandsCharacter) -> bool:
        """Whether the character has not stayed behind in an earlier scene. One who is taken out is still present."""
        return character.status != "left"

    def make_present(self, character: MoonlandsCharacter) -> None:
        """Count the character as being in this scene, and put one who stayed behind or left the story back in play.

        One who is taken out or has conceded keeps that status.
        """
        character.fell_earlier = False
        if character.status in ("left", "gone"):
            character.status = "active"

    def on_import(self, play: Play[Story], character: MoonlandsCharacter) -> None:
        """Clear whatever refers to the old table, such as the character's summoner, Zone, wards and last Compel."""
        character.magi = character.ring = character.zone = character.behind = None
        character.wards, character.orders.tags, character.compelled_at = [], [], 0

    def possessions(self, character: MoonlandsCharacter) -> Iterator[tuple[str, Possession]]:
        """Yield (id prefix, thing) for each of the character's Rings, spells, relics and Aspects."""
        powers: list[Possession] = [*character.rings, *character.spells, *character.relics]
        yield from (("p", power) for power in powers)
        yield from (("a", aspect) for aspect in character.aspects)


class MoonlandsContent(HomebrewContent[Story]):
    """Turns pack entries into foes and relics, and turns what is in play back into entries that a pack can save."""

    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.make_foe)
    drop_loot = staticmethod(relics.drop_loot)

    def make_bystander(self, world: Story, library: Library, name: str) -> MoonlandsCharacter:
        """Return an ordinary person called `name`, with the usual Energy and no skills. They are not added yet."""
        return creation.make_foe(world, library, Foe(name=name, energy=creation.USUAL_ENERGY))

    def entries_in_play(self, world: Story, library: Library) -> Sequence[Content]:
        """Return pack entries for the scene's map, everyone's Rings, spells and relics, and non-magi foes."""
        made: list[Content] = [maps.as_map(world)] if world.zones else []
        for one in world.characters:
            made += [as_entry(Creature, ring) for ring in one.rings] + [as_entry(Spell, spell) for spell in one.spells]
            made += [as_entry(Relic, relic) for relic in one.relics]
            if one.kind != "magi" and not one.magi:
                names = [aspect.name for aspect in one.aspects if aspect.kind][:7]
                made.append(
                    Foe(
                        name=one.name,
                        text=one.about,
                        emblem=one.likeness.emblem,
                        aspects=names,
                        energy=one.energy,
                        skills=one.skills,
                        powers=one.powers,
                        wild=one.kind == "creature",
                        **one.rules_to_save(library),
                    )
                )
        return made


class MoonlandsMoves(MoveRules[Story]):
    """Rolls the custom moves that packs define, with tags, and applies their effects as stress and Fate points."""

    def read_mover(
        self, form: Form[Story], among: Sequence[Any], why_not: Callable[[Any], str | None], *, is_free: bool
    ) -> MoonlandsCharacter:
        """Ask which of `among` makes the move, and return them. The first who is not in the party is filled in.

        Besides `why_not`, a character must be able to take a turn. If the move `is_free`, they need only have no action
        open from an earlier scene.
        """

        def why_not_now(one: MoonlandsCharacter) -> str | None:
            return why_behind(form.world, one) if is_free else why_no_turn(form, one)

        own = next((one for one in among if not form.world.is_party(one)), None)
        mover: MoonlandsCharacter = form.actor(among, why_not=lambda one: why_not(one) or why_not_now(one), default=own)
        return mover

    def move_roll(self, form: Form[Story], mover: MoonlandsCharacter, move: OwnMove, dice: str, target: Any) -> Roll:
        """Ask for the skill, if the move adds one, and for bonuses, and return the move's roll without rolling it.

        The roll is of `dice`, or of four Fate dice if that is "". It has no tags yet.
        """
        skill = (
            challenges.read_skill(form, mover, [move.stat] if move.stat else None)
            if move.adds_stat(form.library)
            else ""
        )
        bonuses = read_bonuses(form, RollContext(mover, [move.name], skill, target))
        return challenges.skill_roll(form.world, mover, bonuses, move.name, dice)

    def read_move_extras(
        self, form: Form[Story], mover: MoonlandsCharacter, roll: Roll, target: Any
    ) -> Callable[[Any], Step[Story]] | None:
        """Ask for tags and a modifier, add them to `roll`, and arrange to pay for the tags when the form is sent.

        Returns a function that wraps the move's step in a `TaggedMove`, or None if nothing was tagged.
        """
        effort = challenges.read_tagged_roll(PendingCosts(form), mover, roll, tags=taggable(form.world, mover, target))
        form.pay_when_sent(lambda play: effort.tagging.pay(play, mover))
        return (lambda move: challenges.TaggedMove(effort, move=move)) if effort.tagging.tags else None

    def use_turn(self, play: Play[Story], mover: MoonlandsCharacter) -> None:
        """End the mover's turn if they are in a conflict. Having acted, they and their magi can be Compelled again."""
        mover.compelled_at = play.world.leader(mover).compelled_at = 0
        play.world.fight.end_turn(mover)

    def apply(self, play: Play[Story], character: MoonlandsCharacter, effects: CoreEffects, other: Any) -> Steps:
        """Apply `heal` to stress and `spend` and `gain` to Fate points, and return a step that deals any `harm`.

        A creature uses its magi's Fate points, and a foe uses the Storyteller's. The character may react to the harm
        first, but armor does not reduce it.
        """
        energy.recover(play, character, effects.heal)
        lose_and_gain_fate(play, play.world.purse(character), effects.spend, effects.gain)
        return energy.stress_steps(play.world, character, effects.harm, by=id_of(other)) if effects.harm else []

    def close_receipt(self, play: Play[Story], character: MoonlandsCharacter, receipt: Receipt) -> None:
        """Forget what was paid for the spell with this receipt, if there is one.

        If its roll was never made, first give back its shared tags, and its Energy unless the magi is taken out.
        """
        spells.close_casting(play, character, receipt)

    def harm_warning(self, world: Story, character: MoonlandsCharacter, harm: int) -> str | None:
        """Return a warning if the harm would overflow the track of a party member, or else None.

        Foes get no warning.
        """
        if energy.overflow(world, character, harm) and world.is_party(character):
            return f"{character.name} has too little Energy for {harm} more stress, and could be taken out."
        return None

    def is_hurt(self, world: Story, character: MoonlandsCharacter) -> bool:
        """Whether the character has any stress. Consequences do not count, because moves cannot heal them."""
        return character.stress > 0
