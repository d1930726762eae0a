"""Keeping each sheet's stats, numbers and text fields up to date when the game's rules change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tableside.engine.keys import at_name
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.renaming import Renaming
from tableside.engine.repeats import keep_up
from tableside.engine.text import fold, listed_briefly, who_is
from tableside.games.custom.content_types import OwnNumber, OwnStat, SheetField, Slot
from tableside.games.custom.rules import rules_of, typical
from tableside.games.custom.state import CustomCharacter, CustomWorld
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.name_swaps import pending_swaps
from tableside.kit.homebrew.renaming import rename_on_sheet

# A stat's form field has the stat's own name, unless that is one of these names, which forms use already.
# fmt: off
_TAKEN = {
    "name", "about", "player", "portrait", "colour", "emblem", "playbook", "character", "enemy", "count", "ally",
    "visibility", "retired", "forget", "thread", "words", "faces", "question", "default",
    "experienced", "gear", "own_gear", "traits", "own_traits", "learned",
}
# fmt: on


class Layout(NamedTuple):
    """The stats, numbers and text fields that every sheet has."""

    stats: list[OwnStat]
    numbers: list[OwnNumber]
    fields: list[SheetField]

    def slots(self) -> list[Slot]:
        """Return the stats, the numbers and the fields in one list."""
        return [*self.scores(), *self.fields]

    def scores(self) -> list[OwnStat | OwnNumber]:
        """Return the stats and the numbers in one list."""
        return [*self.stats, *self.numbers]

    def plain_scores(self) -> list[OwnStat | OwnNumber]:
        """Return the stats, and the numbers that have no formula."""
        return [*self.stats, *(one for one in self.numbers if not one.formula)]

    def formulas(self) -> dict[str, str]:
        """Return the formula of each number that has one, by its name."""
        return {one.name: one.formula for one in self.numbers if one.formula}


def layout_of(library: Library) -> Layout:
    """Return the stats, numbers and fields that a library defines."""
    return Layout(library.all(OwnStat), library.all(OwnNumber), library.all(SheetField))


def field_name(slot: Slot) -> str:
    """Return the name of the form field for a stat, a number or a text field."""
    name = at_name(slot.name).lower()
    if isinstance(slot, SheetField):
        return f"text.{name}"
    return f"stat.{name}" if name in _TAKEN else name


def start_of(slot: Slot, library: Library) -> int | str:
    """Return the value that a stat, a number or a field has until it is set. Dice count as their midpoint."""
    if isinstance(slot, SheetField):
        return ""
    return typical(slot.start) if isinstance(slot, OwnNumber) else rules_of(library).starting_score()


def _slot_groups(character: CustomCharacter, layout: Layout) -> list[tuple[dict[str, Any], Sequence[Slot]]]:
    """Pair each of the character's three dicts of values with the entries that belong in it."""
    return [(character.stats, layout.stats), (character.numbers, layout.numbers), (character.fields, layout.fields)]


def add_slots(character: CustomCharacter, library: Library) -> None:
    """Give a new character every stat, number and field, at its starting value."""
    for place, slots in _slot_groups(character, library.once(layout_of)):
        place.update({slot.name: start_of(slot, library) for slot in slots})
    character.formulas = library.once(layout_of).formulas()


def _stored_values(character: CustomCharacter) -> list[tuple[str, int | str]]:
    """Return every (name, value) on a sheet, including former ones. Values that have been set come first."""
    places: list[Mapping[str, int | str]] = [character.stats, character.numbers, character.fields, character.former]
    held = [pair for place in places for pair in place.items()]
    return sorted(held, key=lambda pair: pair[0] in character.unset or pair[1] == "")


def _stored_value_for(slot: Slot, held: list[tuple[str, int | str]], layout: Layout) -> tuple[str, int | str] | None:
    """Return the (name, value) in `held` that belongs to this slot, or None.

    It is stored under the slot's name, or under a former name that no other slot has now.
    """
    is_text = isinstance(slot, SheetField)
    in_use = {fold(one.name) for one in layout.slots() if isinstance(one, SheetField) == is_text}
    names = {fold(slot.name), *(set(map(fold, slot.was)) - in_use)}
    return next((pair for pair in held if fold(pair[0]) in names and isinstance(pair[1], str) == is_text), None)


def _swap_names(character: CustomCharacter, layout: Layout) -> str:
    """Move the sheet's values whose old names now belong to other slots, as when two stats exchange names.

    Return the changes in words, for the log, or "" if there are none.
    """
    is_set = [name for name in [*character.stats, *character.numbers] if name not in character.unset]
    scores = pending_swaps(character, "scores", layout.scores(), is_set)
    fields = pending_swaps(
        character, "fields", layout.fields, [name for name, words in character.fields.items() if words]
    )
    places: list[dict[str, Any]] = [character.stats, character.numbers, character.own_formulas, character.worn]
    for place, swaps in [*((place, scores) for place in places), (character.fields, fields)]:
        place.update({new: place.pop(old) for old, new in swaps.items() if old in place})
    character.unset = [
        scores.get(name, name) for name in character.unset if name in scores or name not in scores.values()
    ]
    return "; ".join(f"{old} is now {new}" for old, new in (scores | fields).items())


def _rebuild_slots(character: CustomCharacter, library: Library) -> dict[str, str]:
    """Rebuild a sheet with exactly the slots in the rules, and keep any leftover values in `former`.

    A new stat or number gets its starting value, and is listed in `unset`. Return {old name: current name} for every
    value that was kept in a slot.
    """
    layout, held, moved, new = library.once(layout_of), _stored_values(character), {}, []
    for place, slots in _slot_groups(character, layout):
        place.clear()
        for slot in slots:
            if source := _stored_value_for(slot, held, layout):
                held.remove(source)
                moved[source[0]] = slot.name
            elif slot in layout.plain_scores():
                new.append(slot.name)
            place[slot.name] = source[1] if source else start_of(slot, library)
    character.former = {name: value for name, value in held if value != "" and name not in character.unset}
    character.unset = [*(moved[name] for name in character.unset if name in moved), *new]
    character.own_formulas = {moved.get(name, name): own for name, own in character.own_formulas.items()}
    character.worn = {moved[name]: lost for name, lost in character.worn.items() if moved.get(name) in character.stats}
    return moved


def _fit_sheet(play: Play[CustomWorld], character: CustomCharacter) -> str:
    """Update one sheet to match the rules, and return the changes in words, for the log.

    A slot that was renamed is also renamed wherever the sheet's moves and traits refer to it.
    """
    former_before, moved = character.former, _rebuild_slots(character, play.library)
    renamed = {old: new for old, new in moved.items() if old != new}
    news = [
        *(f"{old} is now {new}" for old, new in renamed.items() if character.fields.get(new) != ""),
        *(f"{name} is back" for name in former_before if moved.get(name) == name),
        *(
            f"{name} is new, and counts as {character.full_numbers()[name]} until it is set"
            for name in character.unset
            if name not in moved.values()
        ),
    ]
    if gone := [name for name in character.former if name not in former_before]:
        news.append(f"{who_is(gone)} now listed under “No longer in the rules”")
    # Rename within the sheet's moves and traits too, or they would refer to a name that no longer exists.
    for slot in play.library.once(layout_of).slots():
        for old in (old for old, new in renamed.items() if new == slot.name):
            rename_on_sheet(character, Renaming(slot.topics(), old, slot.name))
    return "; ".join(news)


def fit_sheets(play: Play[CustomWorld]) -> None:
    """Update every sheet in this scene to match the rules, and log the changes. No value that was set is lost."""
    keep_up(_fit_sheets, play, play.world.characters)


def _fit_sheets(play: Play[CustomWorld], characters: Sequence[CustomCharacter]) -> None:
    """Update these sheets to match the rules, and log one line for all those that changed in the same way.

    The line is GM-only for characters who are not fully shown.
    """
    layout, told = play.library.once(layout_of), defaultdict[tuple[str, bool], list[str]](list)
    formulas = layout.formulas()
    for one in characters:
        if one.formulas != formulas:
            one.formulas, one.unset = dict(formulas), [name for name in one.unset if name not in formulas]
        swapped = _swap_names(one, layout)
        is_laid_out = all(list(place) == [slot.name for slot in slots] for place, slots in _slot_groups(one, layout))
        if swapped or one.former or not is_laid_out:
            changes = _fit_sheet(play, one)
            news = "; ".join(filter(None, [swapped, changes]))
            told[news, one.visibility != "shown"].append(one.name)
    for (news, is_secret), names in told.items():
        whose = f"{names[0]}’s sheet" if len(names) == 1 else f"the sheets of {listed_briefly(names)}"
        if news:
            play.say(f"On {whose}, {news}.", gm_only=is_secret, role="content")


def losses(world: CustomWorld, before: Library, after: Library) -> Iterator[str]:
    """Yield one warning that names everything that a change to the packs would take off the sheets, if anything."""
    old, new, everyone = before.once(layout_of), layout_of(after), world.everyone()

    def is_lost(slot: Slot) -> bool:
        has_value = (
            slot.name not in one.unset and dict(_stored_values(one)).get(slot.name, "") != "" for one in everyone
        )
        pair = [(slot.name, start_of(slot, before))]
        return any(has_value) and not any(_stored_value_for(other, pair, new) for other in new.slots())

    def is_counter_lost(counter: OwnCounter) -> bool:
        now = after.find(OwnCounter, after.name_now(("counters",), counter.name))
        is_common, stays_common = counter.everyone or counter.heroes, now and (now.everyone or now.heroes)
        return is_common and not stays_common and any(counter.name in one.counts for one in everyone)

    slots = [slot.name for slot in old.slots() if is_lost(slot)]
    if lost := [*slots, *(counter.name for counter in before.all(OwnCounter) if is_counter_lost(counter))]:
        removed = listed_briefly(lost, most=12)
        warning = f"This removes {removed} from the game. The sheets keep their values, in case you change your mind."
        if slots and {one.name for one in new.slots()} - {one.name for one in old.slots()}:
            warning += " To rename one instead, put its old name under “Former names” (was, in a file)."
        yield warning
