"""Preparing a scene, which changes nothing in the game."""

from tableside.content.adventures import MAX_PROPS, MAX_SCENE_ASPECTS, SCENE_ASPECTS
from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.common_fields import read_images
from tableside.engine.content import Feature, Prop
from tableside.engine.text import fold, listed, sentence
from tableside.engine.text_edits import merge_list, read_edit, read_list_base
from tableside.render.checks import why_not_read_out
from tableside.tables.commands.command import TableForm
from tableside.tables.packs.pack_actions import add_to_own_pack
from tableside.tables.people.actions import read_people
from tableside.tables.people.known import npcs_called
from tableside.tables.prep import scenes
from tableside.tables.prep.links import edited_prose
from tableside.tables.prep.page_actions import wants_erasing
from tableside.tables.prep.scenes import EarlierWords, PreparedScene
from tableside.tables.story.words import check_brackets, read_markdown_edit

GROUP = "Prepared scenes"


def read_prepared(form: TableForm) -> PreparedScene:
    """Ask for a prepared scene, and return it. The default is the first that has not been opened.

    Deleted scenes are not offered, and the form is refused if there are no others.
    """
    titles, opened = scenes.titles(form.table), form.table.state.world.prepared_and_opened
    id = form.pick(
        "scene",
        "Scene",
        titles,
        default=next((id for id in titles if id not in opened), None),
        called=titles.__getitem__,
        note=lambda id: "already played" if id in opened else "",
        none="You have not prepared any scenes yet.",
        firm=True,
    )
    return scenes.by_id(form.table, id) or form.refuse("That scene has just been deleted.", "scene")


def _read_props(form: TableForm, name: str, label: str, prop: Prop, stored: list[str]) -> list[str]:
    """Ask for a scene's foes or loot from the library, and return their names merged with the `stored` list.

    `prop` says which of the two. Stored names that are not in the library are left out, with a warning for foes.
    """
    known = form.library.props(prop)
    now = [one for one in stored if fold(one) in known]
    base = [known[fold(one)].name for one in read_list_base(form, name, now) if fold(one) in known]
    if prop == "foe" and (gone := [one for one in dict.fromkeys(stored) if fold(one) not in known]):
        form.warn(f"These are no longer in this table’s content, so they are left out: {listed(gone)}.")
    kept = [known[fold(one)] for one in base]
    listed_now = form.pickable(known.values(), name, keep=base)
    chosen = form.picks(name, label, listed_now, default=kept, most=MAX_PROPS, repeats=True, note=form.library.describe)
    return _merged(form, name, base, [one.name for one in chosen], [known[fold(one)].name for one in now], MAX_PROPS)


def _read_people(form: TableForm, stored: list[str]) -> list[str]:
    """Ask for the people who are in a scene, and return their names. `stored` has the names that it had before.

    Stored names that are no longer in People are left out, with a warning.
    """
    now, missing = npcs_called(form.table, form.seat, stored)
    if missing:
        form.warn(f"These are no longer in People, so they are left out: {listed(missing)}.")
    chosen = read_people(form, "People who are there at the start", [one.id for one in now], most=MAX_PROPS)
    return list(dict.fromkeys(one.name for one in chosen))


def _read_names(form: TableForm, name: str, label: str, now: list[str], most: int) -> list[str]:
    """Ask for an edited list of names, and return it merged with the stored list `now`."""
    base = read_list_base(form, name, now)
    return _merged(form, name, base, form.names(name, label, base, most=most), now, most)


def _merged(form: TableForm, name: str, base: list[str], sent: list[str], now: list[str], most: int) -> list[str]:
    """Merge the edit from `base` to `sent` into `now`. Add a problem if the merge makes the list longer than `most`."""
    merged = merge_list(base, sent, now)
    if len(merged) > most >= len(sent):
        form.problem(
            name,
            f"More were added while you were editing. That makes {len(merged)}, and the limit is {most}.",
            "Limits",
        )
    return merged


def _read_title_and_scene(form: TableForm) -> tuple[str, PreparedScene | None]:
    """Ask for a title, and return it with the scene that the `scene` argument names, or None for a new scene.

    It is a problem if another prepared scene has that title.
    """
    titles, old = scenes.titles(form.table), None
    if form.args.get("scene"):
        old = read_prepared(form)
    else:
        form.text("scene", "Scene", required=False)
    form.fixed()
    label, now = "Scene title", old.title if old else ""
    title = read_edit(form, "title", label, now, required=True, most=limits.NAME, kind="text")
    if any(fold(other) == fold(title) for id, other in titles.items() if not (old and id == old.id)):
        form.problem("title", f"You already have a scene called “{title}”. Edit that one, or choose another title.")
    return title, old


@action("Prepare a scene", group=GROUP, who="gm", rule="Prepared scenes", icon="notebook-tabs")
def prepare_scene(form: TableForm) -> None:
    """Write a scene in advance. Players cannot see it until you start it."""
    # This creates a prepared scene, or edits the one that `scene` names. An edit keeps the earlier text and notes, and
    # stops the scene from following its pack.
    table, (title, old) = form.table, _read_title_and_scene(form)
    scene = old or scenes.new_scene(table, title)
    text = read_markdown_edit(form, "text", "Text to read to the players", scene.words.text)
    if fault := why_not_read_out(text):
        form.problem("text", fault)
    notes = read_markdown_edit(form, "notes", "GM-only notes", scene.notes.text)
    check_brackets(form, "notes", notes, is_rolled=False)
    foes = _read_props(form, "foes", "NPCs who are there at the start", "foe", scene.foes)
    waiting = _read_props(form, "waiting", "NPCs to reveal later", "foe", scene.waiting)
    form.layout.section("Someone from People", folded=not scene.people)
    people = _read_people(form, scene.people)
    form.layout.section()
    loot = _read_props(form, "loot", "Loot", "loot", scene.loot)
    made_up = [name for name in dict.fromkeys(scene.loot) if fold(name) not in form.library.props("loot")]
    loot += _read_names(form, "other_loot", "Other loot", made_up, MAX_PROPS)
    if len(loot) > MAX_PROPS:
        form.problem("other_loot", f"A scene holds at most {MAX_PROPS} pieces of loot.", "Limits")
    maps = form.library.props("map")
    zones = form.maybe("map", "Zones", maps.values(), nothing="No Zones", default=maps.get(fold(scene.map)))
    form.layout.help("For Zones of your own, write a map in the workshop." if maps else "")
    if form.library.find(Feature, SCENE_ASPECTS.name):
        scene.aspects = _read_names(form, "aspects", "Scene Aspects", scene.aspects, MAX_SCENE_ASPECTS)
    scene.image, scene.map_image = read_images(form, scene.image, scene.map_image)
    # Only what was changed is sent back, so that a form left open in another tab undoes nothing.
    for field in form.fields[1:] if old else ():
        field.stored = True
    form.title, form.button = "Edit a prepared scene" if old else "Prepare a scene", "Save"
    command = form.done()
    command.say_to_sender(sentence(f"Prepared: {title}"))
    if (was := (scene.words.text, scene.notes.text)) != (text, notes) and any(was):
        scene.earlier = [*scene.earlier, EarlierWords(command.entry.at, *was)][-scenes.MAX_EARLIER :]
    scene.title, scene.pack, scene.map = title, "", zones.name if zones else ""
    scene.words, scene.notes = edited_prose(table, scene.words, text), edited_prose(table, scene.notes, notes)
    scene.people, scene.foes, scene.waiting, scene.loot = people, foes, waiting, loot
    scenes.store(table, scene)


@action("Delete a prepared scene", who="gm", rule="Prepared scenes", icon="trash-2")
def delete_prepared(form: TableForm) -> None:
    """NPCs and loot that are already in play stay. You can restore the scene later, from Prepared scenes."""
    # This only marks the scene as deleted. `restore_prepared` brings it back or erases it.
    if not form.args.get("scene"):
        form.refuse("Open the prepared scene first, and use the button under it.", "scene")
    scene = read_prepared(form)
    form.fixed()
    form.title, form.button = f"Delete “{scene.title}”", "Delete it"
    form.done().say_to_sender(f"The prepared scene “{scene.title}” is deleted.")
    scene.is_deleted, scene.pack = True, ""
    scenes.store(form.table, scene)


@action("Restore a deleted scene", group=GROUP, who="gm", rule="Prepared scenes", icon="archive-restore")
def restore_prepared(form: TableForm) -> None:
    """The scene comes back with its text and your notes."""
    # With `erase`, the scene is deleted for good instead.
    table, deleted = form.table, scenes.deleted_titles(form.table)
    id = form.pick("scene", "Scene", deleted, called=deleted.__getitem__, none="There are no deleted scenes.")
    scene = scenes.by_id(table, id, is_deleted=True) or form.refuse("That scene has just been restored.", "scene")
    if wants_erasing(form, scene.title):
        form.done().say_to_sender(f"The prepared scene “{scene.title}” is permanently deleted.")
        scenes.delete(table, scene)
        return
    scenes.check_scene_limit(table)
    if fold(scene.title) in map(fold, scenes.titles(table).values()):
        form.refuse(f"Another scene is called “{scene.title}”. Rename that one first.", "scene")
    form.done().say_to_sender(f"The prepared scene “{scene.title}” is restored.")
    scene.is_deleted = False
    scenes.store(table, scene)


@action("Create a reusable NPC", group=GROUP, who="gm", rule="Prepared scenes", icon="skull")
def make_foe(form: TableForm) -> None:
    """Save an NPC for later. You can put them in a prepared scene, or add them at any time with Add an NPC."""
    # The foe is saved in the table's own pack, where it overrides any foe of the same name. No character is added to
    # the scene.
    game = form.table.game
    if not form.library.props("foe"):
        form.refuse(f"{game.name} has no reusable NPCs.")
    foe = game.content_rules.read_foe(form)
    if known := form.library.props("foe").get(fold(foe.name)):
        form.warn(f"This replaces the saved NPC called {foe.name}.")
    form.button = "Save"
    command = form.done()
    if foe == known:
        command.say_unchanged()
    else:
        command.say_to_sender(f"{foe.name} is saved as a reusable NPC.")
        add_to_own_pack(form.table, [foe])
