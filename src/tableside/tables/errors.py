"""What can go wrong at a table, beyond the engine's refusals."""

from tableside.engine.errors import Refusal
from tableside.store.database import Unavailable

__all__ = ["NoSeat", "NotFound", "Unavailable"]


class NotFound(Refusal):
    """The table does not exist, or the requested thing does not exist or is hidden from this seat."""


class NoSeat(Refusal):
    """The token does not belong to any seat at this table."""
