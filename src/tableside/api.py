"""The Python API, for bots and balance tools. Import these names from `tableside` itself."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path
from random import Random
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, Self

import msgspec

from tableside import dice
from tableside.engine.encoding import to_json

if TYPE_CHECKING:
    from tableside.dice.odds import Odds
    from tableside.forecasting.simulation import Forecast
    from tableside.importers.options import Options
    from tableside.tables import ImageSize, SeatReader, Tables


def roll(
    expression: str,
    *,
    stats: Mapping[str, int] | None = None,
    faces: Iterable[int] | None = None,
    rng: Random | None = None,
) -> dice.Result:
    """Roll an expression. `stats` gives each `@name` its number; `faces` or `rng` replaces the secure generator.

    With `faces`, nothing is rolled: they are the dice's results, in order. Raises `DiceError` for a bad expression, or
    for faces that do not fit it.
    """
    if faces is None:
        return dice.roll(expression, rng.randint if rng else dice.SECURE, stats)
    return dice.roll_faces(expression, faces, stats)


def odds(expression: str, *, stats: Mapping[str, int] | None = None) -> "Odds":
    """Return the chance of each total. Raises `DiceError` for a bad expression.

    The odds are exact, unless that would take more than about a second. They are then estimated from sample rolls.
    """
    from tableside.dice.odds import odds

    return odds(expression, stats)


def forecast(file: str | PathLike[str], *, fights: int = 2_000, seed: int | None = None) -> "Forecast":
    """Play the fight in a TOML file many times, and return how it tends to go."""
    from tableside.content.files import read_file
    from tableside.forecasting import simulation
    from tableside.forecasting.fights import fight_in_file

    return simulation.forecast(fight_in_file(read_file(Path(file)), str(file)), fights, seed)


class Player:
    """One seat at a table, which can be the GM's. Its methods return the same data as the HTTP API."""

    def __init__(self, table: "Table", token: str) -> None:
        self._tables = table._tables
        self._table_id = table.id
        self.token = token

    def view(self, thread: str | None = None) -> dict[str, Any]:
        """Return the threads, sheets, actions, questions and waits. The panels are from `thread`, or the home scene."""
        return _plain(self._reader().in_thread(thread).view())

    def log(self, after: int = 0, limit: int = 100, thread: str | None = None) -> list[dict[str, Any]]:
        """Return up to `limit` entries after the number `after`, oldest first, from one thread or all.

        The maximum is 500.
        """
        return [_plain(entry) for entry in self._reader().in_thread(thread).log(max(after, 0), max(limit, 1))]

    def search(self, query: str, before: int | None = None, thread: str | None = None) -> list[dict[str, Any]]:
        """Return up to 40 entries that contain every word and "quoted phrase" of `query`, newest first."""
        return [_plain(entry) for entry in self._reader().in_thread(thread).search_entries(query, before)]

    def catch_up(self, after: int | None = None) -> dict[str, Any]:
        """Return a summary of what this seat missed after the entry `after`, or since it stopped reading.

        It has the story so far, the scenes, mentions, new people, sheet changes and missed deadlines. It marks nothing
        as read.
        """
        return _plain(self._reader().catch_up(after and max(after, 0)))

    def preview(self, action: str, /, **args: object) -> dict[str, Any]:
        """Return an action's fields, cost, odds and problems for the arguments so far. This changes nothing."""
        return _plain(self._reader().preview(action, args))

    def command(self, action: str, /, **args: object) -> dict[str, Any]:
        """Take an action, and return its receipt. Raises `Refusal`.

        Each call has a new request id, so calling it again takes the action again.
        """
        return _plain(self._tables.submit(self._table_id, self.token, secrets.token_hex(16), action, args))

    def pages(self, query: str = "") -> list[dict[str, Any]]:
        """Return the pages that this seat can read and that match `query`, sorted by title."""
        return [_plain(page) for page in self._reader().prep.pages(query)]

    def page(self, page: str, version: int | None = None) -> dict[str, Any]:
        """Return the page with this id or title, with its text, links and history. `version` selects an earlier one.

        Raises `Refusal` if the page is missing or hidden from this seat.
        """
        return _plain(self._reader().prep.page(page, version))

    def people(self, query: str = "") -> list[dict[str, Any]]:
        """Return the NPCs whom this seat has met and who match `query`, sorted by name. The GM gets them all."""
        return [_plain(person) for person in self._reader().people.all(query)]

    def person(self, person: str) -> dict[str, Any]:
        """Return the person with this id or name, with the id of their page, and their sheet if this seat sees it."""
        return _plain(self._reader().people.person(person))

    def add_image(self, file: bytes | str | PathLike[str], description: str = "") -> dict[str, Any]:
        """Upload a picture, from its bytes or its path. Use its `id` in a post, a page, a portrait or a scene."""
        with TemporaryFile() if isinstance(file, bytes) else Path(file).open("rb") as opened:
            if isinstance(file, bytes):
                opened.write(file)
            return _plain(self._tables.add_image(self._table_id, self.token, opened, description))

    def image(self, id: str, size: "ImageSize" = "large") -> bytes:
        """Return a picture's WebP bytes. `size` is "small", "medium" or "large"."""
        return self._reader().prep.image_file(id, size)

    def images(self, *ids: str) -> list[dict[str, Any]]:
        """Return the details of these pictures. With no ids, return those that this seat added, or all for the GM.

        Raises `Refusal` if one of the ids is missing or hidden from this seat.
        """
        prep = self._reader().prep
        return [_plain(image) for image in (map(prep.image, ids) if ids else prep.own_images())]

    def import_files(self, source: bytes | str | PathLike[str], name: str = "", **options: str) -> dict[str, Any]:
        """Import notes and old posts from a file, a zip or a folder. GM only. Returns `pages`, `posts` and `threads`.

        `source` is a path, or a file's bytes together with its `name`. `options` say how to read a CSV file.
        """
        with _as_one_file(source, name) as (file, name):
            return _plain(self._tables.importer.run(self._table_id, self.token, file, name, _options(options)))

    def preview_import(self, source: bytes | str | PathLike[str], name: str = "", **options: str) -> dict[str, Any]:
        """Return what `import_files` would add, and what it would leave out and why. This changes nothing."""
        with _as_one_file(source, name) as (file, name):
            return _plain(self._tables.importer.preview(self._table_id, self.token, file, name, _options(options)))

    def imports(self) -> list[dict[str, Any]]:
        """Return the table's imports, newest first. GM only."""
        return [_plain(one) for one in self._reader().imports()]

    def inbox(self) -> dict[str, Any]:
        """Return this table's row of the inbox. Its `items` are the seat's waits, mentions and unread counts."""
        return _plain(self._reader().inbox())

    def devices(self) -> list[dict[str, Any]]:
        """Return the devices that are linked to this seat, oldest first. The action `unlink_device` removes one."""
        return [_plain(device) for device in self._reader().devices()]

    def prepared(self) -> list[dict[str, Any]]:
        """Return the prepared scenes. GM only."""
        return [_plain(scene) for scene in self._reader().prep.prepared()]

    def forecast(self, scene: str, *, fights: int = 2_000, seed: int | None = None) -> "Forecast":
        """Forecast the party's fight against all the foes of the prepared scene with this id or title. GM only."""
        from tableside.forecasting import simulation

        return simulation.forecast(self._reader().prep.fight(scene), fights, seed)

    def _reader(self) -> "SeatReader":
        """Check this seat's token, and return a reader of the table as it is now."""
        return self._tables.seat(self._table_id, self.token)


class Table:
    """A table in memory or in a database. Get one from `create` or `open`."""

    id: str
    gm: Player
    _tables: "Tables"

    @classmethod
    def create(
        cls,
        game: str,
        name: str = "A table",
        *,
        example: bool = False,
        starter: str = "",
        db: str | PathLike[str] | None = None,
        rng: Random | None = None,
    ) -> Self:
        """Create a table for the game with the id `game`.

        With no `db` it is kept in memory, and is lost when it is closed.

        `example` fills it with the game's example, and `starter` names a pack to start from. `rng` replaces the secure
        generator for its dice.
        """
        table = cls._connect(":memory:" if db is None else str(db), rng)
        with table._closed_on_error():
            created = table._tables.create(game, name, example, starter=starter)
        table.id = created.id
        table.gm = Player(table, created.token)
        return table

    @classmethod
    def open(cls, db: str | PathLike[str], id: str, token: str, *, rng: Random | None = None) -> Self:
        """Open a stored table, given its id and its GM's token. Raises `Refusal` for any other token."""
        from tableside.engine.errors import NotYours
        from tableside.tables import must_exist

        table = cls._connect(str(must_exist(str(db))), rng)
        table.id = id
        with table._closed_on_error():
            if not table._tables.seat(id, token).seat.gm:
                raise NotYours("A table is opened with its GM's token.")
        table.gm = Player(table, token)
        return table

    def join(self, name: str) -> Player:
        """Seat a new player."""
        return Player(self, self._tables.join(self.id, self.gm.view()["invite"], name).token)

    def seat(self, token: str) -> Player:
        """Return the `Player` for an existing seat's token. Raises `Refusal` if the token is not valid."""
        self._tables.seat(self.id, token)
        return Player(self, token)

    def push_key(self) -> str:
        """Return the public key that a browser subscribes with, before its seat sends `push_subscribe`."""
        return self._tables.browsers.push_key()

    def close(self) -> None:
        """Close the database. A table in memory is then gone."""
        self._tables.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Close the database, whether or not the block raised."""
        self.close()

    @classmethod
    def _connect(cls, database: str, rng: Random | None) -> Self:
        """Return a `Table` that is connected to a database, but has no `id` or `gm` yet.

        `rng` rolls its dice, if given.
        """
        from tableside.tables import Tables

        table = cls()
        table._tables = Tables(database, rng.randint if rng else dice.SECURE)
        return table

    @contextmanager
    def _closed_on_error(self) -> Iterator[None]:
        """Close the database if the block raises, and let the exception go on."""
        try:
            yield
        except BaseException:
            self.close()
            raise


@contextmanager
def _as_one_file(source: bytes | str | PathLike[str], name: str) -> Iterator[tuple[IO[bytes], str]]:
    """Yield what is to be imported as an open file, with its name. A folder is zipped."""
    from tableside.importers.upload import zip_folder

    if isinstance(source, bytes):
        yield BytesIO(source), name
    elif (path := Path(source)).is_dir():
        with TemporaryFile() as file:
            zip_folder(path, file)
            yield file, f"{name.removesuffix('.zip') or path.resolve().name}.zip"
    else:
        with path.open("rb") as file:
            yield file, name or path.name


def _options(given: Mapping[str, str]) -> "Options":
    """Check the options of an import. Raises `Refusal` for an unknown name or value."""
    from tableside.engine.errors import Refusal
    from tableside.importers.options import Options

    try:
        return msgspec.convert(given, Options)
    except msgspec.ValidationError as error:
        raise Refusal(f"That is not an option for an import: {error}") from None


def _plain(thing: object) -> dict[str, Any]:
    """Convert a struct to the plain data that the HTTP API would send as JSON."""
    plain: dict[str, Any] = msgspec.json.decode(to_json(thing))
    return plain
