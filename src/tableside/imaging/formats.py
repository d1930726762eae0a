"""The limits on uploaded pictures, and the sizes that they are converted to."""

from msgspec import Struct

MAX_BYTES = 25 * 2**20
MAX_PIXELS = 60_000_000
# The longest side of each size: for a face, for the story, and for a television.
SIDES = (320, 1024, 2560)
MEDIA_TYPE = "image/webp"
TOO_LARGE = "A picture can be at most 25 MB. Save it smaller, or as a JPEG."


class Converted(Struct):
    """A picture's WebP files, smallest first. A small picture has fewer. `width` and `height` are the largest's."""

    width: int
    height: int
    files: list[bytes]


def is_whole_webp(file: bytes) -> bool:
    """Whether a file is labelled as WebP, and is as long as it says. Nothing is decoded."""
    return file[:4] + file[8:12] == b"RIFFWEBP" and int.from_bytes(file[4:8], "little") == len(file) - 8
