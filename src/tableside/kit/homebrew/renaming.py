"""Replacing an entry's old name with its new one throughout a table's state."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from msgspec import structs

from tableside.engine.content import Content, E
from tableside.engine.keys import with_names_replaced
from tableside.engine.renaming import Renaming
from tableside.engine.steps import AnyState
from tableside.engine.text import fold
from tableside.kit.homebrew.characters import KitCharacter, Origin
from tableside.kit.homebrew.reaction_marks import renamed_mark
from tableside.kit.homebrew.trait_types import Carried, RuleSource


def _renamed_entry(entry: E, renamed: Renaming) -> E:
    """Return a copy of an entry with the renaming applied to it and to everything that it grants."""
    entry = with_names_replaced(entry, renamed.spell)
    changes: dict[str, Any] = {
        "name": renamed.spell((entry.source if isinstance(entry, Origin) else entry.topic,), entry.name)
    }
    if isinstance(entry, RuleSource):
        parts = ((key, getattr(entry.carried, key)) for key in Carried.__struct_fields__)
        changes["carried"] = Carried(**{key: [_renamed_entry(one, renamed) for one in some] for key, some in parts})
    return structs.replace(entry, **changes)


def _rename_copies(copies: Iterable[Content], renamed: Renaming) -> None:
    """Apply a renaming, in place, to some copies of entries and to the counter values stored on them.

    The origin that holds everyone's rules is skipped.
    """
    for copy in copies:
        # The origin that everyone has belongs to the library, and is replaced separately.
        if not (isinstance(copy, Origin) and not copy.source):
            new = _renamed_entry(copy, renamed)
            for name in copy.__struct_fields__:
                setattr(copy, name, getattr(new, name))
            _rename_counters(getattr(copy, "counts", {}), renamed)


def _rename_counters(by_counter: dict[str, int], renamed: Renaming) -> None:
    """Apply a renaming, in place, to the keys of a dict that is keyed by counters' names."""
    for name in list(by_counter):
        by_counter[renamed.spell(("counters",), name)] = by_counter.pop(name)


def rename_uses(
    character: KitCharacter, old: str, new: str, *, is_move: bool = False, any_lender: bool = False
) -> None:
    """Move a character's spent uses of a rule source, or of a move, to its new name, so that none is given back.

    The name of a borrowed reaction's source starts with its lender's id. With `any_lender`, leave that id out.
    """
    prefix = r"(?:\w+: )?" + (r"(?:c\d+ )?" if any_lender else "")
    ending = " move" if is_move else r" (?:bonus|result|event) \d+(?: hidden)?"
    key = re.compile(f"({prefix}){re.escape(old)}({ending})")
    for use in (*character.spent, *(use for receipt in character.receipts for use in receipt.uses)):
        if found := key.fullmatch(use.what):
            use.what = f"{found[1]}{new}{found[2]}"


def rename_marks(state: AnyState, old: str, new: str, holder: str | None = None) -> None:
    """Move the marks of a rule source's used reactions to its new name, so that none works twice on one roll or harm.

    With `holder`, which is a character's id, only the rule source on their sheet is renamed. See `Opening`.
    """
    rewrite = partial(renamed_mark, old=old, new=new, holder=holder)
    for action in state.open:
        action.steps = [step.with_marks(rewrite) for step in action.steps]


def rename_on_sheet(character: KitCharacter, renamed: Renaming) -> None:
    """Apply a renaming to everything on one character's sheet."""
    _rename_copies(character.copies(), renamed)
    _rename_counters(character.counts, renamed)
    for copy in character.named:
        _rename_counters(copy.counts, renamed)
    _rename_counters(character.sizes, renamed)
    _rename_counters(character.maxima, renamed)
    _rename_counters(character.calculated_maxima, renamed)
    if "counters" not in renamed.topics and "stats" not in renamed.topics:
        rename_uses(character, renamed.old, renamed.new, is_move="moves" in renamed.topics, any_lender=True)
    for copy in character.named if "traits" in renamed.topics else ():
        if copy.kind.name == renamed.new:
            rename_uses(character, copy.title_under(renamed.old), copy.title, any_lender=True)
    for receipt in character.receipts:
        _rename_counters(receipt.cost, renamed)
        receipt.emptied = [renamed.spell(("counters",), name) for name in receipt.emptied]
    if "counters" in renamed.topics and "counters" in character.renamings:
        # The value has just been moved, so record that the counter's new `was` key needs no swap.
        character.renamings["counters"].append((fold(renamed.new), fold(renamed.old)))
    character.rename_game_fields(renamed.spell)
    character.without = [renamed.spell(("traits",), name) for name in character.without]


def rename_in(state: AnyState, renamed: Renaming) -> None:
    """Apply a renaming to every sheet, clock, loose item and open action, in all scenes."""
    world = state.world
    for id in world.scene_ids():
        with world.in_scene(id):
            for character in world.characters:
                rename_on_sheet(character, renamed)
                for copy in character.named if "traits" in renamed.topics else ():
                    if copy.kind.name == renamed.new:
                        rename_marks(state, copy.title_under(renamed.old), copy.title, character.id)
            _rename_copies(world.loose_copies(), renamed)
            for clock in (*world.clocks, *world.scene_clocks):
                clock.kind = clock.kind and renamed.spell(("counters",), clock.kind)
                if (name := renamed.spell(("counters",), clock.name)) != clock.name:
                    clock.name, clock.id, clock.was = name, fold(name), [*clock.was, clock.name]
    for action in state.open:
        action.steps = [with_names_replaced(step, renamed.spell) for step in action.steps]
    if not {"counters", "stats", "moves"} & set(renamed.topics):
        rename_marks(state, renamed.old, renamed.new)
