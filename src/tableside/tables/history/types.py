"""What a table remembers of its latest commands, for undo and for rerolls."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.throws import Throw

MAX_CHANGES = 50
MOST_RENAMED = 100


class Rerun(Struct, kw_only=True):
    """What it takes, beside its log entry, to run a command again with the same result."""

    seq: int
    # The id of the open action whose question it answered, if any.
    answered: str = ""
    # The world's `last_id` as it began, since later commands cite the ids that it made. None leaves that alone.
    last_id: int | None = None
    throws: list[Throw] = []
    # The other entries that tell part of it: its echoes in other threads, and the rerolls that told it afresh.
    retold: list[int] = []


class Change(Struct, kw_only=True, omit_defaults=True):
    """A command that undo can take back. The state before it is kept as a document."""

    seq: int
    seat: str
    title: str
    # Its own player may undo it: it rolled nothing and revealed nothing.
    harmless: bool
    thread: str = FIRST_THREAD
    # The readers of the threads that were told of it. This grows if the GM later shares a private thread.
    readers: Audience = EVERYONE
    # Nothing of it was told to any player.
    gm_only: bool = False
    # The entries in which it was told to other threads.
    echoes: list[int] = []
    # It came of a change to the content, which undo leaves.
    follows_content: bool = False
    # The number of the change that came next, if that one has been dropped from the undo stack while this one stays.
    followed_by: int = 0

    @property
    def audience(self) -> Audience:
        """Who knows of it. Anyone else's undo reaches past it."""
        return GM_ONLY if self.gm_only else self.readers


class Renamed(Struct):
    """An entry of the content that the command `seq` renamed. A state from before then still has the old name."""

    seq: int
    topics: list[str]
    old: str
    new: str


class RerollWindow(Struct):
    """A scene's commands since the first whose rolls can still be made again. `card` is the one that holds those."""

    card: int
    commands: Annotated[list[Rerun], Meta(min_length=1)]
    # Which of the scene's readers know of these rolls.
    audience: Audience = EVERYONE


def upgrade_to_2(meta: dict[str, Any]) -> None:
    """Make the replay of one command the first scene's list of one. Every other new field of a desk has a default."""
    old = meta.pop("replay", None)
    if isinstance(old, dict) and any(change["seq"] == old.get("seq") for change in meta.get("changes", [])):
        command = {"seq": old.get("seq"), "throws": old.get("throws"), "retold": old.get("entries")}
        meta["replays"] = {FIRST_THREAD: {"card": old.get("card"), "commands": [command]}}


def upgrade_to_3(meta: dict[str, Any]) -> None:
    """Replace the two ways of marking a change that only the GM knows of with one."""
    for change in meta.get("changes", []):
        if any([change.pop("secret", None), change.pop("unseen", None)]):
            change["gm_only"] = True
