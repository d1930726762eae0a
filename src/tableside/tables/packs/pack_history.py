"""The earlier versions of a table's packs. They are listed in one document, and each text is a document of its own."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from tableside.engine import limits
from tableside.engine.content import Name
from tableside.engine.formats import JsonFormat
from tableside.tables.persistence.draft import TableDraft

HISTORY_KEY = "earlier packs"


class EarlierPack(Struct, kw_only=True, omit_defaults=True):
    """A version of a pack that has been replaced or removed."""

    # The digest of its text.
    id: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
    # The pack that it is a version of, by the name that the pack has now.
    name: Name
    until: datetime
    # What ended it, such as "saving Eel spear".
    before: Annotated[str, Meta(max_length=limits.SENTENCE)]
    # The faults that it had while it was in play, which therefore do not stop it from being brought back.
    faults: list[str] = []


class History(Struct):
    """A table's earlier packs, oldest first. No text is listed twice, and none is currently in use."""

    versions: list[EarlierPack] = []


HISTORY = JsonFormat("list of earlier packs", History)


def versions(table: TableDraft) -> list[EarlierPack]:
    """Return every earlier version of every pack, oldest first."""
    return list(table.listing(HISTORY_KEY, HISTORY).versions)


def store(table: TableDraft, earlier: list[EarlierPack]) -> None:
    """Store the list of earlier versions."""
    table.set_document(HISTORY_KEY, HISTORY.round_trip(History(earlier))[0] if earlier else None)
