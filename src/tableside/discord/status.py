"""How the bot is doing, as the host's page shows it."""

from msgspec import Struct


class Status(Struct, frozen=True):
    """What the bot is doing, or what is wrong. It is false while there is nothing to say."""

    text: str = ""
    is_fault: bool = False
    # The link that adds the bot to a Discord server. Only a connected bot has one.
    invitation: str = ""
    # What the bot may not do in the channels that it plays in.
    warnings: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        """Whether it has any `text`."""
        return bool(self.text)
