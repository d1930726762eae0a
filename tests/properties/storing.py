"""Whatever random play can store, its export imports and its backup restores, to the same values."""

import io
from contextlib import closing

from tableside.engine.encoding import to_plain
from tableside.store import migrating
from tableside.store.packing import CHECKPOINT_PREFIX
from tableside.store.queries import EntryFilter
from tableside.store.schema import metadata
from tableside.tables import Tables, admin
from tableside.tables.persistence.draft import read_entries, state_key
from tests.support.table import in_memory


def contents(tables, id):
    """All that is stored of a table, read from its rows, less what docs/formats.md says that an import changes.

    Earlier states are compared unpacked, since an import gives them all one checkpoint.
    """
    table = tables._storage.read(id)
    documents = table.documents_with_prefix("")
    documents |= {state_key(seq): table.earlier_state(seq) for seq in table.meta.kept_states()}
    assert None not in documents.values()
    meta = to_plain(table.meta)
    del meta["private"], meta["imported_at"], meta["pace"]["paused_at"]
    for member in meta["members"]:
        member.pop("joined", None)
    for wait in meta["waits"].values():
        del wait["due"]
    return {
        "desk": meta,
        "state": table.stored_state,
        "documents": {
            key: body for key, body in documents.items() if not key.startswith((CHECKPOINT_PREFIX, "sheet "))
        },
        "entries": read_entries(table.rows.after(0, table.seq, EntryFilter())),
        "pictures": [(row, table.rows.image_files(row.id)) for row in table.rows.all_images()],
    }


def assert_same_contents(imported, stored):
    for part in stored:
        assert imported[part] == stored[part], part


def check_export(t):
    with closing(in_memory()) as other:
        imported = contents(other, other.import_table(io.BytesIO(t.exported())).id)
    assert_same_contents(imported, contents(t.tables, t.id))


def rows_of(database):
    with database.reading() as connection:
        return {
            name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in metadata.tables.items()
            if name != "identity"
        }


def check_backup(t, folder):
    migrating.back_up(t.tables._storage.database, folder / "backup.db")
    admin.restore(folder / "backup.db", folder / "restored.db")
    with closing(Tables(folder / "restored.db")) as restored:
        assert rows_of(restored._storage.database) == rows_of(t.tables._storage.database)
