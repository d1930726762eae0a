"""What the mirror needs from a way of reaching Discord."""

from typing import NamedTuple, Protocol

from tableside.tables import DiscordReader

MAX_CONTENT = 2_000


class Outgoing(NamedTuple):
    """One Discord message. Its text is already escaped."""

    text: str
    # The name to show it under. Without one, it is the bot's own.
    speaker: str = ""
    # The ids of the table's pictures that go with it.
    pictures: tuple[str, ...] = ()
    # The id of the one user whom it may ping.
    pings: int = 0
    # The label and the custom id of its button.
    button: tuple[str, str] | None = None


class Picture(NamedTuple):
    """A file to attach to a message."""

    name: str
    description: str
    data: bytes


class Stalled(Exception):
    """Nothing can be sent for now. `reason` is shown in the table's settings."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.reason, self.retry_after = reason, retry_after


class Rejected(Exception):
    """Discord will never take this one message, as when a server's filter blocks a word in it."""


class Outlet(Protocol):
    """Somewhere to send messages. A `place` is the id of a channel or a thread. Any method can raise `Stalled`."""

    # Whether each of the table's threads has a place of its own.
    has_threads: bool

    async def open(self, table: DiscordReader) -> None:
        """Get ready to send, with the table's present settings."""

    def place_for(self, thread: str) -> int:
        """Return where the messages of one of the table's threads go."""

    async def send(self, place: int, message: Outgoing, pictures: list[Picture]) -> int:
        """Send a message, and return its id. Raises `Rejected`."""

    async def edit(self, place: int, id: int, message: Outgoing, pictures: list[Picture]) -> None:
        """Replace a message's text and pictures, unless it has been deleted. Raises `Rejected`."""

    async def delete(self, place: int, id: int) -> None:
        """Delete a message, unless it is gone already."""

    async def find(self, place: int, after: int, message: Outgoing) -> int | None:
        """Return the id of a copy of `message` that we sent after the message `after`, or None if none is known."""
