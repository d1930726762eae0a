"""A table as it was committed at one revision. A process keeps the snapshots of the tables in play."""

import hashlib
import hmac
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from cachetools import LRUCache
from msgspec.structs import replace

from tableside.engine.encoding import to_json
from tableside.engine.faces import Face
from tableside.engine.log import Entry
from tableside.engine.seats import Seat
from tableside.engine.steps import AnyState
from tableside.engine.world import World
from tableside.games import registry
from tableside.store.queries import PackedState, TableRow
from tableside.tables.backlog.types import Backlog
from tableside.tables.errors import NoSeat
from tableside.tables.meta import TABLE_META, TableMeta
from tableside.tables.people.types import Voice
from tableside.tables.seats.tokens import InProcessToken, borrowed_token, hashed, inbox_key_for_hash, own_token
from tableside.tables.seats.types import GM, SPECTATOR

# Characters of stored text. Decoded, a snapshot takes several times as many bytes.
CACHE_SIZE = 16_000_000
# A commit's entries stay with its snapshot, for the pages that are about to ask, only if they are this short.
KEPT_ENTRIES_SIZE = 8_000


class Snapshot:
    """A table at one committed revision. It is shared between threads, so nobody may change it.

    It keeps the metadata and state that the last commit decoded, for the next command to take. Each reader decodes its
    own state. Raises `NewerFormat` if the metadata is from a later release.
    """

    def __init__(
        self, row: TableRow, packed: PackedState, state: AnyState | None = None, added: Sequence[Entry] = ()
    ) -> None:
        """Decode a row's metadata, look up its game, and index its seats by their tokens' hashes.

        `state` and `added` are the decoded state and the new entries of a commit that this process has just made.
        """
        meta = TABLE_META.load(row.desk)
        self.row = row
        self.packed = packed
        self.game = registry.game(row.game)
        # The log's last entries, if this process has just committed them.
        self.added = added
        # The bodies of the documents that `TableDraft.listing` has read, by key.
        self.listings: dict[str, str | None] = {}
        self.hidden_rows = meta.private.backlog.hidden_rows()
        # The voices that `people.speakers` has looked up, by name.
        self.voices: dict[str, list[Voice]] = {}
        self._spare_meta: TableMeta | None = meta
        self._spare_state = state
        self._seats_by_token_hash = meta.private.seats_by_token_hash(with_discord=False)
        if meta.private.spectator:
            self._seats_by_token_hash[hashed(meta.private.spectator)] = SPECTATOR.id
        self._meta: TableMeta | None = None
        self._view_key: bytes | None = None
        self._faces: dict[str, dict[str, Face]] | None = None

    @property
    def meta(self) -> TableMeta:
        """Return the `TableMeta` that all readers share. Do not change it."""
        self._meta = self._meta or TABLE_META.load(self.row.desk)
        return self._meta

    def take_meta(self) -> TableMeta:
        """Return an unshared `TableMeta`, which the holder of the table's lock may change.

        The first call hands over the copy that is already decoded, and later calls decode a new one.
        """
        meta, self._spare_meta = self._spare_meta, None
        return meta or TABLE_META.load(self.row.desk)

    def take_state(self) -> AnyState:
        """Return an unshared state, which the holder of the table's lock may change.

        The first call hands over the last commit's decoded state, if there is one. Any other call decodes a new one.
        """
        state, self._spare_state = self._spare_state, None
        return state or self.game.load(self.row.state)

    def seat_id_for(self, token: str) -> str:
        """Return the id of the seat that a token opens, or "" for a spectator. Raises `NoSeat`.

        The token can be a link's, a linked device's, an `InProcessToken`, or one that the GM has borrowed.
        """
        if isinstance(token, InProcessToken) and (linked := self.meta.private.seats_by_token_hash().get(token)):
            return linked
        given = hashed(own := own_token(token))
        for known, id in self._seats_by_token_hash.items():
            if not hmac.compare_digest(given, known):
                continue
            if own == token:
                return id
            for seat in self.meta.without_devices() if id == GM else ():
                if token == borrowed_token(own, seat.id):
                    return seat.id
        raise NoSeat(
            "This link or device does not work for this table. The link may have been replaced, or the device removed. "
            "Ask the GM for a new link. Or choose “Link a device” on a device that still works, and type its code on "
            "the front page."
        )

    def seat_for(self, token: str) -> Seat:
        """Return the seat that a token opens, or `SPECTATOR`. Raises `NoSeat`."""
        return self.meta.member(self.seat_id_for(token)) or SPECTATOR

    def seat_for_inbox_key(self, key: str) -> Seat | None:
        """Return the seat whose token has this inbox key, or None. That can be `SPECTATOR`."""
        for known, id in self._seats_by_token_hash.items():
            if hmac.compare_digest(key.encode(), inbox_key_for_hash(known).encode()):
                return self.meta.member(id) or SPECTATOR
        return None

    def faces(self, thread: str, world: Callable[[], World[Any]]) -> Mapping[str, Face]:
        """Return the current face of each character in a thread, by name. `world` gives this revision's world.

        Every hero is included, wherever they are. NPCs are included only if they are in this scene and are not hidden.
        """
        self._faces = self._faces or _faces_by_scene(world())
        return self._faces.get(thread, self._faces[""])

    def view_key(self, world: World[Any]) -> bytes:
        """Return a cache key that is equal for two revisions only if their views are, apart from the parts below.

        It leaves out `seq`, undo, rerolls and the list of actions, so most posts and plain rolls do not change it. It
        is the same for every seat, and depends on secrets, so it must not leave the server. `world` is this revision's.
        """
        if self._view_key is None:
            meta = self.meta
            private = replace(meta.private, outbox=[], mentions={}, reacted={}, ended_waits=[], ended_replies={})
            private.backlog, private.subscriptions, private.devices = Backlog(), {}, {}
            meta = replace(meta, last_roll=0, pace=replace(meta.pace, silence=0), private=private)
            meta.changes, meta.replays, meta.earlier_replays, meta.secret_replays = [], {}, {}, {}
            if not self.game.depends_on_posts(world):
                meta.members = [replace(member, last_post=0) for member in meta.members]
            # A roll can use up an id and change nothing else.
            state = self.row.state.replace(f'"last_id":{world.last_id},', "", 1)
            self._view_key = hashlib.sha256(to_json([self.row.id, meta]) + state.encode()).digest()
        return self._view_key


def _faces_by_scene(world: World[Any]) -> dict[str, dict[str, Face]]:
    """Return the faces of every hero and of a scene's unhidden NPCs by name, for each scene's id.

    The heroes alone are under an empty id, for any other thread.
    """
    faces = {"": {hero.name: world.face_of(hero) for hero in world.heroes_anywhere()}}
    for scene in world.scene_ids():
        with world.in_scene(scene):
            faces[scene] = faces[""] | {character.name: world.face_of(character) for character in world.unhidden()}
    return faces


def _size(snapshot: Snapshot) -> int:
    """Estimate a snapshot's size for the cache, in characters of stored text."""
    texts = snapshot.row.state, snapshot.row.desk, snapshot.packed.checkpoint.text
    return sum(map(len, texts)) + (KEPT_ENTRIES_SIZE if snapshot.added else 0)


class SnapshotCache:
    """The latest snapshot of each recently used table. Whoever takes one must check its revision."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._snapshots: LRUCache[str, Snapshot] = LRUCache(CACHE_SIZE, _size)

    def get(self, id: str) -> Snapshot | None:
        """Return a table's cached snapshot, or None."""
        with self._lock:
            return self._snapshots.get(id)

    def put(self, snapshot: Snapshot) -> None:
        """Cache a snapshot in place of its table's previous one, unless it is larger than the whole cache."""
        with self._lock, suppress(ValueError):
            self._snapshots[snapshot.row.id] = snapshot

    def drop(self, id: str) -> None:
        """Forget a table's snapshot."""
        with self._lock:
            self._snapshots.pop(id, None)
