"""The workshop: writing, changing and removing the entries of the table's own pack."""

import re
from typing import TypeVar

from msgspec import Struct, structs

from tableside.content.adventures import Scene
from tableside.engine.actions import action
from tableside.engine.audience import GM_ONLY
from tableside.engine.content import Content, Label, entries_around
from tableside.engine.errors import Missing
from tableside.engine.keys import keys_of, with_names_replaced, within
from tableside.engine.library import Library
from tableside.engine.pack_lists import plural, singular
from tableside.engine.renaming import Renaming
from tableside.engine.secret_entries import secrets
from tableside.engine.text import capital, fold, listed, listed_briefly
from tableside.engine.workshop import UNNAMED, Written
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.packs.pack_actions import (
    HOW_TO_RESTORE,
    add_to_own_pack,
    apply_content_change,
    read_follow,
    warn_of_losses,
)
from tableside.tables.packs.table_packs import library_without_own, own_entries, set_own_entries
from tableside.tables.packs.workshop_lists import workshop_of
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import scenes

S = TypeVar("S", Scene, scenes.PreparedScene)

GROUP = "Workshop"
RULE = "The workshop"


def _read_kind(form: TableForm) -> tuple[str, type[Content]]:
    """Ask which kind of entry to write, and return its key in a pack and its type."""
    # Kinds with a single entry come last, so that the form does not default to one.
    kinds = dict(sorted(form.table.game.content.items(), key=lambda pair: pair[1].is_single))
    none = f"{form.table.game.name} has no content to write."
    key = form.pick("list", "Kind of entry", kinds, called=lambda key: plural(key).capitalize(), none=none)
    form.layout.look("start")
    return key, kinds[key]


def _is_same(one: Content, other: Content) -> bool:
    """Whether two entries have the same kind and the same normalized name, whatever else they hold."""
    return type(one) is type(other) and fold(one.name) == fold(other.name)


def _is_label_of(one: Content, stat: Content) -> bool:
    """Whether `one` is the `Label` that gives the stat `stat` another name at this table."""
    return isinstance(one, Label) and stat.topic == "stats" and fold(one.name) == fold(stat.name)


def _without_mention(entry: Content, gone: Content) -> Content:
    """Return `entry` without the values that it holds for `gone`, such as an NPC's score in a deleted stat.

    Only keys that are declared with `every=True` are changed. Other references to `gone` stay.
    """
    keys = (one.name for one in keys_of(type(entry)) if one.extra.get("every") and set(one.of) & set(gone.topics()))
    left = {
        key: {name: one for name, one in getattr(entry, key).items() if fold(name) != fold(gone.name)} for key in keys
    }
    return structs.replace(entry, **left) if left else entry


def _read_start(form: TableForm, kind: type[Content]) -> tuple[Content | None, Content | None]:
    """Ask what to start from. Return the entry that is being edited, or None, and the one that fills in the form.

    The form is filled from the chosen pattern, if the kind has patterns. Otherwise it is filled from the edited entry,
    or from an entry to copy, or is left blank.
    """
    known, old = form.library.all(kind), None
    if kind.is_single:
        form.fixed()
        form.ignore_args("entry")
        old = known[-1]
    elif form.args.get("entry"):
        form.fixed()
        old = form.pick("entry", "Entry", known, firm=True)
        form.fixed()
    if (patterns := workshop_of(form.table).patterns(form.library, kind, old)) and not form.args.get("like"):
        form.ignore_args("like")
        pattern = form.pick("pattern", "Start from", patterns)
        form.layout.look("start")
        return old, pattern.entry
    if old:
        return old, old
    like = form.maybe("like", "Start from a copy of", known, nothing="Nothing (start blank)")
    form.layout.look("start")
    return None, like


def _renaming(form: TableForm, old: Content | None, new: Content) -> Renaming | None:
    """Return the `Renaming` if an edit renames an entry that exists only in the table's own pack, or else None.

    Any other entry keeps its name, as does one that cannot be renamed. The form then notes that the edit is saved as a
    new entry beside it.
    """
    if old is None or not new.name or old.name == new.name:
        return None
    if not old.can_be_renamed or library_without_own(form.table).find(type(old), old.name):
        if not (_is_same(old, new) or old.is_single):
            form.note(f"This is saved as a new entry, and {old.name} stays as it is.")
        return None
    return Renaming(old.topics(), old.name, new.name).among(form.table.library)


def _title_for_new(key: str) -> str:
    """Return the title of the form for a new entry of a list, such as "A new move" or "New gear"."""
    return f"New {plural(key)}" if singular(key) == plural(key) else f"A new {singular(key)}"


def _with_labels(message: str, thing: Struct) -> str:
    """Replace each pack key in a fault's message, such as `most`, with its label on the form."""
    inner = (key for part in reversed(list(within(thing))) for key in keys_of(type(part)))
    labels = {key.name: key.label for key in inner}
    return re.sub(r"`(\w+)`", lambda found: f"“{labels.get(found[1], found[1])}”", message)


def _report_faults(
    form: TableForm, written: list[Written], library: Library, old: Content | None, renamed: Renaming | None
) -> None:
    """Add each fault of the written entries to the form, beside its field, and warn of entries that they replace.

    A name that the table's own pack already has is a problem, unless it belongs to `old`, the entry being edited. The
    entries' own warnings are added too. A part of the form that already has a problem is not checked for faults.
    """
    fields, own = {field.name for field in form.fields}, own_entries(form.table)
    faulty = [problem.field or "" for problem in form.problems]
    entries: list[Content] = []
    owners = entries_around([thing for _, thing in written])
    for prefix, thing in written:
        as_named = with_names_replaced(thing, renamed.spell) if renamed else thing
        has_problem = any(name.startswith(prefix) for name in faulty)
        for fault in () if has_problem else library.faults_of(as_named, owners.get(id(thing))):
            key, _, rest = fault.partition(": ")
            field, message = (prefix + key, rest) if prefix + key in fields else (None, fault.removeprefix(f"{key}: "))
            form.problem(field, _with_labels(capital(message), thing))
        if not (isinstance(thing, Content) and type(thing) in form.table.game.content.values() and thing.name):
            continue
        for warning in library.as_played(thing).warnings(library):
            form.warn(f"{thing.name}: {warning}")
        is_itself = old is not None and not prefix and _is_same(thing, old)
        if any(_is_same(thing, one) for one in [*entries, *([] if is_itself else own)]):
            form.problem(f"{prefix}name", f"You already have an entry called {thing.name}. Choose another name.")
        elif not is_itself and form.library.find(type(thing), thing.name):
            form.warn(f"This replaces the existing entry called {thing.name}.")
        entries.append(thing)


def _renamed_in(scene: S, entry: Content, name: str) -> S:
    """Return a copy of a scene that uses `name` for `entry`. If `name` is empty, the entry is removed."""

    def respell(names: list[str]) -> list[str]:
        return list(filter(None, (name if fold(one) == fold(entry.name) else one for one in names)))

    if entry.prepared_as == "map":
        return structs.replace(scene, map="".join(respell([scene.map])))
    lists = {"foe": ("foes", "waiting"), "loot": ("loot",)}.get(entry.prepared_as or "", ())
    return structs.replace(scene, **{key: respell(getattr(scene, key)) for key in lists})


def _save(table: TableDraft, entries: list[Content], gone: Content | None, name: str, why: str) -> None:
    """Store the table's own entries. In prepared scenes, rename `gone` to `name`, or remove it if `name` is empty.

    `why` labels the pack's old version in its history. The sheets are not updated.
    """
    if not (gone and gone.prepared_as):
        set_own_entries(table, entries, why)
        return
    set_own_entries(table, entries, why, lambda scene: _renamed_in(scene, gone, name))
    for scene in scenes.load_all(table):
        if (changed := _renamed_in(scene, gone, name)) != scene:
            scenes.store(table, changed)


@action("Set up the game", who="gm", rule=RULE, icon="hammer", minor=True)
def set_up_game(form: TableForm) -> None:
    """Answer three questions, and then write your first move."""
    table, before = form.table, form.library
    entries = list(workshop_of(table).read_first_entries(form))
    library = before.with_entries(entries)
    for at, fault in library.faults_among(entries):
        form.problem(None, f"{entries[at].name}: {fault.partition(': ')[2]}")
    form.button = "Save"
    command = form.done()
    add_to_own_pack(table, entries)
    command.say(f"Saved in “{table.own_pack}”: {listed(one.name for one in entries)}.", GM_ONLY)
    apply_content_change(command, before, follow=False)


@action("Write homebrew", group=GROUP, who="gm", rule=RULE, icon="hammer", minor=True, keywords="trait item")
def write_entry(form: TableForm) -> None:
    """What you write here is saved in this table’s own pack."""
    # This creates or edits an entry of any kind, with any others that its form writes along the way. A new name is
    # applied to the other entries, the prepared scenes and the sheets. Other changes reach the sheets if the GM chooses
    # that.
    table, (key, kind) = form.table, _read_kind(form)
    old, base = _read_start(form, kind)
    if old or "list" in form.args:
        form.fields[0].kind = "fixed"
        form.title = f"The {plural(key)}" if kind.is_single else f"Edit {old.name}" if old else _title_for_new(key)
    written = workshop_of(table).read_entry(form, kind, base, old.name if old else "")
    *others, entry = [
        one for _, one in written if isinstance(one, Content) and type(one) in table.game.content.values()
    ]
    renamed, before = _renaming(form, old, entry), form.library

    def with_new(entries: list[Content]) -> Library:
        if not (renamed and old):
            return Library([*entries, *new])
        # Keep the entry in its old position, which is also its position on a sheet. Its new name replaces any label.
        staying = (one for one in entries if not _is_label_of(one, old))
        return Library(
            [*(new[-1] if _is_same(one, old) else with_names_replaced(one, renamed.spell) for one in staying), *new]
        )

    if renamed and "was" in entry.__struct_fields__:
        # The list of former names lets a character file, or a sheet that undo restores, find the entry by its old name.
        names = dict.fromkeys([*entry.former_names(), renamed.old])
        entry = structs.replace(entry, was=[name for name in names if fold(name) != fold(entry.name)][-10:])
    new = [with_names_replaced(one, renamed.spell) if renamed else one for one in (*others, entry)]
    library = with_new(before.entries) if renamed else before.with_entries(new)
    new = [library.as_played(one) for one in new]
    _report_faults(form, written, library, old, renamed)
    if not renamed:
        warn_of_losses(form, library)
    if form.is_shown:
        is_sound = all(
            isinstance(one, Missing) and (one.field or "").endswith(("name", "text")) for one in form.problems
        )
        shown = structs.replace(new[-1], name=entry.name or UNNAMED)
        is_sound = is_sound and not _has_faults(library, written)
        form.entry_preview = workshop_of(table).preview(library, shown, new[:-1], is_sound=is_sound)
        form.entry_preview.trial = workshop_of(table).read_trial(form, library, shown) if is_sound else None
        form.entry_preview.harm = workshop_of(table).compare_harm(form, library, shown) if is_sound else None
    # A sheet that kept an old name could never be brought up to date.
    is_known = not renamed and any(before.find(type(one), one.name) and not one.is_single for one in new)
    follow = read_follow(form, is_needed=is_known) or renamed is not None
    if renamed and not kind.is_single:
        form.will(f"{renamed.old} is renamed everywhere, and the sheets that have it are updated")
    form.button = "Save"
    command = form.done()
    if new == [old]:
        command.say_unchanged()
        return
    _save(table, with_new(own_entries(table)).written, old if renamed else None, entry.name, f"saving {entry.name}")
    command.say(f"Saved in “{table.own_pack}”: {listed(one.name for one in new[::-1])}.", GM_ONLY)
    _announce_to_players(command, new, before, renamed, follow=follow)
    apply_content_change(command, before, follow=follow, renamed=renamed)


def _announce_to_players(
    command: Command, new: list[Content], before: Library, renamed: Renaming | None, *, follow: bool
) -> None:
    """Log each non-secret move, trait or counter that was renamed, is new for every hero, or now reads differently.

    A change that the sheets do not `follow` is left out. Nothing is logged until the table has heroes.
    """
    library = command.table.library
    found = (library.find(type(one), one.name) for one in new if one.keeps_secrets)
    for one in (one for one in found if one and command.table.state.world.heroes_anywhere()):
        is_common = workshop_of(command.table).is_for_every_hero(library, one)
        old = before.find(type(one), one.name)
        if renamed and one.name == renamed.new:
            news = f"{renamed.old} is now called {renamed.new}."
        elif is_common and not old:
            news = f"A new {singular(one.topic)} for every hero: {one.name}."
        elif old and (follow or is_common) and before.describe(old) != library.describe(one):
            news = f"The rules for {one.name} have changed."
        else:
            continue
        # Finding the secrets goes through every pack, so it waits until there is something to tell.
        if id(one) not in library.once(secrets):
            command.say(news)


def _has_faults(library: Library, written: list[Written]) -> bool:
    """Whether anything that the form has written, or any struct inside it, has a fault when checked in `library`."""
    return any(library.faults_among([one.thing for one in written]))


@action("Remove an entry", who="gm", rule=RULE, icon="trash-2", minor=True)
def remove_entry(form: TableForm) -> None:
    """Characters who were given this entry keep it. If everyone had it automatically, they all lose it."""
    # If the entry overrides one from another pack or the built-in content, that one applies again. Otherwise it is also
    # taken out of the prepared scenes, and the removal is refused while another entry names it.
    table, (key, kind) = form.table, _read_kind(form)
    own = own_entries(table)
    none = f"This table’s own pack has no {plural(key)}."
    if kind.is_single:
        form.refuse(f"A game needs its {plural(key)}. Edit them instead.", "list")
    entry = form.aim("entry", "Entry", [one for one in own if type(one) is kind], none=none)
    left = [one for one in own if one is not entry]
    before, follow = form.library, False
    if is_restored := library_without_own(table).find(kind, entry.name) is not None:
        form.will(f"{entry.name} goes back to its original version")
        follow = read_follow(form, is_needed=True)
    else:
        left = [_without_mention(one, entry) for one in left if not _is_label_of(one, entry)]
        after = library_without_own(table).with_entries(left)
        warn_of_losses(form, after)
        if names := [
            one.name for one in after.entries if any(_is_same(named, entry) for named in before.named_by(one))
        ]:
            form.refuse(f"{entry.name} is used by {listed_briefly(names)}. Remove it there first.", "entry")
        held = (
            name for scene in scenes.load_all(table) for name in (*scene.foes, *scene.waiting, *scene.loot, scene.map)
        )
        if entry.prepared_as and fold(entry.name) in map(fold, held):
            form.warn(f"{entry.name} will also be removed from your prepared scenes.")
    form.note(f"A copy of the pack is kept. {HOW_TO_RESTORE}")
    form.button = "Remove"
    command = form.done()
    _save(table, left, None if is_restored else entry, "", f"removing {entry.name}")
    command.say(f"Removed from “{table.own_pack}”: {entry.name}.", GM_ONLY)
    apply_content_change(command, before, follow=follow)


@action("Rename the stats", group=GROUP, who="gm", rule=RULE, icon="text-cursor-input", minor=True)
def rename_stats(form: TableForm) -> None:
    """Give the stats your own names. They appear on sheets, forms, new rolls and the rules page."""
    # The new names are stored as `Label` entries in the table's own pack. The stats keep their original names in the
    # state.
    table, before = form.table, form.library
    if not (stats := before.names(("stats",))):
        form.refuse(f"{table.game.name} has no stats to rename.")
    called = {
        name: form.text(fold(name).replace(" ", "_"), name, before.called(name), required=False) or name
        for name in stats
    }
    fields = dict(zip(stats, (field.name for field in form.fields), strict=True))
    others = library_without_own(table)
    labels = [Label(name=name, text=text) for name, text in called.items() if text != others.called(name)]
    entries = [*(one for one in own_entries(table) if not isinstance(one, Label)), *labels]
    library = others.with_entries(entries)
    for label in labels:
        for fault in label.faults(library):
            form.problem(fields[label.name], fault)
    form.button = "Save"
    command = form.done()
    if not (
        changes := [
            f"{before.called(name)} is now called {text}"
            for name, text in called.items()
            if text != before.called(name)
        ]
    ):
        command.say_unchanged()
        return
    # Store the entries with the stats' original names, so that none depends on a label that is being removed.
    set_own_entries(
        table, [one if isinstance(one, Label) else before.as_played(one) for one in entries], "renaming the stats"
    )
    command.say(f"{listed(changes)}.")
