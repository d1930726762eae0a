"""Converting a picture's colours to sRGB. A phone's photo has a wider range, and would look dull if only relabelled."""

import io
import math
from collections.abc import Callable
from contextlib import suppress

from PIL import Image, ImageCms, ImageFilter

Matrix = tuple[tuple[float, float, float], ...]

# From linear light in other primaries to linear sRGB. The keys are the codes of ITU-T H.273.
_BT_2020 = ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187))
_DISPLAY_P3 = ((1.2249, -0.2249, 0.0), (-0.0421, 1.0421, 0.0), (-0.0196, -0.0786, 1.0983))
_SRGB = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
_PRIMARIES: dict[int, Matrix] = {9: _BT_2020, 11: _DISPLAY_P3, 12: _DISPLAY_P3}
# Light up to this fraction of white is kept as it is. The highlights of an HDR picture share what is left.
_KNEE = 0.7


def by_profile(image: Image.Image, profile: bytes) -> Image.Image:
    """Convert a picture to sRGB from its ICC profile. As in browsers, a profile that does not fit is ignored."""
    with suppress(ImageCms.PyCMSError):
        srgb, mode = ImageCms.createProfile("sRGB"), "RGBA" if image.mode == "RGBA" else "RGB"
        return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode) or image
    return image


def by_codes(image: Image.Image, primaries: int, transfer: int) -> Image.Image:
    """Convert a HEIF or AVIF picture to sRGB, given the codes of its primaries and transfer curve in its `nclx` box.

    It is returned unchanged if neither code needs converting.
    """
    if primaries not in _PRIMARIES and transfer not in _CURVES:
        return image
    matrix, to_light = _PRIMARIES.get(primaries, _SRGB), _CURVES.get(transfer, _from_srgb)

    def convert(*signal: float) -> tuple[float, ...]:
        red, green, blue = map(to_light, signal)
        return tuple(_to_srgb(row[0] * red + row[1] * green + row[2] * blue) for row in matrix)

    return image.filter(ImageFilter.Color3DLUT.generate(33, convert))


def _from_srgb(signal: float) -> float:
    """Convert an sRGB signal from 0 to 1 to linear light."""
    return signal / 12.92 if signal <= 0.04045 else math.pow((signal + 0.055) / 1.055, 2.4)


def _to_srgb(light: float) -> float:
    """Convert linear light to an sRGB signal, clipping it to the range from 0 to 1."""
    light = min(max(light, 0), 1)
    return light * 12.92 if light <= 0.0031308 else 1.055 * math.pow(light, 1 / 2.4) - 0.055


def _from_pq(signal: float) -> float:
    """Convert a PQ signal (ITU-R BT.2100) to linear light, with white at 203 nits."""
    power = math.pow(signal, 1 / 78.84375)
    nits = 10_000 * math.pow(max(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power), 1 / 0.1593017578125)
    return _with_soft_highlights(nits / 203)


def _from_hlg(signal: float) -> float:
    """Convert an HLG signal (ITU-R BT.2100) to linear light, with white at three quarters of the signal."""
    light = signal**2 / 3 if signal <= 0.5 else (math.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return _with_soft_highlights(math.pow(light / 0.265, 1.2))


def _with_soft_highlights(light: float) -> float:
    """Compress linear light above `_KNEE` smoothly, so that it never passes white. Dimmer light is unchanged."""
    return light if light <= _KNEE else _KNEE + (1 - _KNEE) * math.tanh((light - _KNEE) / (1 - _KNEE))


# From a signal to linear light, by the codes of ITU-T H.273. The other curves are close to that of sRGB.
_CURVES: dict[int, Callable[[float], float]] = {8: lambda signal: signal, 16: _from_pq, 18: _from_hlg}
