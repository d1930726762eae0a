"""2D6: a light adventure game for one to three evenings."""

from tableside.engine.errors import Refusal
from tableside.engine.formats import only_new_fields
from tableside.engine.play import Play
from tableside.games.two_d6 import (
    checks,
    combat,
    creation,
    enemies,
    fate,
    grapples,
    legacy,
    loot,
    maneuvers,
    moving_items,
    rest,
    sheets,
    wounds,
)
from tableside.games.two_d6.content_types import (
    TERMS,
    Ability,
    Beast,
    Enemy,
    Gear,
    ReadyCharacter,
)
from tableside.games.two_d6.hooks import TwoD6Cast, TwoD6Content, TwoD6Moves, TwoD6Scenes
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.tactic import TwoD6Tactic
from tableside.games.two_d6.upgrades import FormerAbility, FormerManeuver, FormerWoundTable, to_version_2
from tableside.kit import turns as taking_turns
from tableside.kit.game import KitGame
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.chapters import CHAPTERS, CONTENT
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.workshop import HomebrewWorkshop
from tableside.kit.random_tables.table_types import RandomTable


class TwoD6(KitGame[Adventure]):
    """The rules of 2D6, as the engine sees them."""

    name = "2D6"
    blurb = (
        "Quick, dangerous adventures for one to three evenings. "
        "Weapons can break, every Wound has a name, and dead heroes can still help."
    )
    hue = 28
    backdrop = "embers"
    world = Adventure
    chapters = (
        checks,
        enemies,
        combat,
        maneuvers,
        grapples,
        *CHAPTERS,
        wounds,
        taking_turns,
        rest,
        moving_items,
        fate,
        legacy,
        creation,
        loot,
    )
    content = {
        "characters": ReadyCharacter,
        "abilities": Ability,
        "maneuvers": OwnMove,
        **CONTENT,
        "gear": Gear,
        "beasts": Beast,
        "enemies": Enemy,
    }

    content_aliases = {"moves": "maneuvers", "wound_tables": "random_tables"}
    implied_keys = {"wound_tables": {"for_wounds": True}}
    former_keys = {Ability: FormerAbility, OwnMove: FormerManeuver, RandomTable: FormerWoundTable}
    pack_terms = TERMS
    scene_rules = TwoD6Scenes()
    cast_rules = TwoD6Cast()
    content_rules = TwoD6Content()
    move_rules = TwoD6Moves()
    workshop = HomebrewWorkshop()

    sheet = staticmethod(sheets.sheet)
    sheet_summary = staticmethod(sheets.summary)
    panels = staticmethod(sheets.panels)
    suggestions = staticmethod(sheets.suggestions)
    awaited_turns = staticmethod(taking_turns.awaited_turns)
    reroll_rule = fate.REROLLS
    upgrades = (to_version_2, only_new_fields)
    forecaster = TwoD6Tactic

    def after_step(self, play: Play[Adventure]) -> None:
        """Keep this scene consistent, whatever the step did, and log what changes.

        Absent fighters leave the turn order, characters pass out or wake up, and grapples that cannot go on end. A hero
        who has just died or left gains a Fate point.
        """
        world = play.world
        world.fight.remove_absent_fighters()
        for character in world.characters:
            if not wounds.is_taking_another_wound(play, character):
                wounds.update_consciousness(play, character)
            legacy.update_departure(play, character)
        for character in world.characters:
            grapples.update_grapple(play, character)

    def after_command(self, play: Play[Adventure]) -> None:
        """Pass the turn on if it is over, and do the kit's upkeep of traits, counters and clocks.

        Raises `Refusal`, which cancels the whole command, if any character or beast now carries too much.
        """
        taking_turns.advance(play)
        periods.catch_up(play)
        if reason := loot.why_anyone_overloaded(play.world):
            raise Refusal(reason, rule="Carrying")
