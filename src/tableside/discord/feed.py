"""Bringing one Discord channel, or one player's direct messages, up to date with a table."""

import asyncio
from typing import NamedTuple

from tableside.discord import records, wording
from tableside.discord.outlet import Outgoing, Outlet, Rejected, Stalled
from tableside.discord.records import Copy, Progress
from tableside.discord.story import BATCH, Batch, Story, Update

FIRST_RETRY = 5
LONGEST_RETRY = 600
NOT_SHOWN = "-# Discord would not take this message. It is on the table’s page."


class Plan(NamedTuple):
    """What a feed has to do: the first batch of its story's updates, and the prompts that it must show."""

    story: Story
    progress: Progress
    batch: Batch
    prompts: dict[str, tuple[str, Outgoing]]


class Feed:
    """Sends, edits and deletes messages until an outlet shows what a `Story` says.

    Each message is recorded as soon as it is sent, so any step can be repeated. If a send may have got through
    without being recorded, the next one first looks for it.
    """

    def __init__(self, outlet: Outlet) -> None:
        self.outlet = outlet
        self.retry_at = 0.0
        self._tries = 0
        self._progress: Progress | None = None
        self._stored_after = 0
        self._is_unsure = True
        # No entry after this one has a stored `Copy`.
        self._latest_copied = 0

    def plan(self, story: Story) -> Plan | None:
        """Return what `catch_up` must do, or None if `retry_at` has not come yet. This blocks, and sends nothing."""
        if story.table.now < self.retry_at:
            return None
        if self._progress is None:
            self._progress = records.load(story.table, story.feed, Progress) or Progress()
            self._latest_copied = story.reader.seq
        progress = self._progress
        progress.after = max(progress.after, story.start)
        return Plan(story, progress, story.updates(progress.after, self._latest_copied), story.prompts())

    async def catch_up(self, plan: Plan) -> None:
        """Send, edit and delete messages until the entries and the prompts are up to date.

        If the outlet raises `Stalled`, store the reason and set `retry_at`. Other errors are raised.
        """
        story, progress, failure = plan.story, plan.progress, ""
        try:
            await self._send_all(plan)
            self.retry_at, self._tries = 0, 0
        except Stalled as stalled:
            wait = stalled.retry_after or min(FIRST_RETRY * 2**self._tries, LONGEST_RETRY)
            self.retry_at, self._tries = story.table.now + wait, min(self._tries + 1, 10)
            self._is_unsure, failure = True, stalled.reason
        if failure != progress.failure or progress.after > self._stored_after + BATCH:
            progress.failure = failure
            await self._store(story, {})

    async def _send_all(self, plan: Plan) -> None:
        """Show every update up to the reader's last entry. Then delete the prompts that are over, and show the rest."""
        story, progress, (updates, last), wanted = plan
        await self.outlet.open(story.table)
        while progress.after < story.reader.seq:
            for update in updates:
                await self._show_entry(story, progress, update)
            progress.after = last
            if last < story.reader.seq:
                updates, last = await asyncio.to_thread(story.updates, last, self._latest_copied)
        for key in [key for key in progress.prompts if key not in wanted]:
            await self._show(story, progress, progress.prompts[key], [])
            del progress.prompts[key]
        for key, (thread, message) in wanted.items():
            copy = progress.prompts.setdefault(key, Copy())
            copy.place = copy.place if copy.messages else self.outlet.place_for(thread)
            await self._show(story, progress, copy, [message])

    async def _show_entry(self, story: Story, progress: Progress, update: Update) -> None:
        """Make an entry's copy say what it should, and delete its original message if that is outdated."""
        entry, text, copy, outdated = update
        self._latest_copied = max(self._latest_copied, entry.seq)
        if outdated and not story.account:
            # This is stored first, so that the deletion is not taken for the author's own.
            copy.replaces_original = True
            await self._store(story, {story.key_of(entry.seq): copy})
            await self.outlet.delete(*outdated)
        messages = wording.entry_messages(entry, text, copy.label)
        if messages and not copy.messages:
            copy.place = self.outlet.place_for(entry.thread)
            # In a channel, a label is needed only if the thread has changed.
            has_label = not self.outlet.has_threads and (story.account or progress.thread not in ("", entry.thread))
            label = await asyncio.to_thread(story.label, entry) if has_label else ""
            if label != copy.label:
                copy.label, messages = label, wording.entry_messages(entry, text, label)
            progress.thread = entry.thread
        await self._show(story, progress, copy, messages, entry.seq)

    async def _show(self, story: Story, progress: Progress, copy: Copy, messages: list[Outgoing], seq: int = 0) -> None:
        """Edit, send and delete until a copy consists of these messages. `seq` is its entry, or 0 for a prompt."""
        own: dict[str, object] = {story.key_of(seq): copy} if seq else {}
        for at, message in enumerate(messages):
            digest = wording.key_for(message)
            id, shown = copy.messages[at] if at < len(copy.messages) else (0, "")
            if shown != digest:
                id = await self._put(story, progress, copy.place, id, message)
                copy.messages[at : at + 1] = [(id, digest)]
                await self._store(story, own | ({records.message_key(id): seq} if seq else {}))
                self._is_unsure &= bool(shown)
        while len(copy.messages) > len(messages):
            await self.outlet.delete(copy.place, copy.messages[-1][0])
            id, _ = copy.messages.pop()
            await self._store(story, own | {records.message_key(id): None})

    async def _put(self, story: Story, progress: Progress, place: int, id: int, message: Outgoing) -> int:
        """Edit the message with an id, or send a new one if that is 0, and return the id.

        If Discord rejects the message, a notice takes its place. Raises `Stalled` if that is rejected too.
        """
        try:
            return await self._send_or_edit(story, progress, place, id, message)
        except Rejected:
            # One message must not hold up the rest of the story.
            stand_in = Outgoing(NOT_SHOWN, message.speaker and "Tableside", button=message.button)
        try:
            return await self._send_or_edit(story, progress, place, id, stand_in)
        except Rejected:
            raise Stalled("Discord is refusing every message.") from None

    async def _send_or_edit(self, story: Story, progress: Progress, place: int, id: int, message: Outgoing) -> int:
        """Edit the message with an id, or send a new one if that is 0, and return the id.

        If an earlier send may have got through, that message is looked for first. Raises `Rejected` if there is no text
        and no picture that the reader may see.
        """
        pictures = await asyncio.to_thread(story.pictures, message.pictures) if message.pictures else []
        if not (message.text or pictures):
            raise Rejected
        if id:
            await self.outlet.edit(place, id, message, pictures)
            return id
        found = await self.outlet.find(place, progress.last_message, message) if self._is_unsure else None
        # It stays unsure until the message has been recorded.
        self._is_unsure = True
        progress.last_message = found or await self.outlet.send(place, message, pictures)
        return progress.last_message

    async def _store(self, story: Story, others: dict[str, object]) -> None:
        """Store the feed's progress, together with some other records."""
        progress, self._progress = self._progress, None
        assert progress is not None
        # If this fails, the progress is read from the database again.
        await asyncio.to_thread(records.store, story.table, {story.feed: progress, **others})
        self._progress, self._stored_after = progress, progress.after
