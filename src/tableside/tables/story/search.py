"""Searching the log as one seat sees it."""

import re

from tableside.engine.log import SEARCHABLE, Entry, seen_by
from tableside.engine.seats import Seat
from tableside.engine.text import is_storable, searchable
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.story.log import MAX_LIMIT, PAGE_SIZE, CardPage, cards, entry_filter

_ROLL_NUMBER = re.compile("#[0-9]{1,15}")


_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')


_WORD = re.compile(r"[^\W_]+")


# An underscore within a word is a part of it, and so is a star between digits.
_EMPHASIS = re.compile(r"(?<![^\W_])[*_~|`]+|[*_~|`]+(?![^\W_])")


def search_entries(
    table: TableDraft, seat: Seat, thread: str | None, query: str, before: int | None = None
) -> list[Entry]:
    """Return the entries whose visible text contains every word and "quoted phrase" of `query`, newest first.

    A term such as #12 matches that roll. The search stops soon after it has found more than `PAGE_SIZE` entries. So it
    can return more than a page. Only entries numbered below `before` count, quiet ones never match, and an empty query
    finds nothing.
    """
    terms = _terms(query)
    rolls = {int(term[1:]) for term in terms if _ROLL_NUMBER.fullmatch(term)}
    phrases = [_without_markup(term) or term for term in terms if term.strip() and not _ROLL_NUMBER.fullmatch(term)]
    # The query only narrows the search. It matches secret text too, and returns all entries in an older format.
    clues = [*(f"#{number}" for number in rolls), *(word for one in phrases for word in _WORD.findall(one) or [one])]
    found: list[Entry] = []
    cursor = min(before or 2**31, table.seq + 1)
    while clues and len(found) <= PAGE_SIZE:
        batch = read_entries(
            table.rows.containing(clues[:10], SEARCHABLE, cursor, MAX_LIMIT, entry_filter(seat, thread))
        )
        if not batch:
            break
        found += [entry for entry in seen_by(batch, seat) if _matches(entry, phrases, rolls)]
        cursor = batch[-1].seq
    return found


def search_cards(table: TableDraft, seat: Seat, thread: str | None, query: str, before: int | None = None) -> CardPage:
    """Return a page of the cards that `search_entries` finds, newest first."""
    found = search_entries(table, seat, thread, query, before)
    more = found[PAGE_SIZE - 1].seq if len(found) > PAGE_SIZE else None
    return CardPage(cards(table, seat, found[:PAGE_SIZE])[::-1], more)


def matches_query(text: str, query: str) -> bool:
    """Whether `text` contains every word and "quoted phrase" of `query`.

    Case and Markdown's emphasis are ignored. An empty query matches any text.
    """
    return _contains_all(searchable(text), [_without_markup(term) or term for term in _terms(query)])


def _terms(query: str) -> list[str]:
    """Split a query into normalized words and "quoted phrases". A query that cannot be stored has none."""
    return [phrase or word for phrase, word in _TERM.findall(searchable(query if is_storable(query) else ""))]


def _contains_all(words: str, phrases: list[str]) -> bool:
    """Whether every phrase is in the normalized text `words`, with or without its Markdown emphasis."""
    return all(phrase in words or phrase in _without_markup(words) for phrase in phrases)


def _without_markup(text: str) -> str:
    """Remove line breaks and Markdown's emphasis marks, which someone who searches for a phrase has never seen."""
    return " ".join(_EMPHASIS.sub("", text).split())


def _matches(entry: Entry, phrases: list[str], rolls: set[int]) -> bool:
    """Whether an entry is not quiet, has every roll whose number is in `rolls`, and contains every phrase."""
    if entry.quiet or not rolls.issubset(line.roll.number for line in entry.lines if line.roll):
        return False
    return _contains_all(entry.words(), phrases)
