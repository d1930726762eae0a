"""Finding where an image is shown. A player may fetch an image only if they added it, or can see a use of it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from tableside.engine.images import SeatImages
from tableside.engine.log import seen_by
from tableside.engine.seats import Seat
from tableside.store.queries import ImageRow
from tableside.tables.people import known
from tableside.tables.prep import backlinks, images, pages, scenes
from tableside.tables.threads import threads

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

_MAX_OFFERED = 24


class Use(Struct, omit_defaults=True):
    """A place where an image is shown: a description, with the entry number or page id if it has one."""

    what: str
    seq: int = 0
    page: str = ""


def uses(table: "TableDraft", seat: Seat, id: str) -> Iterator[Use]:
    """Yield each use of an image that a seat can see. The uses that are cheapest to find come first."""
    meta, world, may_know = table.meta, table.state.world, table.context(seat).may_know
    if meta.on_screen == id:
        yield Use("On the TV view")
    faces = [*meta.members, *filter(may_know, world.everyone())]
    yield from (Use(f"The portrait of {one.name}") for one in faces if one.likeness.portrait == id)
    for scene in (one.scene for one in [world, *table.state.elsewhere] if may_know(one.thread_id)):
        for what, shown in (("picture", scene.image), ("map", scene.map_image)):
            if shown == id:
                yield Use(f"The {what} of “{scene.title or threads.UNTITLED}”")
    yield from _uses_in_text(table, seat, id)


def shown_in_play(table: "TableDraft") -> set[str]:
    """Return the ids of the images on the TV view, in open scenes and in portraits. These uses have no backlinks."""
    world = table.state.world
    portraits = (one.likeness.portrait for one in [*table.meta.members, *world.everyone()])
    in_scenes = (id for one in [world, *table.state.elsewhere] for id in (one.scene.image, one.scene.map_image))
    return {table.meta.on_screen, *portraits, *in_scenes}


def _uses_in_text(table: "TableDraft", seat: Seat, id: str) -> Iterator[Use]:
    """Yield the uses of an image that a seat can see in pages, prepared scenes, people's portraits and the log."""
    for ids, entries in backlinks.sources(table, {backlinks.image_target(id)}):
        for page in pages.by_ids(table, seat, ids):
            if any(id in part.images for part in pages.version_of(table, page).seen_by(seat)):
                yield Use(f"The page “{page.title}”", page=page.id)
        for scene in (scenes.by_id(table, one) for one in ids if seat.gm):
            if scene and id in (scene.image, scene.map_image):
                yield Use(f"The prepared scene “{scene.title}”")
        yield from (Use(f"The portrait of {name}") for name in known.with_portrait(table, seat, ids, id))
        for entry in seen_by(entries, seat):
            if entry.post and id in entry.post.images:
                yield Use(f"A post by {entry.voice or entry.by}", entry.seq)
            elif entry.face and id == entry.face.portrait:
                yield Use(f"The portrait of {entry.voice}", entry.seq)
            elif id in entry.images():
                yield Use("In the story", entry.seq)


class TableImages(SeatImages):
    """The images that one seat can see at a table."""

    def __init__(self, table: "TableDraft", seat: Seat) -> None:
        self._table = table
        self._seat = seat
        self._found: dict[str, ImageRow | None] = {}

    def find(self, id: str) -> ImageRow | None:
        """Return an image's row, or None if it does not exist or the seat may not see it."""
        if id not in self._found:
            row = images.find(self._table, [id]).get(id)
            is_seen = row and (self._is_own(row) or any(uses(self._table, self._seat, id)))
            self._found[id] = row if is_seen else None
        return self._found[id]

    def own(self, limit: int | None = None) -> list[ImageRow]:
        """Return the images that the seat added, newest first. The GM gets all images."""
        return self._table.rows.all_images(None if self._seat.gm else self._seat.id, limit)

    def words(self, id: str) -> str | None:
        """Return an image's description, or None if it does not exist or the seat may not see it."""
        row = self.find(id)
        return row.words if row else None

    def latest(self) -> list[str]:
        """Return the ids of the seat's newest images, for a picker, and cache their rows. The GM gets everyone's."""
        rows = self.own(_MAX_OFFERED)
        self._found |= {row.id: row for row in rows}
        return [row.id for row in rows]

    def can_describe(self, id: str) -> bool:
        """Whether the image exists, and this seat added it or is the GM."""
        row = self.find(id)
        return row is not None and self._is_own(row)

    def _is_own(self, row: ImageRow) -> bool:
        """Whether this seat added the image. Every image counts as the GM's own."""
        return self._seat.gm or row.seat == self._seat.id
