"""The sheets of people who are off stage: storing them, reading them back, and keeping them up with the packs."""

from collections.abc import Callable, Iterable
from random import Random
from typing import TYPE_CHECKING, Any

from msgspec import Raw

from tableside.engine.encoding import to_json
from tableside.engine.game import AnyGame
from tableside.engine.library import Library
from tableside.engine.off_stage import Departure, OffStage, StoryTime
from tableside.engine.play import Play
from tableside.engine.renaming import Renaming
from tableside.engine.runner import TABLE
from tableside.engine.throws import DiceRoller
from tableside.engine.world import Character, World
from tableside.tables.people import records
from tableside.tables.people.types import Look, Person, Profile, StoredSheet

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft


def as_stored(game: AnyGame, character: Character, left: StoryTime) -> StoredSheet:
    """Encode a character who went off stage at the point `left`."""
    return StoredSheet(character_id=character.id, character=Raw(to_json(character)), version=game.version, left=left)


def decode(game: AnyGame, sheet: StoredSheet) -> Character:
    """Return the character in a stored sheet. Raises `NewerFormat`, or a msgspec error if it is damaged."""
    # As a state of one character, so that the game's own upgrades apply.
    state = {"version": sheet.version, "world": {"characters": [sheet.character]}, "open": []}
    character: Character = game.load(to_json(state).decode()).world.characters[0]
    return character


def departure_of(game: AnyGame, world: World[Any], person: Person) -> Departure | None:
    """Return a person as they would come back, with the GM's edits since they left, or None if they have no sheet."""
    profile, look = person.now, person.now.look
    if profile.sheet is None:
        return None
    character = decode(game, profile.sheet)
    character.person, character.name, character.about, character.notes = person.id, look.name, look.about, profile.notes
    if world.face_of(character).likeness != look.face.likeness:
        character.likeness = look.face.likeness
    return Departure(character, profile.private_text, profile.sheet.left)


def give_sheet(person: Person, character: Character) -> None:
    """Link a new character to a person who had no sheet, and copy that person's description, notes and face onto it.

    Only `character` is changed. It keeps its own description or face if the person has none, and its own notes follow
    theirs. A description that was written in private is not copied.
    """
    profile, look = person.now, person.now.look
    character.person = person.id
    # A description that was written in private must not become everyone's.
    if look.about and all(look.about != one.placeholder for one in profile.private_text):
        character.about = look.about
    character.notes = "\n\n".join(dict.fromkeys(filter(None, [profile.notes, character.notes])))
    if look.face != Look.plain(look.name).face:
        character.likeness = look.face.likeness


def off_stage(table: "TableDraft", people: Iterable[Person]) -> list[Person]:
    """Return those of some people who have a sheet, and are in no scene."""
    on_stage = {one.person for one in table.state.world.everyone()}
    return [one for one in people if one.now.sheet and not one.now.is_removed and one.id not in on_stage]


def follow_content(table: "TableDraft", before: Library, renamed: Renaming | None) -> list[str]:
    """Update and store the off-stage sheets to match packs that have just changed from `before`.

    Returns the names of the people whose sheets changed in more than a renamed entry. As on stage, undo takes back an
    update but not a new name. So a new name also goes onto the sheets kept for undo.
    """
    rules, people = table.game.content_rules, records.load_all(table)

    def rename(play: Play[Any]) -> None:
        rules.refit(play, [renamed] if renamed else [])

    def update(play: Play[Any]) -> None:
        rules.follow_changes(play, before, renamed)
        rules.refit(play, ())

    away = off_stage(table, people)
    present = [person.now for person in away]
    outcomes = zip(away, _sheets_after(table, present, rename), _sheets_after(table, present, update), strict=True)
    updated = [(person, sheet) for person, only_renamed, sheet in outcomes if sheet != only_renamed]
    changed = {person.id: person for person, _ in updated}
    if renamed:
        kept = [(person, profile) for person in people for profile in person.profiles if profile.sheet]
        for (person, profile), sheet in zip(kept, _sheets_after(table, [one for _, one in kept], rename), strict=True):
            if sheet != profile.sheet:
                profile.sheet, changed[person.id] = sheet, person
    for person, sheet in updated:
        records.revise(table, person).sheet = sheet
    for person in changed.values():
        records.store(table, person)
    return sorted(person.now.look.name for person, _ in updated)


def _sheets_after(
    table: "TableDraft", profiles: list[Profile], change: Callable[[Play[Any]], None]
) -> list[StoredSheet]:
    """Run `change` on copies of the profiles' sheets, in a scene that holds only them, and return the copies in order.

    A profile that has no sheet is skipped, so the result can be shorter than `profiles`. Nothing is stored or logged.
    """
    game, state = table.game, table.game.new_state()
    stored = [profile.sheet for profile in profiles if profile.sheet]
    characters = [decode(game, sheet) for sheet in stored]
    state.world.characters = list(characters)
    change(Play(table.context(TABLE, state), DiceRoller(Random(0).randint)))
    return [as_stored(game, character, sheet.left) for character, sheet in zip(characters, stored, strict=True)]


class TableOffStage(OffStage):
    """Finds a table's off-stage NPCs for the rules."""

    def __init__(self, table: "TableDraft") -> None:
        self._table = table

    def named(self, world: World[Any], name: str) -> list[Departure]:
        """Return the departure of each person who has this name and a sheet, and is in none of the world's scenes."""
        on_stage = {one.person for one in world.everyone()}
        away = (person for person in records.called(self._table, name) if person.id not in on_stage)
        return [found for person in away if (found := departure_of(self._table.game, world, person))]
