"""The parts of a roll's form that come from homebrew: tick boxes for bonuses, and the odds of added results."""

from collections.abc import Sequence
from typing import Any

from tableside.engine.forms import Form
from tableside.engine.rolls import Mod, Roll
from tableside.engine.text import fold, listed, signed
from tableside.kit.homebrew.added_results import show_added_results
from tableside.kit.homebrew.amounts import why_unrollable
from tableside.kit.homebrew.bonuses import Bonuses, bonus_gain_in_words
from tableside.kit.homebrew.candidate_bonuses import CandidateBonus, RollContext
from tableside.kit.homebrew.secrecy import library_for_wording
from tableside.kit.homebrew.wording import terms_in_words, with_terms


def read_bonuses(form: Form[Any], roll_context: RollContext | None, *numbers: RollContext, prefix: str = "") -> Bonuses:
    """Ask which optional bonuses apply, show their costs, and return all the bonuses for the roll.

    `numbers` are any numbers that go with the roll, such as damage. `roll_context` is None if there are only numbers.

    The bonuses are paid for when the form is sent. Another character's bonus, such as a target's Armor, is offered only
    if the sender plays that character, or can see their numbers and the bonus is free or is meant for allies.
    """
    name, world = f"{prefix}bonuses", form.world
    given = form.args.get(name)
    # A tick can change the stat, and with it the other boxes, so the ticks are read before their field is made.
    wanted = {fold(one) for one in given[:100] if isinstance(one, str)} if isinstance(given, list) else set()
    boxes: dict[str, list[tuple[CandidateBonus, str | None]]] = {}
    if roll_context and form.mode == "send" and not given:
        roll_context = roll_context._replace(with_boxes=False)
    receipt, promised_before = _new_receipt(form, roll_context), form.promised.copy()
    found = Bonuses(world, roll_context, numbers, wanted, form.promised, receipt)
    for candidate, why_not in found.offered:
        character, bonus = candidate.terms.character, candidate.bonus
        if form.plays(character) or (
            form.knows_numbers(character) and (bonus.whose == "allies" or not (bonus.cost or bonus.uses))
        ):
            boxes.setdefault(fold(bonus.when), []).append((candidate, why_not))
    words = {some[0][0].bonus.when: some for some in boxes.values()}
    ticked = form.picks(
        name,
        "Do any of these apply?",
        words,
        note=lambda when: "; ".join(
            dict.fromkeys(_box_in_words(form, roll_context, candidate) for candidate, _ in words[when])
        ),
        why_not=lambda when: next(filter(None, (why_not for _, why_not in words[when])), None),
    )
    # The bonuses are counted again only if a tick that counted has been turned down.
    counted_ticks = wanted.intersection(fold(candidate.bonus.when) for candidate, _ in found.offered)
    if (ticks := set(map(fold, ticked))) != counted_ticks:
        form.promised.clear()
        form.promised.update(promised_before)
        found = Bonuses(world, roll_context, numbers, ticks, form.promised, receipt)
    for tally in (found.roll, *found.numbers):
        for mod in tally.mods:
            if mod.dice and (why := why_unrollable(mod.dice)):
                form.refuse(f"The dice of {mod.reason} cannot be rolled. {why}", name, "Limits")
    if (
        roll_context
        and form.is_shown
        and not prefix
        and form.knows_numbers(roll_context.character)
        and (counted := found.automatic_bonuses_in_words(form.library))
    ):
        form.note(f"Already included: {listed(counted)}.{found.cap_in_words()}")
    found.show_costs(form)
    form.pay_when_sent(found.pay)
    return found


def _new_receipt(form: Form[Any], roll_context: RollContext | None) -> str:
    """Return a receipt id for one roll's payments, or "" if there is no roll.

    A rerun of the command gets the same id.
    """
    if roll_context is None:
        return ""
    form.promised["rolls"] += 1
    roller = roll_context.character
    return f"{form.context.seq}:{roller.id}:{len(roller.receipts) + form.promised['rolls']}"


def _box_in_words(form: Form[Any], roll_context: RollContext | None, candidate: CandidateBonus) -> str:
    """Return the note beside a bonus's tick box: where it comes from, what it gives and what it costs."""
    character, bonus = candidate.terms.character, candidate.bonus
    whose = "" if roll_context and character is roll_context.character else f"{character.name}’s "
    words = library_for_wording(form.library, character, is_gm=form.seat.gm)
    terms = terms_in_words(candidate.hidden.needs, bonus.cost, bonus.uses, words)
    return with_terms(f"{whose}{candidate.rule_source.name}: {bonus_gain_in_words(bonus, words)}", terms)


def modifiers_in_words(mods: Sequence[Mod]) -> str:
    """Describe the GM's modifiers on a called roll, to follow the roll's name: " with +1 (cover)"."""
    return "".join(f" with {signed(mod.value)} ({mod.reason})" for mod in mods)


def show_roll(form: Form[Any], roll: Roll) -> Roll:
    """Show a roll's odds on the form, with any results that the roller's traits could add, and return the roll.

    If one of those results needs a target, this also asks for one and sets it on the roll.
    """
    show_added_results(form, roll)
    return form.odds(roll)
