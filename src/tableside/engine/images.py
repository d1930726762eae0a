"""What the engine knows of pictures: their ids, and which of them a seat can use."""

from typing import Annotated

from msgspec import Meta

ImageId = Annotated[str, Meta(pattern="^[a-z0-9]{0,32}$")]
"""The id of one of the table's pictures, or an empty string for none. The picture may have been deleted since."""

# For one post, or one part of a page.
MOST_IMAGES = 12


class SeatImages:
    """The pictures that one seat can see. This base class has none."""

    def words(self, id: str) -> str | None:
        """Return a picture's description, which may be empty. Return None if the seat cannot see such a picture.

        This base class always returns None.
        """
        return None

    def latest(self) -> list[str]:
        """Return the ids of the last few pictures that the seat has added. The GM gets everyone's.

        This base class always returns an empty list.
        """
        return []

    def can_describe(self, id: str) -> bool:
        """Whether the seat may change a picture's description. This base class always returns False."""
        return False
