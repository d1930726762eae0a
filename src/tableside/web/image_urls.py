"""The addresses of a table's images, for templates.

A face is drawn deep inside macros that know nothing of the table, so the table in hand is a context variable.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from tableside.tables import ImageSize

T = TypeVar("T")
# An id is never used again, so what is at an address never changes.
KEPT_PRIVATELY = {"Cache-Control": "private, max-age=31536000, immutable"}
_table_id = ContextVar("table_id", default="")


def drawing_for(table_id: str, work: Callable[[], T]) -> T:
    """Call `work`, whose templates then take their images from a table."""
    token = _table_id.set(table_id)
    try:
        return work()
    finally:
        _table_id.reset(token)


def image_url(id: str, size: ImageSize) -> str:
    """Where the page gets an image. It is empty outside `drawing_for`, as in a file to take away."""
    table_id = _table_id.get()
    return table_id and f"/t/{table_id}/images/{id}?size={size}"
