"""Bringing people into a scene, from off stage or from another scene."""

from collections.abc import Sequence
from typing import Any

from tableside.engine import cast
from tableside.engine.errors import Refusal
from tableside.engine.off_stage import Departure
from tableside.engine.play import Play
from tableside.engine.runner import TABLE
from tableside.engine.seat_context import SeatContext
from tableside.engine.splitting import why_must_stay
from tableside.engine.trying_out import crash_as_refusal, try_out
from tableside.engine.world import Character, Visibility
from tableside.tables.people import sheets
from tableside.tables.people.known import Known
from tableside.tables.people.types import PERSON, Person
from tableside.tables.persistence.draft import TableDraft


def is_here(table: TableDraft, person: Known, thread: str) -> bool:
    """Whether a person is in a scene and present there, so that bringing them on would do nothing."""
    world, character = table.state.world, person.character
    if character is None or world.scene_of(character) != thread:
        return False
    with world.in_scene(thread):
        return table.game.cast_rules.is_present(world, character)


def why_cannot_come(table: TableDraft, person: Known, thread: str) -> str | None:
    """Return why a person cannot leave the scene that they are in for the scene `thread`, or None."""
    world = table.state.world
    if person.character is None or (scene := world.scene_of(person.character)) == thread:
        return None
    with world.in_scene(scene):
        return why_must_stay(table.context(TABLE), person.character)


def bring(table: TableDraft, play: Play[Any], people: Sequence[Known], visibility: Visibility | None) -> None:
    """Bring people into the play's present scene. Raises `Refusal`. `visibility` is as in `cast.bring_on`.

    Someone who has no sheet gets a plain one. The caller must still store the state.
    """
    cast.bring_on(play, [_ready_to_come(table, play, person) for person in people], visibility)


def bring_into_view(table: TableDraft, play: Play[Any], people: Sequence[Known]) -> list[Character]:
    """Bring people into a scene that is opening, unless they are there already, and return all their characters.

    Those who were hidden are shown, and those who have no sheet get a plain one. The result starts with those who were
    there already, so its order can differ from that of `people`. Raises `Refusal`.
    """
    world, rules = play.world, play.context.game.cast_rules
    there, coming = list[Character](), list[Character | Departure]()
    for one in (_ready_to_come(table, play, person) for person in people):
        character = one.character if isinstance(one, Departure) else one
        if character in world.unhidden() and rules.is_present(world, character):
            there.append(character)
        else:
            coming.append(one)
    return there + cast.bring_on(play, coming, None, shows_hidden=True)


def _ready_to_come(table: TableDraft, play: Play[Any], person: Known) -> Character | Departure:
    """Return a person's character if they are on stage, or else their departure, or else a plain new character.

    Someone whom this command has just sent off stage gives their departure. A new character is not in the world yet.
    Raises `Refusal` if the game has no plain sheet, or if an imported sheet is damaged.
    """
    world, game = play.world, play.context.game
    if person.character:
        # The same command may just have left them behind in the scene before.
        just_left = (one for one in play.departures if one.character.id == person.id)
        return next(just_left, None) or world.character(person.id)
    assert person.record is not None
    check_imported_sheet(table, person.record)
    if departure := sheets.departure_of(game, world, person.record):
        return departure
    character: Character | None = game.content_rules.make_bystander(world, play.library, person.name)
    if character is None:
        raise Refusal(f"{person.name} has no sheet. Add an NPC with that name to give them one.", "people")
    sheets.give_sheet(person.record, character)
    return character


def characters_of(context: SeatContext[Any], people: Sequence[Known]) -> list[Character]:
    """Return the characters of those people who have a sheet, from the context's state or from off stage."""
    found: list[Character] = []
    for person in people:
        if person.character:
            found.append(context.world.character(person.id))
        elif person.record and (departure := sheets.departure_of(context.game, context.world, person.record)):
            found.append(departure.character)
    return found


def check_imported_sheet(table: TableDraft, person: Person) -> None:
    """Raise `Refusal` if a person's sheet came in an imported file, and the game could not be played with it.

    An import does not try out these sheets, since there may be thousands.
    """
    sheet, world = person.now.sheet, table.state.world
    if sheet is None or table.meta.imported_at is None:
        return
    verdict = f"The imported file is damaged, and {person.now.look.name}’s sheet is lost"
    number = sheet.character_id.removeprefix("c")
    if world.find(sheet.character_id) or not number.isdecimal() or int(number[:12]) > world.last_id:
        raise Refusal(f"{verdict}, since it has another character’s id.")

    def come_back(play: Play[Any]) -> None:
        departure = sheets.departure_of(table.game, play.world, PERSON.round_trip(person)[1])
        assert departure is not None
        cast.bring_on(play, [departure], "shown")

    with crash_as_refusal(verdict):
        try_out(table.context(TABLE, table.game.new_state()), come_back)
