"""The most that one import takes."""

from tableside.engine.limits import MEGABYTE

UPLOAD_BYTES = 500 * MEGABYTE
# These are for all the files in a zip.
UNPACKED_BYTES = 1_000 * MEGABYTE
FILES = 10_000
# A zip that unpacks to more than `POSTS_BYTES` may be at most this many times as large unpacked. Real text is far less.
UNPACKED_RATIO = 100
LINES = 5_000_000
# For one file. A saved web page is mostly markup and scripts, so a note's file can be far longer than a page.
NOTE_BYTES = 5 * MEGABYTE
POSTS_BYTES = 100 * MEGABYTE

NOTES = 2_000
PICTURES = 1_000
THREADS = 1_000
# A table holds no more imported posts than this either.
POSTS = 100_000
# In all the notes and posts together.
CHARACTERS = 50_000_000


def megabytes(size: int) -> str:
    """Write one of these limits for a message, such as "5 MB"."""
    return f"{size // MEGABYTE:,} MB"
