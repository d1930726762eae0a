"""Which tables each Discord channel, thread and user belongs to."""

from contextlib import suppress
from typing import NamedTuple

from tableside.discord import records
from tableside.engine.scenes import FIRST_THREAD
from tableside.tables import DiscordReader, NotFound, Source, Tables


class Place(NamedTuple):
    """Somewhere that people write: a channel or a thread, or the direct messages of the user with this id."""

    id: int
    is_direct: bool = False

    def source(self, message: int) -> Source:
        """Return the `Source` of a message here. Its place is 0 for any direct message."""
        return Source(0 if self.is_direct else self.id, message)


class Directory:
    """An index that is kept in memory. It never forgets, so `tables_at` checks each table itself too."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._ids: dict[Place, set[str]] = {}
        # The id of the table's thread that each channel or Discord thread shows, and the id of that channel.
        self._threads: dict[int, tuple[str, int]] = {}
        # What `note` last returned for each table.
        self._places: dict[str, list[Place]] = {}

    def load(self) -> None:
        """Note every table that is linked to a channel. This blocks."""
        for id in self._tables.discord.mirrored():
            with suppress(NotFound):
                self.note(self._tables.discord.read(id))

    def note(self, table: DiscordReader) -> list[Place]:
        """Note and return the places where a table's players write, with its channel last. This blocks."""
        threads = threads_of(table)
        self._threads |= {id: (thread, threads[FIRST_THREAD]) for thread, id in threads.items()}
        places = [*(Place(user, is_direct=True) for user in table.accounts), *map(Place, threads.values())]
        for place in places:
            self._ids[place] = self.ids_at(place) | {table.id}
        self._places[table.id] = places
        return places

    def places_of(self, table: DiscordReader) -> list[Place] | None:
        """Return the places from a table's last `note`, or None if its channel or accounts have changed since."""
        places = self._places.get(table.id, [])
        is_current = places and table.channel and places[-1] == Place(table.channel.id)
        return places if is_current and {one.id for one in places if one.is_direct} == table.accounts.keys() else None

    def ids_at(self, place: Place) -> set[str]:
        """Return the ids of the tables that a place belongs to, or once did."""
        return self._ids.get(place, set())

    def thread_at(self, place: Place, table: DiscordReader) -> str | None:
        """Return the id of the thread in which someone writes from a place, or None for direct messages. This blocks.

        The channel is never closed. Once its own thread is, it leads to the first public scene that is still open.
        """
        if place.is_direct:
            return None
        thread = self._threads[place.id][0]
        return (
            table.public.at_home().thread_id
            if thread == FIRST_THREAD and thread not in table.public.scenes()
            else thread
        )

    def tables_at(self, place: Place) -> list[DiscordReader]:
        """Return the table that a channel or a thread shows, or those at which a user plays. This blocks."""
        found = []
        for id in sorted(self.ids_at(place)):
            with suppress(NotFound):
                table = self._tables.discord.read(id)
                channel = table.channel and table.channel.id
                if place.id in table.accounts if place.is_direct else channel == self._threads[place.id][1]:
                    found.append(table)
        return found


def threads_key(channel: int) -> str:
    """Return the key of the record that holds the ids of the Discord threads that were made in a channel."""
    return f"threads in {channel}"


def threads_of(table: DiscordReader) -> dict[str, int]:
    """Return the id of the Discord thread for each of a table's threads that has one, and last, the channel's.

    The channel shows the table's first thread. This blocks.
    """
    if table.channel is None:
        return {}
    stored = records.load(table, threads_key(table.channel.id), dict[str, int]) or {}
    return {thread: id for thread, id in stored.items() if thread != FIRST_THREAD} | {FIRST_THREAD: table.channel.id}
