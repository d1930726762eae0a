"""Working out what one feed should show. This reads the table, and sends nothing."""

from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tableside.discord import wording
from tableside.discord.outlet import Outgoing, Picture
from tableside.discord.records import CHANNEL, Copy, copy_key, feed_of
from tableside.engine.log import Entry
from tableside.engine.text import listed
from tableside.render.markup import DISCORD
from tableside.tables import Account, DiscordReader, NotFound, Source

# How many new entries are read at a time.
BATCH = 50


class Update(NamedTuple):
    """An entry that is new or has changed, with what its copy should say."""

    entry: Entry
    text: str
    copy: Copy
    # The Discord message that its post was written in, if that must now be deleted.
    outdated: Source | None


class Batch(NamedTuple):
    """Some updates in order, and the number of the last entry that they cover."""

    updates: list[Update]
    last: int


class Story:
    """The story as one feed shows it: the public part in the channel, or the rest in an account's direct messages."""

    def __init__(self, table: DiscordReader, account: Account | None = None) -> None:
        self.table, self.account = table, account
        self.feed = feed_of(account.user) if account else CHANNEL
        self.reader = table.reader_for(account) if account else table.public
        # Entries up to this one came before the feed began.
        self.start = max(table.mirrors_after or 0, account.linked_after if account else 0)

    def key_of(self, seq: int) -> str:
        """Return the key of the record of an entry's copy."""
        return copy_key(self.feed, seq)

    def updates(self, after: int, latest_copied: int) -> Batch:
        """Return the updates for up to `BATCH` entries after `after`, and for earlier ones that changed or were shared.

        Quiet and imported entries are left out, and so are uncopied ones from before the feed began. No stored copy is
        looked for of any entry after `latest_copied`.
        """
        # Most entries are wholly public, and direct messages have nothing to do with those.
        new = [] if self.account and self.table.is_all_public(after, BATCH) else self.reader.log(after, BATCH)
        entries = {entry.seq: entry for entry in self._revealed(new, after)}
        public = self.table.public_log(after, BATCH) if self.account and new else {}
        for entry in new:
            if entry != public.get(entry.seq):
                entries[entry.seq] = entry
            entries |= {seq: seen for seq in entry.touches if (seen := self.reader.entry(seq))}
        told = [entry for entry in entries.values() if not (entry.quiet or entry.is_imported)]
        stored = self.table.records([self.key_of(one.seq) for one in told if one.seq <= latest_copied])
        sources = self.table.sources([one.seq for one in [*told, *new] if told and (one.post or one.touches)])
        # A message that was written in Discord no longer stands for its post once that is changed from elsewhere.
        amendments = [
            one for one in new if one.action == "hide_post" or (one.action == "edit_post" and one.seq not in sources)
        ]
        outdated = {seq for one in amendments for seq in one.touches}
        updates = []
        for entry in told:
            if (record := stored.get(self.key_of(entry.seq))) or entry.seq > self.start:
                copy = msgspec.json.decode(record, type=Copy) if record else Copy()
                updates.append(self._update(entry, copy, sources.get(entry.seq), is_outdated=entry.seq in outdated))
        return Batch(updates, new[-1].seq if len(new) == BATCH else self.reader.seq)

    def _revealed(self, new: list[Entry], after: int) -> list[Entry]:
        """Return the earlier entries of the private threads that have been shown to this reader since `after`."""
        found: list[Entry] = []
        recent = self.table.recent_threads(self.reader)
        older = dict.fromkeys(entry.thread for entry in new if entry.thread not in recent)
        for id in [*(id for id, revealed in recent.items() if revealed > after), *older]:
            with suppress(NotFound):
                thread = self.reader.in_thread(id)
                if thread.revealed() > after:
                    found += (entry for entry in thread.whole_log() if self.start < entry.seq <= after)
        return sorted(found, key=lambda entry: entry.seq)

    def _update(self, entry: Entry, copy: Copy, source: Source | None, *, is_outdated: bool) -> Update:
        """Return an entry's update. A post is left out where its own Discord message already shows it.

        A direct message gets only what the channel does not show, and the GM gets nothing of their own entries.
        """
        public = self.table.public.entry(entry.seq) if self.account else entry
        is_here = source is not None and entry.post is not None and bool(source.place) != bool(self.account)
        if self.account:
            is_gms_own = self.reader.seat.gm and entry.seat == self.account.seat
            entry = replace(entry, post=None, lines=[]) if is_gms_own else wording.private_part(entry, public)
        if is_here and entry.post and (entry.post.hidden or not (copy.replaces_original or is_outdated)):
            entry = replace(entry, post=None)
        text = wording.entry_text(entry, is_minor=self.reader.is_bookkeeping(entry))
        return Update(entry, text, copy, source if is_here and is_outdated else None)

    def label(self, entry: Entry) -> str:
        """Return the line that says where an entry happened, for a feed whose threads all share one place.

        A direct message also names the table and the speaker, since it comes from the bot.
        """
        title = ""
        with suppress(NotFound):
            title = self.reader.in_thread(entry.thread).thread().title
        if not self.account:
            return wording.small(DISCORD.escape(title))
        parts = [self.reader.table_name, title, entry.voice or entry.by]
        if entry.post and entry.post.to.is_private:
            names = self.reader.names()
            parts.append(
                f"whispered to {listed(names[id] for id in entry.post.to.seats if id != entry.seat) or 'the GM'}"
            )
        return wording.small(DISCORD.escape(" · ".join(filter(None, parts))))

    def prompts(self) -> dict[str, tuple[str, Outgoing]]:
        """Return the thread and the message for each linked player who is awaited, keyed by wait and seat.

        The channel gets the public waits, and direct messages get only the others. The key changes when a player's
        quiet time ends, so that the message is sent again with its ping. In direct messages it also changes when the
        deadline is near, since the usual reminder goes to the channel, and so leaves out private waits.
        """
        accounts = [self.account] if self.account else list(self.table.accounts.values())
        seats = {account.seat for account in accounts}
        if not self.table.may_await(seats, in_public=not self.account):
            return {}
        waits = [wait for wait in self.reader.waiting() if seats.intersection(wait.seats)]
        public = {wait.id for wait in self.table.public.waiting()} if self.account and waits else set()
        found = {}
        for wait in waits:
            for account in accounts:
                if account.seat in wait.seats and wait.id not in public:
                    quiet_until = self.table.quiet_until(account)
                    reminded_at = self.table.reminded_at(wait.id) if self.account else None
                    since = reminded_at or wait.since
                    is_quiet = quiet_until is not None and self.table.quiet_until(account, since) == quiet_until
                    message = wording.prompt(self.table.id, wait, account, is_quiet=is_quiet)
                    key = f"{wait.id} {account.seat} {is_quiet}" + (" soon" if reminded_at else "")
                    found[key] = wait.thread, message
        return found

    def pictures(self, ids: tuple[str, ...]) -> list[Picture]:
        """Return the files of those of these pictures that the reader may see."""
        found: list[Picture] = []
        for id in ids:
            with suppress(NotFound):
                description, data = self.reader.prep.image(id).description, self.reader.prep.image_file(id, "medium")
                found.append(Picture(f"picture-{len(found) + 1}.webp", description, data))
        return found
