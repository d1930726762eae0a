"""The extension that gives every game, including plug-ins, the kit's actions on characters and scenes."""

from typing import Any

from tableside.engine.game import Extension
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Panel, Sheet, Text, offer
from tableside.engine.world import Character
from tableside.kit import character_files, characters, likenesses, prepared, private_text, scenes


def _add_offers(context: SeatContext[Any], character: Character, sheet: Sheet) -> None:
    """Add the buttons for the shared actions, such as "Correct" and "Remove", to a character's sheet."""
    id = character.id
    if character.is_hidden:
        sheet.offers.append(offer("Show", "show", character=id, visibility="shown"))
    if character.hero and character.seat is None:
        sheet.offers.insert(0, offer("Play this character", "claim", hero=id))
    more = [
        offer("Edit name and description", "describe", character=id),
        offer("Portrait and colour", "likeness", character=id),
        offer("Correct this sheet", "correct", character=id),
    ]
    if character.seat:
        more.append(
            offer(
                "Take back from the stand-in" if character.stand_in else "Lend to another player",
                "hand_over",
                character=id,
            )
        )
    if character.hero:
        more.append(offer("Change the player", "assign", character=id))
    else:
        more.append(offer("Show or hide", "show", character=id))
        if context.game.scene_rules.can_go_off_stage(character):
            more.append(offer("Send off stage", "send_off", characters=[id]))
    more += context.game.content_rules.sheet_offers(character)
    more += [
        offer("GM notes", "character_notes", character=id),
        offer("Remove from the game", "remove", characters=[id]),
    ]
    sheet.more = more + sheet.more


def _panels(context: SeatContext[Any]) -> list[Panel]:
    """Return the panels that every game can have: things to reveal, private text, clocks, notes and a next step.

    A panel is left out if it is empty or this seat may not see it.
    """
    panels, notes = prepared.panel(context) + private_text.panel(context), context.world.notes
    panels += context.game.content_rules.panels(context)
    if context.seat.gm and notes:
        panels.append(Panel("GM notes", [Text("", notes)], offers=[offer("Edit", "notes")], is_private=True))
    if advice := context.game.cast_rules.next_step(context):
        panels.append(Panel("What to do next", [Text("", advice)], is_prompt=True))
    return panels


SHARED = Extension((characters, likenesses, scenes, prepared, private_text, character_files), _add_offers, _panels)
