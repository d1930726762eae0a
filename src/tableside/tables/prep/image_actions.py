"""The actions on a picture that has been uploaded: describing it, deleting it, and putting it on the screen."""

from itertools import islice

from msgspec.structs import replace

from tableside.engine.actions import action
from tableside.engine.audience import EVERYONE
from tableside.engine.errors import NotYours
from tableside.engine.images import MOST_IMAGES
from tableside.engine.seats import Seat
from tableside.engine.text_edits import merge_list
from tableside.tables.commands.command import TableForm
from tableside.tables.people.editing import remove_portrait
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import pages
from tableside.tables.prep.image_uses import uses
from tableside.tables.seats.types import SPECTATOR
from tableside.tables.story.redrawing import mark_for_redraw, redraw_handouts
from tableside.tables.story.words import write_post

GROUP = "Pages and pictures"


def _read_image(form: TableForm) -> str:
    """Return the picture's id from the hidden field `image`. Refuse the form if there is none."""
    id = form.image("image", "The picture")
    form.fixed()
    return id or form.refuse("Open the picture first, and use the button under it.", "image")


def read_image_edit(form: TableForm, name: str, now: list[str], base: list[str]) -> list[str]:
    """Ask for an edited list of pictures, which began as `base`, and return it merged with the stored list `now`.

    It is a problem if the merged list has too many pictures.
    """
    images = merge_list(base, form.images(name, "Pictures", base), now)
    form.layout.stored()
    if len(images) > MOST_IMAGES:
        added = "Someone added pictures while you were editing. That makes"
        form.problem(name, f"{added} {len(images)}, and the limit is {MOST_IMAGES}.", "Limits")
    return images


@action("Describe a picture", icon="captions")
def describe_image(form: TableForm) -> None:
    """Say what the picture shows, for people who use a screen reader. Anyone who can see it can read this."""
    # Only the seat that added the picture, or the GM, may do this. It makes no log entry.
    id, album = _read_image(form), form.context.album
    if not album.can_describe(id):
        raise NotYours("That picture is someone else’s.", "image")
    words = form.sentence("description", "Description", album.words(id) or "", required=False)
    form.button = "Save"
    form.done().is_logged = False
    form.table.changes.image_words[id] = words
    form.table.mark_prep_changed()


@action("Delete a picture", who="gm", icon="trash-2")
def delete_image(form: TableForm) -> None:
    """This cannot be undone. Posts and pages that showed the picture will say that it was deleted."""
    # The picture is also taken off the screen, the open scenes and the portraits. Storing None as its description is
    # what deletes it.
    id = _read_image(form)
    if shown_by := dict.fromkeys(use.what for use in islice(uses(form.table, form.seat, id), 20)):
        form.warn(f"This picture is in use. {'. '.join(list(shown_by)[:5])}.")
    form.button = "Delete permanently"
    form.done().say_to_sender("A picture is deleted.")
    _remove_from_story(form.table, form.seat, id)
    form.table.changes.image_words[id] = None
    _remove_from_display(form.table, id)
    form.table.mark_prep_changed()


def _remove_from_story(table: TableDraft, gm: Seat, id: str) -> None:
    """Take an image off the covers of pages, and make open browsers redraw the cards that show it."""
    found = list(uses(table, gm, id))
    for entry in table.entries(use.seq for use in found):
        mark_for_redraw(table, entry)
    for page in pages.by_ids(table, gm, {use.page for use in found if use.page}):
        if page.cover == id:
            page.cover = ""
            pages.store(table, page)
            redraw_handouts(table, page.id)


def _remove_from_display(table: TableDraft, id: str) -> None:
    """Remove an image from the TV view, the open scenes and every portrait, and store the state.

    Browsers would otherwise keep showing their cached copy. This is not recorded for undo.
    """
    meta, state = table.meta, table.state
    meta.on_screen = "" if meta.on_screen == id else meta.on_screen
    for scene in (world.scene for world in [state.world, *state.elsewhere]):
        scene.image, scene.map_image = ("" if shown == id else shown for shown in (scene.image, scene.map_image))
    for one in [*meta.members, *state.world.everyone()]:
        if one.likeness.portrait == id:
            one.likeness = replace(one.likeness, portrait="")
    remove_portrait(table, id)
    table.set_state(state)


@action("Show a picture on the TV view", group=GROUP, who="gm", rule="Pictures", icon="tv")
def show_on_screen(form: TableForm) -> None:
    """The picture stays on the TV view until you remove it or start the next scene."""
    # A new picture is also posted in the story. Sending no picture clears the screen.
    id = form.image("image", "The picture", form.meta.on_screen)
    if id:
        form.will("Everyone, including spectators, will see it on the TV view and in the story")
    form.is_routine = not id
    if id and any(uses(form.table, form.seat, id)) and not any(uses(form.table, SPECTATOR, id)):
        form.warn("Some players have not been able to see this picture until now.")
    command = form.save("Show it" if id or not form.meta.on_screen else "Remove it")
    is_new, form.meta.on_screen = id != form.meta.on_screen, id
    if id and is_new:
        # Log it as a post, so that the GM can hide it if it was the wrong picture.
        write_post(command, "On the TV view:", "image", EVERYONE, None).images = [id]
    else:
        command.say("The picture is removed from the TV view.")
