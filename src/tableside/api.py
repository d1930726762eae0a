"""The Python API, for bots and balance tools. Import these names from `tableside` itself."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from random import Random
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, Self

import msgspec

from tableside import dice
from tableside.engine.encoding import to_json

if TYPE_CHECKING:
    from tableside.dice.odds import Odds
    from tableside.forecasting.simulation import Forecast
    from tableside.tables import ImageSize, SeatReader, Tables


def roll(
    expression: str,
    *,
    stats: Mapping[str, int] | None = None,
    faces: Iterable[int] | None = None,
    rng: Random | None = None,
) -> dice.Result:
    """Roll an expression. `stats` gives each `@name` its number; `faces` or `rng` replaces the secure generator."""
    if faces is None:
        return dice.roll(expression, rng.randint if rng else dice.SECURE, stats)
    return dice.roll_faces(expression, faces, stats)


def odds(expression: str, *, stats: Mapping[str, int] | None = None) -> "Odds":
    """The chance of each total: exact, unless that would take more than about a second."""
    from tableside.dice.odds import odds

    return odds(expression, stats)


def forecast(file: str | PathLike[str], *, fights: int = 2_000, seed: int | None = None) -> "Forecast":
    """Play the fight in a TOML file many times."""
    from tableside.content.files import read_file
    from tableside.forecasting import simulation
    from tableside.forecasting.fights import fight_in_file

    return simulation.forecast(fight_in_file(read_file(Path(file)), str(file)), fights, seed)


class Player:
    """One seat at a table, the GM's included. What it returns is what the HTTP API would."""

    def __init__(self, table: "Table", token: str) -> None:
        self._tables = table._tables
        self._table_id = table.id
        self.token = token

    def view(self, thread: str | None = None) -> dict[str, Any]:
        """The threads, sheets, actions, questions and waits, with the panels of one scene or of this seat's own."""
        return _plain(self._reader().in_thread(thread).view())

    def log(self, after: int = 0, limit: int = 100, thread: str | None = None) -> list[dict[str, Any]]:
        """The entries after a number that this seat may see, in one thread or in all, oldest first, and 500 at most."""
        return [_plain(entry) for entry in self._reader().in_thread(thread).log(max(after, 0), max(limit, 1))]

    def search(self, query: str, before: int | None = None, thread: str | None = None) -> list[dict[str, Any]]:
        """The entries that hold every word and "quoted phrase" of a query, newest first, and 40 at most."""
        return [_plain(entry) for entry in self._reader().in_thread(thread).search_entries(query, before)]

    def preview(self, action: str, /, **args: object) -> dict[str, Any]:
        """An action's fields, cost, odds and problems, given some of its arguments. It changes nothing."""
        return _plain(self._reader().preview(action, args))

    def command(self, action: str, /, **args: object) -> dict[str, Any]:
        """Take an action, or raise `Refusal`."""
        return _plain(self._tables.submit(self._table_id, self.token, secrets.token_hex(16), action, args))

    def pages(self, query: str = "") -> list[dict[str, Any]]:
        """The pages that this seat can read, by title; or those that hold every word and "quoted phrase" of a query."""
        return [_plain(page) for page in self._reader().prep.pages(query)]

    def page(self, page: str, version: int | None = None) -> dict[str, Any]:
        """The page with an id or a title, with its words, links and history, as it is or in an earlier version."""
        return _plain(self._reader().prep.page(page, version))

    def add_image(self, file: bytes | str | PathLike[str], description: str = "") -> dict[str, Any]:
        """Upload a picture, from its bytes or its path. Use its `id` in a post, a page, a portrait or a scene."""
        with TemporaryFile() if isinstance(file, bytes) else Path(file).open("rb") as opened:
            if isinstance(file, bytes):
                opened.write(file)
            return _plain(self._tables.add_image(self._table_id, self.token, opened, description))

    def image(self, id: str, size: "ImageSize" = "large") -> bytes:
        """A picture that this seat can see, as WebP: "small", "medium" or "large"."""
        return self._reader().prep.image_file(id, size)

    def images(self, *ids: str) -> list[dict[str, Any]]:
        """What is known of some pictures; or of all that this seat has added, which for the GM is every one."""
        prep = self._reader().prep
        return [_plain(image) for image in (map(prep.image, ids) if ids else prep.own_images())]

    def prepared(self) -> list[dict[str, Any]]:
        """For the GM: the prepared scenes."""
        return [_plain(scene) for scene in self._reader().prep.prepared()]

    def forecast(self, scene: str, *, fights: int = 2_000, seed: int | None = None) -> "Forecast":
        """For the GM: how the party would fare against all the foes of a prepared scene, by its id or its title."""
        from tableside.forecasting import simulation

        return simulation.forecast(self._reader().prep.fight(scene), fights, seed)

    def _reader(self) -> "SeatReader":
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
        """A new table. With no `db` it lives in memory, and is gone once it is closed."""
        table = cls._on(":memory:" if db is None else str(db), rng)
        with table._closed_on_error():
            created = table._tables.create(game, name, example, starter=starter)
        table.id = created.id
        table.gm = Player(table, created.token)
        return table

    @classmethod
    def open(cls, db: str | PathLike[str], id: str, token: str, *, rng: Random | None = None) -> Self:
        """A stored table, by its id and its GM's token."""
        from tableside.engine.errors import NotYours
        from tableside.tables import must_exist

        table = cls._on(str(must_exist(str(db))), rng)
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
        """A player who was seated earlier."""
        self._tables.seat(self.id, token)
        return Player(self, token)

    def close(self) -> None:
        """Close the database. A table in memory is then gone."""
        self._tables.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @classmethod
    def _on(cls, database: str, rng: Random | None) -> Self:
        from tableside.tables import Tables

        table = cls()
        table._tables = Tables(database, rng.randint if rng else dice.SECURE)
        return table

    @contextmanager
    def _closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise


def _plain(thing: object) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.json.decode(to_json(thing))
    return plain
