"""Whatever random play can store, its export imports and its backup restores, to the same values."""

import io
from contextlib import closing

from tableside.engine.encoding import to_plain
from tableside.store import migrating
from tableside.store.queries import Reading
from tableside.store.schema import metadata
from tableside.tables import Tables, admin
from tableside.tables.transaction import read_entries
from tests.properties.walk import Walk, in_every_game
from tests.support.pictures import add_picture
from tests.support.table import in_memory


def contents(tables, id):
    """All that is stored of a table, read from its rows, less what docs/formats.md says that an import changes."""
    table = tables._storage.read(id)
    desk = to_plain(table.desk)
    del desk["private"], desk["imported_at"], desk["pace"]["paused_at"]
    for member in desk["members"]:
        member.pop("joined", None)
    for wait in desk["waits"].values():
        del wait["due"]
    return {
        "desk": desk,
        "state": table.stored_state,
        "documents": table.documents_from(""),
        "entries": read_entries(table.rows.after(0, table.seq, Reading())),
        "pictures": [(row, table.rows.image_files(row.id)) for row in table.rows.all_images()],
    }


def check_export(t):
    with closing(in_memory()) as other:
        imported = contents(other, other.import_table(io.BytesIO(t.exported())).id)
    for part, stored in contents(t.tables, t.id).items():
        assert imported[part] == stored, part


def rows_of(database):
    with database.reading() as connection:
        return {
            name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in metadata.tables.items()
        }


@in_every_game("2d6 wick")
def test_an_export_imports_and_a_backup_restores(game, seed, tmp_path):
    walk = Walk(game, seed)
    t = walk.table
    add_picture(t.gm, "A map")
    for step, (seat, action, args) in enumerate(walk):
        walk.send(seat, action, args)
        # The walk itself never splits the party.
        if step % 40 == 20:
            walk.send(t.gm, "open_thread", walk.filler.fill(t.gm, "open_thread", {"title": f"Aside {step}"})[0])
        if step == 60:
            check_export(t)
    check_export(t)
    migrating.back_up(t.tables._storage.database, tmp_path / "backup.db")
    admin.restore(tmp_path / "backup.db", tmp_path / "restored.db")
    with closing(Tables(tmp_path / "restored.db")) as restored:
        assert rows_of(restored._storage.database) == rows_of(t.tables._storage.database)
