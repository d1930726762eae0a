"""What has changed on a seat's sheets since it last saw them.

Each character has a bookmark of its own for each seat that plays it, which therefore follows it between threads. It is
stored when the seat gets the character, and whenever the seat reads to the end of the character's thread.
"""

import re
from collections.abc import Iterable

from msgspec import Struct

from tableside.engine import views
from tableside.engine.seats import Seat
from tableside.engine.sheets import UNAVAILABLE
from tableside.engine.world import Character
from tableside.render.sheets import sheet_facts
from tableside.tables.history.types import Renamed
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.story.unread import BOOKMARK, Bookmark, bookmarks

# A change to a sheet that takes more characters than this is only named.
MAX_CHANGE_LENGTH = 200
# The label under which a bookmark keeps the line below the character's name, which may give their level.
SUBTITLE = "(subtitle)"

Played = set[tuple[str, str]]
"""Pairs of ids: a seat, and a character that it owns or plays."""


class SheetChanges(Struct):
    """How one character's sheet has changed, starting with what was gained or lost."""

    name: str
    changes: list[str]


def _key(seat: Seat, character: Character) -> str:
    """Return the key of the document that holds a character's sheet as a seat last saw it."""
    return f"sheet {seat.id} {character.id}"


def played(table: TableDraft) -> Played:
    """Return who owns or plays each character now."""
    world = table.state.world
    return {(seat, one.id) for one in world.everyone() for seat in (one.seat, world.player_of(one)) if seat}


def _own_characters(table: TableDraft, seat: Seat, thread: str | None) -> list[Character]:
    """Return the characters that a seat owns or plays in a thread, or in every thread if that is None."""
    world = table.state.world
    own = (one for one in world.everyone() if seat.id in (one.seat, world.player_of(one)))
    return [one for one in own if thread in (None, world.scene_of(one))]


def _facts(table: TableDraft, seat: Seat, character: Character) -> dict[str, str]:
    """Return the facts on a character's sheet, by label. There are none if the character is hidden from the seat."""
    sheet = views.sheet_of(table.context(seat), character.id)
    if not sheet:
        return {}
    facts = {SUBTITLE: sheet.subtitle.replace(" · ", "; ")}
    for label, value in sheet_facts(sheet):
        # A bonus on the next roll is listed after the trait that gave it, under the same name.
        facts.setdefault(label, value)
    return facts


def _as_seen_now(table: TableDraft, seat: Seat, characters: Iterable[Character]) -> dict[str, str]:
    """Return the documents that say that a seat has seen these characters' sheets as they are now."""
    seen = ((one, _facts(table, seat, one)) for one in characters)
    return {_key(seat, one): BOOKMARK.dump(Bookmark(table.seq, facts)) for one, facts in seen if facts}


def as_read(table: TableDraft, seat: Seat, thread: str) -> dict[str, str]:
    """Return the bookmark documents that say that a seat has seen its sheets in a thread. The caller stores them."""
    return _as_seen_now(table, seat, _own_characters(table, seat, thread))


def as_given(table: TableDraft, before: Played) -> dict[str, str]:
    """Return a bookmark document of each sheet that a seat has got since `played` returned `before`, by key.

    The caller stores them, so that only later changes to those sheets count as news.
    """
    found: dict[str, str] = {}
    for id, character in sorted(played(table) - before):
        if seat := table.meta.member(id):
            found |= _as_seen_now(table, seat, [table.state.world.character(character)])
    return found


def changes(table: TableDraft, seat: Seat, thread: str | None = None) -> list[SheetChanges]:
    """Describe how a seat's sheets have changed since it last saw them, sorted by the character's name.

    If a thread is given, only its characters count. A sheet that is unchanged or has no bookmark is left out.
    """
    own, found = _own_characters(table, seat, thread), []
    stored = table.documents([_key(seat, one) for one in own])
    for character in own:
        body = stored.get(_key(seat, character))
        mark = BOOKMARK.load(body) if body else _from_earlier_release(table, seat, character)
        then, now = mark.facts, _facts(table, seat, character)
        for renamed in (one for one in table.meta.renamed if one.seq > mark.seq):
            then = dict(_renamed(label, value, renamed, now) for label, value in then.items())
        if then and now and (differences := _differences(then, now)):
            found.append(SheetChanges(character.name, differences))
    return sorted(found, key=lambda one: one.name)


def _from_earlier_release(table: TableDraft, seat: Seat, character: Character) -> Bookmark:
    """Return what the bookmark of a character's thread says of them. There, each label starts with a name."""
    thread, prefix = table.state.world.scene_of(character), f"{character.name}, "
    mark = bookmarks(table, seat, [thread]).get(thread, Bookmark(0, {}))
    # One name can begin with another, as "Wren, the Younger" does.
    longer = tuple(f"{one.name}, " for one in table.state.world.everyone() if one.name.startswith(prefix))
    own = (label for label in mark.facts if label.startswith(prefix) and not label.startswith(longer))
    return Bookmark(mark.seq, {label.removeprefix(prefix): mark.facts[label] for label in own})


def _differences(then: dict[str, str], now: dict[str, str]) -> list[str]:
    """Describe what one sheet has gained, then what it has lost, and then each value that has changed."""
    # An older bookmark has no subtitle.
    changes = [
        f"Gained {_thing(label)}{_amounts(now[label])}" for label in now if label not in then and label != SUBTITLE
    ]
    changes += [f"Lost {_thing(label)}" for label in then if label not in now]
    for label, value in now.items():
        before = then.get(label, value)
        if (old := _parts_not_in(before, value)) != (new := _parts_not_in(value, before)):
            change = f"{old} → {new}"
            if label == SUBTITLE:
                changes.append(change)
            else:
                change = f"{label}: {change}"
                changes.append(change if len(change) <= MAX_CHANGE_LENGTH else f"{label} changed")
    return changes


def _thing(label: str) -> str:
    """Turn the label of a list's row, such as "Attached: Lantern", into "Lantern (Attached)"."""
    listing, _, row = label.partition(": ")
    return f"{row} ({listing})" if row else label


def _amounts(fact: str) -> str:
    """Return the parts of a fact that end in a number, as in ": 2 of 4", or an empty string if there are none."""
    amounts = "; ".join(part for part in _parts(fact) if part[-1:].isdigit())
    return f": {amounts}" if 0 < len(amounts) <= MAX_CHANGE_LENGTH else ""


def _renamed(label: str, value: str, renamed: Renamed, now: dict[str, str]) -> tuple[str, str]:
    """Return a stored fact's label and value, with a renamed pack entry's new name in place of its old one.

    A label or value that still matches the present facts in `now` is kept, since something else may share the name.
    """

    def with_names_replaced(words: str) -> str:
        return re.sub(rf"\b{re.escape(renamed.old)}\b", lambda _: renamed.new, words)

    is_same_value = now.get(label) == value
    return label if label in now else with_names_replaced(label), value if is_same_value else with_names_replaced(value)


def _parts_not_in(fact: str, other: str) -> str:
    """Return the parts of `fact` that `other` lacks, or "none", so that a long description is not repeated."""
    others = _parts(other)
    return "; ".join(part for part in _parts(fact) if part not in others) or "none"


def _parts(fact: str) -> list[str]:
    """Split a fact at its semicolons and line breaks. Whether a move can be used is left out, since it is not news."""
    return [part for part in re.split("; |\n", fact) if part != UNAVAILABLE]
