"""What the GM is told about an import: before it, after it, and in the list of a table's imports."""

from datetime import datetime
from itertools import islice

from msgspec import Struct

from tableside.engine.seats import Seat
from tableside.importers.found import LeftOut
from tableside.tables.imports import records
from tableside.tables.imports.planning import Plan, PlannedThread
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import pages
from tableside.tables.threads import threads

_SAMPLE_LENGTH = 200
# A preview shows this many of the private posts, and this much of each.
_PRIVATE_POSTS, _PRIVATE_LENGTH = 100, 2_000


class Imported(Struct):
    """What an import added: how many pages and posts, and the ids of the threads that hold those posts."""

    pages: int
    posts: int
    threads: list[str]


class PrivatePost(Struct):
    """The text of a post, or of a part of one, that an import would keep private."""

    author: str
    at: datetime
    text: str


class ThreadPreview(Struct, kw_only=True):
    """The posts that an import would put in one thread."""

    title: str
    posts: int
    first: datetime
    last: datetime
    # Those with the most posts come first.
    authors: list[str]
    # The start of the first post.
    sample: str
    # How many have text that was marked as private, which stays the GM's alone.
    marked_private: int
    # The id of the thread that they would be added to, or an empty string for a new thread.
    added_to: str


class ImportPreview(Struct, kw_only=True):
    """What an import would add, and what it would leave out. `pages` and `updated_pages` are titles."""

    pages: list[str]
    # Those of `pages` that exist already, and would get a new version.
    updated_pages: list[str]
    posts: int
    threads: list[ThreadPreview]
    # Only the first hundred.
    private_posts: list[PrivatePost]
    pictures: int
    left_out: list[LeftOut]


class ImportedThreadView(Struct, kw_only=True):
    """A thread that holds some of an import's posts."""

    id: str
    title: str
    posts: int
    private: bool


class ImportView(Struct, kw_only=True):
    """One of a table's imports. `pages` counts those of its pages that have not been deleted."""

    id: str
    name: str
    at: datetime
    pages: int
    posts: int
    pictures: int
    threads: list[ImportedThreadView]
    # The numbers of the entries that it kept private.
    private_posts: list[int]
    left_out: list[LeftOut]


def preview_of(plan: Plan) -> ImportPreview:
    """Return what the GM is shown before an import. It lists only the start of the first hundred private posts."""
    private = islice((post for thread in plan.threads for post in thread.posts if post.is_private), _PRIVATE_POSTS)
    return ImportPreview(
        private_posts=[PrivatePost(post.author, post.at, post.text[:_PRIVATE_LENGTH]) for post in private],
        pages=[note.title for note in plan.notes + plan.updates],
        updated_pages=[note.title for note in plan.updates],
        posts=sum(thread.count for thread in plan.threads),
        threads=[_thread_preview(thread) for thread in plan.threads],
        pictures=len(plan.pictures()),
        left_out=list(plan.left_out.groups.values()),
    )


def _thread_preview(thread: PlannedThread) -> ThreadPreview:
    """Summarize a planned thread's posts: their number, dates and authors, and the start of the first one."""
    first = thread.posts[0]
    return ThreadPreview(
        title=thread.title,
        posts=thread.count,
        first=first.at,
        last=thread.posts[-1].at,
        authors=thread.authors(),
        sample=f"{first.author}: {first.text[:_SAMPLE_LENGTH]}",
        marked_private=len({post.key for post in thread.posts if post.is_private}),
        added_to=thread.existing,
    )


def imports(table: TableDraft, gm: Seat) -> list[ImportView]:
    """Return a table's imports, newest first. It does not check that `gm` is the GM's seat, so the caller must."""
    every = records.load_all(table)[::-1]
    existing = {page.id for page in pages.readable_by(table, gm)} if every else set()
    known = {thread.id: thread for thread in threads.known_to(table, gm, whole=True)}
    return [
        ImportView(
            id=one.id,
            name=one.name,
            at=one.at,
            pages=sum(page.id in existing for page in one.pages),
            posts=one.posts,
            pictures=one.pictures,
            threads=[
                ImportedThreadView(
                    id=part.id,
                    title=thread.title,
                    posts=part.posts,
                    private=thread.readers.is_private,
                )
                for part in one.threads
                if (thread := known.get(part.id))
            ],
            private_posts=one.private_posts,
            left_out=one.left_out,
        )
        for one in every
    ]
