"""Reading the log as one seat sees it: by entry and by card. A `thread` of None means all threads."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from tableside.engine.log import Entry, Line, seen_by
from tableside.engine.seats import Seat
from tableside.engine.steps import Open
from tableside.store.queries import EntryFilter
from tableside.tables.persistence.draft import TableDraft, read_entries

PAGE_SIZE = 40
# How many already-read entries are shown above the first unread one.
LEAD_IN = 4
MAX_LIMIT = 500


class Card(Struct):
    """The entries of one action, as a seat sees them. The card is placed in the story by its latest entry.

    Once its round or scene is over it stops moving, and any later entries of the action make a further card.
    """

    entries: list[Entry]
    # The entry with which the action began, if that is on an earlier card.
    resumes: Entry | None = None
    # The number of the entry with which the next card of this action begins, if there is one.
    goes_on: int = 0

    @property
    def id(self) -> int:
        """Return the number of the entry that began the action, or that began this further card."""
        return self.entries[0].seq if self.resumes else self.entries[0].card

    @property
    def place(self) -> int:
        """Return the number of the card's latest entry, which is its position in the story."""
        return self.entries[-1].seq


class CardPage(Struct):
    """One page of the story's cards."""

    cards: list[Card]
    # Where the next page starts, if there is more.
    more: int | None


class InitialCards(Struct):
    """The cards that the table's page shows when it loads."""

    cards: list[Card]
    # Where the page before them ends, if there is one.
    earlier: int | None
    # The entries between these two numbers are still to be fetched.
    gap: tuple[int, int] | None


def entry_filter(seat: Seat, thread: str | None) -> EntryFilter:
    """Return the database filter for the entries that a seat may see in `thread`."""
    return EntryFilter(None if seat.gm else seat.id, thread)


def log(table: TableDraft, seat: Seat, thread: str | None, after: int, limit: int) -> list[Entry]:
    """Return up to `limit` entries after the number `after` that a seat may see, oldest first. `MAX_LIMIT` caps it."""
    recent, limit = table.snapshot.added, min(limit, MAX_LIMIT)
    if after >= table.seq - len(recent):
        return seen_by((one for one in recent if one.seq > after and thread in (None, one.thread)), seat)[:limit]
    return seen_by(read_entries(table.rows.after(after, limit, entry_filter(seat, thread))), seat)


def stored_after(table: TableDraft, after: int, limit: int) -> list[Entry]:
    """Like `log`, but return the entries of every thread whole, with all their secrets."""
    if after >= table.seq - len(recent := table.snapshot.added):
        return [one for one in recent if one.seq > after][:limit]
    return read_entries(table.rows.after(after, limit, EntryFilter()))


def _whole_cards(table: TableDraft, seat: Seat, entries: Iterable[Entry]) -> list[Card]:
    """Return all the cards of the actions that these entries belong to, as a seat sees them, in story order."""
    return _as_cards(seen_by(read_entries(table.rows.on_cards({entry.card for entry in entries})), seat))


def cards(table: TableDraft, seat: Seat, entries: list[Entry]) -> list[Card]:
    """Return the cards that contain these entries, as a seat sees them, in story order.

    Each card is whole, so it can hold other entries too. Quiet entries are on no card.
    """
    seqs = {entry.seq for entry in entries}
    found = _whole_cards(table, seat, entries)
    return [one for one in found if not (one.resumes or one.goes_on) or any(entry.seq in seqs for entry in one.entries)]


def _as_cards(entries: list[Entry]) -> list[Card]:
    """Group entries into cards, in story order. Quiet entries are left out.

    An action that goes on after its round or scene is over gets a further card, which is linked to the earlier one.
    """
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


def page_before(table: TableDraft, seat: Seat, thread: str | None, before: int | None = None) -> CardPage:
    """Return the cards of the last `PAGE_SIZE` entries that a seat sees before `before`, or of the newest entries."""
    entries = read_entries(
        table.rows.before(min(before or 2**31, table.seq + 1), PAGE_SIZE + 1, entry_filter(seat, thread))
    )
    more = entries[PAGE_SIZE - 1].seq if len(entries) > PAGE_SIZE else None
    return CardPage(cards(table, seat, entries[:PAGE_SIZE]), more)


def page_after(table: TableDraft, seat: Seat, thread: str | None, after: int) -> CardPage:
    """Return the cards of the first `PAGE_SIZE` entries that a seat sees after `after`."""
    entries = read_entries(table.rows.after(after, PAGE_SIZE + 1, entry_filter(seat, thread)))
    more = entries[PAGE_SIZE - 1].seq if len(entries) > PAGE_SIZE else None
    return CardPage(cards(table, seat, entries[:PAGE_SIZE]), more)


def initial_cards(table: TableDraft, seat: Seat, thread: str, last_read: int | None) -> InitialCards:
    """Return the newest page of cards, together with the page where the seat stopped reading."""
    newest = page_before(table, seat, thread)
    if last_read is None or newest.more is None or newest.more <= last_read:
        return InitialCards(newest.cards, newest.more, None)
    read = read_entries(table.rows.before(last_read + 1, LEAD_IN + 1, entry_filter(seat, thread)))
    earlier = read[LEAD_IN - 1].seq if len(read) > LEAD_IN else None
    unread = page_after(table, seat, thread, earlier - 1 if earlier else 0)
    gap = (unread.more, newest.more) if unread.more and unread.more + 1 < newest.more else None
    both = {card.id: card for card in [*unread.cards, *newest.cards]}
    return InitialCards(sorted(both.values(), key=lambda card: card.place), earlier, gap)


def changed_since(
    table: TableDraft, seat: Seat, thread: str | None, after: int, revision: int | None = None
) -> CardPage:
    """Return the cards that are new or changed since the entry `after`, or have reactions since `revision`.

    At most `MAX_LIMIT` new entries are read. If there may be others, the page's `more` says where to go on. An entry
    that was marked with `mark_for_redraw` counts as one with a new reaction.
    """
    entries = log(table, seat, thread, after, MAX_LIMIT)
    reacted = (seq for seq, then in table.meta.private.reacted.items() if revision is not None and then > revision)
    touched = table.entries({*reacted, *(seq for entry in entries for seq in entry.touches)})
    touched = [entry for entry in seen_by(touched, seat) if thread in (None, entry.thread)]
    more = entries[-1].seq if len(entries) == MAX_LIMIT else None
    if more is None and not touched and all(entry.card > after for entry in entries):
        # Each card began among these entries, so there is no more of it to read.
        return CardPage(_as_cards(entries), None)
    return CardPage(_whole_cards(table, seat, [*entries, *touched]), more)


def card_of(table: TableDraft, seat: Seat, seq: int) -> Card | None:
    """Return the card that holds an entry, or None if the entry is missing or hidden from the seat.

    No card holds a quiet entry.
    """
    return next(iter(cards(table, seat, seen_by(table.entries([seq]), seat))), None)


def cause_of(table: TableDraft, seat: Seat, action: Open) -> list[Card]:
    """Return the card on which an open action began, in a list. The list is empty if the seat cannot see that card.

    If the card has no post, the sender's latest in-character post from the few entries before it comes first, if any.
    """
    if (card := card_of(table, seat, action.began_at)) is None:
        return []
    first = card.entries[0]
    if any(entry.post for entry in card.entries):
        return [card]
    before = seen_by(read_entries(table.rows.before(first.seq, LEAD_IN, entry_filter(seat, first.thread))), seat)
    # The GM often says what happens in a post, and then deals the damage or calls for the roll.
    told = (one for one in before if one.seat == first.seat and one.post and not (one.post.hidden or one.post.ooc))
    return [*(Card([one]) for one in islice(told, 1)), card]


def cards_around(table: TableDraft, seat: Seat, thread: str, seq: int) -> list[Card]:
    """Return an entry's card, with the few cards before and after it in `thread`."""
    visible = entry_filter(seat, thread)
    near = read_entries([*table.rows.before(seq + 1, 4, visible), *table.rows.after(seq, 4, visible)])
    return cards(table, seat, near)


def lore(table: TableDraft, seat: Seat) -> dict[str, list[tuple[int, Line]]]:
    """Return the lore lines that a seat can see, by topic, each with its entry's number. Struck lines are left out."""
    topics: dict[str, list[tuple[int, Line]]] = {}
    for entry in seen_by(read_entries(table.rows.lore()), seat):
        for line in entry.lines:
            if line.topic and not line.struck_by:
                topics.setdefault(line.topic, []).append((entry.seq, line))
    return topics


def chapters(table: TableDraft, seat: Seat) -> list[Entry]:
    """Return the entries that a seat can see and that start a scene or a session, in every thread, oldest first."""
    return [entry for entry in seen_by(read_entries(table.rows.chapters()), seat) if entry.chapter_title]
