"""People as the speakers of posts: the names that the GM posts as, and the authors of imported posts."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from tableside.engine.faces import Face
from tableside.engine.log import Entry
from tableside.engine.text import fold
from tableside.tables.people import records
from tableside.tables.people.types import MAX_RECENT_VOICES, Look, Person, Voice
from tableside.tables.prep import backlinks

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

# Of one import's authors, this many become people. The others' names can still be tapped.
MAX_IMPORTED = 500


def _present_voices(person: Person) -> list[Voice]:
    """Return the voices that a person still speaks in, leaving out those that ended when they were renamed."""
    return [voice for voice in person.now.voices if voice.until is None]


def _speaker_called(table: "TableDraft", name: str) -> Person:
    """Return the person who has this name, or else a new record that is not stored yet.

    Among several, one who has a voice wins, then one whom everyone has seen, and then the latest to be changed.
    """

    def fame(person: Person) -> tuple[bool, bool, int]:
        is_known_to_all = any(one.audience.is_public for one in person.now.sightings)
        return bool(_present_voices(person)), is_known_to_all, person.now.seq

    if namesakes := records.called(table, name):
        return max(namesakes, key=fame)
    person = records.new_person(table, Look.plain(name))
    # No change on the undo stack has made them, and that includes the next one.
    person.now.seq = table.seq
    return person


def _add_voice(person: Person, name: str, since: int) -> None:
    """Let a person speak under a name, from the entry `since`. The caller stores the record.

    The voice goes on every profile that has this name, so that undo leaves it, as it leaves the posts.
    """
    for profile in person.profiles:
        if fold(profile.look.name) == fold(name):
            profile.voices.append(Voice(name=name, look=profile.look, since=since))


def voice_for_new_person(table: "TableDraft", look: Look) -> Voice:
    """Return the voice of someone whom the GM is adding. It takes the posts under their name that are nobody else's."""
    others = (voice for person in records.indexed_under(table, [look.name]) for voice in person.now.voices)
    ends = (table.seq if one.until is None else one.until for one in others if one.name == look.name)
    return Voice(name=look.name, look=look, since=max(ends, default=0))


def speak(table: "TableDraft", name: str) -> Voice:
    """Return the voice for a post that the GM is making under a name, and put it first among the recent voices.

    If nobody has that name, add them to People. Someone whom an import added now stays if that import is removed.
    """
    person = _speaker_called(table, name)
    if person.now.imported_in or not _present_voices(person):
        if not _present_voices(person):
            _add_voice(person, person.now.look.name, since=table.seq + 1)
        person.now.imported_in = []
        records.store(table, person)
    voice, meta = _present_voices(person)[0], table.meta
    others = (one for one in meta.recent_voices if fold(one) != fold(voice.name))
    meta.recent_voices = [voice.name, *others][:MAX_RECENT_VOICES]
    return voice


def add_speakers(table: "TableDraft", import_id: str, names: Iterable[str], since: int) -> None:
    """Add the authors of an import's posts to People, except those who have the name of a hero or a seat.

    An author who is in People already is given the posts. Only the first `MAX_IMPORTED` count, so list the most
    frequent first. A player meets each of them once the player can read one of their posts. `since` is the import's
    first entry, so an earlier post under the same name does not give a secret import away.
    """
    heroes = (hero.name for hero in table.state.world.heroes_anywhere())
    taken = {"", *map(fold, [*table.meta.names().values(), *heroes])}
    spellings = defaultdict[str, list[str]](list)
    for name in (name for name in names if fold(name) not in taken):
        spellings[fold(name)].append(name)
    for written in islice(spellings.values(), MAX_IMPORTED):
        person = _speaker_called(table, written[0])
        profile = person.now
        if profile.imported_in or _is_new(table, person):
            profile.imported_in.append(import_id)
        for name in written:
            if all(voice.name != name for voice in _present_voices(person)):
                _add_voice(person, name, since)
        records.store(table, person)


def _is_new(table: "TableDraft", person: Person) -> bool:
    """Whether a person's record has not been stored yet, even in this draft."""
    return table.document(records.document_key(person.id)) is None


def remove_speakers(table: "TableDraft", import_id: str) -> None:
    """Remove the people whom only this import has added, unless the GM has used them since."""
    on_stage = {one.person for one in table.state.world.everyone()}
    for person in (one for one in records.load_all(table) if import_id in one.now.imported_in):
        person.now.imported_in.remove(import_id)
        person.now.is_removed = not (person.now.imported_in or person.id in on_stage)
        records.store(table, person)


def _voices_called(table: "TableDraft", name: str) -> list[Voice]:
    """Return everyone's voices that have exactly this name. They are read once, until someone's record changes."""
    cache = table.snapshot.voices
    if name not in cache:
        people = records.indexed_under(table, [name])
        cache[name] = [voice for person in people for voice in person.now.voices if voice.name == name]
    return cache[name]


def present_face(table: "TableDraft", entry: Entry) -> Face | None:
    """Return the face that the speaker of a post has now, or None if they are not one of the table's people."""
    voices = _voices_called(table, entry.voice) if backlinks.is_spoken(entry) else []
    return next((voice.look.face for voice in voices if voice.covers(entry.seq)), None)


def recent_speakers(table: "TableDraft") -> list[Look]:
    """Return the people whom the GM has lately posted as, latest first."""
    latest = (max(_voices_called(table, name), key=_by_age, default=None) for name in table.meta.recent_voices)
    return list({voice.look.name: voice.look for voice in latest if voice}.values())


def _by_age(voice: Voice) -> tuple[bool, int]:
    """Return a sort key that is greatest for the newest voice that is still in use."""
    return voice.until is None, voice.since
