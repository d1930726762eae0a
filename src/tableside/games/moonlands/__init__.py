"""Moonlands: magi and their Dream Creatures, in a Fate game."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tableside.engine.forms import Form
from tableside.engine.library import Content, Library, as_entry
from tableside.engine.play import Play, Sitting
from tableside.engine.rolls import Roll
from tableside.engine.steps import Steps
from tableside.games.moonlands import (
    aspects,
    challenges,
    compels,
    conceding,
    conflict,
    creation,
    defending,
    energy,
    growth,
    magic,
    maps,
    outcomes,
    relics,
    sheets,
    stories,
    trials,
    whole_side,
)
from tableside.games.moonlands.content_types import Creature, Foe, Map, ReadyMagi, Relic, Rival, Skill, Spell, Stunt
from tableside.games.moonlands.panels import panels, suggestions
from tableside.games.moonlands.state import Being, Story
from tableside.games.moonlands.tags import Tab
from tableside.games.moonlands.turns import Turn, read_actor
from tableside.games.moonlands.upgrades import to_version_2
from tableside.kit import moves as pack_moves
from tableside.kit import turns as taking_turns
from tableside.kit.fate import lose_and_gain_fate
from tableside.kit.game import KitGame, Possession
from tableside.kit.move_types import Effects, OwnMove


class Moonlands(KitGame[Story]):
    """The game `moonlands`."""

    name = "Moonlands"
    blurb = "Magi spend themselves to dream creatures out of their rings. A Fate game of Aspects and Energy."
    hue = 275
    backdrop = "night"
    gm_title = "Storyteller"
    lore_title = "Facts"
    world = Story
    chapters = (
        *(trials, pack_moves, whole_side, conflict, conceding, magic, relics, taking_turns, compels),
        *(challenges, defending, outcomes, energy, growth, aspects, maps, stories, creation),
    )
    content = {
        "magi": ReadyMagi,
        "skills": Skill,
        "creatures": Creature,
        "spells": Spell,
        "relics": Relic,
        "foes": Foe,
        "rivals": Rival,
        "maps": Map,
        "moves": Stunt,
    }

    sheet = staticmethod(sheets.sheet)
    summary = staticmethod(sheets.summary)
    panels = staticmethod(panels)
    suggestions = staticmethod(suggestions)
    turns = staticmethod(taking_turns.awaited_turns)
    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.make_foe)
    lay_down = staticmethod(relics.lay_down)
    upgrades = (to_version_2,)

    def stats(self, sitting: Sitting[Story], character: Being) -> dict[str, int]:
        return {name: character.total(name) for name in challenges.skill_names(sitting.library, character)}

    def cut_ties(self, play: Play[Story], character: Being) -> None:
        character.magi = character.ring = character.zone = character.behind = None
        character.wards, character.orders.tags, character.compelled_at = [], [], 0

    def possessions(self, character: Being) -> Iterator[tuple[str, Possession]]:
        powers: list[Possession] = [*character.rings, *character.spells, *character.relics]
        yield from (("p", power) for power in powers)
        yield from (("a", aspect) for aspect in character.aspects)

    def heeds_posts(self, world: Story) -> bool:
        return any(being.compelled_at for being in world.everyone())

    def tidy(self, play: Play[Story]) -> None:
        play.world.drop_the_absent()
        maps.update_places(play.world)
        energy.update_tracks(play)
        play.world.keep_sides_together()
        conceding.update_conceding(play)
        play.world.count_fate()

    def settled(self, play: Play[Story]) -> None:
        stories.catch_up(play)
        taking_turns.advance(play)

    def greet(self, play: Play[Story], hero: Being) -> None:
        # Everyone learns of a new magi, wherever they come in.
        play.world.storyteller.fate += 1
        play.world.fate_counted += 1

    def is_hurt(self, character: Being) -> bool:
        return character.stress > 0

    def foresee(self, world: Story, character: Being, effects: Effects) -> str | None:
        if energy.overflow(world, character, effects.harm) and world.is_party(character):
            return f"{character.name} has no room for {effects.harm} more stress, and could be taken out."
        return None

    def own_move(self, form: Form[Story], move: OwnMove) -> tuple[Being, Roll, Callable[[Play[Story]], object]]:
        turn = Turn(Tab(form), read_actor(form))
        skill = challenges.read_skill(form, turn.actor, move.allowed(challenges.skill_names(form.library, turn.actor)))
        turn.is_over = True
        return turn.actor, turn.effort(skill, move.name).roll, turn.take

    def apply(self, play: Play[Story], character: Being, effects: Effects, other: Any) -> Steps:
        if healed := min(effects.heal, character.stress):
            character.stress -= healed
            play.note(character, f"{character.name} recovers {healed} stress.")
        lose_and_gain_fate(play, play.world.purse(character), effects.spend, effects.gain)
        return [energy.Stress(character.id, effects.harm)] if effects.harm else []

    def pack_entries(self, world: Story, library: Library) -> Sequence[Content]:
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
                    )
                )
        return made
