"""The log as one seat reads it: by entry, by card and by search, in one thread or with None in all."""

import re
from collections.abc import Iterable

from msgspec import Struct

from tableside.engine.log import SEARCHABLE, Entry, Line, seen_by
from tableside.engine.text import is_storable, searchable
from tableside.engine.world import Seat
from tableside.store.queries import Reading
from tableside.tables.persistence.draft import TableDraft, read_entries

PAGE = 40
# How many entries that were read already stand above the first new one.
LEAD_IN = 4
MAX_LIMIT = 500
_ROLL_NUMBER = re.compile("#[0-9]{1,15}")
_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')
_WORD = re.compile(r"[^\W_]+")
# An underscore within a word is a part of it, and so is a star between digits.
_EMPHASIS = re.compile(r"(?<![^\W_])[*_~|`]+|[*_~|`]+(?![^\W_])")


class Card(Struct):
    """What a seat sees of one action. It stands in the story where it last moved.

    Once its round or its scene is over it stays there, and whatever is settled late makes a further card.
    """

    entries: list[Entry]
    # The entry with which the action began, if that is on an earlier card.
    resumes: Entry | None = None
    # The number of the entry with which the next card of this action begins, if there is one.
    goes_on: int = 0

    @property
    def id(self) -> int:
        """The number of the entry that began the action, or this part of it."""
        return self.entries[0].seq if self.resumes else self.entries[0].card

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


def reading(seat: Seat, thread: str | None) -> Reading:
    """What the database is to give a seat of one thread, or with None, of all."""
    return Reading(None if seat.gm else seat.id, thread)


def log(table: TableDraft, seat: Seat, thread: str | None, after: int, limit: int) -> list[Entry]:
    """The entries after a number that a seat may see, oldest first, and `MAX_LIMIT` at most."""
    at_hand, limit = table.snapshot.added, min(limit, MAX_LIMIT)
    if after >= table.seq - len(at_hand):
        return seen_by((one for one in at_hand if one.seq > after and thread in (None, one.thread)), seat)[:limit]
    return seen_by(read_entries(table.rows.after(after, limit, reading(seat, thread))), seat)


def _whole_cards(table: TableDraft, seat: Seat, entries: Iterable[Entry]) -> list[Card]:
    """Every card of the actions that some entries belong to, as a seat sees them, in the story's order."""
    return _as_cards(seen_by(read_entries(table.rows.on_cards({entry.card for entry in entries})), seat))


def cards(table: TableDraft, seat: Seat, entries: list[Entry]) -> list[Card]:
    """What a seat sees of the cards that hold some entries, in the story's order."""
    seqs = {entry.seq for entry in entries}
    found = _whole_cards(table, seat, entries)
    return [one for one in found if not (one.resumes or one.goes_on) or any(entry.seq in seqs for entry in one.entries)]


def _as_cards(entries: list[Entry]) -> list[Card]:
    found: list[Card] = []
    latest: dict[int, Card] = {}
    for entry in sorted((entry for entry in entries if not entry.quiet), key=lambda entry: entry.seq):
        card = latest.get(entry.card)
        if card and entry.back_in in ("", card.entries[0].back_in):
            card.entries.append(entry)
            continue
        found.append(Card([entry], (card.resumes or card.entries[0]) if card else None))
        latest[entry.card] = found[-1]
        if card:
            card.goes_on = entry.seq
    return sorted(found, key=lambda card: card.place)


def page_before(table: TableDraft, seat: Seat, thread: str | None, before: int | None = None) -> Page:
    """The cards of the last `PAGE` entries that a seat sees before a number, or of the newest."""
    entries = read_entries(table.rows.before(min(before or 2**31, table.seq + 1), PAGE + 1, reading(seat, thread)))
    more = entries[PAGE - 1].seq if len(entries) > PAGE else None
    return Page(cards(table, seat, entries[:PAGE]), more)


def page_after(table: TableDraft, seat: Seat, thread: str | None, after: int) -> Page:
    """The cards of the first `PAGE` entries that a seat sees after a number."""
    entries = read_entries(table.rows.after(after, PAGE + 1, reading(seat, thread)))
    more = entries[PAGE - 1].seq if len(entries) > PAGE else None
    return Page(cards(table, seat, entries[:PAGE]), more)


def opening(table: TableDraft, seat: Seat, thread: str, last_read: int | None) -> Opening:
    """The newest page of the story, and with it the page at which a seat stopped reading, however far back."""
    newest = page_before(table, seat, thread)
    if last_read is None or newest.more is None or newest.more <= last_read:
        return Opening(newest.cards, newest.more, None)
    read = read_entries(table.rows.before(last_read + 1, LEAD_IN + 1, reading(seat, thread)))
    earlier = read[LEAD_IN - 1].seq if len(read) > LEAD_IN else None
    unread = page_after(table, seat, thread, earlier - 1 if earlier else 0)
    gap = (unread.more, newest.more) if unread.more and unread.more + 1 < newest.more else None
    both = {card.id: card for card in [*unread.cards, *newest.cards]}
    return Opening(sorted(both.values(), key=lambda card: card.place), earlier, gap)


def changed_since(table: TableDraft, seat: Seat, thread: str | None, after: int, revision: int | None = None) -> Page:
    """The cards that are new since an entry, or that a later one has touched, or with reactions since a revision."""
    entries = log(table, seat, thread, after, MAX_LIMIT)
    reacted = (seq for seq, then in table.meta.private.reacted.items() if revision is not None and then > revision)
    touched = table.entries({*reacted, *(seq for entry in entries for seq in entry.touches)})
    touched = [entry for entry in seen_by(touched, seat) if thread in (None, entry.thread)]
    more = entries[-1].seq if len(entries) == MAX_LIMIT else None
    if more is None and not touched and all(entry.card > after for entry in entries):
        # Each card began among these entries, so there is no more of it to read.
        return Page(_as_cards(entries), None)
    return Page(_whole_cards(table, seat, [*entries, *touched]), more)


def card_of(table: TableDraft, seat: Seat, seq: int) -> Card | None:
    """The card that holds an entry, if the seat can see it."""
    return next(iter(cards(table, seat, seen_by(table.entries([seq]), seat))), None)


def around(table: TableDraft, seat: Seat, thread: str, seq: int) -> list[Card]:
    """The cards of a thread just before and after an entry, with its own."""
    its = reading(seat, thread)
    near = read_entries([*table.rows.before(seq + 1, 4, its), *table.rows.after(seq, 4, its)])
    return cards(table, seat, near)


def search(table: TableDraft, seat: Seat, thread: str | None, query: str, before: int | None = None) -> list[Entry]:
    """The entries in which what a seat sees holds every word and "quoted phrase" of a query, newest first.

    #12 stands for that roll. It stops soon after it has more than `PAGE`.
    """
    terms = _terms(query)
    rolls = {int(term[1:]) for term in terms if _ROLL_NUMBER.fullmatch(term)}
    phrases = [_as_read(term) or term for term in terms if term.strip() and not _ROLL_NUMBER.fullmatch(term)]
    # The database only narrows the search. It goes by whole entries, secrets and all, and cannot judge older ones.
    clues = [*(f"#{number}" for number in rolls), *(word for one in phrases for word in _WORD.findall(one) or [one])]
    found: list[Entry] = []
    cursor = min(before or 2**31, table.seq + 1)
    while clues and len(found) <= PAGE:
        batch = read_entries(table.rows.holding(clues[:10], SEARCHABLE, cursor, MAX_LIMIT, reading(seat, thread)))
        if not batch:
            break
        found += [entry for entry in seen_by(batch, seat) if _matches(entry, phrases, rolls)]
        cursor = batch[-1].seq
    return found


def search_cards(table: TableDraft, seat: Seat, thread: str | None, query: str, before: int | None = None) -> Page:
    """A page of the cards that `search` finds, newest first."""
    found = search(table, seat, thread, query, before)
    more = found[PAGE - 1].seq if len(found) > PAGE else None
    return Page(cards(table, seat, found[:PAGE])[::-1], more)


def holds_all(text: str, query: str) -> bool:
    """Whether some words hold every word and "quoted phrase" of a query."""
    return _holds(searchable(text), [_as_read(term) or term for term in _terms(query)])


def _terms(query: str) -> list[str]:
    return [phrase or word for phrase, word in _TERM.findall(searchable(query if is_storable(query) else ""))]


def _holds(words: str, phrases: list[str]) -> bool:
    return all(phrase in words or phrase in _as_read(words) for phrase in phrases)


def _as_read(text: str) -> str:
    """Text without its line breaks and Markdown's emphasis, which whoever remembers a phrase has never seen."""
    return " ".join(_EMPHASIS.sub("", text).split())


def _matches(entry: Entry, phrases: list[str], rolls: set[int]) -> bool:
    if entry.quiet or not rolls.issubset(line.roll.number for line in entry.lines if line.roll):
        return False
    return _holds(entry.words(), phrases)


def lore(table: TableDraft, seat: Seat) -> dict[str, list[tuple[int, Line]]]:
    """The standing lines that have a topic, by topic, each with its entry's number."""
    topics: dict[str, list[tuple[int, Line]]] = {}
    for entry in seen_by(read_entries(table.rows.lore()), seat):
        for line in entry.lines:
            if line.topic and not line.struck_by:
                topics.setdefault(line.topic, []).append((entry.seq, line))
    return topics


def chapters(table: TableDraft, seat: Seat) -> list[Entry]:
    """The entries that open a scene or a session, oldest first."""
    return [entry for entry in seen_by(read_entries(table.rows.chapters()), seat) if entry.chapter_title]
