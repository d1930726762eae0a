"""Fellowship's hooks, which the engine and the kit call for scenes, characters, pack content and custom moves."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from tableside.engine.cast_rules import Possession
from tableside.engine.content import Content, as_entry
from tableside.engine.content_rules import ActionWording
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.steps import Steps
from tableside.engine.text import sentence
from tableside.games.fellowship import (
    advantages,
    bonds,
    creation,
    damage,
    gear,
    healing,
    levels,
    prices,
    rolling,
    scenes,
)
from tableside.games.fellowship.characters import AnyCharacter, Hero, Outsider, OutsiderStat, Target
from tableside.games.fellowship.content_types import Advancement, Companion, Enemy, Gear, Playbook
from tableside.games.fellowship.move_wording import BasicMove, replaced_wording
from tableside.games.fellowship.state import Advantage, Campaign
from tableside.kit.form_defaults import heroes_first
from tableside.kit.heroes import OneHeroEach
from tableside.kit.homebrew.content_rules import HomebrewContent
from tableside.kit.homebrew.effect_types import CoreEffects
from tableside.kit.homebrew.move_rules import MoveRules
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.scene_rules import KitSceneRules


class FellowshipScenes(KitSceneRules[Campaign]):
    """Moves Companions, Advantages and other scene state when the party splits or rejoins."""

    def with_followers(self, world: Campaign, leaving: Sequence[AnyCharacter]) -> list[AnyCharacter]:
        """Return the leaving characters, plus each Companion whose Bond holders in this scene are all leaving."""
        followers = [
            one
            for one in world.companions()
            if (holders := [hero for hero in world.living() if hero.bonds_with(one)])
            and all(hero in leaving for hero in holders)
        ]
        return [*leaving, *(one for one in followers if one not in leaving)]

    def warnings_on_leaving(self, world: Campaign, leaving: Sequence[AnyCharacter]) -> list[str]:
        """Return a warning for each Advantage that would be lost because its holder and its target are separated."""
        return [
            f"The Advantage over {world.name_of(one.over)} is lost: {sentence(one.name)}"
            for one in self._separated_advantages(world, leaving)
        ]

    def on_leave(self, play: Play[Campaign], leaving: Sequence[AnyCharacter], destination: Campaign) -> None:
        """Move the leaving characters' Advantages and temporary solutions to their new scene.

        An Advantage is lost if its holder and its target are separated, and a target that is a thing always stays
        behind. Heroes who are separated stop being partners. If the Overlord leaves, their presence goes with them.
        """
        world = play.world
        ids, parted = {one.id for one in leaving}, self._separated_advantages(world, leaving)
        destination.advantages += [one for one in world.advantages if one.holder in ids and one not in parted]
        world.advantages = [one for one in world.advantages if one.holder not in ids and one not in parted]
        destination.stopgaps += [one for one in world.stopgaps if one.hero in ids]
        world.stopgaps = [one for one in world.stopgaps if one.hero not in ids]
        for hero in world.heroes_here():
            hero.partners = [id for id in hero.partners if (id in ids) == (hero.id in ids)]
        if any(isinstance(one, Outsider) and one.role == "overlord" and not one.is_hidden for one in leaving):
            destination.overlord_present |= world.overlord_present
            world.overlord_present = False

    def on_join(self, play: Play[Campaign], other: Campaign) -> None:
        """Merge the other scene's Advantages, temporary solutions and loot into this one. The kit merges the rest.

        The Overlord is present, and the shared Feast's bonus is used, if that was so in either scene. The heroes are
        between scenes only if they were in both.
        """
        world = play.world
        world.advantages += other.advantages
        world.stopgaps += other.stopgaps
        world.finds += other.finds
        world.between_scenes &= other.between_scenes
        world.overlord_present |= other.overlord_present
        world.shared_bonus_used |= other.shared_bonus_used
        super().on_join(play, other)

    def lost_by_closing(self, world: Campaign) -> list[str]:
        """Return the names of the Gear that lies in this scene, which nobody has taken."""
        return [item.name for item in world.finds]

    def follows_to_next_scene(self, foe: AnyCharacter) -> bool:
        """Return True for every foe except the Overlord, whose presence the GM sets for each scene."""
        return not (isinstance(foe, Outsider) and foe.role == "overlord")

    def outlasts_scene(self, world: Campaign, character: AnyCharacter) -> bool:
        """Whether the GM is likely to want a character after their scene has finished.

        That is so of an Overlord or a General in play, the party, and anyone who is hidden or has notes.
        """
        return scenes.is_leader(character) or super().outlasts_scene(world, character)

    def on_send_off(self, play: Play[Campaign], leaving: Sequence[Outsider], *, scene_goes_on: bool) -> None:
        """Forget that NPCs who go off stage had withdrawn from a fight, and keep the heroes' Bonds with them.

        If an Overlord who is not hidden leaves in mid-scene, they are no longer present.
        """
        super().on_send_off(play, leaving, scene_goes_on=scene_goes_on)
        for outsider in leaving:
            bonds.keep_bonds_with(play.world, outsider)
            if scene_goes_on and outsider.role == "overlord" and not outsider.is_hidden:
                play.world.overlord_present = False

    def on_return(self, play: Play[Campaign], character: Outsider, missed: Sequence[str]) -> None:
        """Record the periods that a returning NPC has `missed`, for `periods.catch_up` to apply later.

        A Companion becomes an ordinary NPC if no living hero has a Bond with them any more.
        """
        super().on_return(play, character, missed)
        character.is_companion &= any(hero.bonds_with(character) for hero in play.world.fellowship())

    def _separated_advantages(self, world: Campaign, leaving: Sequence[AnyCharacter]) -> list[Advantage]:
        """Return the Advantages whose holder and target would end up in different scenes. A thing never leaves."""
        ids = {one.id for one in leaving}
        return [one for one in world.advantages if (one.holder in ids) != (one.over.id in ids)]


class FellowshipCast(OneHeroEach[Campaign]):
    """Applies the rules for playbooks, first Bonds and levels when a character is added, assigned or imported."""

    is_unique = staticmethod(scenes.is_leader)
    find_unique = staticmethod(scenes.find_same_leader)
    on_shown_or_hidden = staticmethod(scenes.update_overlord_presence)

    def is_present(self, world: Campaign, character: Outsider) -> bool:
        """Whether the NPC is really here: they have not left the story, and are not an absent Overlord.

        A defeated NPC still counts as present.
        """
        return world.is_here(character) and character.status != "left"

    def make_present(self, character: Outsider) -> None:
        """Return an NPC who has left the story to play. A defeated one stays defeated."""
        if character.status == "left":
            character.status = "active"

    def on_hero_added(self, play: Play[Campaign], hero: Hero) -> None:
        """Ask the new hero and every other hero to write their first Bonds with each other."""
        bonds.ask_for_first_bonds(play, hero)

    def why_seat_cannot_play(self, world: Campaign, seat: str, hero: Hero) -> str | None:
        """Return why the seat cannot be given this hero, or None. Nothing is raised.

        The hero cannot be dead, or have the playbook of the dead hero whom they would replace. One who is not at the
        table yet also cannot have a living hero's playbook.
        """
        if hero.status == "dead":
            return world.why_out(hero)
        why_not = creation.why_not_same_playbook if world.find(hero.id) is hero else creation.why_not_playbook
        return why_not(world, seat, hero.playbook)

    def on_hero_given(self, play: Play[Campaign], hero: Hero, seat: str) -> None:
        """Ask this hero and the others for their first Bonds with each other.

        If the hero replaces the seat's dead hero, raise them to that hero's level, and ask for their Advancements.
        """
        bonds.ask_for_first_bonds(play, hero)
        if lost := play.world.dead_hero_of(seat):
            levels.raise_to(play, hero, lost.level)

    def on_import(self, play: Play[Campaign], character: AnyCharacter) -> None:
        """Clear whatever on an imported sheet belongs to its old table.

        An NPC stops being a Companion. A hero loses their Bonds, their Fellowship Moves with the Gear that those
        brought, and everything about their last scene. Gear that they had borrowed becomes their own.
        """
        character.hero = isinstance(character, Hero)
        if isinstance(character, Outsider):
            character.is_companion = False
            return
        if character.bonds:
            play.say(f"{character.name}’s Bonds are not imported, because they were with characters at another table.")
        character.bonds, character.partners, character.answers, character.fellowship_moves = [], [], [], []
        character.died_in_session, character.behind, character.had_offer = None, None, False
        character.is_down = character.status == "taken_out"
        character.items = [item for item in character.items if not item.granted_by]
        for item in character.items:
            item.lent_by = None
        character.marks = list(dict.fromkeys(character.marks))

    def possessions(self, character: AnyCharacter) -> Iterator[tuple[str, Possession]]:
        """Yield a hero's items, even lost ones, each after the prefix for its id. An NPC has none."""
        if isinstance(character, Hero):
            yield from (("i", item) for item in character.items)


class FellowshipContent(HomebrewContent[Campaign]):
    """Turns pack entries into NPCs and items, and turns those back into entries that a pack can save."""

    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.make_foe)
    drop_loot = staticmethod(gear.drop_loot)

    def __init__(self, built_in_moves: Sequence[BasicMove]) -> None:
        self._built_in_moves = built_in_moves

    def make_bystander(self, world: Campaign, library: Library, name: str) -> Outsider:
        """Return a neutral NPC called `name`, whose one stat is "Capable". They are not added to the world."""
        return Outsider(name=name, role="other", stats=[OutsiderStat("Capable")])

    def reworded_actions(self, library: Library) -> Mapping[str, ActionWording]:
        """Return the table's wording of each basic Move that a pack has changed, by the Move's name."""
        return replaced_wording(library, self._built_in_moves)

    def follow_profile(self, character: AnyCharacter, library: Library, before: Library | None) -> None:
        """Update a hero's Advancements and their playbook's name to match the library. An NPC is not changed.

        `before` is the library before it changed. If it is None, no Advancement is added or dropped.
        """
        if isinstance(character, Hero):
            levels.follow_playbook(character, library, before)

    def entries_in_play(self, world: Campaign, library: Library) -> Sequence[Content]:
        """Return pack entries for everyone in this scene, so that the GM can save them.

        A hero gives a playbook and an entry for each item. An NPC gives a `Companion` if their role is "other", or else
        an `Enemy`.
        """
        made: list[Content] = []
        for one in world.characters:
            rules = one.rules_to_save(library)
            if isinstance(one, Hero):
                made += map(gear.as_gear, one.items)
                options = [as_entry(Advancement, option) for option in one.options]
                own = [item.name for item in one.items if not item.found and library.find(Gear, item.name)]
                made.append(Playbook(name=one.playbook, people=one.people, gear=own, advancements=options, **rules))
            else:
                stats = [stat.name for stat in one.stats]
                npc = Companion(name=one.name, text=one.about, emblem=one.likeness.emblem, stats=stats, **rules)
                is_neutral = one.role == "other"
                made.append(npc if is_neutral else as_entry(Enemy, npc, role=one.role, outclasses=one.outclasses))
        return made


class FellowshipMoves(MoveRules[Campaign]):
    """Rolls the custom moves that packs define, and applies their effects as damage, prices and Advantages."""

    move_roll = staticmethod(rolling.read_custom_move_roll)

    def read_mover(
        self,
        form: Form[Campaign],
        among: Sequence[AnyCharacter],
        why_not: Callable[[AnyCharacter], str | None],
        *,
        is_free: bool,
    ) -> AnyCharacter:
        """Ask which character makes a custom move, with the heroes listed first.

        Those whom `why_not` refuses cannot. Unless the move `is_free`, nor can one who must answer a question first.
        """
        return form.actor(
            heroes_first(among), why_not=lambda one: why_not(one) or (None if is_free else form.why_held(one))
        )

    def needs_target(self, move: OwnMove) -> bool:
        """Whether the move needs a target: it uses one, or it gives an Advantage, which must be over someone."""
        return move.has_target() or any(one.gain for party in ("you", "party") for one in move.effects_on(party))

    def apply(
        self, play: Play[Campaign], character: AnyCharacter, effects: CoreEffects, other: AnyCharacter | None
    ) -> Steps:
        """Apply a move's effects to `character`, and return the steps that deal its damage and ask for its prices.

        `heal` clears marked stats at once. For a hero, each `spend` is a price, and each `gain` is an Advantage over
        `other`, if there is one. `other` also counts as the attacker.
        """
        for mark in healing.marks_of(play.world, character)[: effects.heal]:
            healing.heal(play, mark)
        steps = damage.damage_to(play.world, character, other, count=effects.harm)
        if isinstance(character, Hero):
            steps += [prices.Price(character.id, effects.source) for _ in range(effects.spend)]
            if other:
                for _ in range(effects.gain):
                    over = Target(other.id, other.name)
                    edge = Advantage(name=effects.source, over=over, holder=character.id, source="earned")
                    advantages.gain_advantage(play, edge)
        return steps

    def harm_warning(self, world: Campaign, character: AnyCharacter, harm: int) -> str | None:
        """Return a warning if `harm` is more than the character's unmarked stats can take, or else None.

        Armor is not counted.
        """
        if isinstance(character, Hero) and harm > len(character.unmarked):
            return f"{character.name} could be Taken Out."
        if isinstance(character, Outsider) and harm > len(character.unmarked):
            return f"{character.name} could {'cost someone a Bond' if character.is_companion else 'be defeated'}."
        return None

    def is_hurt(self, world: Campaign, character: AnyCharacter) -> bool:
        """Whether the character has any marked stat."""
        return character.own_numbers()["Marks"] > 0
