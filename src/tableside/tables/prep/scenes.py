"""A table's prepared scenes as they are stored: a document for each, and one that lists them for the GM's screen."""

from itertools import count
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct, field

from tableside.content.adventures import Aspects, Names
from tableside.engine import limits
from tableside.engine.errors import Refusal
from tableside.engine.formats import JsonFormat
from tableside.engine.images import ImageId
from tableside.engine.library import Name
from tableside.engine.text import fold
from tableside.tables.desk import hashed
from tableside.tables.prep import backlinks
from tableside.tables.prep.pages import Prose

if TYPE_CHECKING:
    from tableside.tables.transaction import Table

MAX_PREPARED = 300
LIST_KEY = "prepared"


class PreparedScene(Struct, kw_only=True, omit_defaults=True):
    """A scene that the GM has made ready. Its foes, its loot and its map of Zones go by their names in the content."""

    id: Annotated[str, Meta(pattern="^r[0-9a-f]{10}$")]
    title: Name
    words: Prose = field(default_factory=Prose)
    notes: Prose = field(default_factory=Prose)
    foes: Names = []
    waiting: Names = []
    loot: Names = []
    map: Annotated[str, Meta(max_length=limits.NAME)] = ""
    aspects: Aspects = []
    image: ImageId = ""
    map_image: ImageId = ""
    # The pack that it came from, for as long as nobody has changed or opened it.
    pack: Annotated[str, Meta(max_length=limits.NAME)] = ""


class Titles(Struct):
    """Each prepared scene's title by its id, in the order in which they were made."""

    scenes: dict[str, str] = {}


SCENE = JsonFormat("prepared scene", PreparedScene)
TITLES = JsonFormat("prepared scene", Titles)


def scene_key(id: str) -> str:
    """The key of the document that holds a prepared scene."""
    return f"prepared {id}"


def titles(table: "Table") -> dict[str, str]:
    """The title of each prepared scene, by its id."""
    return TITLES.load(table.document(LIST_KEY) or "{}").scenes


def by_id(table: "Table", id: str) -> PreparedScene | None:
    """A prepared scene, or None."""
    stored = table.document(scene_key(id)) if id.isascii() and id.isalnum() else None
    return SCENE.load(stored) if stored else None


def everything(table: "Table") -> list[PreparedScene]:
    """Every prepared scene, in their order."""
    keys = [scene_key(id) for id in titles(table)]
    stored = table.documents(keys)
    return [SCENE.load(stored[key]) for key in keys if key in stored]


def new_scene(table: "Table", title: str) -> PreparedScene:
    """A prepared scene that is still to be stored. Raises `Refusal` if the table has too many."""
    known = titles(table)
    if len(known) >= MAX_PREPARED:
        raise Refusal(f"A table holds at most {MAX_PREPARED} prepared scenes. Delete some first.", rule="Limits")
    taken = {*known, *table.state.world.prepared_and_opened}
    ids = (f"r{hashed(f'{fold(title)} {number}')[:10]}" for number in count())
    return PreparedScene(id=next(id for id in ids if id not in taken), title=title)


def backlinks_of(scene: PreparedScene) -> set[backlinks.Backlink]:
    """A prepared scene's backlinks."""
    return backlinks.of(scene.id, [scene.image, scene.map_image], ())


def put(table: "Table", scene: PreparedScene) -> None:
    """Store a prepared scene."""
    table.set_document(scene_key(scene.id), SCENE.round_trip(scene)[0])
    table.set_document(LIST_KEY, TITLES.dump(Titles(titles(table) | {scene.id: scene.title})))
    table.changes.backlinks |= backlinks_of(scene)
    table.note_prep()


def delete(table: "Table", scene: PreparedScene) -> None:
    """Delete a prepared scene."""
    table.set_document(scene_key(scene.id), None)
    table.set_document(LIST_KEY, TITLES.dump(Titles({id: one for id, one in titles(table).items() if id != scene.id})))
    table.note_prep()
