"""Turning the list of voices that 0.2.0 kept in `TableMeta` into people's records."""

from tableside.store.writer import Changes
from tableside.tables.people import records
from tableside.tables.people.types import PERSON, FormerVoice, Look, Person, Profile, Voice


def add_former_voices(voices: list[FormerVoice], changes: Changes) -> None:
    """Add a record for each voice, with its backlinks, to `changes`."""
    for voice in voices:
        look = Look(voice.name, voice.face)
        profile = Profile(seq=0, look=look, voices=[Voice(name=voice.name, look=look)])
        person = Person(records.record_id(f"voice {voice.name}"), [profile])
        changes.documents[records.document_key(person.id)] = PERSON.dump(person)
        changes.backlinks |= records.backlinks_of(person)
