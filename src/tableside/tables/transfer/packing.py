"""Packing an export's long records, each against the one before it.

The states kept for undo, and the versions of a page or a pack, mostly repeat each other. Gzip only finds repeats that
are within 32 KB of each other, and an importer would still have to read them all.
"""

import zstandard

from tableside.store.packing import compress, decompress

# A record that is no longer than this is left as readable JSON.
LONGEST_PLAIN = 32_768
MAX_UNPACKED = 64_000_000


class Packer:
    """Packs or unpacks the records of one export, in their order."""

    def __init__(self) -> None:
        self._previous = b""

    def pack(self, record: bytes) -> bytes:
        """Compress a record into a Zstandard frame, using the previous record as the dictionary.

        This record is then the dictionary for the next, so the frames must be unpacked in the same order.
        """
        frame, self._previous = compress(record, self._previous), record
        return frame

    def unpack(self, frame: bytes) -> bytes:
        """Decompress the next record. Raises `zstandard.ZstdError` if the frame is damaged or too large."""
        if not 0 < zstandard.frame_content_size(frame) <= MAX_UNPACKED:
            raise zstandard.ZstdError("The frame is too large, or does not say how large it is.")
        self._previous = decompress(frame, self._previous)
        return self._previous
