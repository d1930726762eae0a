"""Changing what is known of a person, without telling any player what was changed in secret."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from tableside.engine.audience import Audience
from tableside.engine.text import fold
from tableside.tables.people import records
from tableside.tables.people.types import PERSON, Look, Profile, Sighting
from tableside.tables.prep import backlinks

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft


def set_look(profile: Profile, look: Look) -> None:
    """Change how the GM knows a person. If their name changes, later posts under the old one are no longer theirs."""
    profile.look = look
    for voice in profile.voices:
        if voice.until is None and fold(voice.name) != fold(look.name):
            voice.until = profile.seq


def edit_look(profile: Profile, new: Look) -> None:
    """Apply the GM's edit of a person. Whoever knew the old name, face or description now knows the new one.

    The edit reaches only the sightings and voices that had the old value. If the description is private text, that text
    is edited and stays private. The caller stores the record.
    """
    old = profile.look
    if private := next((one for one in profile.private_text if one.placeholder == old.about), None):
        private.text = private.text if new.about == old.about else new.about
        new = replace(new, about=old.about)

    def edited(look: Look) -> Look:
        known = [name for name in Look.__struct_fields__ if getattr(look, name) == getattr(old, name)]
        return replace(look, **{name: getattr(new, name) for name in known})

    for sighting in profile.sightings:
        if sighting.look.name == old.name != new.name:
            sighting.former_names = sorted({*sighting.former_names, old.name})
        sighting.look = edited(sighting.look)
    for voice in profile.voices:
        voice.look = edited(voice.look)
    set_look(profile, new)


def add_sighting(profile: Profile, new: Sighting) -> None:
    """Record how an audience last saw a person, in place of any earlier sightings that this makes needless.

    It sets `new.former_names` to the other names that the same audience knew. A public sighting replaces all earlier
    ones, and also becomes the look of each of the person's voices.
    """

    def is_alike(old: Sighting) -> bool:
        # A private thread may be shared later, so what was seen in one is never mixed with what was seen in another.
        return (old.thread, old.was_hidden) == (new.thread, new.was_hidden)

    def is_replaced(old: Sighting) -> bool:
        return new.audience.is_public or (is_alike(old) and new.audience.covers(old.audience))

    shared = [
        one for one in profile.sightings if one.audience.is_public or (is_alike(one) and one.audience == new.audience)
    ]
    new.former_names = sorted({name for one in shared for name in (one.look.name, *one.former_names)} - {new.look.name})
    profile.sightings = [*(one for one in profile.sightings if not is_replaced(one)), new]
    for voice in profile.voices if new.audience.is_public else ():
        voice.look = new.look


def share_thread(table: "TableDraft", thread: str, audience: Audience) -> None:
    """Let `audience` know the people who were seen in a private thread, and the text that was written on them there.

    Those who were hidden there stay unknown. This reads every record, and stores those that change.
    """
    for person in records.load_all(table):
        before = PERSON.dump(person)
        for profile in person.profiles:
            for sighting in profile.sightings:
                if sighting.thread == thread and not sighting.was_hidden:
                    sighting.audience |= audience
            for text in profile.private_text:
                if text.thread == thread:
                    text.audience |= audience
        if PERSON.dump(person) != before:
            records.store(table, person)


def remove_portrait(table: "TableDraft", image: str) -> None:
    """Take a picture that has been deleted off everyone who has it as their portrait."""

    def without_it(look: Look) -> Look:
        return replace(look, face=replace(look.face, portrait="")) if look.face.portrait == image else look

    ids = [id for some, _ in backlinks.sources(table, {backlinks.image_target(image)}) for id in some]
    for person in records.by_ids(table, ids):
        for profile in person.profiles:
            profile.look = without_it(profile.look)
            for sighting in profile.sightings:
                sighting.look = without_it(sighting.look)
            for voice in profile.voices:
                voice.look = without_it(voice.look)
        records.store(table, person)
