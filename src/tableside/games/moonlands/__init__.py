"""Moonlands, a Fate game in which magi spend Energy to summon Dream Creatures and cast spells.

A roll is called a Challenge, and adds a skill to four Fate dice. Aspects are phrases that can be tagged for +2. The GM
is called the Storyteller, and "magi" is both singular and plural.
"""

from tableside.content.adventures import SCENE_ASPECTS
from tableside.engine.formats import only_new_fields
from tableside.engine.keys import at_name
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.games.moonlands import (
    aspects,
    challenges,
    compels,
    conceding,
    conflict,
    creation,
    defending,
    energy,
    free_challenges,
    growth,
    maps,
    outcomes,
    relics,
    sheets,
    spells,
    stories,
    summoning,
    whole_side,
)
from tableside.games.moonlands.characters import MoonlandsCharacter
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
from tableside.games.moonlands.harm_gauge import EnergyGauge
from tableside.games.moonlands.hooks import MoonlandsCast, MoonlandsContent, MoonlandsMoves, MoonlandsScenes
from tableside.games.moonlands.panels import panels, suggestions
from tableside.games.moonlands.spell_trials import find_attempt
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tactic import MoonlandsTactic
from tableside.games.moonlands.upgrades import FormerRelic, to_version_2
from tableside.kit import turns as taking_turns
from tableside.kit.game import KitGame
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.chapters import CHAPTERS, CONTENT
from tableside.kit.homebrew.earlier_values import note_fallen_onlookers
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.workshop import HomebrewWorkshop


class Moonlands(KitGame[Story]):
    """Registers Moonlands' world, actions, content types and hooks with the engine."""

    name = "Moonlands"
    blurb = "Magi spend their Energy to summon Dream Creatures and cast spells. It is a Fate game."
    hue = 275
    backdrop = "night"
    gm_title = "Storyteller"
    lore_title = "Facts"
    world = Story
    chapters = (
        *(free_challenges, *CHAPTERS, whole_side, conflict, conceding, summoning, spells, relics, taking_turns),
        *(compels, challenges, defending, outcomes, energy, growth, aspects, maps, stories, creation),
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
    former_keys = {Relic: FormerRelic}
    pack_terms = (*TERMS, SCENE_ASPECTS)

    scene_rules = MoonlandsScenes()
    cast_rules = MoonlandsCast()
    content_rules = MoonlandsContent()
    move_rules = MoonlandsMoves()
    workshop = HomebrewWorkshop(EnergyGauge, find_attempt)

    sheet = staticmethod(sheets.sheet)
    sheet_summary = staticmethod(sheets.summary)
    panels = staticmethod(panels)
    suggestions = staticmethod(suggestions)
    awaited_turns = staticmethod(taking_turns.awaited_turns)
    upgrades = (to_version_2, only_new_fields)
    forecaster = MoonlandsTactic

    def stats(self, context: SeatContext[Story], character: MoonlandsCharacter) -> dict[str, int]:
        """Return the numbers that `@name` can stand for in a free roll: the kit's, and every skill, even at rank 0."""
        totals = challenges.skill_totals(context.library, character)
        skills = {
            at_name(name): total for own, total in totals.items() for name in (own, context.world.stat_label(own))
        }
        return skills | super().stats(context, character)

    def depends_on_posts(self, world: Story) -> bool:
        """Whether anyone has been Compelled and has not acted since. A post by their player allows another Compel."""
        return any(character.compelled_at for character in world.everyone())

    def after_step(self, play: Play[Story]) -> None:
        """Keep the world consistent: update the turn order, the map, stress tracks, wards and the GM's Fate.

        This can write in the log: it undreams creatures that cannot stay, and gives Fate points to whoever has
        conceded.
        """
        play.world.fight.remove_absent_fighters()
        maps.update_places(play.world)
        energy.update_tracks(play)
        play.world.keep_sides_together()
        play.world.remove_abandoned_wards()
        conceding.update_conceding(play)
        play.world.count_fate()

    def after_command(self, play: Play[Story]) -> None:
        """Apply any postponed scene endings, pass the turn on if it is over, and do the kit's homebrew upkeep."""
        note_fallen_onlookers(play)
        stories.catch_up(play)
        taking_turns.advance(play)
        periods.catch_up(play)
