"""What is done with a picture once it is uploaded. None of it changes the game."""

from itertools import islice

from tableside.engine.actions import action
from tableside.engine.errors import NotYours
from tableside.tables.commands import TableForm
from tableside.tables.prep.image_uses import uses

GROUP = "Pages and pictures"


def _read_image(form: TableForm) -> str:
    id = form.image("image", "The picture")
    form.fixed()
    return id or form.refuse("Start from the picture itself.", "image")


@action("Describe a picture", icon="captions")
def describe_image(form: TableForm) -> None:
    """Say what it shows, for those who cannot see it. Whoever sees the picture can read this."""
    id, album = _read_image(form), form.sitting.album
    if not album.can_describe(id):
        raise NotYours("That picture is someone else’s.", "image")
    words = form.sentence("description", "What it shows", album.words(id) or "", required=False)
    form.button = "Save"
    form.done().is_logged = False
    form.table.changes.image_words[id] = words
    form.table.note_prep()


@action("Delete a picture", who="gm", icon="trash-2")
def delete_image(form: TableForm) -> None:
    """It is gone for good, and its room is free again. Whatever showed it says that it is missing."""
    id = _read_image(form)
    if shown_by := dict.fromkeys(use.what for use in islice(uses(form.table, form.seat, id), 20)):
        form.warn(f"It is in use. {'. '.join(list(shown_by)[:5])}.")
    form.button = "Delete it for good"
    form.done().confide("A picture is deleted.")
    form.table.changes.image_words[id] = None
    form.desk.on_screen = "" if form.desk.on_screen == id else form.desk.on_screen
    form.table.note_prep()


@action("Put a picture on the shared screen", group=GROUP, who="gm", rule="Pictures", icon="tv")
def show_on_screen(form: TableForm) -> None:
    """It stays until you take it off, or the next scene starts."""
    id = form.image("image", "The picture", form.desk.on_screen)
    if id:
        form.will("Everyone can see it, on the screen and in the story, and so can spectators")
    form.is_routine = not id
    command = form.save("Put it on the screen" if id or not form.desk.on_screen else "Take it off the screen")
    form.desk.on_screen = id
    command.say("On the shared screen:" if id else "The picture is off the shared screen.")
    command.entry.lines[-1].image = id
