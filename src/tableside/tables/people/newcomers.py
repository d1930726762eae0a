"""The people whom a seat has met for the first time since some entry."""

from tableside.engine.leaving import without_copies
from tableside.engine.seats import Seat
from tableside.tables.people import known
from tableside.tables.people.known import Known
from tableside.tables.people.types import Voice
from tableside.tables.persistence.draft import TableDraft


def met_after(table: TableDraft, seat: Seat, after: int) -> list[Known]:
    """Return those whom a seat first saw or heard after an entry, apart from its own characters and numbered copies.

    Heroes come first, and then those who have spoken. Imported posts are old, so they introduce nobody.
    """
    people = [one for one in known.everyone(table, seat) if _was_unseen(one, seat, after)]
    heard_before = {id(voice) for voice, _ in known.latest_posts(table, seat, _voices(people), until=after)}
    people = [one for one in people if heard_before.isdisjoint(map(id, one.voices))]
    posts = known.latest_posts(table, seat, _voices(people))
    heard_since = {id(voice) for voice, post in posts if not post.is_imported}

    def has_spoken(person: Known) -> bool:
        return not heard_since.isdisjoint(map(id, person.voices))

    new = [one for one in people if (_first_seen(one, seat) or has_spoken(one)) and not _is_own(one, seat)]
    new.sort(key=lambda one: (not one.is_hero, not has_spoken(one)))
    by_name = {one.name: one for one in reversed(new)}
    return [by_name[name] for name in without_copies(one.name for one in new)]


def _voices(people: list[Known]) -> list[Voice]:
    """Return the voices of all these people in one list."""
    return [voice for person in people for voice in person.voices]


def _first_seen(person: Known, seat: Seat) -> int | None:
    """Return the entry at which a seat first saw someone. It is 0 if that is not recorded, and None if it never has."""
    if not (seen := person.character or person.sighting):
        return None
    return next((one.seq for one in seen.met if one.audience.includes(seat)), 0)


def _was_unseen(person: Known, seat: Seat, after: int) -> bool:
    """Whether a seat had not yet seen someone by the entry `after`. That includes someone whom it has never seen."""
    first = _first_seen(person, seat)
    return first is None or first > after


def _is_own(person: Known, seat: Seat) -> bool:
    """Whether someone is a character on stage who belongs to this seat. Being their stand-in does not count."""
    return person.character is not None and person.character.seat == seat.id
