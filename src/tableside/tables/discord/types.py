"""A table's Discord settings, as it stores them."""

from msgspec import Struct

# A table that has this document is one whose story goes to Discord. The mirror finds its tables by that.
IS_MIRRORED = "discord"


class LinkedChannel(Struct, kw_only=True):
    """The Discord channel in which the bot plays a table."""

    id: int
    name: str
    # The hash of the invitation that the channel's Join button stands for. Replacing the invitation stops the button.
    invitation: str
