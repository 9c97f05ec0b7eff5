"""BMN's matching layer as its paper defines it: one dense mask, filled a point at a time."""

import numpy as np
import torch


def dense_mask(length, samples):
    """(position, sample x duration x start). Points before -1 or past the end read zeros."""
    mask = np.zeros((length, samples, length, length), np.float32)
    bins = np.arange(3 * samples) // 3
    for duration in range(length):
        for start in range(length - duration):
            reach = (duration + 1) / 2
            points = np.linspace(start - reach, start + duration + reach, 3 * samples).round(9)
            past, below = np.modf(points)
            for positions, weights in ((below, 1 - past), (np.ceil(points), past)):
                seen = (positions >= 0) & (positions < length)
                place = positions[seen].astype(int), bins[seen], duration, start
                np.add.at(mask, place, weights[seen] / 3)
    return torch.from_numpy(mask.reshape(length, -1))


def dense_matching(sequence, mask, convolution):
    length = sequence.shape[2]
    return convolution((sequence @ mask).unflatten(2, (-1, length, length))).squeeze(2)
