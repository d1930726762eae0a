"""Reading an exported table. All of it is checked before any of it is written."""

import gzip
import io
import re
import tempfile
import zlib
from collections.abc import Iterator
from typing import IO, Any, TypeVar

import msgspec

from tableside.content.decoding import plain_cause
from tableside.content.files import UNICODE, encoding_of
from tableside.engine import limits
from tableside.engine.errors import NewerFormat, Refusal
from tableside.engine.log import ENTRY
from tableside.engine.steps import AnyState
from tableside.games import registry
from tableside.kit.trying_out import on_trial, try_out
from tableside.render import markdown
from tableside.store.queries import EntryRow, TableRow
from tableside.store.writer import Changes
from tableside.tables import threads
from tableside.tables.actions.packs import MAX_PACKS
from tableside.tables.creation import Founded, new_id
from tableside.tables.desk import DESK, GM, MAX_SEATS, Desk, Private, Thread, hashed
from tableside.tables.queries.view import view
from tableside.tables.storage import Storage
from tableside.tables.transaction import entry_row, pack_key, state_key
from tableside.tables.transfer.exporting import (
    BATCH,
    EXPORT,
    GZIP_MARK,
    EarlierState,
    End,
    EntryRecord,
    Heading,
    PackRecord,
    Progress,
    ThreadRecord,
)

MAX_IMPORT_BYTES = 200_000_000
MAX_RECORD = 8_000_000
# How much of the log is written in one transaction.
PART_BYTES = 250_000

# So much of an export is ASCII, and a whole number of characters, in any encoding of Unicode.
_OPENING_BYTES = 32
# Besides one after each record, as some editors leave. Millions would take minutes to skip.
_SPARE_BLANK_LINES = 1_000

R = TypeVar("R")
_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")
_ENTRY_ROW = msgspec.json.Decoder(EntryRow)
_NEWER = "That table was exported by a newer release of Tableside. Upgrade to import it."


class _Version(msgspec.Struct):
    record: str
    format: int


def import_table(storage: Storage, file: IO[bytes], progress: Progress = lambda done, total: None) -> Founded:
    """Store an exported table under a new id. Its seats are all there, but only the GM's has a link.

    Raises `Refusal`, and stores nothing, if the file is damaged, too large or from a newer release.
    """
    with tempfile.TemporaryFile() as spool:
        reader = _Reader(file, storage.clock())
        try:
            row, documents = reader.read(spool, progress)
        except NewerFormat:
            raise Refusal(_NEWER) from None
        except EOFError:
            raise Refusal("That file is cut short. Export or copy it again.") from None
        except UnicodeError:
            raise Refusal("That file is damaged, or was saved in another encoding than UTF-8.") from None
        except (zlib.error, gzip.BadGzipFile):
            raise reader.damaged("it cannot be unpacked.") from None
        except (msgspec.MsgspecError, RecursionError) as error:
            raise reader.damaged(plain_cause(error)) from None
        _try_out(storage, row, documents)
        table = storage.draft(row)
        table.changes.documents.update(documents)
        founded = Founded(row.id, table.desk.private.issue_token(GM), table.desk.private.invite)
        spool.seek(0)
        storage.write_in_parts(table, _parts(row.id, documents, spool))
        return founded


def _parts(id: str, documents: dict[str, str], spool: IO[bytes]) -> Iterator[Changes]:
    part, size = Changes(id), 0
    for key, body in documents.items():
        part.documents[key] = body
        if (size := size + len(body)) > PART_BYTES:
            yield part
            part, size = Changes(id), 0
    yield part
    while lines := spool.readlines(PART_BYTES):
        yield Changes(id, added={row.seq: row for row in map(_ENTRY_ROW.decode, lines)})


def _try_out(storage: Storage, row: TableRow, documents: dict[str, str]) -> None:
    """Raise `Refusal` unless every seat can see the table and play on, and so can the GM after each undo."""
    table = storage.draft(row)
    table.changes.documents.update(documents)
    gm = table.desk.members[0]
    with on_trial("That file is damaged: the game in it does not hold together"):
        # As each change does, so that nobody is played from a seat that is not there.
        table.set_state(table.state)
        for member in table.desk.seated():
            view(table, member, None, can_email=False, with_actions=True, whole=True)
        try_out(table.sitting(gm))
    for seq in table.desk.kept_states():
        with on_trial(f"That file is damaged: the game before entry {seq} does not hold together"):
            try_out(table.sitting(gm, table.game.load(documents[state_key(seq)])))


def _fault_in_threads(desk: Desk, finished: list[Thread], states: list[AnyState], entries: int) -> str | None:
    """What does not agree between a table's threads and its states, the present one first; or None."""
    every = {thread.id: thread for thread in [*desk.threads, *finished]}
    if len(every) < len(desk.threads) + len(finished) or not all(thread.finished for thread in finished):
        return "a thread is there twice, or out of place"
    if (
        any(int(id[1:]) > entries for id in every)
        or sum(not one.finished for one in desk.threads) > 2 * threads.MAX_OPEN
    ):
        return "it has more threads than it could have opened"
    scenes = {id for id, thread in every.items() if thread.kind == "scene"}
    if not scenes.issuperset([*desk.replays, *(id for state in states for id in state.world.scene_ids())]):
        return "a scene has no thread"
    if not all(change.thread in every for change in desk.changes):
        return "a change was made in a thread that is not there"
    held = [[state.world, *state.elsewhere] for state in states]
    if any(len({world.thread_id for world in worlds}) < len(worlds) for worlds in held):
        return "a scene is there twice"
    if any(len({one.id for one in state.world.everyone()}) < len(state.world.everyone()) for state in states):
        return "a character is there twice"
    if any(all(every[world.thread_id].readers is not None for world in worlds) for worlds in held):
        return "no scene is open to all"
    going_on = {id: every[id].readers is not None for id in scenes if not every[id].finished}
    is_undone = any(thread.undone and not thread.finished for thread in desk.threads)
    if is_undone or going_on != {world.thread_id: world.is_private for world in held[0]}:
        return "its threads and its scenes do not agree"
    return None


class _Reader:
    def __init__(self, file: IO[bytes], now: float) -> None:
        self.file = file
        self.now = now
        self.line = 0
        self.version = EXPORT.version
        self.lines = self._lines()

    def damaged(self, cause: str) -> Refusal:
        if self.line <= 1:
            return Refusal(f"That is not a table exported from Tableside, or it is damaged: {cause}")
        return Refusal(f"That file is damaged at record {self.line}: {cause}")

    def read(self, spool: IO[bytes], progress: Progress) -> tuple[TableRow, dict[str, str]]:
        first = next(self.lines, "")
        self.version = msgspec.json.decode(first, type=_Version).format
        heading = self._decode(first, Heading)
        game = registry.game(heading.game)
        desk = self._desk(heading)
        documents = {}
        for pack in desk.packs:
            text = self._next(PackRecord).text
            pack.digest = hashed(text)
            documents[pack_key(pack.digest)] = text
        states = [game.load(bytes(heading.state))]
        for seq in desk.kept_states():
            earlier = self._next(EarlierState)
            if earlier.seq != seq or not 0 < seq <= heading.entries:
                raise self.damaged("an earlier state is out of place.")
            states.append(game.load(bytes(earlier.state)))
            documents[state_key(seq)] = game.save(states[-1])
        finished = [threads.THREAD.load(bytes(self._next(ThreadRecord).thread)) for _ in range(heading.threads)]
        documents |= {threads.document_key(thread.id): threads.THREAD.dump(thread) for thread in finished}
        if fault := _fault_in_threads(desk, finished, states, heading.entries):
            raise Refusal(f"That file is damaged: {fault}.")
        seats, known = {member.id for member in desk.members}, {one.id for one in [*desk.threads, *finished]}
        for seq in range(1, heading.entries + 1):
            spool.write(msgspec.json.encode(self._entry(seq, seats, known)) + b"\n")
            if seq % BATCH == 0 or seq == heading.entries:
                progress(seq, heading.entries)
        self._next(End)
        if next(self.lines, None) is not None:
            raise self.damaged("something follows its end.")
        state = game.save(states[0])
        return TableRow(new_id(), game.id, heading.entries, None, DESK.dump(desk), state, revision=1), documents

    def _desk(self, heading: Heading) -> Desk:
        desk = DESK.load(msgspec.json.encode(heading.desk))
        desk.private = Private()
        # No player has a link yet, so no deadline may run until the GM resumes.
        if desk.pace.kind != "none":
            desk.pace.paused_at = desk.pace.paused_at or self.now
            for wait in desk.waits.values():
                wait.due = None
        expected = [(f"s{number}", number == 1) for number in range(1, len(desk.members) + 1)]
        if [(member.id, member.gm) for member in desk.members] != expected or not expected or desk.members[0].left:
            raise self.damaged("its seats are not in order.")
        if len(desk.seated()) > MAX_SEATS or len(desk.packs) > MAX_PACKS or heading.entries < 1:
            raise self.damaged("it has too many seats or packs, or no log.")
        return desk

    def _entry(self, seq: int, seats: set[str], thread_ids: set[str]) -> EntryRow:
        entry = ENTRY.load(bytes(self._next(EntryRecord).entry))
        if entry.seq != seq or not 0 < entry.card <= seq:
            raise self.damaged(f"entry {seq} is missing or out of place.")
        # The table itself has no seat.
        named = [*filter(None, [entry.seat]), *(entry.audience() or []), *(entry.readers or [])]
        if entry.post:
            named += [*entry.post.awaits, *(seat for some in entry.post.reactions.values() for seat in some)]
        if not seats.issuperset(named) or entry.thread not in thread_ids:
            raise self.damaged("an entry names a seat or a thread that is not there.")
        if entry.post:
            if len(entry.post.text) > limits.POST or sum(map(len, entry.post.mentions)) > limits.POST:
                raise self.damaged("a post is too long.")
            # HTML from a file is never trusted.
            entry.post.html = markdown.to_html(entry.post.text, entry.post.totals, entry.post.mentions)
        return entry_row(entry)

    def _next(self, kind: type[R]) -> R:
        line = next(self.lines, None)
        if line is None:
            raise EOFError
        return self._decode(line, kind)

    def _decode(self, line: str, kind: type[R]) -> R:
        return msgspec.json.decode(EXPORT.upgraded_json(line, self.version), type=kind)

    def _lines(self) -> Iterator[str]:
        start = self.file.read(4)
        self.file.seek(0)
        if not start:
            raise Refusal("That file is empty.")
        # A browser or a person may have unpacked it.
        stream: Any = gzip.GzipFile(fileobj=self.file, mode="rb") if start[:2] == GZIP_MARK else self.file
        encoding = encoding_of(stream.read(_OPENING_BYTES), UNICODE)
        stream.seek(0)
        if encoding is None:
            raise self.damaged("it is not text in UTF-8.")
        text = io.TextIOWrapper(stream, encoding)
        size = blanks = 0
        while line := text.readline(MAX_RECORD):
            self.line += 1
            line = line.removeprefix("\ufeff")
            if (size := size + len(line.encode())) > MAX_IMPORT_BYTES:
                raise Refusal("That table is larger than the limit of 200 MB, unpacked.", rule="Limits")
            if len(line) >= MAX_RECORD:
                raise Refusal("A record in that file is larger than the limit of 8 MB.", rule="Limits")
            if "\\u0000" in line and _NUL.search(line):
                raise self.damaged("it holds a NUL, which no text can.")
            if not line.endswith("\n") and not line.rstrip().endswith("}") and self.line > 1:
                raise EOFError
            if not line.isspace():
                yield line
            elif (blanks := blanks + 1) > self.line // 2 + _SPARE_BLANK_LINES:
                raise self.damaged("it is mostly blank lines.")
