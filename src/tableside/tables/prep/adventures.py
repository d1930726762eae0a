"""Copying a pack's pages and prepared scenes into a table.

The copies are updated with the pack until someone edits, shows or opens them. After that they belong to the table.
"""

from collections.abc import Iterable

from tableside.content.adventures import Page, Scene
from tableside.content.packs import Pack
from tableside.engine.audience import EVERYONE, GM_ONLY
from tableside.engine.content import Content, Prop
from tableside.engine.text import fold
from tableside.tables.commands.command import Command
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import pages, scenes
from tableside.tables.prep.links import edited_prose
from tableside.tables.prep.pages import Version, WikiPage
from tableside.tables.prep.scenes import PreparedScene


def sync_with_pack(command: Command, pack: Pack, before: Pack) -> list[str]:
    """Add, update and delete the table's copies of a pack's pages and scenes, as it changes from `before` to `pack`.

    For a removed pack, `pack` is empty. Returns the names that were skipped, because the table has its own page or
    scene with that name, or has renamed or deleted its copy.
    """
    table, left_out = command.table, []
    every_page, every_scene = pages.load_all(table), scenes.load_all(table)
    own_pages = {fold(one.title): one for one in every_page if one.pack and fold(one.pack) == fold(pack.name)}
    own_scenes = {fold(one.title): one for one in every_scene if one.pack and fold(one.pack) == fold(pack.name)}
    for name in own_pages.keys() - _names(pack.pages):
        pages.delete(table, own_pages[name])
    for name in own_scenes.keys() - _names(pack.scenes):
        scenes.delete(table, own_scenes[name])
    taken = {*(fold(one.title) for one in every_page), *_names(before.pages)} - own_pages.keys()
    unchanged = {fold(one.name): one for one in before.pages}
    for page in pack.pages:
        if fold(page.name) in taken:
            left_out.append(page.name)
        elif page != unchanged.get(fold(page.name)):
            _copy_page(command, pack, page, own_pages.get(fold(page.name)))
    taken = {*(fold(one.title) for one in every_scene), *_names(before.scenes)} - own_scenes.keys()
    for scene in pack.scenes:
        if fold(scene.name) in taken:
            left_out.append(scene.name)
        else:
            _copy_scene(table, pack, scene, own_scenes.get(fold(scene.name)))
    return left_out


def rename_pack(table: TableDraft, old: str, new: str) -> None:
    """Update the pages and scenes that came from the pack `old` to say that they came from `new`.

    The pack itself is not renamed.
    """
    for page in (one for one in pages.load_all(table) if one.pack == old):
        page.pack = new
        pages.store(table, page)
    for scene in (one for one in scenes.load_all(table) if one.pack == old):
        scene.pack = new
        scenes.store(table, scene)


def _names(entries: Iterable[Content]) -> set[str]:
    """Return the entries' normalized names."""
    return {fold(entry.name) for entry in entries}


def _copy_page(command: Command, pack: Pack, entry: Page, page: WikiPage | None) -> None:
    """Copy a pack's page to the table, as a new version of `page`, or as a new page if that is None.

    No version is added if nothing in it has changed. The page is GM-only if the entry is secret, and otherwise public.
    Its readers are replaced, and it is stored.
    """
    table, readers = command.table, GM_ONLY if entry.secret else EVERYONE
    old = pages.version_of(table, page) if page else Version(entry.name)
    new = Version(
        entry.name, edited_prose(table, old.public, entry.text), edited_prose(table, old.secret, entry.gm_text)
    )
    page = page or pages.new_page(table, command.seat, entry.name, readers)
    page.readers, page.pack = readers, pack.name
    if new != old or not page.saves:
        pages.add_version(table, page, new, command.entry.seq, command.entry.at, command.seat.id)
    pages.set_readers(page, readers)
    pages.store(table, page)


def _copy_scene(table: TableDraft, pack: Pack, entry: Scene, scene: PreparedScene | None) -> None:
    """Copy a pack's scene to the table, over the prepared `scene`, or as a new one if that is None."""

    def spelt(prop: Prop, names: list[str]) -> list[str]:
        known = table.library.props(prop)
        return [known[fold(name)].name if fold(name) in known else name for name in names]

    scene = scene or scenes.new_scene(table, entry.name)
    scene.title, scene.pack, scene.map = entry.name, pack.name, spelt("map", [entry.map])[0]
    scene.words, scene.notes = (
        edited_prose(table, scene.words, entry.text),
        edited_prose(table, scene.notes, entry.notes),
    )
    scene.foes, scene.waiting = spelt("foe", entry.foes), spelt("foe", entry.waiting)
    scene.loot, scene.aspects = spelt("loot", entry.loot), entry.aspects
    scenes.store(table, scene)
