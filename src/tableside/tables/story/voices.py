"""Whom a seat can speak as: its characters, and for the GM, any name."""

from tableside.engine.errors import NotYours
from tableside.engine.seats import Seat
from tableside.engine.text import fold
from tableside.engine.world import Character
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.people import speakers
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.threads.types import Thread


def characters_for(table: TableDraft, seat: Seat, thread: Thread) -> list[Character]:
    """Return the characters that a seat can post and roll as in an open thread, likeliest first."""
    world = table.state.world
    if thread.kind == "talk" and not seat.gm:
        return table.context(seat).own_characters()
    with world.in_scene(thread.id if thread.kind == "scene" else world.first_public_scene()):
        near = world.characters if thread.kind == "scene" else world.visible_characters()
    mine = [one for one in near if not one.is_hidden and world.plays(seat, one)]
    # A player's own latest hero comes first.
    return mine if seat.gm else sorted(mine, key=lambda one: (one.seat == seat.id, not one.shared))[::-1]


def default_thread(form: TableForm) -> str:
    """Return the id of the scene for a post that names no thread: its character's scene, or the sender's home scene."""
    world, seat, given = form.table.state.world, form.seat, form.args.get("character")
    mine = (one for one in world.everyone() if given and not one.is_hidden and world.plays(seat, one))
    named = [world.scene_of(one) for one in mine if given == one.id or fold(str(given)) == fold(one.name)]
    home = form.table.context(seat).home_scene()
    return home if home in named or not named else named[0]


def read_character(form: TableForm, thread: Thread) -> Character | None:
    """Ask which character speaks, and return them, or None if the sender speaks as themselves.

    In a scene, a player's own character is the default. Naming an own character who is elsewhere refuses the form.
    """
    mine, given = characters_for(form.table, form.seat, thread), form.args.get("character")
    for one in form.table.context(form.seat).own_characters() if given else ():
        if one not in mine and fold(str(given)) in (one.id, fold(one.name)):
            form.refuse(
                f"{one.name} is not in “{form.title_of(thread)}”. You can post there only as yourself.", "character"
            )
    is_usual = mine and not (form.seat.gm or mine[0].shared) and thread.kind == "scene"
    return form.maybe("character", "As", mine, nothing=form.seat.name, default=mine[0] if is_usual else None)


def read_voice(form: TableForm, character: Character | None) -> str:
    """Ask the GM for a name to post under instead of a character, and return it or "". Players get `NotYours`."""
    if not form.seat.gm:
        if form.args.get("voice"):
            raise NotYours(f"Only the {form.table.game.gm_title} can post under another name.", "voice")
        form.ignore_args("voice")
        return ""
    name = form.text("voice", "Or type a name", required=False, suggest=form.meta.recent_voices[:5])
    if name and character:
        form.problem("voice", f"Post as either {character.name} or {name}.")
    return name


def speak_under(command: Command, thread: Thread, name: str) -> None:
    """Show a command's entry as spoken by `name`, who is added to People if they are not there yet.

    If the sender can post as a character with that name, the entry is that character's instead. Only the GM may do
    this, which `read_voice` checks.
    """
    for character in characters_for(command.table, command.seat, thread):
        if fold(character.name) == fold(name):
            command.speak_as(character)
            return
    voice = speakers.speak(command.table, name)
    command.entry.voice, command.entry.face = voice.name, voice.look.face
