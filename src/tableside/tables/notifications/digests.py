"""Hourly or daily notifications of unread posts, for the seats that ask for them."""

from tableside.engine.log import Entry
from tableside.tables.notifications import outbox
from tableside.tables.notifications.types import Digest
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.story import unread

CHOICES: dict[Digest, str] = {
    "none": "Never",
    "hour": "At most once an hour",
    "day": "At most once a day",
}
# Seconds to wait before a digest. Anyone who is at the table reads the post sooner, and so is not notified.
GRACE = 600
_SECONDS = {"hour": 3600, "day": 86_400}


def schedule(table: TableDraft, entry: Entry) -> None:
    """Schedule a digest for each reader of a new post who wants digests and has none scheduled, except its author.

    An entry that has no post schedules nothing.
    """
    if entry.post is None:
        return
    for id, contact in table.meta.private.contacts.items():
        is_wanted = contact.digest != "none" and contact.digest_due is None and id != entry.seat
        if is_wanted and (member := table.meta.member(id)) and (entry.post.to & entry.readers).includes(member):
            contact.digest_due = max(table.now + GRACE, contact.digest_at + _SECONDS[contact.digest])


def queue_due(table: TableDraft) -> None:
    """Queue a notification for each seat whose digest is due, if it has unread posts and is not away.

    Every due digest is then unscheduled, and the next one covers only later entries.
    """
    for id, contact in table.meta.private.contacts.items():
        if contact.digest_due is not None and contact.digest_due <= table.now:
            member = table.meta.member(id)
            posts = unread.posts(table, member, contact.heard) if member and not member.away else []
            if posts:
                is_public = bool(contact.discord) and any(map(unread.is_public, posts))
                outbox.add(table, "posts", [id], str(contact.heard), is_public)
                contact.digest_at = table.now
            contact.digest_due, contact.heard = None, table.seq
