"""Importing a character who was saved as a file at another table."""

from copy import deepcopy
from typing import Any

from tableside.content.character_files import read_character_file, without_portrait
from tableside.engine.actions import action
from tableside.engine.cast import add_hero, add_npcs
from tableside.engine.play import Play
from tableside.engine.trying_out import crash_as_refusal, try_out
from tableside.engine.world import Character, Visibility
from tableside.kit.characters import AnyForm, read_visibility, why_seat_cannot_play
from tableside.kit.homebrew.characters import KitCharacter

MAX_LENGTH = 200_000


@action("Import a character", who="gm", minor=True, file_field="text")
def import_character(form: AnyForm) -> None:
    """Bring in a character who was saved as a file at another table."""
    # The character is first added in a trial run, so that a file that the rules cannot handle is refused. A hero goes
    # to the chosen player, and an NPC gets the chosen visibility.
    text = form.text("text", "The character’s file", most=MAX_LENGTH, kind="file")
    form.ignore_args("file")
    seat = form.maybe("to", "Player", [seat for seat in form.context.seats if not seat.gm], nothing="Nobody yet")
    player = seat.id if seat else None
    character = read_character_file(form.context, text) if text else None
    if character:
        with crash_as_refusal("That is not a valid character file", "text"):
            # Try them as shown, because the rules ignore a hidden character and so would miss any fault.
            try_out(form.context, lambda play: _bring_in(play, deepcopy(character), player, "shown"))
        form.note(f"This is {character.name}.")
        if character.hero and seat and (reason := why_seat_cannot_play(form, seat.id, character)):
            form.warn(reason)
    visibility = read_visibility(form, character.visibility) if character and not character.hero else "shown"
    play = form.done()
    assert character is not None
    _bring_in(play, character, player, visibility)


def _bring_in(play: Play[Any], character: Character, player: str | None, visibility: Visibility) -> None:
    """Add an imported character to the scene, and announce them. The character is changed in place.

    Their possessions get new ids, and they lose their portrait, stand-in and links to the other table's people. The
    game's `on_import` hook runs before they are added. A hero goes to the seat with the id `player`, or to nobody if it
    is None.
    """
    character.stand_in, character.visibility, character.likeness = None, visibility, without_portrait(character)
    character.person, character.met = "", []
    rules = play.context.game.cast_rules
    rules.on_import(play, character)
    for prefix, possession in rules.possessions(character):
        possession.id = play.world.new_id(prefix)
    for copy in character.named if isinstance(character, KitCharacter) else ():
        copy.id = play.world.new_id("n")
    if character.hero:
        add_hero(play, character, player)
    else:
        character.seat = None
        add_npcs(play, [character], visibility)
