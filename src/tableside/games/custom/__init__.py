"""The custom game, whose stats, dice and moves all come from its packs."""

from tableside.engine.formats import only_new_fields
from tableside.engine.game import Branding
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.games.custom import acting, calls, creation, editing, gear, harm, layout, rolling, shared_sheets, sheets
from tableside.games.custom.content_types import Enemy, Gear, OwnNumber, OwnStat, Playbook, ReadyCharacter, SheetField
from tableside.games.custom.hooks import CustomCast, CustomContent, CustomScenes
from tableside.games.custom.move_rules import CustomMoves
from tableside.games.custom.rules import HUES, NAME, TERMS, Rules, rules_of
from tableside.games.custom.state import CustomWorld
from tableside.games.custom.tactic import CustomTactic
from tableside.games.custom.workshop import CustomWorkshop
from tableside.kit import turns as taking_turns
from tableside.kit.game import KitGame
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.chapters import CHAPTERS, CONTENT
from tableside.kit.homebrew.move_types import OwnMove


class Custom(KitGame[CustomWorld]):
    """A game that has no rules of its own, and plays whatever its packs define."""

    name = NAME
    blurb = "Write a game with your own stats, dice and moves, with no code. Start from scratch, or change one of ours."
    hue = HUES["teal"]
    world = CustomWorld
    upgrades = (only_new_fields,)
    chapters = (*CHAPTERS, rolling, calls, acting, harm, taking_turns, gear, creation, shared_sheets, editing)
    content = {
        "rules": Rules,
        "stats": OwnStat,
        "moves": OwnMove,
        **CONTENT,
        "numbers": OwnNumber,
        "fields": SheetField,
        "gear": Gear,
        "playbooks": Playbook,
        "characters": ReadyCharacter,
        "enemies": Enemy,
    }
    pack_terms = TERMS

    scene_rules = CustomScenes()
    cast_rules = CustomCast()
    content_rules = CustomContent()
    move_rules = CustomMoves()
    workshop = CustomWorkshop()

    sheet = staticmethod(sheets.sheet)
    sheet_summary = staticmethod(sheets.summary)
    panels = staticmethod(sheets.panels)
    suggestions = staticmethod(sheets.suggestions)
    awaited_turns = staticmethod(taking_turns.awaited_turns)
    forecaster = CustomTactic

    def branding(self, library: Library) -> Branding:
        """Return the name, blurb, colour, backdrop and rules page that the packs' `[rules]` give this game.

        The built-in blurb is used until the game has a name of its own.
        """
        rules = rules_of(library)
        blurb = self.blurb if rules.name == NAME else rules.blurb
        return Branding(rules.name, blurb, HUES[rules.colour], rules.backdrop, rules.text)

    def after_step(self, play: Play[CustomWorld]) -> None:
        """Take absent fighters out of the turn order, and give or remove the traits for being down from harm."""
        play.world.fight.remove_absent_fighters()
        harm.update_down_traits(play)

    def after_command(self, play: Play[CustomWorld]) -> None:
        """Fit the sheets to the current rules, and call `periods.catch_up` for traits, counters and clocks.

        Then update who is down, and pass on a finished turn.
        """
        layout.fit_sheets(play)
        # This comes before the turns advance, because a trait that ends here may be all that keeps a character out.
        periods.catch_up(play)
        harm.update_down_traits(play)
        taking_turns.advance(play)
        periods.catch_up(play)
