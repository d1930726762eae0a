"""Bonuses to Armor from traits and Gear. Each cancels one point of damage, for a hero or for an NPC."""

from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.text import sentence
from tableside.games.fellowship.characters import AnyCharacter
from tableside.games.fellowship.state import Campaign
from tableside.kit.homebrew.amounts import evaluate
from tableside.kit.homebrew.candidate_bonuses import CandidateBonus, RollContext, candidate_bonuses
from tableside.kit.homebrew.usage_terms import Promised
from tableside.kit.homebrew.wording import terms_in_words


def has_armor_bonus(world: Campaign, target: AnyCharacter) -> bool:
    """Whether a character can use and pay for a bonus to Armor now, against damage that has no attacker.

    Gear with the tag Armor does not count.
    """
    return bool(usable_armor_bonuses(world, target, None))


def usable_armor_bonuses(world: Campaign, target: AnyCharacter, by: str | None) -> dict[str, CandidateBonus]:
    """Return the bonuses to Armor that `target` can use and pay for now, keyed by the value that the form sends.

    Each cancels one point of damage. Gear with the tag Armor is not among them. `by` is the id of the attacker.
    """
    found = candidate_bonuses(world, RollContext(target, ["Armor"], target=world.find(by)), ["Armor"])
    return {
        one.terms.key: one
        for one in found
        if evaluate(one.bonus.add, one.look_up).number > 0 and not one.terms.why_not(world, one.look_up, Promised(int))
    }


def automatic_armor(armor_bonuses: dict[str, CandidateBonus]) -> CandidateBonus | None:
    """Return the first of these bonuses to Armor that has no condition, or None. It applies without the GM's say."""
    return next((one for one in armor_bonuses.values() if not one.bonus.when), None)


def cancel_damage(play: Play[Campaign], target: AnyCharacter, armor_bonus: CandidateBonus) -> None:
    """Log that a bonus to Armor cancelled the damage, and pay its cost.

    If the bonus comes from a trait that lasts for one roll, that trait is removed.
    """
    thanks = f", thanks to {armor_bonus.reason}" if target.visibility == "shown" else ""
    play.say(sentence(f"{target.name} is unharmed{thanks}"))
    armor_bonus.terms.pay(play)
    target.traits = [one for one in target.traits if one is not armor_bonus.rule_source or one.until != "roll"]


def armor_label(claim: CandidateBonus, library: Library) -> str:
    """Return the form's label for a bonus to Armor: its source, followed by any cost and limit on uses."""
    return ", ".join([claim.reason, *terms_in_words("", claim.bonus.cost, claim.bonus.uses, library)])
