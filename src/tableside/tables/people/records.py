"""Reading and storing people's records, and taking a change to one back."""

from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING

from tableside.engine.text import fold
from tableside.tables.history.types import Change
from tableside.tables.people.types import PERSON, Look, Person, Profile
from tableside.tables.prep import backlinks
from tableside.tables.seats.tokens import hashed

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

_PREFIX = "person "


def document_key(id: str) -> str:
    """Return the key of the document that holds a person."""
    return _PREFIX + id


def id_for_name(name: str) -> str:
    """Return the id that seats are given for someone with no sheet. It depends on nothing but their name."""
    return f"n{hashed(fold(name))[:10]}"


def record_id(seed: str) -> str:
    """Return an id for a record, which is the same whenever `seed` is."""
    return f"n{hashed(seed)[:12]}"


def load_all(table: "TableDraft") -> list[Person]:
    """Return every record, including those of people whose removal can still be undone, in order of id."""
    return [PERSON.load(body) for _, body in sorted(table.documents_with_prefix(_PREFIX).items())]


def by_ids(table: "TableDraft", ids: Iterable[str]) -> list[Person]:
    """Return the records with these ids, including those of removed people, in order of id."""
    keys = [document_key(id) for id in ids if id.startswith("n") and id.isascii() and id.isalnum()]
    return [PERSON.load(body) for _, body in sorted(table.documents(keys).items())]


def indexed_under(table: "TableDraft", names_or_ids: Iterable[str]) -> list[Person]:
    """Return the people who may have, or may once have had, one of these names or the ids that seats are given.

    The index is only a hint, so check each result. Removed people are left out.
    """
    targets = {backlinks.person_target(id) for one in names_or_ids for id in (one, id_for_name(one))}
    ids = [id for some, _ in backlinks.sources(table, targets) for id in some] if targets else []
    return [person for person in by_ids(table, ids) if not person.now.is_removed]


def called(table: "TableDraft", name: str) -> list[Person]:
    """Return the records of the people whom the GM now knows by this name, ignoring case and removed people."""
    return [person for person in indexed_under(table, [name]) if fold(person.now.look.name) == fold(name)]


def new_person(table: "TableDraft", look: Look) -> Person:
    """Return a record that the running command is making. It is not stored yet."""
    ids = (record_id(f"{table.seq} {look.name} {number}") for number in count(len(table.changes.documents)))
    id = next(id for id in ids if not table.document(document_key(id)))
    return Person(id, [Profile(seq=table.seq + 1, look=look)])


def revise(table: "TableDraft", person: Person) -> Profile:
    """Return a person's profile for the running command to change. The one before it is kept for undo.

    The first call in a command adds a copy to `person.profiles`, with `imported_in` cleared, so that removing an import
    no longer removes them. Call `store` afterwards, and list the record in the change's `people`.
    """
    if person.now.seq <= table.seq:
        _, copy = PERSON.round_trip(Person(person.id, [person.now]))
        copy.now.seq, copy.now.imported_in = table.seq + 1, []
        person.profiles.append(copy.now)
    return person.now


def backlinks_of(person: Person) -> set[backlinks.Backlink]:
    """Return the backlinks for every name, character id and portrait in a record."""
    ids, portraits = set[str](), set[str]()
    for profile in person.profiles:
        ids |= {*map(id_for_name, profile.names()), *(one.character_id for one in profile.sightings)}
        portraits |= {look.face.portrait for look in profile.looks()}
    return {(backlinks.person_target(id), person.id) for id in ids} | backlinks.of_source(person.id, portraits, ())


def store(table: "TableDraft", person: Person) -> None:
    """Store a record, and make open browsers refresh. It is deleted if nothing is left of the person, even for undo."""
    if all(profile.is_removed for profile in person.profiles):
        table.set_document(document_key(person.id), None)
    else:
        table.set_document(document_key(person.id), PERSON.round_trip(person)[0])
        table.changes.backlinks |= backlinks_of(person)
    table.mark_prep_changed()


def undo(table: "TableDraft", change: Change) -> None:
    """Put people's records back as they were before a change. Someone whose record it made loses that record.

    A player can undo past the GM's secret changes. A record that one of those has changed since is left alone.
    """
    later = {one.seq for one in table.meta.changes if one.seq > change.seq}
    for person in _changed_by(table, change):
        if not _has_profile_from(person, later):
            person.profiles = [profile for profile in person.profiles if profile.seq < change.seq]
            store(table, person)


def forget_undo(table: "TableDraft", dropped: Change) -> None:
    """Delete the earlier profiles that were kept only for a change which has now left the undo stack."""
    older = {one.seq for one in table.meta.changes if one.seq < dropped.seq}
    for person in _changed_by(table, dropped):
        kept = [one for one in person.profiles if one.seq >= dropped.seq]
        if 0 < len(kept) < len(person.profiles) and not _has_profile_from(person, older):
            person.profiles = kept
            store(table, person)


def _changed_by(table: "TableDraft", change: Change) -> list[Person]:
    """Return the records that a change revised.

    A change to a pack does not list them, since there may be thousands and every command reads the undo stack.
    """
    if change.follows_content:
        return [person for person in load_all(table) if _has_profile_from(person, {change.seq})]
    return by_ids(table, change.people)


def _has_profile_from(person: Person, seqs: set[int]) -> bool:
    """Whether any of a person's profiles was made by an entry whose number is in `seqs`."""
    return any(profile.seq in seqs for profile in person.profiles)
