"""Keeping each sheet's stats, numbers and fields in line with rules that change under it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tableside.engine.keys import at_name
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.renaming import Renaming
from tableside.engine.text import fold, listed, listed_briefly
from tableside.games.custom.content_types import OwnNumber, OwnStat, SheetField, Slot
from tableside.games.custom.rules import rules_of, typical
from tableside.games.custom.state import Persona, Setting
from tableside.kit.homebrew.renaming import rename_on_sheet
from tableside.kit.homebrew.swaps import pending_swaps
from tableside.kit.homebrew.trait_types import OwnCounter

# A stat's field goes by its bare name, unless a form has another use for that.
# fmt: off
_TAKEN = {
    "name", "about", "player", "portrait", "colour", "emblem", "playbook", "character", "enemy", "count", "ally",
    "visibility", "retired", "forget", "thread", "words", "faces", "question", "default",
}
# fmt: on


class Layout(NamedTuple):
    """What every sheet has a place for."""

    stats: list[OwnStat]
    numbers: list[OwnNumber]
    fields: list[SheetField]

    def slots(self) -> list[Slot]:
        """All of them."""
        return [*self.scores(), *self.fields]

    def scores(self) -> list[OwnStat | OwnNumber]:
        """Its stats and numbers."""
        return [*self.stats, *self.numbers]


def layout_of(library: Library) -> Layout:
    """The places that some content gives a sheet."""
    return Layout(library.all(OwnStat), library.all(OwnNumber), library.all(SheetField))


def field_name(slot: Slot) -> str:
    """The name of the form's field for a place on the sheet."""
    name = at_name(slot.name).lower()
    return f"text.{name}" if isinstance(slot, SheetField) else f"stat.{name}" if name in _TAKEN else name


def start_of(slot: Slot, library: Library) -> int | str:
    """What a place holds until it is set."""
    if isinstance(slot, SheetField):
        return ""
    return typical(slot.start) if isinstance(slot, OwnNumber) else rules_of(library).starting_score()


def _places(one: Persona, layout: Layout) -> list[tuple[dict[str, Any], Sequence[Slot]]]:
    return [(one.stats, layout.stats), (one.numbers, layout.numbers), (one.fields, layout.fields)]


def lay_out(one: Persona, library: Library) -> None:
    """Give a new character every place, at its start."""
    for place, slots in _places(one, library.once(layout_of)):
        place.update({slot.name: start_of(slot, library) for slot in slots})


def _held(one: Persona) -> list[tuple[str, int | str]]:
    """All that a sheet holds. What has been set comes first, to be found before a namesake that has not."""
    places: list[Mapping[str, int | str]] = [one.stats, one.numbers, one.fields, one.former]
    held = [pair for place in places for pair in place.items()]
    return sorted(held, key=lambda pair: pair[0] in one.unset or pair[1] == "")


def _source(slot: Slot, held: list[tuple[str, int | str]], layout: Layout) -> tuple[str, int | str] | None:
    """What a place takes its value from: its own name, or else one that it had and that nothing else has now."""
    is_text = isinstance(slot, SheetField)
    in_use = {fold(one.name) for one in layout.slots() if isinstance(one, SheetField) == is_text}
    names = {fold(slot.name), *(set(map(fold, slot.was)) - in_use)}
    return next((pair for pair in held if fold(pair[0]) in names and isinstance(pair[1], str) == is_text), None)


def _swap_names(one: Persona, layout: Layout) -> str:
    """Move the values whose names the rules have given to other places, and return what there is to tell."""
    is_set = [name for name in [*one.stats, *one.numbers] if name not in one.unset]
    scores = pending_swaps(one, "scores", layout.scores(), is_set)
    fields = pending_swaps(one, "fields", layout.fields, [name for name, words in one.fields.items() if words])
    places: list[dict[str, Any]] = [one.stats, one.numbers, one.worn]
    for place, swaps in [*((place, scores) for place in places), (one.fields, fields)]:
        place.update({new: place.pop(old) for old, new in swaps.items() if old in place})
    one.unset = [scores.get(name, name) for name in one.unset if name in scores or name not in scores.values()]
    return "; ".join(f"{old} is now {new}" for old, new in (scores | fields).items())


def _refill(one: Persona, library: Library) -> dict[str, str]:
    """Give a sheet exactly the rules' places, and put what is left over among its `former` values.

    Gives, for each name under which a value was found, the name that the value has now.
    """
    layout, held, moved, new = library.once(layout_of), _held(one), {}, []
    for place, slots in _places(one, layout):
        place.clear()
        for slot in slots:
            if source := _source(slot, held, layout):
                held.remove(source)
                moved[source[0]] = slot.name
            elif not isinstance(slot, SheetField):
                new.append(slot.name)
            place[slot.name] = source[1] if source else start_of(slot, library)
    one.former = {name: value for name, value in held if value != "" and name not in one.unset}
    one.unset = [*(moved[name] for name in one.unset if name in moved), *new]
    one.worn = {moved[name]: lost for name, lost in one.worn.items() if moved.get(name) in one.stats}
    return moved


def _fit(play: Play[Setting], one: Persona) -> str:
    """Fit one sheet, and give what there is to tell of it."""
    was_former, moved = one.former, _refill(one, play.library)
    renamed = {old: new for old, new in moved.items() if old != new}
    news = [
        *(f"{old} is now {new}" for old, new in renamed.items() if one.fields.get(new) != ""),
        *(f"{name} is back" for name in was_former if moved.get(name) == name),
        *(
            f"{name} is new, and stands at {one.full_numbers()[name]} until it is set"
            for name in one.unset
            if name not in moved.values()
        ),
    ]
    if gone := [name for name in one.former if name not in was_former]:
        news.append(f"the rules no longer have {listed(gone)}, which a sheet keeps at its foot")
    # Or its moves and traits would go on naming what is no longer there.
    for slot in play.library.once(layout_of).slots():
        for old in (old for old, new in renamed.items() if new == slot.name):
            rename_on_sheet(one, Renaming(slot.topics(), old, slot.name))
    return "; ".join(news)


def keep_sheets(play: Play[Setting]) -> None:
    """Fit each sheet in this scene to the rules, and say what that changes. Nothing that was set is thrown away."""
    layout, told = play.library.once(layout_of), defaultdict[tuple[str, bool], list[str]](list)
    for one in play.world.characters:
        swapped = _swap_names(one, layout)
        is_laid_out = all(list(place) == [slot.name for slot in slots] for place, slots in _places(one, layout))
        if swapped or one.former or not is_laid_out:
            told["; ".join(filter(None, [swapped, _fit(play, one)])), one.visibility != "shown"].append(one.name)
    for (news, is_secret), names in told.items():
        whose = f"{names[0]}’s sheet" if len(names) == 1 else f"the sheets of {listed_briefly(names)}"
        if news:
            play.say(f"On {whose}, {news}.", gm_only=is_secret, role="content")


def losses(world: Setting, before: Library, after: Library) -> Iterator[str]:
    """A sentence for each thing on a sheet for which some changed content has no place."""
    layout, everyone = layout_of(after), world.everyone()
    for slot in before.once(layout_of).slots():
        pair = [(slot.name, start_of(slot, before))]
        having = [
            one.name for one in everyone if slot.name not in one.unset and dict(_held(one)).get(slot.name, "") != ""
        ]
        if having and not any(_source(other, pair, layout) for other in layout.slots()):
            yield (
                f"{slot.name} leaves the rules. It is kept at the foot of the sheets of {listed_briefly(having)}. "
                "If you meant to rename it, put this under the new one’s “Names that it has had” (was, in a file)."
            )
    for counter in (one for one in before.all(OwnCounter) if one.everyone or one.heroes):
        now = after.find(OwnCounter, after.name_now(("counters",), counter.name))
        having = [one.name for one in everyone if counter.name in one.counts]
        if having and not (now and (now.everyone or now.heroes)):
            yield f"{counter.name} leaves the sheets of {listed_briefly(having)}. If it comes back, so do its values."
