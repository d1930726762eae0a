"""Keeping people's records in step with the scenes, whichever command has changed those."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from tableside.engine.audience import GM_ONLY, Audience
from tableside.engine.leaving import nameless_foes
from tableside.engine.off_stage import Departure
from tableside.engine.private_text import texts_in
from tableside.engine.runner import TABLE
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.steps import AnyState
from tableside.engine.text import fold
from tableside.engine.world import Character, Meeting, PrivateText
from tableside.tables.people import editing, records, sheets
from tableside.tables.people.types import Look, Person, Profile, Sighting
from tableside.tables.persistence.draft import TableDraft, as_datetime
from tableside.tables.threads import threads


class _OnStage(Struct):
    """An NPC's name, and who can see them."""

    name: str
    audience: Audience


def _npcs_on_stage(state: AnyState, readers: dict[str, Audience]) -> dict[str, _OnStage]:
    """Return the NPCs of every scene, by id. `readers` has each thread's readers."""
    return {
        one.id: _OnStage(one.name, GM_ONLY if one.is_hidden else readers[world.thread_id])
        for world in (state.world, *state.elsewhere)
        for one in world.characters
        if not one.hero
    }


class StageWatch:
    """Notes who can see each NPC. Create it before a command changes the state, and call `finish` after `set_state`."""

    def __init__(self, table: TableDraft) -> None:
        """Remember the stored state, the threads' readers, the heroes and who sees each NPC, for `finish`."""
        self._table = table
        self._stored_state = table.stored_state
        self._readers = table.meta.readers_by_thread()
        self._before = _npcs_on_stage(table.state, self._readers)
        self._heroes = {one.id for one in table.state.world.heroes_anywhere()}

    def finish(self, sender: Seat, departures: Sequence[Departure] = ()) -> list[str]:
        """Update the records of the NPCs who have come, gone, been renamed or passed out of someone's sight.

        Returns the ids of the records that it changed, for `Change.people`. It also changes the state, and calls
        `set_state` again: it notes who has now met each character, and links characters to their records.
        """
        table, readers = self._table, self._table.meta.readers_by_thread()
        if table.stored_state == self._stored_state and readers == self._readers:
            return []
        before, after = self._before, _npcs_on_stage(table.state, readers)
        new_heroes = [one for one in table.state.world.heroes_anywhere() if one.id not in self._heroes]
        if after == before and not new_heroes:
            return []
        for hero in new_heroes:
            hero.met = [Meeting(table.seq + 1)]
        self._record_meetings([*table.state.world.everyone(), *(one.character for one in departures)], after)
        # Otherwise a player could find a secret person by giving a new Companion their name.
        if sender.gm:
            newly_named = [id for id, now in after.items() if id not in before or before[id].name != now.name]
            self._link_to_namesakes([table.state.world.character(id) for id in newly_named])
        gone = [
            id
            for id, was in before.items()
            if id not in after or after[id].name != was.name or not after[id].audience.covers(was.audience)
        ]
        changed = self._record_last_sight(gone, {one.character.id: one for one in departures}) if gone else []
        table.set_state(table.state)
        return changed

    def _record_meetings(self, characters: list[Character], after: dict[str, _OnStage]) -> None:
        """Note on each NPC who has come into someone's view that this command showed them."""
        for character in characters:
            was, now = self._before.get(character.id), after.get(character.id)
            if was == now:
                continue
            if was is None and not character.person:
                # A copy of another NPC has not been met just because that one has.
                character.met = []
            elif was and was.audience != GM_ONLY and not character.met:
                # They have been in view since before the table kept this record.
                character.met = [Meeting.of(0, was.audience)]
            if now and now.audience != GM_ONLY and not any(one.audience.covers(now.audience) for one in character.met):
                character.met = [*character.met, Meeting.of(self._table.seq + 1, now.audience)]

    def _link_to_namesakes(self, characters: list[Character]) -> None:
        """Link each of these characters who has no record to the person of that name who has no sheet, if any.

        The character takes that person's description, notes and face, as in `sheets.give_sheet`. No record is changed.
        """
        unlinked = {fold(one.name): one for one in characters if not one.person}
        for person in self._without_sheets(records.indexed_under(self._table, unlinked)):
            if character := unlinked.pop(fold(person.now.look.name), None):
                sheets.give_sheet(person, character)

    def _without_sheets(self, people: list[Person]) -> list[Person]:
        """Return those of some people who have no sheet, either on stage or off."""
        on_stage = {one.person for one in self._table.state.world.everyone()}
        return [person for person in people if not (person.now.sheet or person.id in on_stage)]

    def _record_last_sight(self, ids: list[str], departures: dict[str, Departure]) -> list[str]:
        """Update the records of these NPCs, who have left, been renamed or passed out of sight.

        Returns the ids of the changed records. An NPC in `departures` has their sheet stored, and one who was
        deleted goes to `_record_removal`. Any other gets a sighting of how they looked before the command, unless they
        were hidden or are a nameless foe with no record.
        """
        table, changed = self._table, []
        earlier = table.context(TABLE, table.game.load(self._stored_state))
        for scene in earlier.world.scene_ids():
            with earlier.world.in_scene(scene):
                nameless = nameless_foes(earlier)
                for was in (one for one in earlier.world.characters if one.id in ids):
                    now = table.state.world.find(was.id)
                    if departure := departures.get(was.id):
                        changed.append(self._record_departure(earlier, was, departure))
                    elif now is None:
                        changed += self._record_removal(was)
                    elif not was.is_hidden and (now.person or was.id not in nameless):
                        changed.append(self._record_sighting(earlier, was, now))
        return changed

    def _record_departure(self, earlier: SeatContext[Any], was: Character, departure: Departure) -> str:
        """Store the sheet of an NPC who has gone off stage, with a last sighting, and return the id of their record."""
        person = self._revise_with_sighting(earlier, was, departure.character, departure.private_text)
        person.now.sheet = sheets.as_stored(self._table.game, departure.character, departure.left)
        records.store(self._table, person)
        return person.id

    def _record_sighting(self, earlier: SeatContext[Any], was: Character, now: Character) -> str:
        """Store what was last seen of an NPC who is still on stage, and return the id of their record."""
        person = self._revise_with_sighting(earlier, was, now, texts_in(self._table.state.world, now.about))
        records.store(self._table, person)
        return person.id

    def _record_removal(self, was: Character) -> list[str]:
        """Remove the person whose character has been removed, and return the id of their record if they have one.

        If some players have met them and did not see them removed, they lose only their sheet.
        """
        found = records.by_ids(self._table, [was.person])
        for person in found:
            profile = records.revise(self._table, person)
            is_known = profile.voices or any(not one.was_hidden for one in profile.sightings)
            profile.sheet, profile.notes = None, was.notes
            profile.is_removed = self._before[was.id].audience.is_public or not is_known
            records.store(self._table, person)
        return [person.id for person in found]

    def _revise_with_sighting(
        self, earlier: SeatContext[Any], was: Character, now: Character, texts: list[PrivateText]
    ) -> Person:
        """Return an NPC's record, with a sighting of them as they were in `earlier`, and brought up to date with `now`.

        The record is made if need be, and `now` is linked to it. `texts` are the private texts that `now` needs.
        """
        table, world = self._table, earlier.world
        look = Look(now.name, table.state.world.face_of(now), now.about)
        person = self._record_of(now) or records.new_person(table, look)
        now.person, profile = person.id, records.revise(table, person)
        sighting = Sighting(
            at=as_datetime(table.now),
            thread=world.thread_id,
            scene=world.scene_name() or threads.by_id(table, world.thread_id).title or threads.UNTITLED,
            audience=self._before[was.id].audience,
            was_hidden=was.is_hidden,
            character_id=was.id,
            look=Look(was.name, world.face_of(was), was.about),
            met=was.met,
        )
        editing.add_sighting(profile, sighting)
        editing.set_look(profile, look)
        profile.notes = now.notes
        _keep_private_text(profile, [*texts_in(world, was.about), *texts])
        return person

    def _record_of(self, character: Character) -> Person | None:
        """Return a character's record, or else that of a namesake with no sheet, description or notes, or else None."""
        if found := records.by_ids(self._table, [character.person]):
            return found[0]
        namesakes = self._without_sheets(records.called(self._table, character.name))
        return next((one for one in namesakes if not (one.now.look.about or one.now.notes)), None)


def _keep_private_text(profile: Profile, needed: list[PrivateText]) -> None:
    """Give a profile the `needed` texts, and drop those of its others that none of its looks refers to."""
    descriptions = {look.about for look in profile.looks()}
    kept = [one for one in profile.private_text if one.placeholder in descriptions]
    profile.private_text = list({one.id: one for one in [*kept, *needed]}.values())
