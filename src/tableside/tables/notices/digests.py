"""Telling those who have asked for it of the posts that they have not read, at most once an hour or a day."""

from tableside.engine.log import Entry
from tableside.tables.notices import outbox
from tableside.tables.notices.types import Digest
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.story import unread

CHOICES: dict[Digest, str] = {
    "none": "Nothing",
    "hour": "Posts that I have not read, at most once an hour",
    "day": "Posts that I have not read, at most once a day",
}
# Someone who is at the table reads a post well within this many seconds, and then hears nothing of it.
GRACE = 600
_SECONDS = {"hour": 3600, "day": 86_400}


def note(table: TableDraft, entry: Entry) -> None:
    """Set a time to look into a new post, for each of its readers who has none set."""
    if entry.post is None:
        return
    for id, contact in table.meta.private.contacts.items():
        is_wanted = contact.digest != "none" and contact.digest_due is None and id != entry.seat
        if is_wanted and (member := table.meta.member(id)) and (entry.post.to & entry.readers).includes(member):
            contact.digest_due = max(table.now + GRACE, contact.digest_at + _SECONDS[contact.digest])


def queue_due(table: TableDraft) -> None:
    """Queue a notice for each seat whose time has come, and that still has unread posts."""
    for id, contact in table.meta.private.contacts.items():
        if contact.digest_due is not None and contact.digest_due <= table.now:
            member = table.meta.member(id)
            posts = unread.posts(table, member, contact.heard) if member and not member.away else []
            if posts:
                is_public = bool(contact.discord) and any(map(unread.is_public, posts))
                outbox.add(table, "posts", [id], str(contact.heard), is_public)
                contact.digest_at = table.now
            contact.digest_due, contact.heard = None, table.seq
