"""The upgrades that move something from a table's row into documents, which a format's upgrade function cannot do."""

from msgspec.structs import replace

from tableside.store.packing import pack
from tableside.store.writer import Changes
from tableside.tables.meta import TABLE_META
from tableside.tables.people.upgrades import add_former_voices
from tableside.tables.persistence.snapshots import Snapshot


def document_upgrades(snapshot: Snapshot) -> Changes | None:
    """Return the changes to commit before a table from an earlier release is opened, or None if it needs none."""
    row, meta = snapshot.row, snapshot.meta
    if not meta.former_voices:
        return None
    desk = pack(TABLE_META.dump(replace(meta, former_voices=[])))
    changes = Changes(row.id, row.revision, columns={"desk": desk, "revision": row.revision + 1})
    add_former_voices(meta.former_voices, changes)
    return changes
