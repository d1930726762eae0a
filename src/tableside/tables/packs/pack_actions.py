"""The actions that add, remove and bring back a table's content packs."""

from typing import Any

from tableside.content.editing import rename_pack
from tableside.content.files import MAX_BYTES, BadFile
from tableside.content.packs import Pack, parse_pack, read_pack, warnings_of
from tableside.engine.actions import action
from tableside.engine.audience import GM_ONLY
from tableside.engine.content import Content
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.renaming import Renaming
from tableside.engine.text import counted, fold, listed, listed_briefly
from tableside.games.registry import built_in_library
from tableside.render.checks import check_adventure
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.history.types import MAX_RENAMED, Renamed
from tableside.tables.packs import pack_history
from tableside.tables.packs.table_packs import (
    TablePacks,
    is_from_here,
    own_entries,
    set_own_entries,
    without_origin_comment,
)
from tableside.tables.packs.types import OWN_PACK
from tableside.tables.people import records, sheets
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import scenes
from tableside.tables.prep.adventures import sync_with_pack
from tableside.tables.threads.scene_changes import change_scenes

MAX_WARNINGS = 10
HOW_TO_RESTORE = "You can restore it later from “Earlier versions of packs” in Settings."


def add_to_own_pack(table: TableDraft, entries: list[Content]) -> None:
    """Add entries to the table's own pack, in place of any there with the same kind and name, and store it.

    Raises `BadFile` if they are invalid. The sheets are not updated: `apply_content_change` does that.
    """
    why = f"saving {listed_briefly([entry.name for entry in entries])}"
    set_own_entries(table, Library([*own_entries(table), *entries]).written, why)


def read_follow(form: TableForm, *, is_needed: bool) -> bool:
    """Ask whether to update the sheets to match changed content. The default is yes on the page, and no in the API.

    Returns False without asking unless `is_needed` is true and the table has characters, on stage or off.
    """
    table = form.table
    if not (is_needed and (table.state.world.everyone() or sheets.off_stage(table, records.load_all(table)))):
        form.ignore_args("follow")
        return False
    help = "If you untick this, characters keep the old version. You can update their sheets later."
    return form.flag("follow", "Update existing sheets", bool(form.page_only_default(True)), help=help)


def warn_of_losses(form: TableForm, after: Library) -> None:
    """Add a warning for each thing that the sheets would lose if `after` became the table's library."""
    for loss in form.table.game.content_rules.losses(form.table.state.world, form.library, after):
        form.warn(loss)


def apply_content_change(command: Command, before: Library, *, follow: bool, renamed: Renaming | None = None) -> None:
    """Update the game after its packs have changed from `before`, and record that as an undoable change.

    Characters gain whatever the content now gives to everyone. With `follow`, what they already have is updated too, on
    stage and off. `renamed` is an entry's change of name, which is remembered so that undo can apply it to older
    states. Nothing is recorded if no sheet changes.
    """

    def change(play: Play[Any]) -> None:
        if follow:
            play.context.game.content_rules.follow_changes(play, before, renamed)
            if names := sheets.follow_content(command.table, before, renamed):
                play.say(f"Sheets updated in People: {listed_briefly(names, most=12)}.", gm_only=True)

    if renamed:
        meta = command.table.meta
        latest = Renamed(command.entry.seq, list(renamed.topics), renamed.old, renamed.new)
        meta.renamed = [*meta.renamed, latest][-MAX_RENAMED:]
    change_scenes(command, "Updating sheets", change, follows_content=True)


@action("Add a content pack", who="gm", minor=True)
def add_pack(form: TableForm) -> None:
    """A pack is a file of homebrew, such as gear, NPCs and moves. It replaces any pack that has the same name."""
    # A pack with the same name as the table's own pack can be added beside it, under a new name. The sheets, pages and
    # prepared scenes are then updated to match.
    given = form.text("text", "Pack file", most=MAX_BYTES, kind="file")
    file = form.text("file", "File name", "The pack", most=255)
    form.fixed()
    form.button = "Add pack"
    if not given:
        form.ignore_args("follow", "replace")
        form.done()
    packs, text = TablePacks(form.table), without_origin_comment(given)
    name = parse_pack(text, form.table.game).pack.name
    if _read_keep_both(form, packs, name, text, is_from_here(form.table, given)):
        read_pack(text, file, form.table.game, packs.library)
        name = packs.name_for_other_tables_pack()
        after = packs.with_pack(name, rename_pack(text, name)).with_last(OWN_PACK)
        form.note(f"It will be added as “{name}”, and this table will keep its own pack too.")
        own = packs.parsed(packs.name_of(OWN_PACK) or OWN_PACK).layer
        if both := [one.name for one in after.pack(name).entries if fold(one.name) in own.index.get(type(one), ())]:
            form.warn(f"Both packs have {listed_briefly(both, most=12)}. This table will keep using its own version.")
    else:
        after = packs.with_pack(name, text, replacing=name)
    if faults := after.faults(name):
        raise BadFile(file, faults)
    check_adventure(after.pack(name), file)
    packs.check_change_to(after)
    form.note(f"“{name}” has no errors.")
    _finish_pack_change(form, packs, after, name, replacing=name, why="adding a new version")


def _read_keep_both(form: TableForm, packs: TablePacks, name: str, text: str, is_from_here: bool) -> bool:
    """Ask whether an uploaded pack goes beside the table's own pack of the same name, and return True if so.

    Every table's own pack has the same default name, so the file may come from another table. The default is to replace
    it only if the file `is_from_here`. Returns False without asking if the names differ or the texts match.
    """
    own = packs.name_of(OWN_PACK)
    if not (own and fold(name) == fold(own) and text.strip() != packs.texts[own].strip()):
        form.ignore_args("replace")
        return False
    help = "If the file comes from another table, leave this unticked to keep both packs."
    return not form.flag("replace", f"Replace this table’s own “{own}”", is_from_here, help=help)


@action("Restore an earlier pack", who="gm", minor=True)
def restore_pack(form: TableForm) -> None:
    """Go back to an earlier version of a pack. The current version is kept, so you can return to it."""
    # This puts a replaced or removed version from the pack history back in play, and updates the sheets, pages and
    # prepared scenes. Faults that it had before do not block it.
    table = form.table
    version = form.pick(
        "version",
        "Version",
        reversed(pack_history.versions(table)),
        called=lambda one: f"{one.name}, before {one.before}",
        note=lambda one: f"{one.until:%Y-%m-%d %H:%M} UTC",
        none="No pack has been changed or removed at this table.",
        firm=True,
    )
    if form.args.get("version"):
        form.fixed()
    form.button = "Restore"
    if form.mode == "probe":
        form.done()
    packs, text = TablePacks(table), table.pack_text(version.id)
    # The pack may have had another name then.
    name = parse_pack(text, table.game).pack.name or version.name
    if fold(name) != fold(version.name) and packs.name_of(name):
        form.refuse(f"That version is called “{name}”, and so is another pack here. Remove that one first.", "version")
    after = packs.with_pack(name, text, replacing=version.name)
    packs.check_change_to(after, version.faults)
    form.note(f"This restores “{name}” as it was before {version.before}.")
    _finish_pack_change(form, packs, after, name, replacing=version.name, why="restoring an earlier version")


def _finish_pack_change(
    form: TableForm, packs: TablePacks, after: TablePacks, name: str, *, replacing: str, why: str
) -> None:
    """Add the form's last warnings and fields, call `form.done()`, and change the table's packs to `after`.

    In `after`, the pack `name` takes the place of the pack `replacing`. It then updates the sheets, pages and prepared
    scenes, and tells the GM. `why` labels the old version in the history.
    """
    library, pack, before = form.library, after.pack(name), packs.pack(replacing)
    _warn_of_adding(form, pack, after.library, replacing)
    if public := [one.name for one in pack.pages if not one.secret]:
        form.note(f"These pages are not secret, so players can read them at once: {listed_briefly(public, most=12)}.")
    follow = read_follow(form, is_needed=any(library.find(type(one), one.name) for one in pack.entries))
    command = form.done()
    packs.change_to(after, why, (packs.name_of(replacing) or name, name))
    command.say(f"The pack “{name}” is added, with {_contents(pack)}.", GM_ONLY)
    for warning in form.warnings:
        command.say(warning, GM_ONLY)
    apply_content_change(command, library, follow=follow)
    if left_out := sync_with_pack(command, pack, before):
        names = listed_briefly(left_out, most=12)
        command.say(
            f"These were skipped, because this table already has them or has renamed or deleted them: {names}.", GM_ONLY
        )


def _warn_of_adding(form: TableForm, pack: Pack, after: Library, replacing: str) -> None:
    """Add the new pack's first few warnings to the form, and warn of anything that adding it would replace or remove.

    `after` is the library with the pack in it, and `replacing` is the name of the pack whose place it takes.
    """
    table = form.table
    for warning in warnings_of(pack, after)[:MAX_WARNINGS]:
        form.warn(warning)
    if fold(replacing) == fold(table.own_pack):
        kept = {(type(one), fold(name)) for one in pack.entries for name in (one.name, *one.former_names())}
        if lost := [one.name for one in own_entries(table) if (type(one), fold(one.name)) not in kept]:
            form.warn(
                f"This replaces your workshop’s pack. The new file does not have {listed_briefly(lost, most=12)}."
            )
    was, now = table.branding.name, table.game.branding(after).name
    if any(one.is_single for one in pack.entries) and was == table.own_pack != replacing:
        form.warn(f"Only one pack’s rules can apply. This table will use the rules of “{now}” instead of “{was}”.")
    warn_of_losses(form, after)


def _contents(pack: Pack) -> str:
    """Describe what a pack holds, such as "3 entries and 1 scene"."""
    adventure = [counted(len(some), name) for some, name in ((pack.scenes, "scene"), (pack.pages, "page")) if some]
    entries = [counted(len(pack.entries), "entry", "entries")] if pack.entries or not adventure else []
    return listed([*entries, *adventure])


@action("Remove a content pack", who="gm", minor=True)
def remove_pack(form: TableForm) -> None:
    """Characters keep what they already have from this pack. Its unused pages and scenes are removed."""
    pack = form.pick("pack", "Pack", form.meta.packs, none="This table has no packs of its own.")
    if form.mode == "probe":
        form.done()
    packs = TablePacks(form.table)
    before, others = packs.pack(pack.name), packs.without(pack.name)
    try:
        packs.check_change_to(others)
    except BadFile as broken:
        form.refuse(
            f"The pack “{broken.name}” needs entries from “{pack.name}”. Change or remove “{broken.name}” first.",
            "pack",
        )
    if needed := _needed_by_scenes(form.table, before):
        form.warn(
            f"Your prepared scenes use these, which will lose their stats and rules: {listed_briefly(needed, most=12)}."
        )
    warn_of_losses(form, others.library)
    form.note(HOW_TO_RESTORE)
    form.button = "Remove pack"
    command, library = form.done(), form.table.library
    packs.change_to(others, "removing it")
    command.say(f"The pack “{pack.name}” is removed.", GM_ONLY)
    apply_content_change(command, library, follow=False)
    sync_with_pack(command, Pack(pack.name, []), before)


def _needed_by_scenes(table: TableDraft, pack: Pack) -> list[str]:
    """Return the names of a pack's entries that prepared scenes use, or that an open scene has yet to reveal.

    Prepared scenes that came from a pack do not count, and nor do entries that are also built in.
    """
    own = [one for one in scenes.load_all(table) if not one.pack]
    opened = filter(None, (world.prepared_scene for world in [table.state.world, *table.state.elsewhere]))
    lists = [
        *([*one.foes, *one.waiting, *one.loot, one.map] for one in own),
        *(one.waiting + one.loot for one in opened),
    ]
    held, built_in = {fold(name) for names in lists for name in names}, built_in_library(table.game)
    props = (one for one in pack.entries if one.prepared_as and not built_in.find(type(one), one.name))
    return [one.name for one in props if fold(one.name) in held]
