"""The images, pages and prepared scenes that one seat can read of a table."""

from collections.abc import Collection
from datetime import datetime
from itertools import islice
from typing import Literal, get_args

from msgspec import Struct

from tableside.engine.errors import NotYours, Refusal
from tableside.engine.log import Links, WikiLink, seen_by
from tableside.engine.seats import Seat
from tableside.engine.text import fold, is_storable, listed
from tableside.forecasting.fights import FightSetup, fight_against
from tableside.store.queries import ImageRow
from tableside.tables.errors import NotFound
from tableside.tables.people.arrivals import characters_of
from tableside.tables.people.known import npcs_called
from tableside.tables.persistence.draft import TableDraft, as_datetime
from tableside.tables.prep import images, links, page_lists, page_queries, pages, scenes
from tableside.tables.prep.image_uses import TableImages, Use, uses
from tableside.tables.prep.links import SECRET_PART, Destination
from tableside.tables.prep.page_queries import PageSummary, PageView
from tableside.tables.prep.scenes import EarlierWords, PreparedScene
from tableside.tables.seats.types import SPECTATOR

ImageSize = Literal["small", "medium", "large"]
_MAX_USES_CHECKED = 50
_NO_IMAGE = "That picture was not found. It may have been deleted or hidden."


class ImageView(Struct, kw_only=True):
    """An image's details. `width` and `height` are those of its largest size, and `bytes` is the total of all sizes."""

    id: str
    description: str
    width: int
    height: int
    bytes: int
    seat: str
    added: datetime

    @classmethod
    def of(cls, row: ImageRow) -> "ImageView":
        """Build the view from an image's database row."""
        return cls(
            id=row.id,
            description=row.words,
            width=row.width,
            height=row.height,
            bytes=row.bytes,
            seat=row.seat,
            added=as_datetime(row.added),
        )


class PreparedView(Struct, kw_only=True):
    """A prepared scene. The field names match the arguments of `prepare_scene`."""

    id: str
    title: str
    opened: bool
    text: str
    notes: str
    people: list[str]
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
    """Reads images, pages and prepared scenes for a `SeatReader`.

    Anything hidden from the seat is treated as missing. A method that says "GM only" raises `NotYours` for anyone else.
    """

    def __init__(self, table: TableDraft, seat: Seat) -> None:
        self._table = table
        self._seat = seat
        self._album = TableImages(table, seat)

    def image(self, id: str) -> ImageView:
        """Return an image's details. Raises `NotFound`."""
        if (row := self._album.find(id)) is None:
            raise NotFound(_NO_IMAGE)
        return ImageView.of(row)

    def image_file(self, id: str, size: ImageSize) -> bytes:
        """Return an image's WebP bytes in one size. Raises `NotFound`, or `Refusal` for an unknown size."""
        if size not in get_args(ImageSize):
            raise Refusal(f"A picture’s size is {listed(get_args(ImageSize), 'or')}.", "size")
        if (file := self._table.rows.image_file(self.image(id).id, size)) is None:
            raise NotFound(_NO_IMAGE)
        return file

    def images_shown(self, ids: Collection[str]) -> dict[str, ImageView]:
        """Return the details of these images, by id. It does not check access, so pass only ids that the seat sees."""
        return {id: ImageView.of(row) for id, row in images.find(self._table, ids).items()}

    def own_images(self) -> list[ImageView]:
        """Return the images that this seat added, newest first. The GM gets all images."""
        return [ImageView.of(row) for row in self._album.own()]

    def uses(self, id: str) -> list[Use]:
        """Return the first few uses of an image that this seat can see, with no description repeated."""
        found = list(islice(uses(self._table, self._seat, id), _MAX_USES_CHECKED))
        return list({use.what: next(one for one in found if one.what == use.what) for use in found}.values())

    def pages(self, query: str = "") -> list[PageSummary]:
        """Return the pages that this seat can read and that match `query`, sorted by title."""
        return page_queries.listing(self._table, self._seat, query)

    def page_summary(self, id: str) -> PageSummary | None:
        """Return one page's summary, or None if this seat cannot read it."""
        found = pages.by_ids(self._table, self._seat, [id])
        return page_queries.summary(self._table, found[0], self._seat) if found else None

    def page(self, named: str, version: int | None = None) -> PageView:
        """Return the page with this id or title, at `version` or else the latest. Raises `NotFound`."""
        found = page_queries.view(self._table, self._seat, named, version) if is_storable(named) else None
        if found is None:
            raise NotFound("That page was not found. It may have been deleted or hidden.")
        return found

    def link_to(self, page: PageSummary) -> str:
        """Return what to type to link to a page that this seat can read."""
        namesakes = pages.titled(self._table, self._seat, page.title)
        return page_lists.link_to(page, [page_queries.summary(self._table, one, self._seat) for one in namesakes])

    def sections(self, id: str) -> dict[str, list[str]]:
        """Return the plain-text paragraphs of a generated page, keyed by heading.

        `id` is `LORE`, or else it means the GM's notes, which are empty for a player.
        """
        return page_queries.sections(self._table, self._seat, id)

    def follow(self, some: Links) -> dict[str, Destination]:
        """Return where each link leads for this seat, by name. Dead links are left out."""
        return links.resolve(self._table, self._seat, some)

    def destination(self, name: str, source: str = "") -> Destination | None:
        """Return where a link to `name` leads for this seat, or None.

        `source` holds the link: an entry number, or a page's or scene's id. If it has no such link, the name is looked
        up as if the link were written now.
        """
        if not is_storable(name):
            return None
        link = links.stored_link(self._links_of(source), name) or WikiLink(self._table.seq + 1)
        return links.resolve(self._table, self._seat, {name: link}, source.removesuffix(SECRET_PART)).get(name)

    def is_linked_in_public(self, name: str, source: str) -> bool:
        """Whether even a spectator can see this link, so that a public page of that name would reveal nothing.

        `source` is as for `destination`, but only a page's public part is looked at.
        """
        return name in PrepReader(self._table, SPECTATOR)._links_of(source.removesuffix(SECRET_PART))

    def _links_of(self, source: str) -> Links:
        """Return the links in a post, page or prepared scene, or none if the seat cannot read it.

        `source` is a post's number, or a page's or scene's id. The id ends in `SECRET_PART` to ask for the GM's part.
        """
        table, seat = self._table, self._seat
        if source.isascii() and source.isdecimal():
            return next((one.post.links for one in seen_by(table.entries([int(source)]), seat) if one.post), {})
        id, is_secret = source.removesuffix(SECRET_PART), source.endswith(SECRET_PART)
        if seat.gm and (scene := scenes.by_id(table, id)):
            return (scene.notes if is_secret else scene.words).links
        return page_queries.links_of_page(table, seat, id, in_secret_part=is_secret)

    def deleted_pages(self) -> dict[str, str]:
        """Return the titles of the deleted pages, by id. For anyone but the GM, it is empty."""
        return pages.deleted_titles(self._table) if self._seat.gm else {}

    def deleted_scenes(self) -> dict[str, str]:
        """Return the titles of the deleted prepared scenes, by id. GM only."""
        self._check_gm()
        return scenes.deleted_titles(self._table)

    def earlier_words(self, id: str) -> list[EarlierWords]:
        """Return the last few earlier versions of a prepared scene's text and notes, newest first. GM only."""
        self._check_gm()
        scene = scenes.by_id(self._table, id)
        return scene.earlier[::-1] if scene else []

    def prepared(self) -> list[PreparedView]:
        """Return the prepared scenes that are not deleted, in the order in which they were made. GM only."""
        self._check_gm()
        return [self._view_of(scene) for scene in scenes.load_all(self._table) if not scene.is_deleted]

    def prepared_scene(self, named: str) -> PreparedView:
        """Return the prepared scene with this id or title. GM only. Raises `NotFound`."""
        self._check_gm()
        found = (id for id, title in scenes.titles(self._table).items() if named == id or fold(named) == fold(title))
        if (scene := scenes.by_id(self._table, next(found, ""))) is None:
            raise NotFound("There is no such prepared scene. It may have been deleted.")
        return self._view_of(scene)

    def unopened(self) -> list[tuple[str, str]]:
        """Return the id and title of each prepared scene that has not been opened. GM only."""
        self._check_gm()
        opened = self._table.state.world.prepared_and_opened
        return [(id, title) for id, title in scenes.titles(self._table).items() if id not in opened]

    def being_played(self, thread: str) -> PreparedView | None:
        """Return the prepared scene that is open in a thread, or None. GM only."""
        self._check_gm()
        with self._table.state.world.in_scene(thread):
            opened = self._table.state.world.prepared_scene
        scene = scenes.by_id(self._table, opened.id) if opened else None
        return self._view_of(scene) if scene else None

    def fight(self, named: str, *, with_waiting: bool = True) -> FightSetup:
        """Return a fight to forecast: the whole party against a prepared scene's foes. GM only. Raises `Refusal`.

        With `with_waiting`, the foes who wait out of sight fight too.
        """
        scene, table = self.prepared_scene(named), self._table
        context = table.context(self._seat, table.game.load(table.stored_state))
        foes = scene.foes + scene.waiting if with_waiting else scene.foes
        people = characters_of(context, npcs_called(table, self._seat, scene.people)[0])
        return fight_against(context, table.pack_texts(), foes, people, scene.map)

    def _view_of(self, scene: PreparedScene) -> PreparedView:
        """Return a prepared scene's view, with its links resolved and whether it was opened. No access is checked."""
        return PreparedView(
            id=scene.id,
            title=scene.title,
            opened=scene.id in self._table.state.world.prepared_and_opened,
            text=scene.words.text,
            notes=scene.notes.text,
            people=scene.people,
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
