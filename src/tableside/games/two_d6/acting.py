"""Form fields and checks that 2D6's Actions and attribute rolls share."""

from collections.abc import Callable, Sequence

from tableside.engine.common_fields import read_modifier
from tableside.engine.forms import Form
from tableside.engine.rolls import Band, Mod, Roll
from tableside.engine.text import fold
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.content_types import ATTRIBUTE_NAMED, ATTRIBUTES, Attribute
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.talents import names_weapon
from tableside.kit.homebrew.bonuses import Bonuses, Tally
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.roll_forms import read_bonuses

DIFFICULTIES = {7: "Easy 7", 9: "Moderate 9", 11: "Hard 11"}
SUCCESS = "Success"


def why_not_awake(character: Adventurer) -> str | None:
    """Return a refusal message if the character is unconscious, or else None."""
    return f"{character.name} is unconscious." if character.unconscious else None


def why_no_turn(form: Form[Adventure], character: Adventurer) -> str | None:
    """Return the reason why a character cannot take an Action now, or None.

    They cannot if they are unconscious, if it is not their turn in a fight, or if they must answer a question first.
    Grapples are checked separately, by `why_not_free` and `why_pinned`.
    """
    return why_not_awake(character) or form.world.fight.why_not_up(character) or form.why_held(character)


def why_not_free(character: Adventurer) -> str | None:
    """Return a refusal message if the character is in a grapple, or else None."""
    if character.grappling:
        return f"{character.name} is in a grapple. Use Wrestle, or attack with fists or a one-Hand weapon."
    return None


def why_pinned(character: Adventurer) -> str | None:
    """Return a refusal message if the character is pinned, or else None."""
    return f"{character.name} is pinned, and can only try to break free." if character.pinned else None


def read_actor(
    form: Form[Adventure],
    why_not: Callable[[Adventurer], str | None] = why_not_free,
    label: str = "Who",
    default: Adventurer | None = None,
) -> Adventurer:
    """Ask which of the sender's characters acts. They must be able to take an Action now, and pass `why_not`.

    By default, `why_not` refuses a character who is in a grapple. Without a `default`, a conscious NPC is preferred.
    The Action is not spent: call `use_action` after `form.done()`.
    """
    return form.actor(
        form.world.in_play(),
        label=label,
        why_not=lambda character: why_no_turn(form, character) or why_not(character),
        default=default or next((one for one in form.world.in_play() if one.seat is None and one.is_up), None),
    )


def read_target(form: Form[Adventure], actor: Adventurer) -> Adventurer:
    """Ask for a target, who can be anyone else in play, even a friend or someone unconscious.

    The default is a foe who can still fight: the one last attacked, or else the first. Refuses if nobody else is here.
    """
    foes = sorted(form.world.foes_of(actor), key=lambda one: one.id != actor.last_target)
    others = [character for character in form.world.in_play() if character is not actor]
    others.sort(key=lambda one: (one.is_party == actor.is_party, one.unconscious, not form.world.fight.includes(one)))
    return form.aim("target", "Target", others, foes, none="There is nobody else here.")


def read_dc(form: Form[Adventure]) -> int:
    """Ask for a difficulty and return it. The default is 9, and the form suggests Easy, Moderate and Hard."""
    return form.number("dc", "Difficulty", 9, least=-20, most=99, suggest=DIFFICULTIES)


def attribute_source(world: Adventure, character: Adventurer) -> Adventurer:
    """Return the character whose attributes and Talents this one rolls with: the lender of a Legacy, or themselves.

    In a fight, a Legacy applies only on the character's own turn.
    """
    if character.legacy and (not world.fight.includes(character) or world.fight.why_not_up(character) is None):
        return world.find(character.legacy) or character
    return character


def talent_for(world: Adventure, character: Adventurer, weapon: str) -> str | None:
    """Return the character's first Talent that applies to the weapon with this name, or None.

    "Swords" applies to a short sword. While a Legacy applies, the lender's Talents are used instead.
    """
    talents = attribute_source(world, character).talents
    return next((talent for talent in talents if names_weapon(world.library, talent, weapon)), None)


def read_talent(form: Form[Adventure], character: Adventurer, default: str | None = None) -> str | None:
    """Ask which Talent applies, and return it, or None. A character with a Legacy chooses among the lender's."""
    source = attribute_source(form.world, character)
    if source is not character:
        form.note(f"{character.name} has been lent a Legacy, and rolls with {source.name}’s attributes and Talents.")
    return form.maybe("talent", "Talent that fits (rerolls 1s)", source.talents, nothing="No Talent", default=default)


def read_attribute(form: Form[Adventure], only: str = "") -> Attribute:
    """Ask for an attribute, and return its key, such as "strength".

    If `only` is an attribute's standard name, it is the only choice. Any other text leaves all five.
    """
    names = form.world.attributes()
    return form.choose("attribute", "Attribute", {one: names[one] for one in names if fold(only) in ("", one)} or names)


def attribute_context(
    character: Adventurer, attribute: Attribute, *kinds: str, target: Adventurer | None = None
) -> RollContext:
    """Return the `RollContext` for a character's roll of an attribute, for finding the bonuses on it.

    `kinds` are the names by which bonuses refer to this roll, such as "Check".
    """
    return RollContext(character, kinds, ATTRIBUTES[attribute], target)


def defence_context(target: Adventurer, number: str, attacker: Adventurer | None = None) -> RollContext:
    """Return the `RollContext` for a target's "Avoid" or "Armor", for finding the optional bonuses to it."""
    return RollContext(target, [number], target=attacker, is_on_sheet=True)


def aid_for(character: Adventurer) -> list[Mod]:
    """Return what their allies' aid adds to a character's next roll."""
    return [Mod(1, f"aid from {name}") for name in character.aided_by]


def attribute_roll(
    world: Adventure, character: Adventurer, bonuses: Bonuses, label: str, talent: str | None, mods: Sequence[Mod] = ()
) -> Roll:
    """Build a roll of 2d6 plus the attribute in `bonuses.stat`, with its penalties, `mods` and any aid.

    A Legacy replaces the attribute's score, and a stat that is not an attribute adds nothing. A Talent rerolls each 1
    once. The roll has no bands, and the aid is not used up. To add the bonuses themselves, use `bonuses.join`.
    """
    source, own = attribute_source(world, character), []
    if attribute := ATTRIBUTE_NAMED.get(fold(bonuses.stat)):
        reason = f"{'' if source is character else source.name + '’s '}{world.attributes()[attribute]}"
        own = [Mod(getattr(source, attribute), reason), *character.penalties(attribute, world.house_rules)]
    return Roll(
        label=label,
        by=character.id,
        dice="2d6ro1" if talent else "2d6",
        again="2d6",
        mods=[*own, *mods, *aid_for(character)],
        notes=[f"Talent: {talent}"] if talent else [],
    )


def read_roll(form: Form[Adventure], character: Adventurer, attribute: Attribute, label: str, *kinds: str) -> Roll:
    """Ask for the Talent, bonuses and modifier on a roll of an attribute, and return the roll without bands.

    `label` is the roll's title, and `kinds` are the names by which bonuses refer to it, such as "Check". The bonuses
    are paid for when the form is sent. The caller uses up the aid, with `use_up_help` or `use_action`.
    """
    talent, bonuses = read_talent(form, character), read_bonuses(form, attribute_context(character, attribute, *kinds))
    return bonuses.join(attribute_roll(form.world, character, bonuses, label, talent, read_modifier(form)))


def against_dc(roll: Roll, dc: int, margin: int = 0) -> Roll:
    """Give a roll the bands of a check, and return it. Missing by up to `margin` is a partial success."""
    near_miss = [Band("Partial success, or at a cost", dc - margin)] if margin else []
    roll.bands = [Band(SUCCESS, dc, "good"), *near_miss, Band("Failure", None, "bad")]
    roll.against = f"DC {dc}"
    return roll


def _reasons_in_brackets(ticked: Tally) -> str:
    """Return the reasons for the ticked bonuses in brackets, such as " (Dodge)", or "" if there are none."""
    return f" ({'; '.join(mod.reason for mod in ticked.mods)})" if ticked.mods else ""


def against_avoid(
    roll: Roll, world: Adventure, target: Adventurer, ticked: Tally, beaten: str = SUCCESS, not_beaten: str = "Failure"
) -> Roll:
    """Give a roll the bands for beating a target's Avoid plus their `ticked` bonuses, and return the roll.

    `beaten` and `not_beaten` are the names of the two bands. A tie fails, unless the house rules say that ties hit. The
    Avoid is kept from players if the target's numbers are hidden.
    """
    avoid = target.avoid(world.house_rules) + ticked.total
    least = avoid if world.house_rules.ties_hit else avoid + 1
    roll.bands = [Band(beaten, least, "good"), Band(not_beaten, None, "bad")]
    # Record the target, because a reroll is made by whoever pays, and then the roller no longer shows which side
    # benefits.
    roll.at = target.id
    roll.against, roll.veiled = f"Avoid {avoid}{_reasons_in_brackets(ticked)}", target.visibility != "shown"
    return roll


def use_up_help(world: Adventure, character: Adventurer) -> None:
    """Clear the aid that a character has received, and outside a fight their Legacy. Each lasts for one roll."""
    character.aided_by = []
    if not world.fight.includes(character):
        character.legacy = None


def use_action(world: Adventure, character: Adventurer) -> None:
    """Spend a character's Action on a roll: clear their aid and any Legacy, and end their turn in a fight.

    It does not check that they may act. Build the roll first, or it will lack the aid and the Legacy.
    """
    use_up_help(world, character)
    world.fight.end_turn(character)
