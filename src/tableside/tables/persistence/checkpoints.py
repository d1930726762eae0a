"""Deciding when a table needs a new checkpoint, and deleting old ones. See `store.packing`."""

from tableside.store.packing import CHECKPOINT_PREFIX, Checkpoint, checkpoint_key, pack
from tableside.store.queries import PackedState
from tableside.tables.persistence.draft import TableDraft, state_key

# A state gets a new checkpoint once its difference from the last is more than this share of its length.
_LARGEST_SHARE = 0.1
# A difference of this many characters is small, however short the state is.
_SMALL = 400


def pack_state(table: TableDraft) -> PackedState:
    """Return what to store for a draft's state, which is its difference from a checkpoint.

    If the difference is too large, this queues a new checkpoint in the draft, and the deletion of those that are no
    longer needed.
    """
    text, old = table.stored_state, table.snapshot.packed
    if old.checkpoint.key:
        if text == table.snapshot.row.state:
            return old
        if len(stored := pack(text, old.checkpoint)) <= max(_SMALL, len(text) * _LARGEST_SHARE):
            return PackedState(stored, old.checkpoint)
        _delete_unused_checkpoints(table)
    checkpoint = Checkpoint(f"{CHECKPOINT_PREFIX}{table.snapshot.row.revision + 1}", text)
    table.set_document(checkpoint.key, text)
    return PackedState(pack(text, checkpoint), checkpoint)


def _delete_unused_checkpoints(table: TableDraft) -> None:
    """Delete each stored checkpoint that none of the states for undo and rerolls needs."""
    earlier = table.documents([state_key(seq) for seq in table.meta.kept_states()])
    for key in set(table.rows.document_keys(CHECKPOINT_PREFIX)) - set(map(checkpoint_key, earlier.values())):
        table.set_document(key, None)
