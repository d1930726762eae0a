"""The process that converts one picture. It reads the file from its input, and writes a `Converted`, or why not."""

import io
import os
import struct
import sys
from contextlib import suppress

import msgspec
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from tableside.imaging.formats import MAX_PIXELS, SIDES, Converted

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "HEIF")
QUALITY = 82
# Bytes of address space. The dearest picture that is allowed, a WebP of 60 megapixels, takes two thirds of this.
MEMORY = 3 * 2**29

_UNKNOWN = "That file is not a picture that can be read here, or is cut short. Send a JPEG, PNG, WebP, GIF or HEIC."
_DAMAGED = "That picture is cut short or damaged. Save or copy it again."
_TOO_MANY_PIXELS = "A picture can be at most 60 megapixels, and that one unpacks to more. Save it smaller."


def _convert(file: bytes) -> Converted:
    image: Image.Image = Image.open(io.BytesIO(file), formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    profile, scale = image.info.get("icc_profile"), min(1, SIDES[-1] / max(image.size))
    # A JPEG can be decoded at a fraction of its size.
    image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    image.load()
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.mode not in ("RGBA", "CMYK") and (image.mode != "RGB" or image.has_transparency_data):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((SIDES[-1], SIDES[-1]), Image.Resampling.LANCZOS)
    # As browsers do, a picture whose notes cannot be read is taken to be upright.
    with suppress(SyntaxError, ValueError, struct.error):
        image = ImageOps.exif_transpose(image)
    image = _in_srgb(image, profile)
    image.info = {}
    sides = [side for smaller, side in zip((0, *SIDES), SIDES, strict=False) if max(image.size) > smaller]
    return Converted(image.width, image.height, [_as_webp(image, side) for side in sides])


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A phone's photo has a colour profile of its own, and would look dull if that were only dropped."""
    mode = "RGBA" if image.mode == "RGBA" else "RGB"
    if profile:
        # As browsers do, a profile that does not fit is ignored.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode) or image
    return image.convert(mode)


def _as_webp(image: Image.Image, side: int) -> bytes:
    smaller, file = image.copy(), io.BytesIO()
    smaller.thumbnail((side, side), Image.Resampling.LANCZOS)
    smaller.save(file, "WEBP", quality=QUALITY, method=2)
    return file.getvalue()


def _stay_small() -> None:
    if sys.platform != "win32":
        import resource

        os.nice(10)
        # It fails where the host's own limit is lower, and on macOS.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def _main() -> Converted | str:
    _stay_small()
    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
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
