"""A table's own content packs."""

from msgspec import structs

from tableside.content.files import MAX_BYTES, BadFile
from tableside.content.packs import Pack, read_pack, write_pack
from tableside.engine.actions import action
from tableside.engine.game import AnyGame
from tableside.engine.library import Content, Library
from tableside.engine.text import counted, fold, listed, listed_briefly
from tableside.games.registry import built_in_library
from tableside.render.checks import check_adventure
from tableside.tables.commands import TableForm
from tableside.tables.desk import PackName, hashed
from tableside.tables.prep.adventures import follow_pack
from tableside.tables.transaction import Table, pack_key

MAX_PACKS = 20
MAX_PAGES = 1_000
OWN_PACK = "Made at this table"


def check_together(game: AnyGame, packs: list[tuple[str, str]]) -> None:
    """Raise `BadFile` unless each pack, given as its name and text, is sound on top of those before it."""
    library = built_in_library(game)
    for name, text in packs:
        library = Library([*library.entries, *read_pack(text, name, game, library).entries])


def _texts(table: Table) -> dict[str, tuple[str, str]]:
    return {fold(pack.name): (pack.name, table.pack_text(pack.digest)) for pack in table.desk.packs}


def _store_packs(table: Table, packs: list[tuple[str, str]]) -> None:
    if len(packs) > MAX_PACKS:
        raise BadFile(packs[-1][0], [f"a table can have at most {MAX_PACKS} packs. Remove or merge some."])
    check_together(table.game, packs)
    for old in table.desk.packs:
        table.set_document(pack_key(old.digest), None)
    for _, text in packs:
        table.set_document(pack_key(hashed(text)), text)
    table.desk.packs = [PackName(name, hashed(text)) for name, text in packs]


def keep_in_own_pack(table: Table, entries: list[Content]) -> None:
    """Add entries to the pack of what was made at this table. Raises `BadFile` if they are not sound."""
    texts = _texts(table)
    _, text = texts.get(fold(OWN_PACK), ("", ""))
    old = read_pack(text, OWN_PACK, table.game, None) if text else Pack(OWN_PACK, [])
    text = write_pack(structs.replace(old, entries=Library([*old.entries, *entries]).entries), table.game)
    _store_packs(table, list((texts | {fold(OWN_PACK): (OWN_PACK, text)}).values()))


@action("Add a content pack", who="gm", minor=True)
def add_pack(form: TableForm) -> None:
    """Choose a TOML file, or paste one. A pack with the name of one here replaces it."""
    text = form.text("text", "The pack", most=MAX_BYTES, kind="file")
    file = form.text("file", "File name", "The pack", most=255)
    form.fixed()
    pack = read_pack(text, file, form.table.game, form.table.library) if text else Pack("", [])
    if text:
        check_adventure(pack, file)
        if len(pack.pages) > MAX_PAGES:
            raise BadFile(file, [f"a pack can hold at most {MAX_PAGES:,} pages."])
        form.note(f"“{pack.name}” is sound.")
    form.button = "Add it"
    command = form.done()
    _store_packs(form.table, list((_texts(form.table) | {fold(pack.name): (pack.name, text)}).values()))
    command.say(f"The pack “{pack.name}” is in play, with {_contents(pack)}.", [])
    if left_out := follow_pack(command, pack):
        command.say(f"This table has its own, which stay as they are: {listed_briefly(left_out, most=12)}.", [])


def _contents(pack: Pack) -> str:
    adventure = [counted(len(some), name) for some, name in ((pack.scenes, "scene"), (pack.pages, "page")) if some]
    entries = [counted(len(pack.entries), "entry", "entries")] if pack.entries or not adventure else []
    return listed([*entries, *adventure])


@action("Remove a content pack", who="gm", minor=True)
def remove_pack(form: TableForm) -> None:
    """Sheets keep whatever they took from it. Its pages and scenes go, unless they were changed, shown or opened."""
    pack = form.pick("pack", "Pack", form.desk.packs, none="This table has no packs of its own.")
    command = form.done()
    _store_packs(form.table, [one for key, one in _texts(form.table).items() if key != fold(pack.name)])
    command.say(f"The pack “{pack.name}” is removed.", [])
    follow_pack(command, Pack(pack.name, []))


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
    command.say(f"Saved into “{OWN_PACK}”: {', '.join(entry.name for entry in chosen)}.", [])
