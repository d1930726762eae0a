"""A table's working copy: it is read from a snapshot, and what is written to it is held until it is committed."""

import threading
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache
from msgspec import Struct

from tableside.engine.errors import TooLate
from tableside.engine.formats import JsonFormat
from tableside.engine.game import Branding
from tableside.engine.library import Library
from tableside.engine.log import ENTRY, Entry
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.steps import AnyState
from tableside.games import registry
from tableside.render.entry_upgrades import load_entry
from tableside.store.packing import pack, unpack
from tableside.store.queries import EntryRow, PackedState, Rows
from tableside.store.writer import Changes
from tableside.tables.meta import TABLE_META
from tableside.tables.packs.types import OWN_PACK
from tableside.tables.people.sheets import TableOffStage
from tableside.tables.persistence.snapshots import KEPT_ENTRIES_SIZE, Snapshot
from tableside.tables.prep import backlinks, scenes
from tableside.tables.prep.image_uses import TableImages
from tableside.tables.threads import threads

D = TypeVar("D", bound=Struct)

# Libraries, keyed by all that they are built from. Each is stored with an estimate of its size.
_LIBRARIES: LRUCache[tuple[object, ...], tuple[Library, int]] = LRUCache(40_000_000, itemgetter(1))
_LIBRARIES_LOCK = threading.Lock()
_NO_CONTENT = Library()


def read_entries(bodies: Iterable[str]) -> list[Entry]:
    """Decode stored log entries."""
    return [load_entry(body) for body in bodies]


def entry_row(entry: Entry, request_id: str | None = None, digest: str | None = None) -> EntryRow:
    """Encode a log entry, with the columns that it is looked up by."""
    audience = entry.reach()
    return EntryRow(
        seq=entry.seq,
        seat=entry.seat,
        request_id=request_id,
        digest=digest,
        card=entry.card,
        audience=None if audience.is_public else f",{','.join(audience.seats)},",
        lore=any(line.topic for line in entry.lines),
        words=entry.words(),
        body=ENTRY.round_trip(entry)[0],
        thread=entry.thread,
        quiet=entry.quiet or entry.is_imported,
        chapter=bool(entry.chapter_title or entry.summary),
    )


def as_datetime(timestamp: float) -> datetime:
    """Convert a Unix timestamp to a UTC datetime, rounded down to the second."""
    return datetime.fromtimestamp(int(timestamp), UTC)


def state_key(seq: int) -> str:
    """Return the key of the document that holds the state from before the entry `seq`."""
    return f"before {seq}"


def pack_key(digest: str) -> str:
    """Return the key of the document that holds a pack's text."""
    return f"pack {digest}"


@dataclass
class ServerInfo:
    """What every table needs to know about the program that serves it."""

    # The ids of the table's own actions. A game's action with one of these ids is sent under another id.
    reserved_ids: frozenset[str]
    # Returns the private key that signs every push.
    push_key: Callable[[], str]
    # Whether the host has set up email. Without it, no form asks for an address.
    can_email: bool = False
    # The push services that the host has allowed, besides the known ones.
    push_hosts: tuple[str, ...] = ()
    # Whether a seat is looking at a table's page now, given the ids of the table and the seat.
    is_looking: Callable[[str, str], bool] = lambda table, seat: False


class TableDraft:
    """A working copy of one table at one revision, for one thread. It holds no transaction or connection.

    Change it only if it is `writable`. The changes are stored only if `Storage.write` commits them.
    """

    def __init__(
        self, snapshot: Snapshot, rows: Rows, now: float, server: ServerInfo, *, writable: bool = False
    ) -> None:
        """Start a draft with no changes. A `writable` one gets its own metadata, and others share the snapshot's."""
        row = snapshot.row
        self.snapshot = snapshot
        self.rows = rows
        self.now = now
        self.server = server
        self.id = row.id
        self.seq = row.seq
        self.game = snapshot.game
        self.meta = snapshot.take_meta() if writable else snapshot.meta
        self.stored_state = row.state
        self.changes = Changes(row.id, row.revision)
        # The entries that have been appended.
        self.added: list[Entry] = []
        self.is_deleted = False
        self._is_writable = writable
        self._state: AnyState | None = None
        self._listings: dict[str, Any] = {}
        # A context refers to its draft. If the draft held it too, only the garbage collector could free the state.
        self._contexts: WeakValueDictionary[tuple[str, bool], SeatContext[Any]] = WeakValueDictionary()

    @property
    def state(self) -> AnyState:
        """Return the game's state, loading it on first use. Call `set_state` to store a change to it."""
        if self._state is None:
            self._state = self.snapshot.take_state() if self._is_writable else self.game.load(self.stored_state)
        return self._state

    @property
    def library(self) -> Library:
        """Return the game's built-in content with the table's packs on top. It is shared, so do not change it.

        It includes the packs' secret entries, whoever is reading.
        """
        if not self.meta.packs:
            return registry.built_in_library(self.game)
        props = scenes.props_in_use(self)
        key = (self.game.id, props, *((pack.name, pack.digest) for pack in self.meta.packs))
        with _LIBRARIES_LOCK:
            library, _ = _LIBRARIES.get(key, (None, 0))
        if library is None:
            texts = self.pack_texts()
            library = self._with_props(registry.library_with(self.game, texts), props)
            with _LIBRARIES_LOCK:
                _LIBRARIES[key] = library, 50_000 + sum(map(len, texts))
        return library

    def _with_props(self, library: Library, props: Iterable[str]) -> Library:
        """Return a library in which the table's prepared scenes count as scenes of the workshop's pack.

        Loot that was written in the workshop is then kept from the players, just as a pack's own loot is.
        """
        layers, own = [*library.layers], self._own_pack_in(library)
        for at, one in enumerate(self.meta.packs, -len(self.meta.packs)):
            if one.name == own:
                layers[at] = layers[at].with_more_in_scenes(props)
        return Library(layers=layers)

    @property
    def branding(self) -> Branding:
        """Return the game's name and look at this table."""
        return self.game.branding(self.library if registry.is_made_of_packs(self.game) else _NO_CONTENT)

    @property
    def own_pack(self) -> str:
        """Return the name of the pack that the workshop edits, which may not exist yet.

        In a custom game, that is the pack with the rules.
        """
        return self._own_pack_in(self.library)

    def _own_pack_in(self, library: Library) -> str:
        """Return the name of a custom game's pack if the table has a pack named after the game, or else `OWN_PACK`."""
        name = self.game.branding(library).name if registry.is_made_of_packs(self.game) else OWN_PACK
        return name if any(pack.name == name for pack in self.meta.packs) else OWN_PACK

    def pack_text(self, digest: str) -> str:
        """Return a pack's TOML. Raises `TooLate` if the pack was removed after this revision."""
        if (text := self.document(pack_key(digest))) is None:
            raise TooLate("This table's packs have just changed. Try again.")
        return text

    def pack_texts(self) -> list[str]:
        """Return the TOML of each of the table's packs, in order."""
        return [self.pack_text(pack.digest) for pack in self.meta.packs]

    def document(self, key: str) -> str | None:
        """Return a document's body, or None if there is none. Uncommitted changes are included."""
        return self.changes.documents[key] if key in self.changes.documents else self.rows.document(key)

    def listing(self, key: str, shape: JsonFormat[D]) -> D:
        """Return a document that many forms ask for, such as a list of titles. A missing one has only its defaults.

        It is decoded once for each draft, and is read from the database again only after it has changed. If you change
        the result, store it with `set_document`.
        """
        if key not in self._listings:
            if key not in (stored := self.snapshot.listings):
                stored[key] = self.rows.document(key)
            self._listings[key] = shape.load(self.changes.documents.get(key, stored[key]) or "{}")
        found: D = self._listings[key]
        return found

    def documents(self, keys: Collection[str]) -> dict[str, str]:
        """Return the bodies of these documents, by key. Missing documents are left out."""
        held = {key: self.changes.documents[key] for key in keys if key in self.changes.documents}
        found = (self.rows.documents(keys) if keys else {}) | held
        return {key: body for key, body in found.items() if body is not None}

    def documents_with_prefix(self, prefix: str) -> dict[str, str]:
        """Return the bodies of the documents whose keys start with `prefix`, by key."""
        found = self.rows.documents_with_prefix(prefix) | self.changes.documents
        return {key: body for key, body in found.items() if body is not None and key.startswith(prefix)}

    def set_document(self, key: str, body: str | None) -> None:
        """Queue a document to be written when the draft is committed, or deleted if `body` is None.

        This draft's own methods see the change at once, but queries through `rows` do not.
        """
        self.changes.documents[key] = body
        self._listings.pop(key, None)

    def earlier_state(self, seq: int) -> str | None:
        """Return the JSON of the state from before the entry `seq`, or None if that is no longer kept."""
        stored = self.document(state_key(seq))
        checkpoint = None if stored is None else self.rows.checkpoint_for(stored)
        return None if stored is None or checkpoint is None else unpack(stored, checkpoint)

    def keep_earlier_state(self, seq: int, text: str) -> None:
        """Store the JSON of the state from before the entry `seq`, for undo and rerolls."""
        packed = self.snapshot.packed
        is_packed = text == self.snapshot.row.state
        self.set_document(state_key(seq), packed.stored if is_packed else pack(text, packed.checkpoint))

    def mark_prep_changed(self) -> None:
        """Record that a page, a prepared scene, a person or an image has changed, so that open browsers refresh."""
        self.meta.private.prep_revision = self.snapshot.row.revision + 1

    def context(self, seat: Seat, state: AnyState | None = None) -> SeatContext[Any]:
        """Return the `SeatContext` for a seat, on `state` if it is given, or else on the table's current state.

        The context works on that very state, and not on a copy.
        """
        if state or self._is_writable:
            return self._new_context(seat, state or self.state)
        if (context := self._contexts.get(key := (seat.id, seat.gm))) is None:
            context = self._contexts[key] = self._new_context(seat, self.state)
        return context

    def _new_context(self, seat: Seat, state: AnyState) -> SeatContext[Any]:
        """Build a `SeatContext` on `state`, with the table's content, seats, settings and threads' readers."""
        seats: list[Seat] = [*self.meta.seated()]
        readers = self.meta.readers_by_thread()
        return SeatContext(
            self.game,
            state,
            self.library,
            seat,
            seats,
            seq=self.seq + 1,
            real_dice=self.meta.real_dice,
            hidden_built_ins=self.meta.hidden_built_ins,
            readers=readers,
            album=TableImages(self, seat),
            off_stage=TableOffStage(self),
            reserved_ids=self.server.reserved_ids,
        )

    def set_state(self, state: AnyState) -> None:
        """Make `state` the draft's state, and update the threads to match its scenes.

        Characters lose any player or stand-in who has left the table. If anything has changed, `self.state` becomes a
        freshly loaded copy, so do not keep using the object that was passed in.
        """
        # Seats are no part of undo, so an earlier state may name one that has since left.
        seated = {None, *(member.id for member in self.meta.seated())}
        for character in state.world.everyone():
            character.seat = character.seat if character.seat in seated else None
            character.stand_in = character.stand_in if character.seat and character.stand_in in seated else None
        threads.sync_with_state(self, state)
        stored = self.game.state_format.dump(state)
        if stored != self.stored_state or state is not self._state:
            self.stored_state, self._state = stored, self.game.load_new(stored)

    def new_entry(self, seat: Seat, action: str) -> Entry:
        """Return an empty entry with the next number, in the oldest public scene that is still open.

        Pass it to `append` to log it. The number is not reserved, so two calls with no `append` between them give the
        same one.
        """
        seq = self.seq + 1
        thread = threads.first_public(self.meta)
        return Entry(
            seq=seq, at=as_datetime(self.now), seat=seat.id, by=seat.name, card=seq, action=action, thread=thread
        )

    def append(self, entry: Entry, request_id: str | None = None, digest: str | None = None) -> None:
        """Queue an entry and its backlinks for the commit, and make it the draft's latest entry.

        The request's id and digest are stored with it, to recognize a repeat. Its readers default to its thread's
        readers.
        """
        if entry.readers.is_public:
            entry.readers = threads.readers_now(self, entry.thread)
        self.changes.added[entry.seq] = entry_row(entry, request_id, digest)
        self.changes.backlinks |= backlinks.of_entry(entry)
        self.seq = entry.seq
        self.added.append(entry)

    def entries(self, seqs: Iterable[int]) -> list[Entry]:
        """Return copies of the entries with these numbers, oldest first. Missing numbers are skipped.

        They include this draft's uncommitted changes, and all their secrets. Use `seen_by` before showing them to a
        seat.
        """
        held, wanted = self.changes.added | self.changes.amended, {seq for seq in seqs if 0 < seq <= self.seq}
        bodies = [held[seq].body for seq in wanted & held.keys()] + self.rows.numbered(wanted - held.keys())
        return sorted(read_entries(bodies), key=lambda entry: entry.seq)

    def amend(self, entry: Entry) -> None:
        """Queue a changed version of an earlier entry, and its backlinks, for the commit."""
        self.changes.amended[entry.seq] = entry_row(entry)
        self.changes.backlinks |= backlinks.of_entry(entry)

    def next_snapshot(self, packed: PackedState, due: float | None) -> Snapshot:
        """Return the snapshot that the table will have once it is committed. Do not change the state afterwards.

        `packed` is what is stored for its state, and `due` is when it next has background work, or None.
        """
        row = self.snapshot.row
        row = row._replace(
            seq=self.seq, due=due, desk=TABLE_META.dump(self.meta), state=self.stored_state, revision=row.revision + 1
        )
        is_short = sum(len(entry.body) for entry in self.changes.added.values()) <= KEPT_ENTRIES_SIZE
        snapshot = Snapshot(row, packed, self._state, self.added if is_short and not self.changes.amended else ())
        # Readers on other threads may be adding to the old ones, so this loops over a copy.
        listings = self.snapshot.listings.copy()
        snapshot.listings = {key: body for key, body in listings.items() if key not in self.changes.documents}
        if self.meta.private.prep_revision < row.revision:
            snapshot.voices = self.snapshot.voices
        return snapshot
