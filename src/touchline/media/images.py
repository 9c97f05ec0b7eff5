"""Still pictures, as upright RGB arrays."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from touchline.domain.errors import MediaError
from touchline.domain.size import Size, size_of
from touchline.system.paths import StrPath

IMAGE_SUFFIXES = {".avif", ".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
# Pillow goes by content, and would hand PostScript under any name to another program.
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "AVIF")


def is_image(path: StrPath) -> bool:
    return Path(path).suffix.lower() in IMAGE_SUFFIXES


def read_image(path: StrPath) -> np.ndarray:
    """Read a still as (height, width, 3) bytes, turned as its EXIF tag says."""
    try:
        with Image.open(path, formats=_FORMATS) as stored:
            image = ImageOps.exif_transpose(stored)
    except UnidentifiedImageError as error:
        raise MediaError(f"{path}: not a picture") from error
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise MediaError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if image.mode.startswith("I;16"):  # Pillow would clip these to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image.convert("RGB"))


def resize(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Scale to `size`, with antialiasing."""
    if size_of(pixels) == size:
        return pixels
    return np.array(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR, None, 2.0))


def as_jpeg(pixels: np.ndarray, quality: int) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()
