"""The GM's actions on people. Each is a change that undo can take back."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.audience import GM_ONLY
from tableside.engine.common_fields import read_likeness
from tableside.engine.faces import Face
from tableside.engine.play import Play
from tableside.engine.text import fold, is_storable, listed_briefly
from tableside.engine.text_edits import read_edit
from tableside.engine.world import VISIBILITIES, Visibility
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.history.recording import record_change
from tableside.tables.people import arrivals, editing, known, records, sheets, speakers
from tableside.tables.people.known import Known
from tableside.tables.people.types import Look, Person
from tableside.tables.threads import thread_actions
from tableside.tables.threads.scene_changes import change_scenes

GROUP = "NPCs"
_NOBODY = "There is nobody in People yet."
_WHO_READS = "Players who have met them can read this."


def _people_to_list(form: TableForm, sent: Sequence[object]) -> tuple[list[Known], list[object]]:
    """Return the NPCs to offer in a field, and what was `sent` for it with each name that fits one person as their id.

    A command reads only the people whom it names. Everyone is read if the form is shown, or if a name fits nobody.
    """
    names = [one for one in sent[: limits.CHARACTERS] if isinstance(one, str) and is_storable(one)]
    found = known.find(form.table, form.seat, [name[: 2 * limits.NAME] for name in names])
    found = {name: npcs for name, some in found.items() if (npcs := [one for one in some if not one.is_hero])}
    ids = [found[one][0].id if isinstance(one, str) and len(found.get(one, ())) == 1 else one for one in sent]
    if form.is_shown or len(found) < len(sent):
        return [one for one in known.everyone(form.table, form.seat) if not one.is_hero], ids
    return list({one.id: one for some in found.values() for one in some}.values()), ids


def _whereabouts(person: Known) -> str:
    """Return a few words that tell a person from others of the same name."""
    if person.character:
        return "hidden in a scene" if person.character.is_hidden else "in a scene"
    return f"last seen in “{person.sighting.scene}”" if person.sighting else ""


def read_people(
    form: TableForm,
    label: str,
    default: Sequence[str] = (),
    *,
    least: int = 0,
    most: int | None = None,
    why_not: Callable[[Known], str | None] | None = None,
) -> list[Known]:
    """Ask for some NPCs from People in the field `people`, by id or name, and return them. Heroes are not offered.

    `default` has the ids that start ticked, and `why_not` returns the reason if someone cannot be chosen.
    """
    given = list(default) if form.args.get("people") is None else form.args["people"]
    people, ids = _people_to_list(form, given if isinstance(given, list) else [])
    if least and not people and form.is_shown:
        form.refuse(_NOBODY, "people")
    sent = ids if isinstance(given, list) else given
    return form.picks("people", label, people, least=least, most=most, note=_whereabouts, why_not=why_not, sent=sent)


def _read_person(form: TableForm, name: str, *, off_stage: bool, default: str | None = None) -> Known:
    """Ask for one NPC in the field `name`, and return them. With `off_stage`, they must not be in a scene.

    When the form is only being probed, this ends it at once, so that listing the action reads no records.
    """

    def why_not(person: Known) -> str | None:
        return f"{person.name} is in a scene. Use their sheet instead." if off_stage and person.character else None

    if form.mode == "probe":
        form.done()
    given = default if form.args.get(name) is None else form.args[name]
    people, (sent,) = _people_to_list(form, [given])
    person = form.pick(
        name, "Who", people, note=_whereabouts, why_not=why_not, none=_NOBODY, guess=False, firm=True, sent=sent
    )
    if form.args.get(name) and form.mode == "draw":
        form.fixed()
    return person


def _check_name_is_free(form: TableForm, name: str, own: Known | None = None) -> None:
    """Add a problem to the form if someone other than `own` has this name."""
    namesakes = known.find(form.table, form.seat, [name]).get(name, []) if name else []
    if any(fold(one.name) == fold(name) and not (own and one.id == own.id) for one in namesakes):
        form.problem("name", f"There is already someone called {name}. Open them in People, or choose another name.")


def _save(command: Command, person: Person | None, title: str, news: str) -> None:
    """Store a person's record and the state, tell only the GM, and put the change on the undo stack.

    `title` names the change for undo, and `news` is the log's line. With no `person`, only the state is stored.
    """
    table, before = command.table, command.table.stored_state
    table.set_state(table.state)
    if person:
        records.store(table, person)
    command.say_to_sender(news)
    record_change(command, title, before, GM_ONLY, people=[person.id] if person else [])


@action(
    "Bring someone on",
    group=GROUP,
    who="gm",
    icon="log-in",
    place="scene",
    minor=True,
    keywords="people npc return enter back off stage",
)
def bring_on(form: TableForm) -> None:
    """Bring someone from People into the scene, with the sheet, wounds and gear that they left with."""
    table, world = form.table, form.table.state.world
    if form.mode == "probe":
        form.done()
    thread = form.pick_thread(thread_actions.open_scenes(form), world.first_public_scene(), label="Scene")
    if not world.is_split:
        form.fixed()

    def why_not(person: Known) -> str | None:
        if arrivals.is_here(table, person, thread.id):
            return f"{person.name} is in this scene already."
        return arrivals.why_cannot_come(table, person, thread.id)

    people = read_people(form, "Who", least=1, why_not=why_not)
    visibility = form.optional("visibility", "What the players see", VISIBILITIES, "The same as before")
    if plain := [one.name for one in people if not one.has_sheet]:
        form.will(f"These people have no sheet yet, and get a plain one: {listed_briefly(plain, most=12)}")
    if hidden := [one.name for one in people if _visibility_of(form, one, visibility) == "hidden"]:
        form.will(f"These people are hidden until you show them: {listed_briefly(hidden, most=12)}")
    thread_actions.warn_of_showing(form, [one.character for one in people if one.character], thread.readers)
    form.gm_only = bool(people) and len(hidden) == len(people)
    form.button, form.is_routine = "Bring on", not (hidden or world.is_split)
    command = form.done()

    def change(play: Play[Any]) -> None:
        play.world.switch_scene(thread.id)
        play.action.thread, play.action.secret = thread.id, form.gm_only
        arrivals.bring(table, play, people, visibility)

    change_scenes(command, "Bring someone on", change)


def _visibility_of(form: TableForm, person: Known, chosen: Visibility | None) -> Visibility:
    """Return how much the players will see of a person who is brought on. `chosen` is the GM's choice, if any."""
    if character := person.character:
        return chosen if chosen and character.is_hidden else character.visibility
    sheet = person.record.now.sheet if person.record else None
    return chosen or (sheets.decode(form.table.game, sheet).visibility if sheet else "shown")


@action("Add a person", group=GROUP, who="gm", icon="user-plus", minor=True, keywords="people npc name voice")
def add_person(form: TableForm) -> None:
    """A name is enough. Players do not know of them until you post as them or bring them on."""
    name = form.text("name", "Name")
    _check_name_is_free(form, name)
    form.layout.section("Description and notes", folded=True)
    look = replace(Look.plain(name), about=form.prose("about", "Description", help=_WHO_READS))
    notes = form.prose("notes", "GM-only notes")
    voice = speakers.voice_for_new_person(form.table, look)
    if form.is_shown and name and look.about and known.latest_posts(form.table, form.seat, [voice]):
        form.warn(f"There are already posts by {name}. Players who can read one will see this description at once.")
    form.button = "Add"
    command = form.done()
    person = records.new_person(form.table, look)
    person.now.notes, person.now.voices = notes, [voice]
    _save(command, person, f"Add {name}", f"{name} is added to People.")


@action("Edit a person", who="gm", icon="user-pen", minor=True, keywords="people npc rename describe notes")
def edit_person(form: TableForm) -> None:
    """Change the name, the description or your notes of someone who is not in a scene."""
    person = _read_person(form, "person", off_stage=True)
    assert person.record is not None
    old, old_notes = person.look, person.record.now.notes
    name = read_edit(form, "name", "Name", old.name, required=True, most=limits.NAME, kind="text")
    if fold(name) != fold(old.name):
        _check_name_is_free(form, name, person)
    about = read_edit(form, "about", "Description", old.about)
    form.layout.help(_WHO_READS)
    notes = read_edit(form, "notes", "GM-only notes", old_notes)
    form.title, form.button = f"Edit {old.name}", "Save"
    command = form.done()
    if (name, about, notes) == (old.name, old.about, old_notes):
        command.say_unchanged()
        return
    profile = records.revise(form.table, person.record)
    editing.edit_look(profile, replace(profile.look, name=name, about=about))
    profile.notes = notes
    _save(command, person.record, f"Edit {old.name}", f"Your changes to {name} are saved.")


@action("Change a person’s portrait", group=GROUP, who="gm", icon="drama", minor=True, keywords="people voice colour")
def voice_likeness(form: TableForm) -> None:
    """Choose the picture that appears beside the name of someone in People."""
    on_stage = {one.name for one in form.table.state.world.everyone()}
    recent = [] if form.mode == "probe" else speakers.recent_speakers(form.table)
    latest = next((one.name for one in recent if one.name not in on_stage), None)
    person = _read_person(form, "voice", off_stage=False, default=latest)
    old = person.look.face
    chosen = read_likeness(form, old)
    form.button = "Save"
    command = form.done()
    if chosen == old.likeness:
        command.say_unchanged()
        return
    if person.character:
        person.character.likeness = chosen
    if person.record:
        profile = records.revise(form.table, person.record)
        face = Face(chosen.emblem or old.emblem, chosen.colour or old.colour, old.foe, chosen.portrait)
        editing.edit_look(profile, replace(profile.look, face=face))
    _save(command, person.record, f"Change {person.name}’s portrait", f"{person.name} has a new look.")


@action("Remove a person", who="gm", icon="trash-2", minor=True, keywords="people npc delete forget")
def remove_person(form: TableForm) -> None:
    """Take someone out of People, with their sheet and your notes. Their posts stay."""
    person = _read_person(form, "person", off_stage=True)
    assert person.record is not None
    form.title, form.button = f"Remove {person.name}", "Remove"
    command = form.done()
    records.revise(form.table, person.record).is_removed = True
    _save(command, person.record, f"Remove {person.name}", f"{person.name} is removed from People.")
