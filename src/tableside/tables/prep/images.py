"""A table's images as they are stored, and the quota that they share."""

import secrets
from collections.abc import Collection
from typing import TYPE_CHECKING

from tableside.engine.errors import Refusal
from tableside.engine.world import Seat
from tableside.imaging.formats import Converted
from tableside.store.queries import ImageFiles, ImageRow

if TYPE_CHECKING:
    from tableside.tables.transaction import Table

MEGABYTE = 2**20
DEFAULT_QUOTA = 500 * MEGABYTE


def find(table: "Table", ids: Collection[str]) -> dict[str, ImageRow]:
    """Those of some images that exist, by id. It does not ask who may see them."""
    rows = [
        *table.rows.images([id for id in ids if id.isascii() and id.isalnum()]),
        *(row for row, _ in table.changes.images),
    ]
    return {row.id: row for row in rows if row.id in ids}


def check_room(table: "Table", seat: Seat, size: int, quota: int) -> None:
    """Raise `Refusal` unless so many more bytes fit. Only the GM is told how many are used, since some are secret."""
    used = table.rows.image_bytes()
    if not quota:
        raise Refusal("This server takes no pictures. Its host can allow them with --picture-quota.", "image", "Limits")
    if used + size > quota:
        way_out = (
            f"They take {used / MEGABYTE:,.1f} MB. Delete some under Pictures, or ask the host for more room."
            if seat.gm
            else f"The {table.game.gm_title} can delete some."
        )
        full = f"There is no room for that picture: this table’s quota for pictures is {quota / MEGABYTE:,g} MB."
        raise Refusal(f"{full} {way_out}", "image", "Limits")


def add(table: "Table", seat: Seat, converted: Converted, words: str, id: str = "") -> ImageRow:
    """Store an image. Its id is random, so that none can be guessed, and none is ever used for another picture."""
    size = sum(map(len, converted.files))
    row = ImageRow(id or secrets.token_hex(8), seat.id, table.now, converted.width, converted.height, words, size)
    table.changes.images.append((row, ImageFiles(*converted.files)))
    return row
