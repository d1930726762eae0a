"""A table's prepared scenes as they are stored: a document for each, and one that lists them for the GM's screen."""

from datetime import datetime
from functools import partial
from itertools import chain, count
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct, field

from tableside.content.adventures import Aspects, Names
from tableside.engine import limits
from tableside.engine.content import Name
from tableside.engine.errors import Refusal
from tableside.engine.formats import JsonFormat, only_new_fields
from tableside.engine.images import ImageId
from tableside.engine.text import fold
from tableside.tables.prep import backlinks
from tableside.tables.prep.pages import Prose, move_private_parts
from tableside.tables.seats.tokens import hashed

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

MAX_PREPARED = 300
MAX_EARLIER = 10
LIST_KEY = "prepared"


class EarlierWords(Struct):
    """A prepared scene's earlier text and notes. `at` is when they were replaced."""

    at: datetime
    text: Annotated[str, Meta(max_length=limits.POST)]
    notes: Annotated[str, Meta(max_length=4 * limits.POST)]


class PreparedScene(Struct, kw_only=True, omit_defaults=True):
    """A scene that the GM has prepared. Its foes, loot and map are the names of entries in the library."""

    id: Annotated[str, Meta(pattern="^r[0-9a-f]{10}$")]
    title: Name
    words: Prose = field(default_factory=Prose)
    notes: Prose = field(default_factory=Prose)
    # The names of people who are there at the start. They come with the sheets that they have by then.
    people: Names = []
    foes: Names = []
    waiting: Names = []
    loot: Names = []
    map: Annotated[str, Meta(max_length=limits.NAME)] = ""
    aspects: Aspects = []
    image: ImageId = ""
    map_image: ImageId = ""
    # The pack that it came from, for as long as nobody has changed or opened it.
    pack: Annotated[str, Meta(max_length=limits.NAME)] = ""
    earlier: Annotated[list[EarlierWords], Meta(max_length=MAX_EARLIER)] = []
    is_deleted: bool = False


class Titles(Struct):
    """The titles of the prepared scenes, by id, in the order in which they were made."""

    scenes: dict[str, str] = {}
    # Those that the GM can restore.
    deleted: dict[str, str] = {}
    # The names of each scene's foes and loot, by the scene's id. A deleted scene keeps its secrets too.
    props: dict[str, list[str]] = {}

    def enter(self, scene: PreparedScene) -> None:
        """Add or update a scene. Its title goes in `deleted` if the scene is deleted, or else in `scenes`."""
        self.props[scene.id] = sorted({*scene.foes, *scene.waiting, *scene.loot})
        (self.scenes if scene.is_deleted else self.deleted).pop(scene.id, None)
        (self.deleted if scene.is_deleted else self.scenes)[scene.id] = scene.title


SCENE = JsonFormat(
    "prepared scene", PreparedScene, [partial(move_private_parts, public_key="words", secret_key="notes")]
)
TITLES = JsonFormat("prepared scene", Titles, [only_new_fields])


def scene_key(id: str) -> str:
    """Return the key of the document that holds a prepared scene."""
    return f"prepared {id}"


def titles(table: "TableDraft") -> dict[str, str]:
    """Return the title of each prepared scene that is not deleted, by id."""
    return _load_titles(table).scenes


def deleted_titles(table: "TableDraft") -> dict[str, str]:
    """Return the title of each deleted scene, by id."""
    return _load_titles(table).deleted


def props_in_use(table: "TableDraft") -> frozenset[str]:
    """Return the names of the foes and the loot in all the prepared scenes, including the deleted ones."""
    return frozenset(chain.from_iterable(_load_titles(table).props.values()))


def _load_titles(table: "TableDraft") -> Titles:
    """Return the list of scenes. Version 1 had no props, so those are read from the scenes until it is next stored."""
    listed = table.listing(LIST_KEY, TITLES)
    if lacking := [scene_key(id) for id in (*listed.scenes, *listed.deleted) if id not in listed.props]:
        for stored in table.documents(lacking).values():
            listed.enter(SCENE.load(stored))
    return listed


def by_id(table: "TableDraft", id: str, *, is_deleted: bool = False) -> PreparedScene | None:
    """Return the prepared scene with this id, or None. With `is_deleted`, look among the deleted scenes instead."""
    stored = table.document(scene_key(id)) if id.isascii() and id.isalnum() else None
    scene = SCENE.load(stored) if stored else None
    return scene if scene and scene.is_deleted == is_deleted else None


def load_all(table: "TableDraft") -> list[PreparedScene]:
    """Return every prepared scene in order, followed by the deleted ones."""
    keys = [scene_key(id) for id in titles(table) | deleted_titles(table)]
    stored = table.documents(keys)
    return [SCENE.load(stored[key]) for key in keys if key in stored]


def check_scene_limit(table: "TableDraft") -> None:
    """Raise `Refusal` if the table can hold no more prepared scenes."""
    if len(titles(table)) >= MAX_PREPARED:
        raise Refusal(f"A table holds at most {MAX_PREPARED} prepared scenes. Delete some first.", rule="Limits")


def new_scene(table: "TableDraft", title: str) -> PreparedScene:
    """Return a new prepared scene that is not stored yet. Raises `Refusal` if the table has too many."""
    check_scene_limit(table)
    taken = {*titles(table), *deleted_titles(table), *table.state.world.prepared_and_opened}
    ids = (f"r{hashed(f'{fold(title)} {number}')[:10]}" for number in count())
    return PreparedScene(id=next(id for id in ids if id not in taken), title=title)


def backlinks_of(scene: PreparedScene) -> set[backlinks.Backlink]:
    """Return the backlinks for a prepared scene's picture and map."""
    return backlinks.of_source(scene.id, [scene.image, scene.map_image], ())


def store(table: "TableDraft", scene: PreparedScene) -> None:
    """Store a prepared scene, and update the list of titles and the backlinks."""
    table.set_document(scene_key(scene.id), SCENE.round_trip(scene)[0])
    listed = _load_titles(table)
    listed.enter(scene)
    table.set_document(LIST_KEY, TITLES.dump(listed))
    table.changes.backlinks |= backlinks_of(scene)
    table.mark_prep_changed()


def delete(table: "TableDraft", scene: PreparedScene) -> None:
    """Delete a prepared scene for good."""
    table.set_document(scene_key(scene.id), None)
    listed = _load_titles(table)
    (listed.deleted if scene.is_deleted else listed.scenes).pop(scene.id, None)
    listed.props.pop(scene.id, None)
    table.set_document(LIST_KEY, TITLES.dump(listed) if listed.scenes or listed.deleted else None)
    table.mark_prep_changed()
