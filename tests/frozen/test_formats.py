"""Whatever a release has stored, every later release opens whole, and plays on."""

import gzip
import json
import lzma
import shutil
import tomllib
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from msgspec import convert
from sqlalchemy import MetaData, select

from tableside.content.packs import pack_kinds, read_pack
from tableside.discord import records as discord_records
from tableside.engine.faces import Face
from tableside.engine.library import Library
from tableside.engine.steps import Step
from tableside.games import registry
from tableside.kit.roll_steps import RollStep
from tableside.store import migrating
from tableside.store.database import Database
from tableside.tables import Tables, admin
from tableside.tables.errors import Unavailable
from tests.frozen.comparing import CHANGED_BY_IMPORT, in_full, lost, records
from tests.frozen.moments import DISCORD_GM, DISCORD_RECORDS
from tests.support.random_play import Filler
from tests.support.table import Clock, GameTable, Player, in_memory

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/index.json"))
INDEX = {folder: json.loads((folder / "index.json").read_text()) for folder in FOLDERS}
TABLES = [pytest.param(folder, game, id=f"{folder.name}-{game}") for folder in FOLDERS for game in INDEX[folder]]
# Each folder's first table is opened every time.
SOME_TABLES = [
    pytest.param(folder, game, id=f"{folder.name}-{game}", marks=[pytest.mark.long] * bool(at))
    for folder in FOLDERS
    for at, game in enumerate(INDEX[folder])
]
FAILING = """
whole = upgrade
def upgrade():
    whole()
    op.execute("SELECT * FROM nowhere")
"""


def restored(folder, db, tmp_path):
    """A database of either kind that holds a release's tables, in that release's schema."""
    (tmp_path / "frozen.db").write_bytes(gzip.decompress((folder / "tables.db.gz").read_bytes()))
    admin.restore(tmp_path / "frozen.db", db)
    return db


def is_read_as(written, read):
    """In a pack, text is trimmed, one name can stand for a list of one, and a text for a table's row."""
    written = written.strip() if isinstance(written, str) else written
    return read in (written, [written]) or (isinstance(read, dict) and read.get("text") == written)


def everything_in(db):
    with closing(Database(db)) as database, database.reading() as connection:
        schema = MetaData()
        schema.reflect(connection)
        return {
            name: (
                sorted(one.name for one in [*table.columns, *table.indexes]),
                connection.execute(select(table).order_by(*table.primary_key)).all(),
            )
            for name, table in schema.tables.items()
        }


def assert_voices_are_people(gm, voices):
    """Each name that the GM had posted as is a person with that face, and is still offered in the post box."""
    people = gm.reader().people
    assert [one.name for one in people.recent_speakers()] == [voice["name"] for voice in voices]
    for voice in voices:
        person = people.person(voice["name"])
        assert person.face == convert(voice["face"], Face)
        assert gm.log(person.last_seen.seq - 1)[0].voice == voice["name"]


def assert_still_linked(t, device):
    """No export has these, so they are checked apart."""
    assert t.tables.seat(t.id, device["token"]).seat.id == device["seat"]
    discord = t.tables.discord.read(t.id)
    assert discord.accounts[DISCORD_GM.id].seat == "s1"
    for key, record in DISCORD_RECORDS.items():
        assert discord_records.load(discord, key, type(record)) == record
    assert len(t.opened().meta.private.subscriptions) == 1


@pytest.mark.parametrize("source", ["database", "export"])
@pytest.mark.parametrize(("folder", "game"), SOME_TABLES)
def test_a_table_opens_whole_and_plays_on(folder, game, source, db, tmp_path):
    frozen, export = INDEX[folder][game], folder / f"{game}.tableside"
    with closing(Tables(restored(folder, db, tmp_path), Random(0).randint, Clock())) as tables:
        t = GameTable(tables, game)
        t.id, token = frozen["id"], frozen["token"]
        if source == "export":
            with export.open("rb") as file:
                created = tables.import_table(file)
            t.id, token = created.id, created.token
        gm, filler = Player(t, "s1", token, "GM"), Filler(Random(0))
        written, read = records(export.read_bytes()), records(t.exported(), registry.game(game))
        assert lost(written, read, folder.name, also_changed=CHANGED_BY_IMPORT if source == "export" else ()) == set()
        assert gm.story() == frozen["story"]
        if voices := written["tableside"][0]["desk"].get("voices"):
            assert_voices_are_people(gm, voices)
        if source == "database" and "device" in frozen:
            assert_still_linked(t, frozen["device"])
        assert len(gm.view().questions) == frozen["questions"]
        for _ in range(200):
            if not (questions := gm.overview().questions):
                break
            gm.send("answer", filler.acceptable_answer(gm, questions[0].id))
        assert gm.view().questions == []
        while gm.overview().undo:
            gm.send("undo", {})


@pytest.mark.parametrize(("folder", "game"), TABLES)
def test_a_character_file_opens_whole(folder, game):
    text = (folder / f"{game}-character.json").read_text(encoding="utf-8")
    t = GameTable(in_memory(), game)
    packs = records((folder / f"{game}.tableside").read_bytes()).get("pack", [])
    # The pack with a custom game's rules must be added before those that build on it.
    for pack in sorted(packs, key=lambda one: "[rules]" not in one["text"]):
        t.gm.do("add_pack", text=pack["text"])
    t.gm.do("import_character", text=text)
    written, read = json.loads(text)["character"], in_full(t.world.heroes()[0])
    # What pointed at others, or at the scene, is left behind.
    left_behind = ["id", "seat", r"bonds\[\]\..*", "last_target", "zone", "conceding"]
    assert lost(written, read, folder.name, also_changed=left_behind) == set()


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parent.glob("*/packs/*.toml")), ids=lambda file: f"{file.parts[-3]}-{file.stem}"
)
def test_a_pack_opens_whole(file):
    written = tomllib.loads(text := file.read_text(encoding="utf-8"))
    t = GameTable(in_memory(), written["game"])
    t.gm.do("add_pack", text=text)
    kinds, library = pack_kinds(registry.game(t.game)), t.opened().library
    pack = read_pack(text, file.name, registry.game(t.game), library)
    library = Library([*library.written, *pack.scenes, *pack.pages])
    aliases = registry.game(t.game).content_aliases
    for key, entries in written.items():
        for entry in entries if isinstance(entries, list) else ():
            read = in_full(library.find(kinds[aliases.get(key, key)], entry["name"]))
            if key == "wound_tables":
                assert read["for_wounds"]
                # It is now a random table, and an attribute is spelt as the game has it.
                read["wounds"] = [row | {"attribute": row["attribute"].lower()} for row in read["rows"]]
            missing = lost(entry, read, file.parts[-3], path=f".{key}", same=is_read_as)
            # A stat is respelt as the game has it.
            assert missing <= {".maneuvers.stat"}, entry


@pytest.mark.storage
def test_a_migration_that_fails_at_its_end_leaves_a_releases_database_as_it_was(db, tmp_path, monkeypatch):
    before = everything_in(restored(FOLDERS[0], db, tmp_path))
    scripts = shutil.copytree(migrating.SCRIPTS, tmp_path / "scripts", ignore=shutil.ignore_patterns("__pycache__"))
    last = max(scripts.glob("versions/*.py"))
    last.write_text(last.read_text() + FAILING)
    with monkeypatch.context() as patched:
        patched.setattr(migrating, "SCRIPTS", scripts)
        with pytest.raises(Unavailable, match=r"could not be upgraded, and is as it was.*nowhere"):
            Tables(db)
    assert everything_in(db) == before
    assert before["alembic_version"][1] == [("0001",)]
    with closing(Tables(db)) as tables:
        assert len(tables.summaries()) == len(INDEX[FOLDERS[0]])


def can_ask(step_type):
    """Whether a kind of step can wait on a question. A plain roll step asks only what its subclass adds."""
    if step_type.ask is RollStep.ask:
        return step_type.ask_after_dice is not RollStep.ask_after_dice
    return step_type.ask is not Step.ask


@pytest.mark.parametrize("game", INDEX[FOLDERS[-1]])
def test_every_kind_of_question_that_was_released_is_frozen(game):
    exports = (folder / f"{one}.tableside" for folder in FOLDERS for one in INDEX[folder])
    states = (records(export.read_bytes())["tableside"][0]["state"] for export in exports)
    frozen = {action["steps"][0]["step"] for state in states for action in state["open"]}
    released = lzma.decompress((FOLDERS[-1] / "shapes.json.xz").read_bytes()).decode()
    tags = (kind.__struct_config__.tag for kind in registry.game(game).steps if can_ask(kind))
    assert {tag for tag in tags if f"<{tag}>" in released} - frozen == set()
