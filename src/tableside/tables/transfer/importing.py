"""Reading an exported table. All of it is checked before any of it is written."""

import gzip
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO

import msgspec
import zstandard

from tableside.content.decoding import plain_cause
from tableside.content.files import SAVE_AS_UTF_8
from tableside.engine import limits
from tableside.engine.errors import NewerFormat, Refusal
from tableside.engine.log import ENTRY, Entry
from tableside.engine.steps import AnyState
from tableside.engine.trying_out import crash_as_refusal, ignoring_limits, try_out
from tableside.games import registry
from tableside.render import markdown
from tableside.store.queries import EntryRow, TableRow
from tableside.store.writer import PART_BYTES, Changes
from tableside.tables.creation import CreatedTable, seat_gm, table_id_for
from tableside.tables.meta import TABLE_META, ServerData, TableMeta
from tableside.tables.packs.pack_history import HISTORY, HISTORY_KEY, History
from tableside.tables.packs.table_packs import MAX_PACKS
from tableside.tables.persistence.draft import entry_row, pack_key, state_key
from tableside.tables.persistence.storage import Storage
from tableside.tables.prep import backlinks
from tableside.tables.prep.backlinks import Backlink
from tableside.tables.seats.tokens import hashed
from tableside.tables.seats.types import MAX_SEATS
from tableside.tables.story import sheet_changes
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread
from tableside.tables.transfer.exporting import BATCH, Progress
from tableside.tables.transfer.importing_people import read_people
from tableside.tables.transfer.importing_prep import ImageSpool, read_imports, read_pages, read_scenes
from tableside.tables.transfer.record_reader import RecordReader
from tableside.tables.transfer.records import (
    EarlierPackRecord,
    EarlierState,
    End,
    EntryRecord,
    Heading,
    PackRecord,
    ThreadRecord,
)
from tableside.tables.transfer.scratch import DocumentSpool
from tableside.tables.transfer.states import LARGE_STATE, check_earlier_state, fault_in_state
from tableside.tables.views.view import view

_BACKLINK_BYTES = 100

_SPOOLED = msgspec.json.Decoder(tuple[EntryRow, set[Backlink]])
_NEWER = "That table was exported by a newer release of Tableside. Upgrade to import it."


def import_table(
    storage: Storage, file: IO[bytes], token: str, image_quota: int, is_limited: bool, progress: Progress
) -> CreatedTable:
    """Store an exported table under a new id. Its seats are all there, but only the GM's has a link, which is `token`.

    `is_limited` applies the size limits for a server where anyone may import. Raises `Refusal`, and stores nothing, if
    the file is damaged, too large or from a newer release. Its deadlines start paused. Its pictures must fit in
    `image_quota` bytes, whatever `is_limited` is.
    """
    with TemporaryFile() as spool, TemporaryFile() as image_spool, TemporaryFile() as history_spool:
        reader, kept = _Reader(file, storage.clock(), is_limited), Changes("")
        images, history = ImageSpool(image_spool, image_quota), DocumentSpool(history_spool)
        try:
            row = reader.read(table_id_for(token), kept, history, spool, images, progress)
        except NewerFormat:
            raise Refusal(_NEWER) from None
        except EOFError:
            raise Refusal("That file is incomplete. Export or copy it again.") from None
        except UnicodeError:
            raise Refusal(
                f"That file is damaged, or was saved in another encoding than UTF-8. {SAVE_AS_UTF_8}"
            ) from None
        except (zlib.error, gzip.BadGzipFile, zstandard.ZstdError):
            raise reader.damaged("it cannot be unpacked.") from None
        except (msgspec.MsgspecError, RecursionError) as error:
            raise reader.damaged(plain_cause(error)) from None
        _check_playable(storage, row, kept.documents, history)
        table = storage.draft(row)
        table.changes.documents.update(kept.documents)
        kept.documents.update(sheet_changes.as_given(table, set()))
        created = seat_gm(table, token)
        spool.seek(0)
        storage.write_in_parts(table, chain(_parts(row.id, kept, history, spool), images.parts(row.id)))
        return created


def _parts(id: str, kept: Changes, history: DocumentSpool, spool: IO[bytes]) -> Iterator[Changes]:
    """Yield an import's documents, backlinks and entries, in batches that each fit one transaction."""
    part, size = Changes(id), 0
    for key, body in chain(kept.documents.items(), history.items()):
        part.documents[key] = body
        if (size := size + len(body or "")) > PART_BYTES:
            yield part
            part, size = Changes(id), 0
    yield part
    left = iter(kept.backlinks)
    while some := set(islice(left, PART_BYTES // _BACKLINK_BYTES)):
        yield Changes(id, backlinks=some)
    while spooled := list(map(_SPOOLED.decode, spool.readlines(PART_BYTES))):
        rows, its_backlinks = zip(*spooled, strict=True)
        yield Changes(id, added={row.seq: row for row in rows}, backlinks=set().union(*its_backlinks))


def _check_playable(storage: Storage, row: TableRow, documents: dict[str, str | None], history: DocumentSpool) -> None:
    """Raise `Refusal` unless every seat can see the table and play on, and so can the GM after each undo.

    To save time, a large state is checked for only two seats, and a large earlier state is not checked until it is
    used.
    """
    table = storage.draft(row)
    table.changes.documents.update(documents)
    with crash_as_refusal("That file is damaged: the game in it is not valid"):
        # Store the state as any change would, which unassigns characters from missing seats. Ignore the size limit: an
        # upgrade can push a full table past it, and its GM must still get in to make room.
        with ignoring_limits():
            table.set_state(table.state)
        try_out(table.context(table.meta.members[0]))
        # The whole sheets have now been drawn once. Each seat's own copy would be much the same, and as slow.
        is_small = len(row.state) < LARGE_STATE
        for member in table.meta.seated() if is_small else table.meta.seated()[:2]:
            view(table, member, None, with_actions=is_small, whole=is_small)
    for seq in table.meta.kept_states():
        if len(stored := history.get(state_key(seq))) < LARGE_STATE:
            verdict = f"That file is damaged: the game before entry {seq} is not valid"
            check_earlier_state(table, stored, verdict)


def _fault_in_threads(meta: TableMeta, finished: list[Thread], state: AnyState, entries: int) -> str | None:
    """Describe the first inconsistency between a table's threads and its state, or return None.

    `finished` are the older threads that are not in `meta`, and `entries` is the length of the log.
    """
    every = {thread.id: thread for thread in [*meta.threads, *finished]}
    if len(every) < len(meta.threads) + len(finished) or not all(thread.finished for thread in finished):
        return "a thread is there twice, or out of place"
    if (
        any(int(id[1:]) > entries for id in every)
        or sum(not one.finished for one in meta.threads) > 2 * threads.MAX_OPEN
    ):
        return "it has more threads than it could have opened"
    scenes = {id for id, thread in every.items() if thread.kind == "scene"}
    if not scenes.issuperset(thread for thread, _ in meta.reroll_windows()):
        return "a scene has no thread"
    if not all(change.thread in every for change in meta.changes):
        return "a change was made in a thread that is not there"
    if fault := fault_in_state(state, every.values()):
        return fault
    open_threads = {id: every[id].readers.is_private for id in scenes if not every[id].finished}
    is_undone = any(thread.undone and not thread.finished for thread in meta.threads)
    if is_undone or open_threads != {world.thread_id: world.is_private for world in [state.world, *state.elsewhere]}:
        return "its threads and its scenes do not agree"
    return None


class _Reader(RecordReader):
    """Reads and checks a whole export. `now` is the time of the import."""

    def __init__(self, file: IO[bytes], now: float, is_limited: bool) -> None:
        super().__init__(file, is_limited=is_limited)
        self.now = now

    def read(
        self, id: str, kept: Changes, history: DocumentSpool, spool: IO[bytes], images: ImageSpool, progress: Progress
    ) -> TableRow:
        """Read and validate the whole export, and return the table's row.

        Earlier states, versions and people go to `history`, entries with their backlinks to `spool`, pictures to
        `images`, and the other documents and backlinks to `kept`.
        """
        heading = self.heading()
        game = registry.game(heading.game)
        meta, state = self._meta(heading), game.load(bytes(heading.state))
        # An upgrade can make a state longer, so one that only fitted as it was is stored as it was.
        stored = game.state_format.round_trip(state)[0]
        stored = stored if len(stored.encode()) <= limits.STATE_BYTES else bytes(heading.state).decode()
        if len(stored.encode()) > limits.STATE_BYTES:
            raise self.damaged("its sheets and notes are past the limit of 2 MB.")
        documents = kept.documents
        self._packs(heading, meta, kept, history)
        for seq in meta.kept_states():
            earlier = self.next(EarlierState)
            if earlier.seq != seq or not 0 < seq <= heading.entries:
                raise self.damaged("an earlier state is out of place.")
            history.put(state_key(seq), bytes(earlier.state).decode())
        finished = [threads.THREAD.load(bytes(self.next(ThreadRecord).thread)) for _ in range(heading.threads)]
        documents |= {threads.document_key(thread.id): threads.THREAD.dump(thread) for thread in finished}
        if fault := _fault_in_threads(meta, finished, state, heading.entries):
            raise Refusal(f"That file is damaged: {fault}.")
        seats, known = {member.id for member in meta.members}, {one.id for one in [*meta.threads, *finished]}
        read_pages(self, heading, seats, kept, history)
        read_scenes(self, heading, kept)
        imported = read_imports(self, heading, [*meta.threads, *finished], kept)
        read_people(self, heading, game, meta, kept, history)
        images.fill(self, heading, seats)
        seq, count = 0, heading.entries - heading.unused_numbers
        for done in range(1, count + 1):
            entry = self._entry(range(seq + 1, done + heading.unused_numbers + 1), seats, known)
            if entry.is_imported != ((seq := entry.seq) in imported):
                raise self.damaged(f"entry {seq} does not agree with the list of imports.")
            spool.write(msgspec.json.encode((entry_row(entry), backlinks.of_entry(entry))) + b"\n")
            if done % BATCH == 0 or done == count:
                progress(done, count)
        self.next(End)
        self.finish()
        return TableRow(id, game.id, heading.entries, None, TABLE_META.dump(meta), stored, revision=1)

    def _packs(self, heading: Heading, meta: TableMeta, kept: Changes, history: DocumentSpool) -> None:
        """Read the packs in play into `kept`, and their earlier versions into `history`.

        Digests are computed afresh.
        """
        for pack in meta.packs:
            text = self.next(PackRecord).text
            pack.digest = hashed(text)
            kept.documents[pack_key(pack.digest)] = text
        versions = []
        for _ in range(heading.earlier_packs):
            earlier = self.next(EarlierPackRecord)
            earlier.about.id = hashed(earlier.text)
            versions.append(earlier.about)
            history.put(pack_key(earlier.about.id), earlier.text)
        if versions:
            kept.documents[HISTORY_KEY] = HISTORY.dump(History(versions))

    def _meta(self, heading: Heading) -> TableMeta:
        """Return the export's validated metadata, with no links or contacts yet, and with its deadlines paused.

        Every seat counts as having read the whole log. Raises `Refusal` if the seats or packs are invalid, or if it has
        no log.
        """
        meta = TABLE_META.load(msgspec.json.encode(heading.desk))
        meta.private, meta.imported_at = ServerData(), self.now
        # Bookmarks are not exported, so treat the whole imported log as read.
        for member in meta.members:
            member.joined = heading.entries
        # No player has a link yet, so no deadline may run until the GM resumes.
        if meta.pace.kind != "none":
            meta.pace.paused_at = meta.pace.paused_at or self.now
            for wait in meta.waits.values():
                wait.due = None
        expected = [(f"s{number}", number == 1) for number in range(1, len(meta.members) + 1)]
        if [(member.id, member.gm) for member in meta.members] != expected or not expected or meta.members[0].left:
            raise self.damaged("its seats are not in order.")
        if len(meta.seated()) > MAX_SEATS or len(meta.packs) > MAX_PACKS or heading.entries <= heading.unused_numbers:
            raise self.damaged("it has too many seats or packs, or no log.")
        return meta

    def _entry(self, seqs: range, seats: set[str], thread_ids: set[str]) -> Entry:
        """Read, check and return a log entry with one of the numbers `seqs`. A post's HTML is rendered again."""
        entry = ENTRY.load(bytes(self.next(EntryRecord).entry))
        if entry.seq not in seqs or not 0 < entry.card <= entry.seq:
            raise self.damaged(f"entry {seqs.start} is missing or out of place.")
        # The table itself has no seat.
        named = [*filter(None, [entry.seat]), *entry.audience().seats, *entry.readers.seats]
        if entry.post:
            named += [*entry.post.awaits, *(seat for some in entry.post.reactions.values() for seat in some)]
        if not seats.issuperset(named) or entry.thread not in thread_ids:
            raise self.damaged("an entry names a seat or a thread that is not there.")
        if entry.post:
            if len(entry.post.text) > limits.POST or sum(map(len, entry.post.mentions)) > limits.POST:
                raise self.damaged("a post is too long.")
            # HTML from a file is never trusted.
            if entry.is_imported:
                entry.post.html = markdown.to_html_as_typed(entry.post.text)
            else:
                entry.post.html = markdown.to_html(entry.post.text, entry.post.totals, entry.post.mentions)
        return entry
