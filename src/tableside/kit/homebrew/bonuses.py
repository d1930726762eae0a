"""Deciding which of a roll's candidate bonuses apply, adding them up, and paying for them."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import partial
from typing import Any

from msgspec import Struct

from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.rolls import Mod, Roll, most_hidden
from tableside.engine.text import fold, listed
from tableside.engine.world import id_of
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.amounts import evaluate, names_target, with_one_more_die
from tableside.kit.homebrew.candidate_bonuses import CandidateBonus, RollContext, candidate_bonuses
from tableside.kit.homebrew.changes import drop_traits
from tableside.kit.homebrew.held_traits import HeldTrait
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import ANY, number_named
from tableside.kit.homebrew.rule_types import Bonus
from tableside.kit.homebrew.trait_types import RuleSource
from tableside.kit.homebrew.usage_terms import Promised, UsageTerms
from tableside.kit.homebrew.wording import gain_in_words
from tableside.kit.world import AnyKitWorld


def _rules_out(one: Bonus, other: Bonus) -> bool:
    """Whether two bonuses have different tick boxes, of which only one can be ticked."""
    return bool(one.one_of) and fold(one.one_of) == fold(other.one_of) and fold(one.when) != fold(other.when)


class Tally(Struct):
    """The combined effect of some bonuses. `advantage` and `disadvantage` list the reasons for each."""

    mods: list[Mod] = []
    advantage: list[str] = []
    disadvantage: list[str] = []

    @property
    def total(self) -> int:
        """The sum of the modifiers, not counting any dice that they add."""
        return sum(mod.value for mod in self.mods)

    def join(self, roll: Roll) -> Roll:
        """Add the modifiers and any advantage to a roll, and return the roll.

        Several reasons for advantage give only one extra die, and advantage and disadvantage cancel out.
        """
        roll.mods = [*roll.mods, *self.mods]
        for name, reasons in (("Advantage", self.advantage), ("Disadvantage", self.disadvantage)):
            roll.notes = [*roll.notes, *([f"{name}: {', '.join(reasons)}"] if reasons else [])]
        if bool(self.advantage) != bool(self.disadvantage):
            is_better = bool(self.advantage) != roll.is_under
            roll.dice = with_one_more_die(roll.dice, is_better=is_better)
            roll.again = roll.again and with_one_more_die(roll.again, is_better=is_better)
        return roll


class Bonuses:
    """Works out the bonuses for one roll, the `roll_context`, and for any `numbers` that go with it, such as damage.

    The totals are in `self.roll` and `self.numbers`. `ticked` holds the folded `when` text of each ticked box. The
    costs are reserved in `promised`, and `pay` records them under `receipt`.
    """

    def __init__(
        self,
        world: AnyKitWorld,
        roll_context: RollContext | None,
        numbers: Sequence[RollContext] = (),
        ticked: Collection[str] = (),
        promised: Promised | None = None,
        receipt: str = "",
    ) -> None:
        """Calculate the totals at once, and reserve the costs in `promised`. Nothing is paid until `pay` is called."""
        self._world, self._roll_context, self._ticked, self._receipt = world, roll_context, ticked, receipt
        # A roll of pure chance or for an amount gets no bonus on "any" roll and does not count as a turn.
        self._kinds = list(roll_context.on) if roll_context else []
        if roll_context and not _is_luck_or_amount(world, roll_context):
            self._kinds.insert(0, ANY)
        self._promised: Promised = Promised(int) if promised is None else promised
        self._number_contexts = numbers
        self._counted: list[CandidateBonus] = []
        # The costs that the form shows, and the costs that are really paid. Each appears once, even if it serves
        # several numbers.
        self._shown: dict[tuple[str, str], UsageTerms] = {}
        self._owed: dict[tuple[str, str], UsageTerms] = {}
        self._count()

    def _count(self) -> None:
        """Calculate the totals, the tick boxes and the stat that is rolled, and reserve costs and one-roll traits."""
        roll_context, self._swapped_by = self._roll_context, ""
        # Whether players can tell that the cap lowers one of the roller's totals.
        self._is_over_cap = False
        # Each bonus that has a tick box, with the reason why it cannot be used, or None.
        self.offered: list[tuple[CandidateBonus, str | None]] = []
        # The stat that is rolled, and the one that players are told of. They differ if a secret decides the swap.
        self.stat = self.known_stat = roll_context.stat if roll_context else ""
        self.roll = self._tally_roll(roll_context) if roll_context else Tally()
        self.numbers = [
            self._tally(candidate_bonuses(self._world, one, one.on), one.is_on_sheet) for one in self._number_contexts
        ]
        for one in self._counted:
            if _lasts_one_roll(one.rule_source):
                self._promised[id(one.rule_source)] = 1

    def against(self, roll_context: RollContext, *numbers: RollContext) -> "Bonuses":
        """Return the same bonuses recalculated for another target of the same action. They are paid for only once."""
        other = copy(self)
        other._roll_context, other._number_contexts = roll_context, numbers
        other._count()
        return other

    def _tally_roll(self, roll_context: RollContext) -> Tally:
        """Total the bonuses on the roll itself, after applying any bonus that swaps the stat.

        This sets `stat` and `known_stat`. A ticked swap is always used, and an automatic one only if its stat is
        better.
        """
        world, kinds = self._world, self._kinds
        found = candidate_bonuses(world, roll_context, [*kinds, roll_context.stat])
        if not (swaps := [one for one in found if one.bonus.stat and roll_context.stat]):
            return self._tally(found)
        able = [one for one in swaps if self._is_wanted(one) and not self._why_not(one) and self._meets_secrets(one)]

        def rank(one: CandidateBonus) -> tuple[bool, int]:
            return bool(one.bonus.when), world.stat_score(roll_context.character, one.bonus.stat)

        def best_of(some: list[CandidateBonus]) -> CandidateBonus | None:
            # A ticked swap is always used. An automatic one is used only if its stat is better.
            best = max(some, key=rank, default=None)
            is_better = best and rank(best) > (False, world.stat_score(roll_context.character, roll_context.stat))
            return best if best and is_better and best.bonus.stat != roll_context.stat else None

        if known := best_of([one for one in able if not one.hides]):
            self.known_stat, self._swapped_by = known.bonus.stat, known.reason
            found = [
                *swaps,
                *(
                    one
                    for one in candidate_bonuses(world, roll_context, [*kinds, self.known_stat])
                    if not one.bonus.stat
                ),
            ]
        self.stat = best.bonus.stat if (best := best_of(able)) else roll_context.stat
        unused = [one for one in swaps if not (one.bonus.when or one is known or one.hides)]
        return self._tally([one for one in found if not any(one is other for other in unused)])

    def _is_wanted(self, candidate: CandidateBonus) -> bool:
        """Whether the bonus has no tick box, or its box is ticked."""
        return not candidate.bonus.when or fold(candidate.bonus.when) in self._ticked

    def _why_not(self, candidate: CandidateBonus) -> str | None:
        """Return the reason why a bonus cannot apply, as far as players can tell, or None."""
        if self._promised[id(candidate.rule_source)] and not any(
            one.rule_source is candidate.rule_source for one in self._counted
        ):
            return f"{candidate.rule_source.name} applies to only one roll."
        holder = candidate.terms.character
        if candidate.offered_as and candidate.offered_as not in holder.help_offered:
            return f"{holder.name} pays for this, and has not offered it. They can offer it from their sheet."
        for rival in self._counted if candidate.bonus.one_of else ():
            if _rules_out(rival.bonus, candidate.bonus):
                return f"It cannot be used together with “{rival.bonus.when}”."
        return self._why_unmet(candidate, candidate.known)

    def _meets_secrets(self, candidate: CandidateBonus) -> bool:
        """Whether the bonus's secret condition and secret cost are met."""
        return not self._why_unmet(candidate, candidate.hidden)

    def _why_unmet(self, candidate: CandidateBonus, terms: UsageTerms) -> str | None:
        """Return the reason why some terms are not met, or None.

        A cost that is already reserved is not counted again.
        """
        if terms.are_empty:
            return None
        if (key := (terms.character.id, terms.key)) in self._shown or key in self._owed:
            terms = terms._replace(cost={}, uses=None)
        return terms.why_not(self._world, candidate.look_up, self._promised)

    def _reserve(self, candidate: CandidateBonus) -> bool:
        """Reserve a bonus's cost, and return whether its secret terms are also met, in which case it applies.

        If it applies, its cost is recorded for `pay`. A ticked bonus owes the public part even if it does not apply.
        """
        if candidate.terms.are_empty:
            return True
        known, hidden, is_met = candidate.known, candidate.hidden, self._meets_secrets(candidate)
        character = known.character.id
        if self._shown.setdefault((character, known.key), known) is known:
            known.promise(self._world, self._promised)
        # Whoever ticks a box pays for it either way, or the payment would show whether it had counted.
        if is_met or candidate.bonus.when:
            self._owed.setdefault((character, known.key), known)
        if is_met and not hidden.are_empty and self._owed.setdefault((character, hidden.key), hidden) is hidden:
            hidden.promise(self._world, self._promised)
        return is_met

    def _tally(self, found: list[CandidateBonus], is_on_sheet: bool = False) -> Tally:
        """Total those of the bonuses that apply, reserve their costs, and enforce the character's cap.

        Each bonus with a tick box is added to `offered`. With `is_on_sheet`, passive bonuses are not added, because the
        number already includes them. A bonus that depends on a secret is listed even if it adds 0.
        """
        tally, capped, known_capped = Tally(), 0, 0
        for candidate in found:
            bonus, why_not = candidate.bonus, self._why_not(candidate)
            if bonus.when:
                self.offered.append((candidate, why_not))
            if not self._is_wanted(candidate) or (why_not and candidate.terms.character.visibility == "shown"):
                continue
            if not why_not:
                self._counted.append(candidate)
            counts, hides = not why_not and self._reserve(candidate), candidate.hides
            if is_on_sheet and bonus.is_passive:
                continue
            number, dice = evaluate(bonus.add if counts else 0, candidate.look_up)
            # A bonus that depends on a secret hides the roll even when it adds nothing.
            if number or dice or hides:
                tally.mods.append(Mod(number, candidate.reason, dice, hides))
                if candidate.rule_source.is_capped:
                    capped += number
                    known_capped += 0 if hides else number
            if counts and bonus.advantage:
                tally.advantage.append(candidate.reason)
            if counts and bonus.disadvantage:
                tally.disadvantage.append(candidate.reason)
        if capped and capped > (cap := found[0].terms.character.cap).most:
            tally.mods.append(Mod(cap.most - capped, cap.rule))
        if known_capped and self._roll_context and (owner := found[0].terms.character) is self._roll_context.character:
            self._is_over_cap |= known_capped > owner.cap.most
        return tally

    @property
    def has_choice(self) -> bool:
        """Whether there is a box that could be ticked.

        For a character with hidden numbers any box counts, because whether they can pay is a secret.
        """
        return any(
            why_not is None or candidate.terms.character.visibility != "shown" for candidate, why_not in self.offered
        )

    def mark(self, roll: Roll) -> Roll:
        """Record the roll's kinds, target and receipt on it, without adding the bonuses, and return the roll.

        This also notes any swap of the stat, and hides the roll's sum if the roller's numbers are hidden.
        """
        assert self._roll_context is not None
        roll.kinds, roll.target = list(filter(None, [*self._kinds, self.known_stat])), id_of(self._roll_context.target)
        roll.receipt = self._receipt
        if self._roll_context.character.visibility != "shown":
            roll.hides = most_hidden(roll.hides, "sum")
        if self._swapped_by:
            roll.notes = [*roll.notes, f"Rolled with {self._world.stat_label(self.known_stat)} ({self._swapped_by})"]
        return roll

    def join(self, roll: Roll) -> Roll:
        """Record the roll's kinds, target and receipt on it, add the bonuses and any advantage, and return it."""
        return self.roll.join(self.mark(roll))

    def automatic_bonuses_in_words(self, library: Library) -> list[str]:
        """Describe each of the roller's and their allies' bonuses that applies without a tick.

        A bonus is left out if it could reveal a secret or depends on the target.
        """
        roller = self._roll_context and self._roll_context.character
        own = (one for one in self._counted if one.terms.character is roller or one.bonus.whose == "allies")
        plain = (
            one for one in own if not (one.bonus.when or one.hides or names_target(one.bonus.add, one.bonus.needs))
        )
        return list(dict.fromkeys(f"{bonus_gain_in_words(one.bonus, library)} ({one.reason})" for one in plain))

    def cap_in_words(self) -> str:
        """Return a sentence that explains the cap if the roller's bonuses exceed it, or else "".

        Secret bonuses are not counted.
        """
        return f" But {self._roll_context.character.cap.rule}." if self._roll_context and self._is_over_cap else ""

    def show_costs(self, form: Form[Any]) -> None:
        """Show what the bonuses cost, beside the form's button."""
        for terms in self._shown.values():
            terms.show(form)

    def pay(self, play: Play[Any]) -> None:
        """Pay for the bonuses, and use up the one-roll traits and the allies' one-time offers that went into the roll.

        The traits end after the roll's effects, or at once if there is no receipt. Outside a fight, the roll also
        counts as the roller's turn, unless it is only for luck or for an amount.
        """
        for terms in self._owed.values():
            terms.pay(play, self._receipt)
        for one in self._counted:
            if one.terms.character.help_offered.get(one.offered_as) == "once":
                del one.terms.character.help_offered[one.offered_as]
        used = [one.rule_source for one in self._counted]
        roller = self._roll_context.character if self._roll_context and ANY in self._kinds else None
        involved = [roller, *(one.terms.character for one in self._counted)]
        for character in {id(one): one for one in involved if one}.values():
            if not any(trait.until == "roll" for trait in character.traits):
                continue
            is_over = partial(_ends_now, play.library, used, character is roller)
            if not self._receipt:
                drop_traits(play, character, is_over)
            for trait in filter(is_over, character.traits):
                trait.ends_with = character.receipt(self._receipt).id
        if roller and any(trait.until == "turn" for trait in roller.traits):
            # The receipt tells `finish_turn` that a roll still needs those traits.
            roller.receipt(self._receipt)
        if roller and not play.world.fight.includes(roller):
            periods.count_roll_as_turn(play, roller)


def _is_luck_or_amount(world: AnyKitWorld, roll_context: RollContext) -> bool:
    """Whether the roll is for a pack's move that depends on nothing but luck, or only gives an amount."""
    if roll_context.stat or len(roll_context.on) != 1:
        return False
    name, library = roll_context.on[0], world.library
    own = (
        move
        for rule_source in roll_context.character.rule_sources()
        for move in rule_source.carried.moves
        if move.name == name
    )
    move = next(own, None) or library.find(OwnMove, name)
    return move is not None and move.is_luck_or_amount(library)


def _lasts_one_roll(rule_source: RuleSource) -> bool:
    """Whether this is a trait that a character has gained directly, and whose `until` is "roll"."""
    return isinstance(rule_source, HeldTrait) and rule_source.until == "roll"


def _ends_now(library: Library, used: list[RuleSource], has_rolled: bool, trait: HeldTrait) -> bool:
    """Whether this roll uses up a trait that lasts for one roll. It is False if an earlier roll already has.

    The trait is used up if it is among the `used` rule sources, or if its holder made the roll (`has_rolled`) and none
    of its bonuses could serve a later roll or form.
    """
    if trait.ends_with or not _lasts_one_roll(trait):
        return False
    numbers = [number_named(library, name) for bonus in trait.bonuses for name in bonus.on]
    return any(trait is one for one in used) or (has_rolled and all(one and not one.is_used for one in numbers))


def bonus_gain_in_words(bonus: Bonus, library: Library) -> str:
    """Describe what a bonus gives and the numbers that it adds to, such as "+1 Armor". Kinds of roll are not named."""
    numbers = listed(name for name in bonus.on if library.lookup(("numbers",), name))
    return " ".join(filter(None, [gain_in_words(bonus, library), numbers]))
