"""A table's unfinished work, as `TableMeta` stores it. The record is what lets the work survive a crash."""

from msgspec import Struct

from tableside.engine.audience import Audience
from tableside.engine.log import Entry
from tableside.store.queries import HiddenRows

# Seconds without progress after which work is taken to have died with its process, and the scheduler takes it over.
STALLED_AFTER = 60


class Sharing(Struct):
    """A thread whose entries are being opened to more readers, newest first. Those before `before` are still to do."""

    thread: str
    audience: Audience
    before: int

    def apply_to(self, entry: Entry) -> bool:
        """Add the new readers to an entry of this thread that is still to do, and return whether that changed it."""
        is_changed = entry.thread == self.thread and entry.seq < self.before and not entry.readers.covers(self.audience)
        if is_changed:
            entry.readers |= self.audience
        return is_changed


class HiddenImport(Struct):
    """An import whose rows nobody can see, because they are still being written or are being deleted.

    Its entries are those from `first` to `last`, and the ids of its images start with its own `id`.
    """

    id: str
    first: int
    last: int
    is_being_written: bool = False
    # The ids of its images that stay, because something else shows them.
    kept_images: list[str] = []

    @property
    def rows(self) -> HiddenRows:
        """Return its rows, as the store describes them."""
        return HiddenRows(self.first, self.last, self.id, tuple(self.kept_images))

    @property
    def documents_key(self) -> str:
        """Return the key of the document that lists its other documents."""
        return f"documents of {self.id}"


class DocumentKeys(Struct):
    """The keys of a hidden import's documents, which are deleted with it."""

    keys: list[str] = []


class Backlog(Struct, omit_defaults=True):
    """All of a table's unfinished work."""

    sharing: list[Sharing] = []
    imports: list[HiddenImport] = []
    # When the scheduler takes over, unless the work has moved on by then.
    stalls_at: float = 0

    def hidden_rows(self) -> list[HiddenRows]:
        """Return the rows that no query may return."""
        return [one.rows for one in self.imports]

    def note_progress(self, now: float) -> None:
        """Record that the work has begun or moved on, and so is not the scheduler's to take over yet."""
        self.stalls_at = now + STALLED_AFTER

    def due(self) -> float | None:
        """Return when the scheduler should take over, or None if there is no work."""
        return self.stalls_at if self.sharing or self.imports else None

    def abandon_imports(self) -> None:
        """Give up on any import that is being written. Its rows will be deleted, and its writer can add no more."""
        for one in self.imports:
            one.is_being_written = False

    def size(self) -> int:
        """Count the threads that are still to be shared, and the imports that are still to be deleted."""
        return len(self.sharing) + sum(not one.is_being_written for one in self.imports)
