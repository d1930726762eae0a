"""Fate points in 2D6: who may spend them, and the actions for awarding and spending them."""

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.state import Adventure
from tableside.kit.fate import FateReroll, award_fate, show_fate_cost, spend_fate, why_no_fate


def fate_payers(world: Adventure) -> list[Adventurer]:
    """Return the characters who have a Fate point and may spend it on a roll in this scene.

    That includes unconscious characters, lost heroes who have not been replaced, and NPCs here who are not hidden. It
    also includes heroes in other scenes, unless this scene is private.
    """
    near = world.characters if world.is_private else world.everyone()
    able = (one for one in near if one.fate and _may_spend(world, one))
    return [one for one in able if one.hero or world.scene_of(one) == world.thread_id]


def _may_spend(world: Adventure, character: Adventurer) -> bool:
    """Whether a character is allowed to spend Fate, whether or not they have any.

    Anyone in play may unless they are hidden, and so may a lost hero who has not been replaced.
    """
    if character.is_active:
        return not character.is_hidden
    # A hero who is dead or has left can still spend Fate for the others, until their player has a new hero.
    return character.hero and not world.is_replaced(character)


REROLLS = FateReroll(fate_payers)


@action("Award Fate", group="Rewards", who="gm", rule="Fate", icon="sparkle")
def award(form: Form[Adventure]) -> None:
    """Give Fate points for something brave, clever or funny. A Fate point rerolls any roll."""
    world = form.world
    here = world.unhidden()
    award_fate(form, [*here, *(hero for hero in world.visible_heroes() if hero not in here)], most=20)


@action("Spend a Fate point", group="Fate", rule="Fate", icon="sparkle")
def spend(form: Form[Adventure]) -> None:
    """Use this to reroll plain dice that you rolled by hand: spend the point here, and then roll again. Checks, attacks
    and damage have their own Reroll button.
    """
    # This only takes the point and logs what it was for. It rolls nothing.
    payers = [character for character in form.world.characters if _may_spend(form.world, character)]
    payer = form.actor(payers, why_not=why_no_fate)
    purpose = form.sentence("purpose", "Which roll is it for?")
    show_fate_cost(form, payer)
    spend_fate(form.done(), payer, 1, f"on {purpose}")
