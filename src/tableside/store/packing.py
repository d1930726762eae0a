"""Storing a text as its difference from a similar one, since a command changes little of what a table holds.

A *checkpoint* is a whole state, kept as a document. The present state and those for undo are stored as differences from
a checkpoint, so a command writes a few hundred bytes for each. A table's metadata is only compressed.
"""

import threading
from functools import lru_cache
from typing import NamedTuple

import msgspec
import zstandard

CHECKPOINT_PREFIX = "checkpoint "
_START = '{"packed":'
# The table of matches for a base of 2 MB. A smaller base gets a smaller table, which is quicker to set up.
_LARGEST_HASH_LOG = 20


class Checkpoint(NamedTuple):
    """A whole state, and the key of the document that holds it."""

    key: str
    text: str


NO_CHECKPOINT = Checkpoint("", "")


class _Packed(msgspec.Struct):
    """A Zstandard frame, and the key of the checkpoint that is its dictionary. It is stored as JSON."""

    packed: bytes
    checkpoint: str


_DECODER = msgspec.json.Decoder(_Packed)
# Every command at a table packs against the same checkpoint.
_encoded = lru_cache(maxsize=8)(str.encode)


def compress(data: bytes, base: bytes) -> bytes:
    """Return a Zstandard frame of `data`, which is small if `data` mostly repeats `base`. It has a checksum."""
    compressor, lock = _compressor(base, max(12, (len(base) + len(data)).bit_length()))
    with lock:
        return compressor.compress(data)


@lru_cache(maxsize=8)
def _compressor(base: bytes, window_bits: int) -> tuple[zstandard.ZstdCompressor, threading.Lock]:
    """Return a compressor for a base, and the lock to hold while using it. Making one costs more than using it."""
    settings = zstandard.ZstdCompressionParameters.from_level(
        1, window_log=window_bits, hash_log=min(window_bits - 2, _LARGEST_HASH_LOG), write_checksum=1
    )
    return zstandard.ZstdCompressor(dict_data=_dictionary(base), compression_params=settings), threading.Lock()


def decompress(frame: bytes, base: bytes) -> bytes:
    """Return the data that was compressed against `base`. Raises `zstandard.ZstdError` if either is damaged."""
    return zstandard.ZstdDecompressor(dict_data=_dictionary(base)).decompress(frame)


def _dictionary(base: bytes) -> zstandard.ZstdCompressionDict | None:
    """Return `base` as a raw Zstandard dictionary, or None if it is empty."""
    return zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT) if base else None


def pack(text: str, checkpoint: Checkpoint = NO_CHECKPOINT) -> str:
    """Return what to store for a text, which is its difference from the checkpoint.

    With no checkpoint, the text is just compressed.
    """
    return msgspec.json.encode(_Packed(compress(text.encode(), _encoded(checkpoint.text)), checkpoint.key)).decode()


def checkpoint_key(stored: str) -> str:
    """Return the key of the checkpoint that a stored text needs, or "" if it needs none."""
    return _DECODER.decode(stored).checkpoint if stored.startswith(_START) else ""


def unpack(stored: str, checkpoint: Checkpoint = NO_CHECKPOINT) -> str:
    """Return the text that was packed against a checkpoint. A text that was stored whole is returned as it is."""
    if not stored.startswith(_START):
        return stored
    return decompress(_DECODER.decode(stored).packed, checkpoint.text.encode()).decode()
