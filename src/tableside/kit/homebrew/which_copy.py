"""Asking which named copy a move is about."""

from collections.abc import Callable
from typing import Any

from tableside.engine.forms import Form
from tableside.engine.keys import AT_NAME, NAMED_IN_AMOUNTS, amounts_in, at_name, within
from tableside.engine.library import Library
from tableside.kit.homebrew.amounts import refers_to
from tableside.kit.homebrew.changes import value_in_words
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.formula_wording import needs_in_words
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.named_copies import NamedCopy
from tableside.kit.homebrew.named_types import RANK, kind_named, ranks_of
from tableside.kit.homebrew.naming import all_kinds, copies_called, is_for_a_copy
from tableside.kit.homebrew.trait_types import Trait

WhyNot = Callable[[OwnMove], str | None]


def _names_to_ask(library: Library, character: KitCharacter, move: OwnMove) -> dict[str, bool]:
    """Return each name in a move that means one of the mover's copies, and whether the move needs them to have one.

    It needs one if it reads that copy's numbers or is paid from it. A trait's name in an amount only counts its copies.
    """
    if not library.once(all_kinds) and not character.named:
        return {}
    amounts = list(amounts_in(move))
    at_names = (found[2] for amount in amounts for found in AT_NAME.finditer(amount) if not found[1])
    read = [library.name_now(NAMED_IN_AMOUNTS, name) for name in at_names]
    counted = {name for name in read if library.find(Trait, name)}
    on_you = move.effects_on("you")
    given = [kind_named(library, name) for effects in on_you for name in effects.give]
    taken = [name for effects in on_you for name in effects.take]
    changed = [name for effects in on_you for name in effects.change]
    names = dict.fromkeys(
        [*taken, *(name for name in changed if not (given and (kind_named(library, name) or 0) in given))], False
    )
    if any(refers_to(amount, RANK) for amount in amounts):
        names |= {name: True for name in [*names, *read] if ranks_of(kind_named(library, name))}
    costs = (name for part in within(move) for name in getattr(part, "cost", ()))
    names |= dict.fromkeys([*(name for name in read if name not in counted), *costs], True)
    return {name: is_needed for name, is_needed in names.items() if is_for_a_copy(library, character, name)}


def has_choice_of_copy(library: Library, character: KitCharacter, move: OwnMove) -> bool:
    """Whether a move could be about more than one of a character's copies."""
    return any(len(copies_called(character, name)) > 1 for name in _names_to_ask(library, character, move))


def _why_not_this_copy(character: KitCharacter, move: OwnMove, copy: NamedCopy, why_not: WhyNot) -> str | None:
    """Return why a move's terms are not met with one copy, or None."""
    numbers = character.full_numbers()
    if move.needs and why_not(copy.applied_to(OwnMove(name=move.name, needs=move.needs), numbers)):
        return f"{move.name} works only if {needs_in_words(move.needs)}."
    return why_not(copy.applied_to(OwnMove(name=move.name, cost=move.cost, ask=move.ask), numbers))


def why_not_with_any_copy(library: Library, character: KitCharacter, move: OwnMove, why_not: WhyNot) -> str | None:
    """Return why a character cannot make a move, whichever copy they choose for it, or None.

    `why_not` checks the terms of a move.
    """
    for name, is_needed in _names_to_ask(library, character, move).items():
        copies = copies_called(character, name)
        if is_needed and not copies:
            return f"{character.name} has no {(kind_named(library, name) or move).name}."
        usable = next((one for one in copies if not _why_not_this_copy(character, move, one, why_not)), None)
        if usable:
            move = usable.applied_to(move, character.full_numbers())
        elif copies:
            return _why_not_this_copy(character, move, copies[0], why_not)
    return why_not(move)


def copy_note(character: KitCharacter, copy: NamedCopy) -> str:
    """Return the words beside a copy in a list of choices: its rank, and the values of its counters."""
    values = (f"{one.counter.name} {value_in_words(one)}" for one in copy.bound_counters(character.full_numbers()))
    return ", ".join(filter(None, [copy.rank, *values]))


def read_copies(
    form: Form[Any], mover: KitCharacter, move: OwnMove, why_not: WhyNot
) -> tuple[OwnMove, list[NamedCopy]]:
    """Ask which of the mover's copies a move is about. Return the move as it applies to them, and the copies.

    A copy with which the move fails `why_not` cannot be picked. Nothing is asked about a kind of which they have no
    copy.
    """
    chosen: list[NamedCopy] = []
    for name in _names_to_ask(form.library, mover, move):
        copies = copies_called(mover, name)
        if copies and not any(one.answers_to(name) for one in chosen):
            kinds = {one.kind.name for one in copies}
            reasons = {one.id: _why_not_this_copy(mover, move, one, why_not) for one in copies}
            copy = form.pick(
                f"which.{at_name(name).lower()}",
                f"Which {kinds.pop() if len(kinds) == 1 else 'one'}",
                copies,
                note=lambda one: copy_note(mover, one),
                why_not=lambda one, reasons=reasons: reasons[one.id],  # type: ignore[misc]
            )
            form.layout.look("list")
            chosen.append(copy)
            move = copy.applied_to(move, mover.full_numbers())
    return move, chosen
