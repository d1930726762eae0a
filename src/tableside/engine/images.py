"""What the engine knows of pictures: their ids, and a way to ask which of them a seat can use."""

from typing import Annotated

from msgspec import Meta

ImageId = Annotated[str, Meta(pattern="^[a-z0-9]{0,32}$")]
"""An image of the table's, or with the empty string none. The image may since have been deleted."""

# For one post, or one part of a page.
MOST_IMAGES = 12


class Album:
    """The images that one seat can see. This one has none."""

    def words(self, id: str) -> str | None:
        """What an image shows, which may be unsaid; or None if the seat knows of no such image."""
        return None

    def latest(self) -> list[str]:
        """The ids of the last few images that the seat has added, or for the GM, that anyone has."""
        return []

    def can_describe(self, id: str) -> bool:
        """Whether the seat may change an image's words."""
        return False
