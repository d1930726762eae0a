"""The images, pages and prepared scenes that one seat can read of a table."""

from collections.abc import Collection
from datetime import datetime
from itertools import islice
from typing import Literal, get_args

from msgspec import Struct

from tableside.engine.errors import NotYours, Refusal
from tableside.engine.log import Links, WikiLink, seen_by
from tableside.engine.text import fold, is_storable, listed
from tableside.engine.world import Seat
from tableside.forecasting.fights import FightSetup, fight_against
from tableside.store.queries import ImageRow
from tableside.tables.errors import NotFound
from tableside.tables.persistence.draft import TableDraft, moment
from tableside.tables.prep import images, links, page_queries, pages, scenes
from tableside.tables.prep.image_uses import SeatAlbum, Use, uses
from tableside.tables.prep.links import SECRET_PART, Destination
from tableside.tables.prep.page_queries import PageSummary, PageView
from tableside.tables.prep.scenes import EarlierWords, PreparedScene
from tableside.tables.seats.types import SPECTATOR

ImageSize = Literal["small", "medium", "large"]
_USES_LOOKED_AT = 50
_NO_IMAGE = "There is no such picture for you here. It may have been deleted."


class ImageView(Struct, kw_only=True):
    """An image, less its files. The measures are those of its largest size, and `bytes` is what all sizes take."""

    id: str
    description: str
    width: int
    height: int
    bytes: int
    seat: str
    added: datetime

    @classmethod
    def of(cls, row: ImageRow) -> "ImageView":
        """The view of a stored image."""
        return cls(
            id=row.id,
            description=row.words,
            width=row.width,
            height=row.height,
            bytes=row.bytes,
            seat=row.seat,
            added=moment(row.added),
        )


class PreparedView(Struct, kw_only=True):
    """A prepared scene, under the names that `prepare_scene` takes."""

    id: str
    title: str
    opened: bool
    text: str
    notes: str
    foes: list[str]
    waiting: list[str]
    loot: list[str]
    map: str
    aspects: list[str]
    image: str
    map_image: str
    # Where the links in its words and notes lead, by name.
    links: dict[str, Destination]


class PrepReader:
    """Part of a `SeatReader`. Whatever the seat may not see is `NotFound`, just as if it were not there."""

    def __init__(self, table: TableDraft, seat: Seat) -> None:
        self._table = table
        self._seat = seat
        self._album = SeatAlbum(table, seat)

    def image(self, id: str) -> ImageView:
        """What is known of an image."""
        if (row := self._album.find(id)) is None:
            raise NotFound(_NO_IMAGE)
        return ImageView.of(row)

    def image_file(self, id: str, size: ImageSize) -> bytes:
        """An image as WebP."""
        if size not in get_args(ImageSize):
            raise Refusal(f"A picture’s size is {listed(get_args(ImageSize), 'or')}.", "size")
        if (file := self._table.rows.image_file(self.image(id).id, size)) is None:
            raise NotFound(_NO_IMAGE)
        return file

    def images_shown(self, ids: Collection[str]) -> dict[str, ImageView]:
        """Those of some images that exist. Give it only ids from what this seat is shown: it does not check."""
        return {id: ImageView.of(row) for id, row in images.find(self._table, ids).items()}

    def own_images(self) -> list[ImageView]:
        """The images that this seat has added, or for the GM all, the newest first."""
        return [ImageView.of(row) for row in self._album.own()]

    def uses(self, id: str) -> list[Use]:
        """Some of what this seat can see that shows an image, each kind of use once."""
        found = list(islice(uses(self._table, self._seat, id), _USES_LOOKED_AT))
        return list({use.what: next(one for one in found if one.what == use.what) for use in found}.values())

    def pages(self, query: str = "") -> list[PageSummary]:
        """The pages that this seat reads, by title; or those that hold every word and "quoted phrase" of a query."""
        return page_queries.listing(self._table, self._seat, query)

    def page_summary(self, id: str) -> PageSummary | None:
        """One page as a list shows it, or None."""
        found = pages.by_ids(self._table, self._seat, [id])
        return page_queries.summary(found[0], self._seat) if found else None

    def page(self, named: str, version: int | None = None) -> PageView:
        """The page with an id or a title, as it is or as it was."""
        found = page_queries.view(self._table, self._seat, named, version) if is_storable(named) else None
        if found is None:
            raise NotFound("There is no such page for you here. It may have been deleted.")
        return found

    def sections(self, id: str) -> dict[str, list[str]]:
        """The plain paragraphs of a page that play fills, by their headings."""
        return page_queries.sections(self._table, self._seat, id)

    def follow(self, some: Links) -> dict[str, Destination]:
        """Where some links lead, by name, leaving out those that lead nowhere."""
        return links.follow(self._table, self._seat, some)

    def destination(self, name: str, source: str = "") -> Destination | None:
        """Where a link leads now. `source` is what holds it: an entry's number, or the id of a page or a scene."""
        if not is_storable(name):
            return None
        link = links.stored_link(self._links_of(source), name) or WikiLink(self._table.seq + 1)
        return self.follow({name: link}).get(name)

    def is_linked_in_public(self, name: str, source: str) -> bool:
        """Whether even a spectator sees a link, so that a page of that name would give nothing away."""
        return name in PrepReader(self._table, SPECTATOR)._links_of(source.removesuffix(SECRET_PART))

    def _links_of(self, source: str) -> Links:
        table, seat = self._table, self._seat
        if source.isascii() and source.isdecimal():
            return next((one.post.links for one in seen_by(table.entries([int(source)]), seat) if one.post), {})
        id, is_secret = source.removesuffix(SECRET_PART), source.endswith(SECRET_PART)
        if seat.gm and (scene := scenes.by_id(table, id)):
            return (scene.notes if is_secret else scene.words).links
        return page_queries.links_of_page(table, seat, id, in_secret_part=is_secret)

    def deleted_pages(self) -> dict[str, str]:
        """The title of each page that this seat can restore, by its id. Only the GM has any."""
        return {page.id: page.title for page in pages.deleted(self._table)} if self._seat.gm else {}

    def deleted_scenes(self) -> dict[str, str]:
        """For the GM: the title of each deleted scene, by its id."""
        self._check_gm()
        return scenes.deleted_titles(self._table)

    def earlier_words(self, id: str) -> list[EarlierWords]:
        """For the GM: what a prepared scene's words and notes were before its last few changes, the newest first."""
        self._check_gm()
        scene = scenes.by_id(self._table, id)
        return scene.earlier[::-1] if scene else []

    def prepared(self) -> list[PreparedView]:
        """For the GM: every prepared scene, in the order in which they were made. Raises `NotYours`."""
        self._check_gm()
        return [self._view_of(scene) for scene in scenes.everything(self._table) if not scene.is_deleted]

    def prepared_scene(self, named: str) -> PreparedView:
        """For the GM: the prepared scene with an id or a title. Raises `NotYours`."""
        self._check_gm()
        found = (id for id, title in scenes.titles(self._table).items() if named == id or fold(named) == fold(title))
        if (scene := scenes.by_id(self._table, next(found, ""))) is None:
            raise NotFound("There is no such prepared scene. It may have been deleted.")
        return self._view_of(scene)

    def unopened(self) -> list[tuple[str, str]]:
        """For the GM: the id and the title of each prepared scene that has not been opened."""
        self._check_gm()
        opened = self._table.state.world.prepared_and_opened
        return [(id, title) for id, title in scenes.titles(self._table).items() if id not in opened]

    def being_played(self, thread: str) -> PreparedView | None:
        """For the GM: the prepared scene that one of the open scenes is, if it is one."""
        self._check_gm()
        with self._table.state.world.in_scene(thread):
            opened = self._table.state.world.prepared_scene
        scene = scenes.by_id(self._table, opened.id) if opened else None
        return self._view_of(scene) if scene else None

    def fight(self, named: str, *, with_waiting: bool = True) -> FightSetup:
        """For the GM: the whole party, as it is now, against a prepared scene's foes. Raises `Refusal`."""
        scene, table = self.prepared_scene(named), self._table
        context = table.context(self._seat, table.game.load(table.stored_state))
        return fight_against(context, table.pack_texts(), scene.foes + scene.waiting if with_waiting else scene.foes)

    def _view_of(self, scene: PreparedScene) -> PreparedView:
        return PreparedView(
            id=scene.id,
            title=scene.title,
            opened=scene.id in self._table.state.world.prepared_and_opened,
            text=scene.words.text,
            notes=scene.notes.text,
            foes=scene.foes,
            waiting=scene.waiting,
            loot=scene.loot,
            map=scene.map,
            aspects=scene.aspects,
            image=scene.image,
            map_image=scene.map_image,
            links=self.follow(scene.notes.links | scene.words.links),
        )

    def _check_gm(self) -> None:
        if not self._seat.gm:
            raise NotYours("Only the GM can do this.")
