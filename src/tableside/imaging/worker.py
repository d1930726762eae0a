"""The process that converts one picture. It reads the file from stdin, and writes a `Converted` or an error message."""

import io
import struct
import sys
from contextlib import suppress

import msgspec
from PIL import AvifImagePlugin, ExifTags, Image, PngImagePlugin, UnidentifiedImageError
from pillow_heif import open_heif, register_heif_opener

from tableside.imaging import colours
from tableside.imaging.formats import MAX_PIXELS, SIDES, Converted
from tableside.imaging.limits import limit_this_process

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF")
QUALITY = 82

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
# What makes a picture upright, by the value of its EXIF orientation tag.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_UNKNOWN = (
    "That file is not a picture that can be read here, or is cut short. Send a JPEG, PNG, WebP, GIF, AVIF or HEIC."
)
_DAMAGED = "That picture is cut short or damaged. Save or copy it again."
_TOO_MANY_PIXELS = "A picture can be at most 60 megapixels, and that one unpacks to more. Save it smaller."


def _convert(file: bytes) -> Converted:
    """Decode a picture, and return it as WebP in each size that it needs, upright, in sRGB and with no metadata.

    An animation keeps only its first frame. A file that cannot be read raises the decoder's own error.
    """
    image = _decode(file)
    profile, turn = image.info.get("icc_profile"), _turn_upright(image)
    codes = _colour_codes(file) if image.format in ("HEIF", "AVIF") else None
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.mode not in ("RGBA", "CMYK") and (image.mode != "RGB" or image.has_transparency_data):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((SIDES[-1], SIDES[-1]), Image.Resampling.LANCZOS)
    if turn is not None:
        image = image.transpose(turn)
    if profile:
        image = colours.by_profile(image, profile)
    elif codes:
        image = colours.by_codes(image, *codes)
    image = image.convert("RGBA" if image.mode == "RGBA" else "RGB")
    image.info = {}
    sides = [side for smaller, side in zip((0, *SIDES), SIDES, strict=False) if max(image.size) > smaller]
    return Converted(image.width, image.height, [_as_webp(image, side) for side in sides])


def _decode(file: bytes) -> Image.Image:
    """Decode a picture, accepting a JPEG that lacks only its end marker. Raises `OSError` if it is cut short."""
    try:
        return _load(file)
    except OSError:
        if not file.startswith(_JPEG_START):
            raise
        # Some cameras leave out the end marker. Adding one would also pass off a picture that is cut short as whole,
        # but then the decoder reads the padding as part of the picture, and different padding gives different pixels.
        one, other = (_load(file + padding * 64 + _JPEG_END) for padding in (b"\x00", b"\xaa"))
        if one.tobytes() != other.tobytes():
            raise
        return one


def _load(file: bytes) -> Image.Image:
    """Decode a picture in one of `FORMATS`. A large JPEG is decoded at a reduced size.

    Raises `DecompressionBombError` if it has too many pixels.
    """
    image = Image.open(io.BytesIO(file), formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    scale = min(1, SIDES[-1] / max(image.size))
    # A JPEG can be decoded at a fraction of its size.
    image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    image.load()
    return image


def _turn_upright(image: Image.Image) -> Image.Transpose | None:
    """Return the transposition that makes a picture upright, or None.

    It reads only the orientation tag. `ImageOps.exif_transpose` rewrites every tag, and fails on any odd one.
    """
    # As in browsers, a picture whose tag cannot be read is taken to be upright.
    with suppress(SyntaxError, ValueError, struct.error):
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def _colour_codes(file: bytes) -> tuple[int, int] | None:
    """Return the primaries and transfer curve in the `nclx` box, or None. Pillow's AVIF reader does not report them."""
    with suppress(ValueError, RuntimeError, EOFError):
        if nclx := open_heif(file).info.get("nclx_profile"):
            return nclx["color_primaries"], nclx["transfer_characteristics"]
    return None


def _as_webp(image: Image.Image, side: int) -> bytes:
    """Encode a copy of a picture as WebP, shrunk if need be so that its longer side is at most `side` pixels."""
    smaller, file = image.copy(), io.BytesIO()
    smaller.thumbnail((side, side), Image.Resampling.LANCZOS)
    smaller.save(file, "WEBP", quality=QUALITY, method=2)
    return file.getvalue()


def _main() -> Converted | str:
    """Limit this process's resources, and convert the picture on stdin. Return it, or a message that says why not."""
    limit_this_process()
    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    # Pillow refuses a whole PNG if its colour profile or a comment unpacks to more than this, by default 1 MB.
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
    try:
        return _convert(sys.stdin.buffer.read())
    except UnidentifiedImageError:
        return _UNKNOWN
    except Image.DecompressionBombError:
        return _TOO_MANY_PIXELS
    except MemoryError:
        return "That picture needs too much memory to read. Save it smaller, or as a JPEG."
    except Exception:
        # Each decoder has errors of its own.
        return _DAMAGED


if __name__ == "__main__":
    sys.stdout.buffer.write(msgspec.msgpack.encode(_main()))
