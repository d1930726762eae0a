"""A table's images as they are stored, and the quota that they share."""

import secrets
from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING

from tableside.engine.errors import Refusal
from tableside.engine.limits import MEGABYTE
from tableside.engine.seats import Seat
from tableside.imaging.formats import Converted
from tableside.store.queries import ImageFiles, ImageRow

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

DEFAULT_QUOTA = 500 * MEGABYTE


def find(table: "TableDraft", ids: Collection[str]) -> dict[str, ImageRow]:
    """Return the rows of these images, by id, leaving out missing ones. This does not check who may see them.

    Images that the current command has added count too.
    """
    rows = [
        *table.rows.images([id for id in ids if id.isascii() and id.isalnum()]),
        *(row for row, _ in table.changes.images),
    ]
    return {row.id: row for row in rows if row.id in ids}


def check_quota(table: "TableDraft", seat: Seat, size: int, quota: int, what: str = "that picture") -> None:
    """Raise `Refusal` unless the seat can add `size` more bytes of images. `what` names them in the message.

    `quota` is the whole table's limit in bytes, and 0 allows no images. Each player has a share of their own, which the
    GM cannot use. So whether a player's picture fits never depends on pictures that they cannot see.
    """
    if not quota:
        raise Refusal(
            "Pictures are turned off on this server. The host can allow them with --picture-quota.", "image", "Limits"
        )
    players = [member.id for member in table.meta.seated() if not member.gm]
    share, used = quota // max(10, 2 * len(players)), Counter[str]()
    for row in table.rows.all_images():
        used[row.seat] += row.bytes
    kept = sum(max(share - used[id], 0) for id in players)
    if seat.gm and used.total() + kept + size > quota:
        cause = (
            f"this table can store {_megabytes(quota)} of pictures. They use {_megabytes(used.total())}, and "
            f"{_megabytes(kept)} is reserved for players. Delete some under Pictures, or ask the host for more room."
        )
    elif not seat.gm and (used[seat.id] + size > share or used.total() + size > quota):
        cause = f"you can store {_megabytes(share)} of pictures here. The {table.game.gm_title} can delete some."
    else:
        return
    raise Refusal(f"There is no room for {what}: {cause}", "image", "Limits")


def _megabytes(size: int) -> str:
    """Write a number of bytes in megabytes, with at most one decimal, such as "1.5 MB"."""
    return f"{round(size / MEGABYTE, 1):,g} MB"


def add(table: "TableDraft", seat: Seat, converted: Converted, words: str, id: str = "") -> ImageRow:
    """Queue an image for the commit, with `words` as its description, and return its row. The quota is not checked.

    By default its id is random, so it cannot be guessed and is never reused.
    """
    row, files = as_rows(id or secrets.token_hex(8), seat.id, table.now, converted, words)
    table.changes.images.append((row, files))
    return row


def as_rows(id: str, seat: str, added: float, converted: Converted, words: str) -> tuple[ImageRow, ImageFiles]:
    """Return what the database stores for a converted picture."""
    size = sum(map(len, converted.files))
    return ImageRow(id, seat, added, converted.width, converted.height, words, size), ImageFiles(*converted.files)
