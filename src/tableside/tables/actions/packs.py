"""A table's own content packs."""

from collections.abc import Callable
from typing import Any

from msgspec import structs

from tableside.content.adventures import Scene
from tableside.content.files import MAX_BYTES, BadFile
from tableside.content.packs import Pack, check_pack, read_pack, warnings_of, write_pack
from tableside.engine.actions import action
from tableside.engine.game import AnyGame
from tableside.engine.library import Content, Library
from tableside.engine.play import Play
from tableside.engine.text import counted, fold, listed, listed_briefly
from tableside.games.registry import built_in_library, library_with
from tableside.kit.homebrew.following import follow_everywhere
from tableside.kit.homebrew.holders import HolderWorld
from tableside.kit.homebrew.renaming import Renaming
from tableside.render.checks import check_adventure
from tableside.tables.actions.scene_changes import change_scenes
from tableside.tables.commands import Command, TableForm
from tableside.tables.desk import PackName, hashed
from tableside.tables.history import MOST_RENAMED, Renamed
from tableside.tables.prep import scenes
from tableside.tables.prep.adventures import follow_pack, rename_pack
from tableside.tables.transaction import Table, pack_key

MAX_PACKS = 20
MOST_WARNINGS = 10


def check_together(game: AnyGame, packs: list[tuple[str, str]]) -> None:
    """Raise `BadFile` unless each pack, given as its name and text, is sound beside all the others."""
    entries = (entry for name, text in packs for entry in read_pack(text, name, game, None).entries)
    library = Library([*built_in_library(game).entries, *entries])
    for name, text in packs:
        check_pack(text, name, game, library)


def _texts(table: Table) -> dict[str, tuple[str, str]]:
    return {fold(pack.name): (pack.name, table.pack_text(pack.digest)) for pack in table.desk.packs}


def _others(table: Table, name: str) -> list[tuple[str, str]]:
    return [one for key, one in _texts(table).items() if key != fold(name)]


def _pack_named(table: Table, name: str) -> Pack:
    """One of the table's packs. It is empty if there is none."""
    found = next((pack for pack in table.desk.packs if fold(pack.name) == fold(name)), None)
    return read_pack(table.pack_text(found.digest), name, table.game, None) if found else Pack(name, [])


def _store_packs(table: Table, packs: list[tuple[str, str]]) -> None:
    if len(packs) > MAX_PACKS:
        raise BadFile(packs[-1][0], [f"a table can have at most {MAX_PACKS} packs. Remove or merge some."])
    check_together(table.game, packs)
    for old in table.desk.packs:
        table.set_document(pack_key(old.digest), None)
    for _, text in packs:
        table.set_document(pack_key(hashed(text)), text)
    table.desk.packs = [PackName(name, hashed(text)) for name, text in packs]


def own_entries(table: Table) -> list[Content]:
    """The entries of the pack of what was made at this table."""
    return _pack_named(table, table.own_pack).entries


def library_without_own(table: Table) -> Library:
    """The table's content, as it would be without that pack."""
    return library_with(table.game, (text for _, text in _others(table, table.own_pack)))


def set_own_entries(table: Table, entries: list[Content], fit: Callable[[Scene], Scene] = lambda scene: scene) -> None:
    """Make these the entries of that pack, and `fit` its scenes to them. It takes the name of any rules among them.

    Raises `BadFile` if they are not sound.
    """
    old = table.own_pack
    name = next((one.name for one in entries if one.is_single), old)
    pack, others = structs.replace(_pack_named(table, old), name=name, entries=entries), _others(table, old)
    pack.scenes = list(map(fit, pack.scenes))
    if any(fold(other) == fold(name) for other, _ in others):
        raise BadFile(name, ["another pack here has this name."])
    # Last, so that what has just been made wins over any other pack's entry of its name.
    own = [(name, write_pack(pack, table.game))] if pack.everything() else []
    _store_packs(table, [*others, *own])
    if name != old:
        rename_pack(table, old, name)


def keep_in_own_pack(table: Table, entries: list[Content]) -> None:
    """Add entries to that pack. Raises `BadFile` if they are not sound."""
    set_own_entries(table, Library([*own_entries(table), *entries]).written)


def read_follow(form: TableForm, *, is_needed: bool) -> bool:
    """Ask whether sheets follow a change to the content. The page starts from yes, and a program from no."""
    world = form.table.state.world
    if not (is_needed and isinstance(world, HolderWorld) and any(True for _ in world.everyone())):
        form.excuse("follow")
        return False
    help = "Untick it to leave those who have it as they are. You can bring a sheet up to date at any time."
    return form.flag("follow", "Sheets follow this change", bool(form.on_page(True)), help=help)


def warn_of_losses(form: TableForm, after: Library) -> None:
    """Say what the sheets would lose if this were the table's content."""
    for loss in form.table.game.content_losses(form.table.state.world, form.library, after):
        form.warn(loss)


def settle_content(command: Command, before: Library, *, follow: bool, renamed: Renaming | None = None) -> None:
    """Give everyone what the changed content says that all have, and with `follow`, bring their sheets in line."""

    def change(play: Play[Any]) -> None:
        if follow:
            follow_everywhere(play, before, renamed)

    if renamed:
        desk = command.table.desk
        latest = Renamed(command.entry.seq, list(renamed.topics), renamed.old, renamed.new)
        desk.renamed = [*desk.renamed, latest][-MOST_RENAMED:]
    if isinstance(command.table.state.world, HolderWorld):
        change_scenes(command, "Bringing sheets up to date", change, follows_content=True)


@action("Add a content pack", who="gm", minor=True)
def add_pack(form: TableForm) -> None:
    """Choose a TOML file, or paste one. A pack with the name of one here replaces it."""
    text = form.text("text", "The pack", most=MAX_BYTES, kind="file")
    file = form.text("file", "File name", "The pack", most=255)
    form.fixed()
    pack = read_pack(text, file, form.table.game, form.table.library) if text else Pack("", [])
    if text:
        check_adventure(pack, file)
        form.note(f"“{pack.name}” is sound.")
    library = form.table.library
    packs = list((_texts(form.table) | {fold(pack.name): (pack.name, text)}).values())
    if text:
        _warn_of_adding(form, pack, library_with(form.table.game, (text for _, text in packs)))
    follow = read_follow(form, is_needed=any(library.find(type(one), one.name) for one in pack.entries))
    form.button = "Add it"
    command, before = form.done(), _pack_named(form.table, pack.name)
    _store_packs(form.table, packs)
    command.say(f"The pack “{pack.name}” is in play, with {_contents(pack)}.", [])
    for warning in form.warnings:
        command.say(warning, [])
    settle_content(command, library, follow=follow)
    if left_out := follow_pack(command, pack, before):
        names = listed_briefly(left_out, most=12)
        command.say(f"Left out, since this table has its own, or has renamed or deleted them: {names}.", [])


def _warn_of_adding(form: TableForm, pack: Pack, after: Library) -> None:
    table = form.table
    for warning in warnings_of(pack, after)[:MOST_WARNINGS]:
        form.warn(warning)
    if fold(pack.name) == fold(table.own_pack):
        kept = {(type(one), fold(name)) for one in pack.entries for name in (one.name, *one.former_names())}
        if lost := [one.name for one in own_entries(table) if (type(one), fold(one.name)) not in kept]:
            form.warn(f"It replaces the pack that the workshop writes in, and lacks {listed_briefly(lost, most=12)}.")
    was, now = table.billing.name, table.game.billing(after).name
    if any(one.is_single for one in pack.entries) and was == table.own_pack != pack.name:
        form.warn(f"“{was}” has rules too, and only one pack’s count. The game will be played by those of “{now}”.")
    warn_of_losses(form, after)


def _contents(pack: Pack) -> str:
    adventure = [counted(len(some), name) for some, name in ((pack.scenes, "scene"), (pack.pages, "page")) if some]
    entries = [counted(len(pack.entries), "entry", "entries")] if pack.entries or not adventure else []
    return listed([*entries, *adventure])


@action("Remove a content pack", who="gm", minor=True)
def remove_pack(form: TableForm) -> None:
    """Sheets keep whatever they took from it. Its pages and scenes go, unless they were changed, shown or opened."""
    pack = form.pick("pack", "Pack", form.desk.packs, none="This table has no packs of its own.")
    before = _pack_named(form.table, pack.name)
    if form.mode != "probe" and (needed := _needed_by_scenes(form.table, before)):
        form.warn(f"Prepared scenes have these, which will then be only names: {listed_briefly(needed, most=12)}.")
    others = _others(form.table, pack.name)
    if form.mode != "probe":
        warn_of_losses(form, library_with(form.table.game, (text for _, text in others)))
    command, library = form.done(), form.table.library
    _store_packs(form.table, others)
    command.say(f"The pack “{pack.name}” is removed.", [])
    settle_content(command, library, follow=False)
    follow_pack(command, Pack(pack.name, []), before)


def _needed_by_scenes(table: Table, pack: Pack) -> list[str]:
    """The names of a pack's entries that the table's own scenes hold, or have still to reveal."""
    own = [one for one in scenes.everything(table) if not one.pack]
    opened = filter(None, (world.prepared_scene for world in [table.state.world, *table.state.elsewhere]))
    lists = [
        *([*one.foes, *one.waiting, *one.loot, one.map] for one in own),
        *(one.waiting + one.loot for one in opened),
    ]
    held, built_in = {fold(name) for names in lists for name in names}, built_in_library(table.game)
    props = (one for one in pack.entries if one.prepared_as and not built_in.find(type(one), one.name))
    return [one.name for one in props if fold(one.name) in held]


@action("Save into a pack", who="gm", minor=True)
def save_to_pack(form: TableForm) -> None:
    """Keep things that were made at this table, to use again here or to download for another."""
    table = form.table
    kinds = {kind: key for key, kind in table.game.content.items()}
    world, made = table.state.world, dict[str, Content]()
    for scene in world.scene_ids():
        with world.in_scene(scene):
            entries = table.game.pack_entries(world, table.library)
        new = (entry for entry in entries if not table.library.find(type(entry), entry.name))
        made |= {f"{entry.name} ({kinds[type(entry)].replace('_', ' ')})": entry for entry in new}
    if not made:
        form.refuse("Nothing has been made at this table that its content lacks.")
    chosen = [made[label] for label in form.picks("things", "What", made, least=1)]
    form.button = "Save"
    command = form.done()
    keep_in_own_pack(table, chosen)
    command.say(f"Saved into “{table.own_pack}”: {', '.join(entry.name for entry in chosen)}.", [])
