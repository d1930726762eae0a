"""Reading an export's records, however the file was packed or saved, and within the limits on its size."""

import gzip
import io
import re
from collections.abc import Iterator
from functools import cache, reduce
from operator import or_
from typing import IO, Any, TypeVar, cast

import msgspec
import webencodings

from tableside.engine.errors import Refusal
from tableside.tables.transfer.exporting import EXPORT, GZIP_MARK
from tableside.tables.transfer.packing import Packer
from tableside.tables.transfer.records import Heading, ImageRecord, Packed

R = TypeVar("R")

# The size limit when anyone may import. Pictures count against the host's quota instead.
MAX_IMPORT_BYTES = 200_000_000
# The limit on the total size of the packed records, once they are unpacked.
MAX_PACKED_BYTES = 2_000_000_000
MAX_RECORD = 8_000_000
# Noise that is partly transparent is the least compressible of pictures, and comes to 22 MB in base64.
MAX_IMAGE_RECORD = 24_000_000
# Blank lines allowed, besides the one that some editors leave after each record. Millions would take minutes to skip.
_SPARE_BLANK_LINES = 1_000
_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")
ASK_THE_HOST = "The host can import it with the command “tableside import”."


class _Version(msgspec.Struct):
    record: str
    format: int


@cache
def _decoder_of(kinds: tuple[type, ...]) -> msgspec.json.Decoder[Any]:
    """Return a decoder that reads a record of any of these kinds."""
    return msgspec.json.Decoder(reduce(or_, kinds))


class RecordReader:
    """Reads an export one record at a time. Its methods raise `Refusal`, `EOFError`, or a decoding error."""

    def __init__(self, file: IO[bytes], *, is_limited: bool = False) -> None:
        """Start reading. The total size is limited only if `is_limited`, since a real table can be of any size."""
        self.file = file
        self._is_limited = is_limited
        self._packer = Packer()
        self._unpacked = 0
        self.line = 0
        self._version = EXPORT.version
        self._size = 0
        self._longest = MAX_RECORD
        self._unread = self._lines()

    def damaged(self, cause: str) -> Refusal:
        """Return the `Refusal` to raise for a fault in the record that was read last."""
        if self.line <= 1:
            return Refusal(f"That is not a table exported from Tableside, or it is damaged: {cause}")
        return Refusal(f"That file is damaged at record {self.line}: {cause}")

    def heading(self) -> Heading:
        """Read and return the first record, which gives the format version of the rest."""
        first = next(self._unread, "")
        self._version = msgspec.json.decode(first, type=_Version).format
        return self._decode(first, Heading)

    def next(self, kind: type[R]) -> R:
        """Read and return the next record, which must be of this kind. Raises `EOFError` if there are no more."""
        self._longest = MAX_IMAGE_RECORD if kind is ImageRecord else MAX_RECORD
        line = next(self._unread, None)
        if line is None:
            raise EOFError
        record = self._decode(line, kind)
        if self._is_limited and isinstance(record, ImageRecord):
            self._size -= sum(map(len, record.files)) * 4 // 3
        return record

    def finish(self) -> None:
        """Raise `Refusal` if any record is still unread. This does not close the file."""
        if next(self._unread, None) is not None:
            raise self.damaged("something follows its end.")

    def _decode(self, line: str, kind: type[R]) -> R:
        """Decode a line as a record of this kind, unpacking it first if it is a compressed one."""
        record: R | Packed = self._decode_plain(line, kind, Packed)
        if not isinstance(record, Packed):
            return record
        unpacked = self._packer.unpack(record.frame).decode()
        self._unpacked += len(unpacked)
        if self._is_limited and self._unpacked > MAX_PACKED_BYTES:
            raise Refusal(f"That table’s history is larger than the limit of 2 GB. {ASK_THE_HOST}", rule="Limits")
        return cast(R, self._decode_plain(unpacked, kind))

    def _decode_plain(self, line: str, *kinds: type) -> Any:
        """Upgrade a line of JSON to the current format, and decode it as one of these kinds. A NUL in it is refused."""
        if "\\u0000" in line and _NUL.search(line):
            raise self.damaged("it holds a NUL, which no text can.")
        return _decoder_of(kinds).decode(EXPORT.upgraded_json(line, self._version))

    def _lines(self) -> Iterator[str]:
        """Yield the file's non-blank lines, unzipping and decoding it as needed, and enforcing the size limits."""
        start = self.file.read(4)
        self.file.seek(0)
        if not start:
            raise Refusal("That file is empty.")
        # A browser or a person may have unpacked it.
        stream: Any = gzip.GzipFile(fileobj=self.file, mode="rb") if start[:2] == GZIP_MARK else self.file
        # This only looks for a byte-order mark.
        _, encoding = webencodings.decode(stream.read(3), "utf-8", "ignore")
        stream.seek(0)
        text = io.TextIOWrapper(stream, encoding.codec_info.name)
        blanks = 0
        while line := text.readline(self._longest):
            self.line += 1
            line = line.removeprefix("\ufeff")
            if self.line == 1 and "\0" in line:
                raise UnicodeError
            # Blank lines are no part of a table, so they count against the limit for anyone.
            self._size += len(line.encode()) if self._is_limited or line.isspace() else 0
            if self._size > MAX_IMPORT_BYTES + self._longest - MAX_RECORD:
                way_out = "It is mostly blank lines." if line.isspace() else ASK_THE_HOST
                raise Refusal(f"That table is larger than the limit of 200 MB, unpacked. {way_out}", rule="Limits")
            if len(line) >= self._longest:
                limit = f"the limit of {self._longest // 10**6} MB"
                raise Refusal(f"A record in that file is larger than {limit}.", rule="Limits")
            if not line.endswith("\n") and not line.rstrip().endswith("}") and self.line > 1:
                raise EOFError
            if not line.isspace():
                yield line
            elif (blanks := blanks + 1) > self.line // 2 + _SPARE_BLANK_LINES:
                raise self.damaged("it is mostly blank lines.")
