"""A table as it was committed at one revision. A process keeps the snapshots of the tables in play."""

import hashlib
import hmac
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from cachetools import LRUCache
from msgspec.structs import replace

from tableside.engine.encoding import to_json
from tableside.engine.faces import Face
from tableside.engine.log import Entry
from tableside.engine.steps import AnyState
from tableside.engine.world import Seat, World
from tableside.games import registry
from tableside.store.queries import TableRow
from tableside.tables.errors import NoSeat
from tableside.tables.meta import TABLE_META, TableMeta
from tableside.tables.seats.tokens import hashed, is_same
from tableside.tables.seats.types import SPECTATOR

# Characters of stored text. Decoded, a snapshot takes several times as many bytes.
CACHE_SIZE = 16_000_000
# A commit's entries stay with its snapshot, for the pages that are about to ask, only if they are this short.
KEPT_ENTRIES_SIZE = 8_000


class Snapshot:
    """Shared between threads, so nobody may change it. Raises `NewerFormat` if its desk is from a later release.

    What the last commit decoded, to check it, is kept for the next command. Each reader decodes a state of their own.
    """

    def __init__(self, row: TableRow, state: AnyState | None = None, added: Sequence[Entry] = ()) -> None:
        meta = TABLE_META.load(row.desk)
        self.row = row
        self.game = registry.game(row.game)
        # The log's last entries, if this process has just committed them.
        self.added = added
        self._spare_desk: TableMeta | None = meta
        self._spare_state = state
        self._token_hashes = dict(meta.private.token_hashes)
        self._spectator = meta.private.spectator
        self._meta: TableMeta | None = None
        self._view_key: bytes | None = None
        self._faces: dict[str, dict[str, Face]] | None = None

    @property
    def meta(self) -> TableMeta:
        """The desk that all readers share."""
        self._meta = self._meta or TABLE_META.load(self.row.desk)
        return self._meta

    def take_meta(self) -> TableMeta:
        """A desk for the holder of the table's lock to change."""
        meta, self._spare_desk = self._spare_desk, None
        return meta or TABLE_META.load(self.row.desk)

    def take_state(self) -> AnyState:
        """A state for the holder of the table's lock to change."""
        state, self._spare_state = self._spare_state, None
        return state or self.game.load(self.row.state)

    def seat_id_for(self, token: str) -> str:
        """The id of the seat that a token opens, which is empty for a spectator. Raises `NoSeat`."""
        given = hashed(token)
        for id, known in self._token_hashes.items():
            if hmac.compare_digest(given, known):
                return id
        if is_same(token, self._spectator):
            return SPECTATOR.id
        raise NoSeat("That link opens no seat at this table. It may have been replaced: ask the GM for a new one.")

    def seat_for(self, token: str) -> Seat:
        """The seat that a token opens, or `SPECTATOR`. Raises `NoSeat`."""
        return self.meta.member(self.seat_id_for(token)) or SPECTATOR

    def faces(self, thread: str) -> Mapping[str, Face]:
        """The present face of each name that may have spoken in a thread. Those hidden or out of sight are left out."""
        if self._faces is None:
            self._read_world()
        assert self._faces is not None
        return self._faces.get(thread, self._faces[""])

    def _read_world(self) -> World[Any]:
        world: World[Any] = self.game.load(self.row.state).world
        known = {voice.name: voice.face for voice in self.meta.voices}
        faces = {"": known | {hero.name: world.face_of(hero) for hero in world.heroes_anywhere()}}
        for scene in world.scene_ids():
            with world.in_scene(scene):
                faces[scene] = faces[""] | {character.name: world.face_of(character) for character in world.on_stage()}
        self._faces = faces
        return world

    @property
    def view_key(self) -> bytes:
        """Equal for two revisions only if every seat's view of them is the same, but for `seq`: as after most posts.

        It follows secrets too, so it must not leave the server.
        """
        if self._view_key is None:
            meta = self.meta
            private = replace(meta.private, outbox=[], mentions={}, reacted={})
            meta = replace(meta, last_roll=0, pace=replace(meta.pace, silence=0), private=private)
            if not self.game.heeds_posts(self._read_world()):
                meta.members = [replace(member, last_post=0) for member in meta.members]
            self._view_key = hashlib.sha256(to_json([self.row.id, meta, self.row.state])).digest()
        return self._view_key


def _size(snapshot: Snapshot) -> int:
    return len(snapshot.row.state) + len(snapshot.row.desk) + (KEPT_ENTRIES_SIZE if snapshot.added else 0)


class SnapshotCache:
    """The latest snapshot of each recently used table. Whoever takes one must check its revision."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._snapshots: LRUCache[str, Snapshot] = LRUCache(CACHE_SIZE, _size)

    def get(self, id: str) -> Snapshot | None:
        """A table's snapshot, if one is kept."""
        with self._lock:
            return self._snapshots.get(id)

    def put(self, snapshot: Snapshot) -> None:
        """Keep a snapshot in place of any other of its table, unless it alone would overfill the cache."""
        with self._lock, suppress(ValueError):
            self._snapshots[snapshot.row.id] = snapshot

    def drop(self, id: str) -> None:
        """Forget a table's snapshot."""
        with self._lock:
            self._snapshots.pop(id, None)
