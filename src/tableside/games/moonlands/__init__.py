"""Moonlands: magi and their Dream Creatures, in a Fate game."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tableside.content.adventures import SCENE_ASPECTS
from tableside.engine.formats import only_new_fields
from tableside.engine.forms import Form
from tableside.engine.keys import at_name
from tableside.engine.library import Content, Library, as_entry
from tableside.engine.play import Play, Sitting
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.world import id_of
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
    maps,
    outcomes,
    relics,
    sheets,
    spells,
    stories,
    summoning,
    trials,
    whole_side,
)
from tableside.games.moonlands.beings import Being
from tableside.games.moonlands.content_types import (
    TERMS,
    Creature,
    Foe,
    Map,
    ReadyMagi,
    Region,
    Relic,
    Rival,
    Skill,
    Spell,
)
from tableside.games.moonlands.panels import panels, suggestions
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import Tab, taggable
from tableside.games.moonlands.turns import why_no_turn
from tableside.games.moonlands.upgrades import to_version_2
from tableside.kit import turns as taking_turns
from tableside.kit.endings import why_behind
from tableside.kit.fate import lose_and_gain_fate
from tableside.kit.game import KitGame, Possession
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.bonuses import Occasion
from tableside.kit.homebrew.chapters import CHAPTERS, CONTENT
from tableside.kit.homebrew.effect_types import CoreEffects
from tableside.kit.homebrew.move_types import OwnMove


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
        *(trials, *CHAPTERS, whole_side, conflict, conceding, summoning, spells, relics, taking_turns, compels),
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
        "moves": OwnMove,
        **CONTENT,
        "regions": Region,
    }
    pack_terms = (*TERMS, SCENE_ASPECTS)

    sheet = staticmethod(sheets.sheet)
    sheet_summary = staticmethod(sheets.summary)
    panels = staticmethod(panels)
    suggestions = staticmethod(suggestions)
    awaited_turns = staticmethod(taking_turns.awaited_turns)
    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.make_foe)
    lay_down = staticmethod(relics.lay_down)
    upgrades = (to_version_2, only_new_fields)

    def stats(self, sitting: Sitting[Story], character: Being) -> dict[str, int]:
        totals = challenges.skill_totals(sitting.library, character)
        skills = {
            at_name(name): total for own, total in totals.items() for name in (own, sitting.world.stat_label(own))
        }
        return skills | super().stats(sitting, character)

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
        periods.catch_up(play)

    def greet(self, play: Play[Story], hero: Being) -> None:
        # Everyone learns of a new magi, wherever they come in.
        play.world.storyteller.fate += 1
        play.world.fate_counted += 1

    def is_hurt(self, world: Story, character: Being) -> bool:
        return character.stress > 0

    def foresee(self, world: Story, character: Being, harm: int) -> str | None:
        if energy.overflow(world, character, harm) and world.is_party(character):
            return f"{character.name} has no room for {harm} more stress, and could be taken out."
        return None

    def read_mover(
        self, form: Form[Story], among: Sequence[Any], why_not: Callable[[Any], str | None], *, is_free: bool
    ) -> Being:
        def why_not_now(one: Being) -> str | None:
            return why_behind(form.world, one) if is_free else why_no_turn(form, one)

        own = next((one for one in among if not form.world.is_party(one)), None)
        mover: Being = form.actor(among, why_not=lambda one: why_not(one) or why_not_now(one), default=own)
        return mover

    def move_roll(self, form: Form[Story], mover: Being, move: OwnMove, dice: str, target: Any) -> Roll:
        skill = (
            challenges.read_skill(form, mover, [move.stat] if move.stat else None)
            if move.adds_stat(form.library)
            else ""
        )
        bonuses = challenges.read_help(form, Occasion(mover, [move.name], skill, target))
        return challenges.skill_roll(form.world, mover, bonuses, move.name, dice)

    def read_move_extras(
        self, form: Form[Story], mover: Being, roll: Roll, target: Any
    ) -> Callable[[Any], Step[Story]] | None:
        effort = challenges.read_effort(Tab(form), mover, roll, tags=taggable(form.world, mover, target))
        form.once_sent(lambda play: effort.tagging.pay(play, mover))
        return (lambda move: challenges.TaggedMove(effort, move=move)) if effort.tagging.tags else None

    def use_turn(self, play: Play[Story], mover: Being) -> None:
        mover.compelled_at = play.world.leader(mover).compelled_at = 0
        play.world.end_turn(mover)

    def apply(self, play: Play[Story], character: Being, effects: CoreEffects, other: Any) -> Steps:
        energy.recover(play, character, effects.heal)
        lose_and_gain_fate(play, play.world.purse(character), effects.spend, effects.gain)
        return [energy.Stress(character.id, effects.harm, by=id_of(other))] if effects.harm else []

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
                        **one.rules_to_save(library),
                    )
                )
        return made
