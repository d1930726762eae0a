"""Packing an export's long records, each against the one before it.

The states kept for undo, and the versions of a page or a pack, mostly repeat each other. Gzip only finds repeats that
are within 32 KB of each other, and an importer would still have to read them all.
"""

import zstandard

# A record that is no longer than this is left as readable JSON.
LONGEST_PLAIN = 32_768
MAX_UNPACKED = 64_000_000

# The table of matches is large enough to cover a state of 2 MB.
_SETTINGS = zstandard.ZstdCompressionParameters.from_level(3, hash_log=20, window_log=23, write_checksum=1)


class Packer:
    """Packs or unpacks the records of one export, in their order."""

    def __init__(self) -> None:
        self._previous: zstandard.ZstdCompressionDict | None = None

    def pack(self, record: bytes) -> bytes:
        """Compress a record into a Zstandard frame, using the previous record as the dictionary."""
        frame = zstandard.ZstdCompressor(dict_data=self._previous, compression_params=_SETTINGS).compress(record)
        self._remember(record)
        return frame

    def unpack(self, frame: bytes) -> bytes:
        """Decompress the next record. Raises `zstandard.ZstdError` if the frame is damaged or too large."""
        if not 0 < zstandard.frame_content_size(frame) <= MAX_UNPACKED:
            raise zstandard.ZstdError("The frame is too large, or does not say how large it is.")
        record = zstandard.ZstdDecompressor(dict_data=self._previous).decompress(frame)
        self._remember(record)
        return record

    def _remember(self, record: bytes) -> None:
        """Make a record the compression dictionary for the next one."""
        self._previous = zstandard.ZstdCompressionDict(record, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
