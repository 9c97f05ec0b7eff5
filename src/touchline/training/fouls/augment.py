"""Changes a clip in ways that do not change the decision. All its frames change alike."""

import numpy as np

from touchline.media import resize

GREY = np.array([0.299, 0.587, 0.114], np.float32)


def augment(pictures: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Crop, blur and recolour (frames, height, width, 3) bytes.

    Colour changes most, because kits and pitches tell which match a picture is from.
    """
    height, width = pictures.shape[1:3]
    share = random.uniform(0.8, 1.0)
    top, left = (int(random.uniform(0, 1 - share) * side) for side in (height, width))
    crops = pictures[:, top : top + round(share * height), left : left + round(share * width)]
    sharpness = min(1.0, random.uniform(0.5, 1.5))
    small = max(1, round(sharpness * width)), max(1, round(sharpness * height))
    scaled = np.stack([resize(resize(crop, small), (width, height)) for crop in crops])
    return _recolour(scaled, random)


def _recolour(pictures: np.ndarray, random: np.random.Generator) -> np.ndarray:
    saturation = random.uniform(0.0, 1.4)
    hues = np.eye(3)[random.permutation(3)] if random.random() < 0.3 else np.eye(3)
    mix = saturation * hues + (1 - saturation) * GREY[:, None]
    gains = random.uniform(0.7, 1.25) * random.uniform(0.85, 1.15, 3)
    mixed = pictures @ (mix * gains).astype(np.float32) + np.float32(random.uniform(-25, 25))
    return mixed.clip(0, 255).astype(np.uint8)
