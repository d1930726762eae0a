"""The log as one seat reads it: by entry, by card, by search, and since it last looked."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from tableside.engine import views
from tableside.engine.formats import JsonFormat
from tableside.engine.log import SEARCHABLE, Entry, Line, seen_by
from tableside.engine.text import searchable
from tableside.engine.world import Seat
from tableside.render.sheets import sheet_facts
from tableside.tables.transaction import Table, read_entries

PAGE = 40
# How many entries that were read already stand above the first new one.
LEAD_IN = 4
MAX_LIMIT = 500
_ROLL_NUMBER = re.compile("#[0-9]{1,15}")


class Card(Struct):
    """All that a seat sees of one action. It stands in the story where it last moved."""

    entries: list[Entry]

    @property
    def id(self) -> int:
        """The number of the entry that began the action."""
        return self.entries[0].card

    @property
    def place(self) -> int:
        """The number of its latest entry that this seat sees."""
        return self.entries[-1].seq


class Page(Struct):
    """Some cards of the story."""

    cards: list[Card]
    # Where the next page starts, if there is more.
    more: int | None


class Opening(Struct):
    """The cards that the table's page opens with."""

    cards: list[Card]
    # Where the page before them ends, if there is one.
    earlier: int | None
    # The entries between these two numbers are still to be fetched.
    gap: tuple[int, int] | None


class Bookmark(Struct):
    """How far a seat has read, and the facts on its sheets at that time."""

    seq: int
    facts: dict[str, str]


BOOKMARK = JsonFormat("table", Bookmark)


def _reader(seat: Seat) -> str | None:
    return None if seat.gm else seat.id


def log(table: Table, seat: Seat, after: int, limit: int) -> list[Entry]:
    """The entries after a number that a seat may see, oldest first, and `MAX_LIMIT` at most."""
    at_hand = table.snapshot.added
    if after >= table.seq - len(at_hand):
        return seen_by((entry for entry in at_hand if entry.seq > after), seat)[: min(limit, MAX_LIMIT)]
    return seen_by(read_entries(table.rows.after(after, min(limit, MAX_LIMIT), _reader(seat))), seat)


def cards(table: Table, seat: Seat, ids: Iterable[int]) -> list[Card]:
    """What a seat sees of the cards with these ids, in the story's order."""
    return _as_cards(seen_by(read_entries(table.rows.on_cards(set(ids))), seat))


def _as_cards(entries: list[Entry]) -> list[Card]:
    grouped: dict[int, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry.seq):
        if not entry.quiet:
            grouped.setdefault(entry.card, []).append(entry)
    return sorted(map(Card, grouped.values()), key=lambda card: card.place)


def page_before(table: Table, seat: Seat, before: int | None = None) -> Page:
    """The cards of the last `PAGE` entries that a seat sees before a number, or of the newest."""
    entries = read_entries(table.rows.before(min(before or 2**31, table.seq + 1), PAGE + 1, _reader(seat)))
    more = entries[PAGE - 1].seq if len(entries) > PAGE else None
    return Page(cards(table, seat, (entry.card for entry in entries[:PAGE])), more)


def page_after(table: Table, seat: Seat, after: int) -> Page:
    """The cards of the first `PAGE` entries that a seat sees after a number."""
    entries = read_entries(table.rows.after(after, PAGE + 1, _reader(seat)))
    more = entries[PAGE - 1].seq if len(entries) > PAGE else None
    return Page(cards(table, seat, (entry.card for entry in entries[:PAGE])), more)


def opening(table: Table, seat: Seat, last_read: int | None) -> Opening:
    """The newest page of the story, and with it the page at which a seat stopped reading, however far back."""
    newest = page_before(table, seat)
    if last_read is None or newest.more is None or newest.more <= last_read:
        return Opening(newest.cards, newest.more, None)
    read = read_entries(table.rows.before(last_read + 1, LEAD_IN + 1, _reader(seat)))
    earlier = read[LEAD_IN - 1].seq if len(read) > LEAD_IN else None
    unread = page_after(table, seat, earlier - 1 if earlier else 0)
    gap = (unread.more, newest.more) if unread.more and unread.more + 1 < newest.more else None
    both = {card.id: card for card in [*unread.cards, *newest.cards]}
    return Opening(sorted(both.values(), key=lambda card: card.place), earlier, gap)


def changed_since(table: Table, seat: Seat, after: int) -> Page:
    """The cards that are new, or that a later entry has touched."""
    entries = log(table, seat, after, MAX_LIMIT)
    touched = table.entries({seq for entry in entries for seq in entry.touches})
    more = entries[-1].seq if len(entries) == MAX_LIMIT else None
    if more is None and not touched and all(entry.card > after for entry in entries):
        # Each card began among these entries, so there is no more of it to read.
        return Page(_as_cards(entries), None)
    return Page(cards(table, seat, (entry.card for entry in [*entries, *touched])), more)


def card_of(table: Table, seat: Seat, seq: int) -> Card | None:
    """The card that holds an entry, if the seat can see it."""
    return next(iter(cards(table, seat, (entry.card for entry in seen_by(table.entries([seq]), seat)))), None)


def around(table: Table, seat: Seat, seq: int) -> list[Card]:
    """The cards just before and after an entry, with its own."""
    near = read_entries([*table.rows.before(seq + 1, 4, _reader(seat)), *table.rows.after(seq, 4, _reader(seat))])
    return cards(table, seat, (entry.card for entry in near))


def search(table: Table, seat: Seat, query: str, before: int | None = None) -> Page:
    """The cards in which what a seat sees holds every word of a query, newest first. #12 stands for that roll."""
    words = searchable(query).split()
    rolls = {int(word[1:]) for word in words if _ROLL_NUMBER.fullmatch(word)}
    phrases = [word for word in words if not _ROLL_NUMBER.fullmatch(word)]
    # The database only narrows the search. It goes by whole entries, secrets and all, and cannot judge older ones.
    clues = [*(f"#{number}" for number in rolls), *phrases][:10]
    found: list[Entry] = []
    cursor = min(before or 2**31, table.seq + 1)
    while clues and len(found) <= PAGE:
        batch = read_entries(table.rows.holding(clues, SEARCHABLE, cursor, MAX_LIMIT, _reader(seat)))
        if not batch:
            break
        found += [entry for entry in seen_by(batch, seat) if _matches(entry, phrases, rolls)]
        cursor = batch[-1].seq
    more = found[PAGE - 1].seq if len(found) > PAGE else None
    return Page(cards(table, seat, (entry.card for entry in found[:PAGE]))[::-1], more)


def _matches(entry: Entry, phrases: list[str], rolls: set[int]) -> bool:
    if entry.quiet or not rolls.issubset(line.roll.number for line in entry.lines if line.roll):
        return False
    words = entry.words()
    return all(phrase in words for phrase in phrases)


def lore(table: Table, seat: Seat) -> dict[str, list[tuple[int, Line]]]:
    """The standing lines that have a topic, by topic, each with its entry's number."""
    topics: dict[str, list[tuple[int, Line]]] = {}
    for entry in seen_by(read_entries(table.rows.lore()), seat):
        for line in entry.lines:
            if line.topic and not line.struck_by:
                topics.setdefault(line.topic, []).append((entry.seq, line))
    return topics


def _facts(table: Table, seat: Seat) -> Iterator[tuple[str, str]]:
    sitting = table.sitting(seat)
    for character in sitting.world.characters:
        if seat.id in (character.seat, sitting.world.player_of(character)):
            for label, value in sheet_facts(views.sheet_of(sitting, character)):
                yield f"{character.name}, {label}", value


def bookmark(table: Table, seat: Seat, seq: int) -> tuple[str, str] | None:
    """The key and the body of a document that says that a seat has read as far as an entry, or None if it had.

    What has changed on its sheets stays news until it has read to the end.
    """
    stored = table.document(_bookmark_key(seat))
    old = BOOKMARK.load(stored) if stored else Bookmark(0, {})
    if (seq := min(seq, table.seq)) <= old.seq:
        return None
    facts = dict(_facts(table, seat)) if seq == table.seq else old.facts
    return _bookmark_key(seat), BOOKMARK.dump(Bookmark(seq, facts))


def _bookmark_key(seat: Seat) -> str:
    return f"read {seat.id}"


def since_last_look(table: Table, seat: Seat) -> tuple[int | None, list[str]]:
    """How far a seat has read, and what has changed on its sheets since."""
    stored = table.document(_bookmark_key(seat))
    if stored is None:
        return None, []
    mark = BOOKMARK.load(stored)
    then, now = mark.facts, dict(_facts(table, seat))
    if not then:
        return mark.seq, []
    changes = [f"Gone: {label}" for label in then if label not in now]
    for label, value in now.items():
        if label not in then:
            changes.append(f"New: {label}")
        elif then[label] != value:
            changes.append(f"{label}: {then[label] or '–'} → {value or '–'}")
    return mark.seq, changes
