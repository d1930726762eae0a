"""The people whom one seat knows of, each as that seat last saw or heard them.

A player has met someone if they can see them now, if a sighting of them includes the player, or if the player can read
a post in their voice. Everything here is built from those alone, so a person whom they have not met leaves no trace.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tableside.engine.log import Entry, seen_by
from tableside.engine.private_text import reveal
from tableside.engine.scenes import by_age
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.text import fold, searchable
from tableside.engine.world import Character
from tableside.store.queries import EntryFilter
from tableside.tables.people import records
from tableside.tables.people.types import Look, Person, Sighting, Voice
from tableside.tables.prep import backlinks

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft


@dataclass(eq=False)
class Known:
    """Someone as one seat knows them.

    Their `id` is that of their character if the seat has seen them with a sheet, and otherwise follows from their name.
    """

    id: str
    look: Look
    # Their character, if they are in a scene and the seat may know it.
    character: Character | None = None
    # The whole record, secrets and all.
    record: Person | None = None
    # The seat's latest sighting of them, and their voices that it has heard.
    sighting: Sighting | None = None
    voices: list[Voice] = field(default_factory=list)
    # The other names that the seat has known them by.
    former_names: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        """The name that the seat knows them by now."""
        return self.look.name

    @property
    def is_hero(self) -> bool:
        """Whether they are a player's character."""
        return self.character is not None and self.character.hero

    @property
    def has_sheet(self) -> bool:
        """Whether the seat knows them to have a sheet."""
        return self.id != records.id_for_name(self.name)


def everyone(table: "TableDraft", seat: Seat) -> list[Known]:
    """Return everyone whom a seat knows of, including heroes, sorted by name. This reads every record."""
    people = [person for person in records.load_all(table) if not person.now.is_removed]
    return sorted(_among(table, seat, people), key=lambda one: (searchable(one.name), by_age(one.id)))


def find(table: "TableDraft", seat: Seat, names_or_ids: Collection[str]) -> dict[str, list[Known]]:
    """Return whom a seat means by each name or id, leaving out those that fit nobody. It reads only their records.

    A present name wins over a former one. Among namesakes, those on stage come first.
    """
    by_id, by_name, by_former_name = dict[str, Known](), defaultdict(list), defaultdict(list)
    for one in _among(table, seat, records.indexed_under(table, names_or_ids)):
        by_id[one.id] = one
        # Whoever has been given a sheet keeps the id that they had before, too.
        by_id.setdefault(records.id_for_name(one.name), one)
        by_name[fold(one.name)].append(one)
        for name in set(map(fold, one.former_names)):
            by_former_name[name].append(one)
    found = {
        given: [by_id[given]] if given in by_id else by_name[fold(given)] or by_former_name[fold(given)]
        for given in names_or_ids
    }
    return {given: some for given, some in found.items() if some}


def npcs_called(table: "TableDraft", seat: Seat, names: Sequence[str]) -> tuple[list[Known], list[str]]:
    """Return the NPC whom a seat most likely means by each name, without repeats, and the names that fit no NPC."""
    found = find(table, seat, names) if names else {}
    npcs = {name: next((one for one in found.get(name, ()) if not one.is_hero), None) for name in names}
    return list({one.id: one for one in npcs.values() if one}.values()), [name for name in names if not npcs[name]]


def with_portrait(table: "TableDraft", seat: Seat, ids: Iterable[str], image: str) -> Iterator[str]:
    """Yield the names of the people, among the records with these ids, whom a seat knows to have this portrait.

    A portrait that the seat saw on their posts counts too, and a name can come more than once.
    """
    people = [person for person in records.by_ids(table, ids) if not person.now.is_removed]
    for one in _among(table, seat, people) if people else ():
        looks = [one.look, *(voice.look for voice in one.voices)]
        yield from (look.name for look in looks if one.record and look.face.portrait == image)


def _among(table: "TableDraft", seat: Seat, people: list[Person]) -> list[Known]:
    """Return the characters on stage that a seat knows of, followed by those of `people` whom it has met elsewhere.

    Anyone off stage who is only the name of someone else is left out, as in `_without_doubles`.
    """
    context = table.context(seat)
    on_stage = [_on_stage(context, one) for one in context.world.everyone() if context.may_know(one)]
    linked = {one.character.person: one for one in on_stage if one.character}
    voices = [voice for person in people for voice in person.now.voices]
    heard = voices if seat.gm else [voice for voice, _ in latest_posts(table, seat, voices)]
    heard_ids, off_stage = set(map(id, heard)), []
    for person in people:
        met = _as_remembered(seat, person, [voice for voice in person.now.voices if id(voice) in heard_ids])
        if here := linked.get(person.id):
            here.record = person
            if met:
                here.voices, here.former_names = met.voices, met.former_names | {met.name}
        elif met:
            off_stage.append(met)
    return [*on_stage, *_without_doubles(seat, on_stage, off_stage)]


def _on_stage(context: SeatContext[Any], character: Character) -> Known:
    """Return a character who is in a scene. A hero in a scene that the seat cannot read has only a name and a face."""
    world = context.world
    about = context.reveal(character.about) if context.may_know(world.scene_of(character)) else ""
    return Known(character.id, Look(character.name, world.face_of(character), about), character)


def _as_remembered(seat: Seat, person: Person, heard: list[Voice]) -> Known | None:
    """Return a person as a player last saw them, or else as they last spoke among the voices in `heard`, or else None.

    Whether they are on stage now is not considered. The GM always gets the person as they are.
    """
    profile = person.now
    sightings = [one for one in profile.sightings if one.audience.includes(seat)]
    if seat.gm:
        look, character_id = profile.look, profile.sheet.character_id if profile.sheet else ""
    elif sightings:
        look, character_id = sightings[-1].look, sightings[-1].character_id
    elif heard:
        look, character_id = heard[-1].look, ""
    else:
        return None
    # Nothing tells a player that a name which was taken in secret belongs to someone whom they know.
    voices = [voice for voice in heard if seat.gm or voice.look.name == look.name]
    seen_as = (name for one in sightings for name in (one.look.name, *one.former_names))
    readable = [one for one in profile.private_text if one.audience.includes(seat)]
    return Known(
        character_id or records.id_for_name(look.name),
        replace(look, about=reveal(look.about, readable)),
        record=person,
        sighting=sightings[-1] if sightings else None,
        voices=voices,
        former_names={*seen_as, *(voice.name for voice in voices)},
    )


def _without_doubles(seat: Seat, on_stage: list[Known], off_stage: list[Known]) -> list[Known]:
    """Return `off_stage` without anyone who is only the name of someone else whom the seat knows.

    The GM still gets those who have a description or notes, which would otherwise be out of reach.
    """
    kept = sorted((one for one in off_stage if one.has_sheet), key=lambda one: by_age(one.id), reverse=True)
    taken = {fold(one.name) for one in [*on_stage, *kept]}
    for one in (one for one in off_stage if not one.has_sheet):
        has_writing = seat.gm and one.record and (one.look.about or one.record.now.notes)
        if fold(one.name) not in taken or has_writing:
            kept.append(one)
            taken.add(fold(one.name))
    return kept


def latest_posts(
    table: "TableDraft", seat: Seat, voices: Sequence[Voice], until: int | None = None
) -> list[tuple[Voice, Entry]]:
    """Return each of these voices that a seat has heard, with the latest post in that voice that it can read.

    With `until`, the entries after that number do not count.
    """
    last = table.seq if until is None else until
    targets = {backlinks.voice_target(voice.name) for voice in voices}
    latest = table.rows.up_to(last).latest_sources(targets, EntryFilter(None if seat.gm else seat.id))
    seen = {entry.seq: entry for entry in seen_by(table.entries(seq for some in latest.values() for seq in some), seat)}
    found = []
    for voice in voices:
        seqs = [seq for seq in latest.get(backlinks.voice_target(voice.name), ()) if seq >= voice.since]
        posts = [seen[seq] for seq in seqs if seq in seen and _is_in(voice, seen[seq])]
        if len(posts) < len(seqs):
            # The index is only a hint, so the latest in some thread may not count.
            posts += _search_posts(table, seat, voice, last)
        if posts:
            # Imported posts are older than their numbers suggest.
            found.append((voice, max(posts, key=lambda post: (post.at, post.seq))))
    return found


def _is_in(voice: Voice, entry: Entry) -> bool:
    """Whether an entry was posted under exactly this voice's name, while the name was this voice's."""
    return entry.voice == voice.name and voice.covers(entry.seq)


def _search_posts(table: "TableDraft", seat: Seat, voice: Voice, last: int) -> list[Entry]:
    """Return the latest few posts in a voice that a seat can read, up to the entry `last`, newest first."""
    for _, entries in backlinks.sources(table, {backlinks.voice_target(voice.name)}):
        if posts := [entry for entry in seen_by(entries, seat) if entry.seq <= last and _is_in(voice, entry)]:
            return posts
    return []
