"""Finding the bonuses that might apply to a roll, on the roller's sheet and on their allies'."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import Struct, structs

from tableside.engine.repeats import same_for_equal
from tableside.engine.rolls import Hiding
from tableside.engine.text import fold
from tableside.kit.homebrew.amounts import has_dice
from tableside.kit.homebrew.character_numbers import Numbers
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.effect_types import cost_now
from tableside.kit.homebrew.held_traits import HeldTrait, is_used_up
from tableside.kit.homebrew.named_copies import CopyRules
from tableside.kit.homebrew.rule_types import Bonus
from tableside.kit.homebrew.secrecy import Secrets
from tableside.kit.homebrew.trait_types import RuleSource
from tableside.kit.homebrew.usage_terms import UsageTerms
from tableside.kit.world import AnyKitWorld


class RollContext(NamedTuple):
    """Describes a roll or a number, so that a character's bonuses can be matched against it.

    `on` holds every name that a bonus could use for it, such as "Attack" and "melee attack".
    """

    character: KitCharacter
    on: Sequence[str]
    # The stat that is rolled, by its name in the rules.
    stat: str = ""
    target: KitCharacter | None = None
    # The character's things whose bonuses do not apply here, such as the weapons that they are not using.
    idle: Sequence[RuleSource] = ()
    # True for a number on the sheet, such as Armor, which already includes the passive bonuses.
    is_on_sheet: bool = False
    # False to leave out the bonuses that have a tick box, which saves time if none is ticked or will be shown.
    with_boxes: bool = True


class CandidateBonus(Struct):
    """One bonus that might apply to a roll, with what is needed to evaluate it and pay for it."""

    rule_source: RuleSource
    bonus: Bonus
    terms: UsageTerms
    # The part of its terms that players can check, and the part that is checked in secret as the roll is made.
    known: UsageTerms
    hidden: UsageTerms
    look_up: Numbers
    secrets: Secrets
    # For an ally's bonus that they must offer first, the text under which they do.
    offered_as: str = ""

    @property
    def hides(self) -> Hiding:
        """How much of the roll to hide so that players cannot tell what this bonus adds, or whether it applies.

        It is "dice" if a secret could change the dice or the stat, "sum" if only the total, and otherwise "".
        """
        bonus, secrets = self.bonus, self.secrets
        if secrets.hiding(bonus.needs) or any(map(secrets.has_counter, bonus.cost)):
            return "dice" if bonus.advantage or bonus.disadvantage or bonus.stat or has_dice(bonus.add) else "sum"
        is_secret_amount = (
            isinstance(self.rule_source, HeldTrait) and self.rule_source.is_forward and self.rule_source.secret
        )
        return "sum" if is_secret_amount else secrets.hiding(bonus.add)

    @property
    def reason(self) -> str:
        """The label for the bonus on a roll's card, such as "Night eyes, in darkness"."""
        name, when = self.rule_source.name, self.bonus.when
        if isinstance(self.rule_source, CopyRules) and when:
            # Its tick box already has the copy's name.
            name = self.rule_source.kind_name
        if self.bonus.whose == "allies" and not when:
            return f"{self.terms.character.name}’s {name}"
        return f"{name}, {when}" if when else name


def _share_a_box(one: Bonus, other: Bonus) -> bool:
    """Whether two bonuses have the same tick box, cost and uses, and so are paid for once."""
    return (
        bool(one.when)
        and fold(one.when) == fold(other.when)
        and (one.cost, one.uses, one.whose) == (other.cost, other.uses, other.whose)
    )


def candidate_bonuses(world: AnyKitWorld, roll_context: RollContext, names: Collection[str]) -> list[CandidateBonus]:
    """Return each bonus for the character whose `on` key has any of the `names`. Their terms are not checked.

    Their own come first, and then those that their allies give, whose tick boxes end with the ally's name. Bonuses from
    used-up traits, and from the rule sources in `roll_context.idle`, are left out.
    """
    roller, wanted = roll_context.character, frozenset(map(fold, names))
    found = _bonuses_of(world, roller, roll_context, wanted)
    for ally in world.helpers_of(roller):
        for one in _bonuses_of(world, ally, roll_context, wanted):
            when, is_another_player = one.bonus.when, world.player_of(ally) != world.player_of(roller)
            one.offered_as = when if one.bonus.needs_consent and is_another_player and not ally.shared else ""
            one.bonus = structs.replace(one.bonus, when=when and f"{when} ({ally.name})")
            found.append(one)
    return found


@same_for_equal()
def _bonuses_on(character: KitCharacter, wanted: frozenset[str], whose: str) -> list[tuple[int, int, str]]:
    """Return (rule source's index, bonus's index, key of its uses) for each bonus on the `wanted` folded names.

    Only bonuses with this `whose` are listed, and none from a used-up trait.
    """
    found = []
    for source_at, source in enumerate(character.rule_sources()):
        for at, bonus in enumerate(source.bonuses):
            if bonus.whose == whose and not wanted.isdisjoint(map(fold, bonus.on)) and not is_used_up(source):
                # Bonuses that share a tick box get the same key, so that they are paid for once.
                box = next(n for n, one in enumerate(source.bonuses) if n == at or _share_a_box(one, bonus))
                found.append((source_at, at, f"{source.name} bonus {box}"))
    return found


def _bonuses_of(
    world: AnyKitWorld, character: KitCharacter, roll_context: RollContext, wanted: frozenset[str]
) -> list[CandidateBonus]:
    """Return the bonuses on the `wanted` folded names that one character gives to their own roll or to an ally's.

    Their terms are not checked. Those from used-up traits and from `roll_context.idle` are left out.
    """
    if not (places := _bonuses_on(character, wanted, "yours" if character is roll_context.character else "allies")):
        return []
    sources, idle, found = character.rule_sources(), set(map(id, roll_context.idle)), []
    look_up, secrets = world.look_up(character, roll_context.target), Secrets(world, character, roll_context.target)
    for source_at, at, key in places:
        bonus = (source := sources[source_at]).bonuses[at]
        if id(source) not in idle and (roll_context.with_boxes or not bonus.when):
            terms = UsageTerms(character, source.name, key, bonus.needs, cost_now(bonus.cost, look_up), bonus.uses)
            known, hidden = terms.split(secrets)
            if not (hidden.are_empty or bonus.when):
                # With no tick box, a use is spent only if the secret terms are met. Running out would show that.
                known, hidden = known._replace(uses=None), hidden._replace(uses=known.uses)
            found.append(CandidateBonus(source, bonus, terms, known, hidden, look_up, secrets))
    return found
