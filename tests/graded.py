"""Writes known colours as HDR video, by the formulas of ITU-R BT.2100, BT.2087 and BT.2408."""

import av
import numpy as np

HLG, PQ = 18, 16
WHITE_NITS = 203
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
LUMA = np.array([0.2627, 0.678, 0.0593])


def signal(pixels, transfer):
    """RGB bytes, as a standard display shows them, in the HDR signal from 0 to 1."""
    nits = (np.asarray(pixels) / 255) ** 2.4 @ TO_BT2020.T * WHITE_NITS
    if transfer == PQ:
        power = (nits / 10_000) ** (2610 / 16384)
        return ((107 / 128 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    scene = nits / 1000 * np.maximum(nits @ LUMA / 1000, 1e-9)[..., None] ** (-0.2 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def frame(pixels, transfer):
    """A 10-bit BT.2020 frame of limited range."""
    rgb = signal(pixels, transfer)
    luma = rgb @ LUMA
    blue, red = (rgb[..., 2] - luma) / 1.8814, (rgb[..., 0] - luma) / 1.4746
    planes = [64 + 876 * luma, *(512 + 896 * chroma[::2, ::2] for chroma in (blue, red))]
    result = av.VideoFrame(*luma.shape[::-1], "yuv420p10le")
    for plane, values in zip(result.planes, planes, strict=True):
        rows = np.frombuffer(plane, np.uint16).reshape(plane.height, -1)
        rows[:, : plane.width] = np.rint(values)
    for name, value in tags(transfer).items():
        setattr(result, name, value)
    return result


def tags(transfer):
    return {"color_trc": transfer, "color_primaries": 9, "colorspace": 9, "color_range": 1}
